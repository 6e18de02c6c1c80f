"""Passages: what a search engine indexes and shows of a document, whichever splitter made them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from decontext.chunking.chunk import Chunk
from decontext.chunking.render import render
from decontext.markup.sentences import Sentence, split_sentences
from decontext.markup.view import Span, View
from decontext.rewriting.edits import Edit


@dataclass(frozen=True, kw_only=True)
class Passage:
    """A search result. Offsets are into its document's text."""

    title: str
    indexed: str  # what is searched, under the title
    words: int  # how many a reader is shown, without the title
    spans: Sequence[Span]  # what is shown, in order
    edits: Sequence[Edit] = ()

    @classmethod
    def cut(cls, title: str, text: str, span: Span) -> "Passage":
        """Make the passage of a splitter that only cuts. `text` is what it gives for the span."""
        return cls(title=title, indexed=text, words=len(text.split()), spans=[span])

    def words_up_to(self, offset: int, text: str) -> int | None:
        """Count the words that a reader passes to reach this offset, or return None if it is not shown."""
        if not any(start <= offset < end for start, end in self.spans):
            return None
        passed = sum(len(text[start : min(end, offset + 1)].split()) for start, end in self.spans)
        for edit in self.edits:
            if edit.end <= offset:
                passed += len(edit.text.split()) - len(text[edit.start : edit.end].split())
        return min(passed, self.words)


def shown_passages(chunks: Sequence[Chunk]) -> list[Passage]:
    """Index each chunk as it is shown."""
    return [
        Passage(
            title=chunk.title,
            indexed=chunk.text,
            words=len(chunk.text.split()),
            spans=sorted([(chunk.start, chunk.end), *chunk.carried]),
            edits=chunk.edits,
        )
        for chunk in chunks
    ]


def own_passages(view: View, chunks: Sequence[Chunk]) -> list[Passage]:
    """Index only each chunk's own sentences, with their edits, and show the carried ones too."""
    sentences = split_sentences(view)
    return [
        replace(passage, indexed=render(view, sentences, _within(sentences, chunk.start, chunk.end), chunk.edits))
        for chunk, passage in zip(chunks, shown_passages(chunks), strict=True)
    ]


def packed_passages(view: View, chunks: Sequence[Chunk], chunk_words: int) -> Iterator[Passage]:
    """Yield the baseline: the sentences of the chunks under the same titles, as many as fit, with nothing added."""
    sentences = split_sentences(view)
    for title, group in groupby(chunks, lambda chunk: chunk.title):
        packs: list[list[int]] = []
        room = 0
        for number in (number for chunk in group for number in _within(sentences, chunk.start, chunk.end)):
            words = len(render(view, sentences, [number], ()).split())
            if not packs or words > room:
                packs.append([])
                room = chunk_words
            packs[-1].append(number)
            room -= words
        for pack in packs:
            span = sentences[pack[0]].source[0], sentences[pack[-1]].source[1]
            yield Passage.cut(title, render(view, sentences, pack, ()), span)


def _within(sentences: Sequence[Sentence], start: int, end: int) -> range:
    """Return the numbers of the sentences that start in this span of the original."""
    return range(*(bisect_left(sentences, at, key=lambda sentence: sentence.source[0]) for at in (start, end)))
