"""Makes the chunks of one resolved text."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from decontext.chunking.chunk import Chunk, Span
from decontext.chunking.cuts import Cutter
from decontext.chunking.leans import Leans
from decontext.chunking.render import render
from decontext.markup.sections import Section, heading_text, repeats_title, split_sections
from decontext.markup.sentences import Sentence, split_sentences
from decontext.markup.view import View
from decontext.resolution import Resolution
from decontext.rewriting.edits import Edit
from decontext.rewriting.plan import Planner, Rules

TITLE_SEPARATOR = " > "


class Chunker:
    """Cuts, mends and carries. What it finds out about a text serves chunks of any size."""

    def __init__(self, view: View, resolution: Resolution, rules: Rules, title: str | None = None) -> None:
        self._view, self._title = view, (title or "").strip()
        self._planner = Planner(view, resolution, replace(rules, mode="coreference"))
        self._sentences = split_sentences(view)
        self._source_starts = [sentence.source[0] for sentence in self._sentences]
        alone = [self._sure_edits([number]) for number in range(len(self._sentences))]
        self._leans = Leans(view, resolution, self._sentences, alone)

    def chunks(self, chunk_words: int) -> list[Chunk]:
        """Return the chunks in order. Each has at most `chunk_words` words of its own, or is one sentence."""
        sentences, starts = self._sentences, [sentence.start for sentence in self._sentences]
        cutter = Cutter(list(map(self._count_words, sentences)), self._leans.of, chunk_words)
        chunks: list[Chunk] = []
        for section in split_sections(self._view):
            title = self._title_of(section)
            numbers = range(bisect_left(starts, section.start), bisect_left(starts, section.end))
            for cut in cutter.cut(numbers) if numbers else ():
                shown = sorted([*cut.carried, *cut.own])
                edits = tuple(edit for edit in self._sure_edits(shown) if self._mends_a_need(edit))
                chunk = Chunk(
                    index=len(chunks),
                    title=title,
                    text=render(self._view, sentences, shown, edits),
                    start=sentences[cut.own[0]].source[0],
                    end=sentences[cut.own[-1]].source[1],
                    carried=tuple(Span(*sentences[number].source) for number in cut.carried),
                    edits=edits,
                    stands_alone=round(cut.stands_alone, 3),
                )
                chunks.append(chunk)
        return chunks

    def _sure_edits(self, shown: Sequence[int]) -> list[Edit]:
        """Return the edits of the mentions whose entity these sentences have not named before them."""
        spans = [(self._sentences[number].start, self._sentences[number].end) for number in shown]
        edits = self._planner.edits_within(spans)
        return [edit for edit in edits if edit.end <= self._sentences[self._sentence_of(edit)].source[1]]

    def _mends_a_need(self, edit: Edit) -> bool:
        """A pronoun always needs its antecedent, but most noun phrases are clear enough as they are."""
        pair = self._sentence_of(edit), self._leans.sentence_of_antecedent(edit)
        return edit.kind == "pronoun" or pair in self._leans.vague

    def _sentence_of(self, edit: Edit) -> int:
        return bisect_left(self._source_starts, edit.start + 1) - 1

    def _count_words(self, sentence: Sentence) -> int:
        words = len(self._view.text[sentence.start : sentence.end].split())
        if self._view.markup == "markdown":  # its bullets and bars are in the chunk's text
            return max(words, len(self._view.source[slice(*sentence.source)].split()))
        return words

    def _title_of(self, section: Section) -> str:
        headings = [heading_text(self._view, heading) for heading in section.headings]
        if repeats_title(self._view, section, self._title):
            del headings[0]
        return TITLE_SEPARATOR.join(filter(None, (self._title, *headings)))
