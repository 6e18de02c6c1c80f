"""The stand-alone rate: how much of a labelled corpus lies in chunks that show all that they lean on."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from decontext.corpora.document import Document, LabelledNeed, Span
from decontext.corpora.editing import under_title
from decontext.errors import DecontextError
from decontext.lexicon import PRONOUNS
from decontext.rewriting.edits import Edit
from decontext.scoring.edits import after_title, judge


class Shown(Protocol):
    """What is scored of a chunk. Offsets are into the document's text."""

    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def carried(self) -> Sequence[Span]: ...
    @property
    def edits(self) -> Sequence[Edit]: ...


@dataclass(frozen=True)
class Cut:
    """A chunk of another splitter, which only cuts."""

    start: int
    end: int
    carried: Sequence[Span] = ()
    edits: Sequence[Edit] = ()


@dataclass(frozen=True)
class ChunkVerdict:
    """One chunk, judged."""

    own_words: int  # where chunks overlap, a word is the first one's own
    shown_words: int  # with those that are carried, repeated or pasted
    stands_alone: bool


@dataclass(frozen=True)
class StandAlone:
    """The figures of a splitter on a corpus."""

    rate: float  # in percent of own words
    index_size: float  # words shown over own words
    mean_words: float  # own words per chunk


def stand_alone(pairs: Iterable[tuple[Document, Sequence[Shown]]]) -> StandAlone:
    """Score each document's chunks, which are in order."""
    verdicts = [verdict for document, chunks in pairs for verdict in judge_chunks(document, chunks)]
    own = sum(verdict.own_words for verdict in verdicts)
    if not own:
        raise DecontextError("The chunks hold no words, so there is nothing to score.")
    return StandAlone(
        rate=100 * sum(verdict.own_words for verdict in verdicts if verdict.stands_alone) / own,
        index_size=sum(verdict.shown_words for verdict in verdicts) / own,
        mean_words=own / len(verdicts),
    )


def judge_chunks(document: Document, chunks: Sequence[Shown]) -> Iterator[ChunkVerdict]:
    """Judge each chunk. It stands alone if it has no wrong pronoun edit, and meets the needs of all that it shows."""
    if document.needs is None:
        raise DecontextError("The corpus does not label what its sentences lean on.")
    word_starts = [word.start() for word in re.finditer(r"\S+", document.text)]
    titled, covered = under_title(document), 0

    def count(start: int, end: int) -> int:
        return max(bisect_left(word_starts, end) - bisect_left(word_starts, start), 0)

    for chunk in chunks:
        spans = [(chunk.start, chunk.end), *chunk.carried]
        right, has_wrong = _judge_edits(document, titled, chunk.edits)
        shown = _ShownText(document, spans, chunk.edits, right)
        is_met = all(shown.meets(need) for need in document.needs if shown.shows(document.sentences[need.sentence]))
        pasted = sum(len(e.text.split()) - len(document.text[e.start : e.end].split()) for e in chunk.edits)
        yield ChunkVerdict(
            own_words=count(max(chunk.start, covered), chunk.end),
            shown_words=sum(count(*span) for span in spans) + pasted,
            stands_alone=is_met and not has_wrong,
        )
        covered = max(covered, chunk.end)


def _judge_edits(document: Document, titled: Document, edits: Sequence[Edit]) -> tuple[list[Edit], bool]:
    """Return the right edits, and whether any edit of a pronoun is wrong. `titled` has the title in its text."""
    originals = {after_title(edit, len(titled.text) - len(document.text)): edit for edit in edits}
    verdicts = list(judge(titled, originals))
    right = [originals[verdict.edit] for verdict in verdicts if verdict.right]
    return right, any(verdict.is_pronoun and not verdict.right for verdict in verdicts)


@dataclass(frozen=True)
class _ShownText:
    document: Document
    spans: Sequence[Span]
    edits: Sequence[Edit]
    right_edits: Sequence[Edit]

    def shows(self, span: Span) -> bool:
        middle = (span[0] + span[1]) // 2
        return any(start <= middle < end for start, end in self.spans)

    def meets(self, need: LabelledNeed) -> bool:
        on = self.document.sentences[need.on]
        if self.shows(on):
            return True
        if need.trigger is not None and need.kind == "pronoun":
            return self._names_the_chain_of(need.trigger)
        if need.trigger is not None and need.kind == "noun_phrase":
            return any(
                _overlaps(edit, need.trigger)
                and edit.antecedent_in == "text"
                and on[0] <= edit.antecedent_start < on[1]
                for edit in self.edits
            )
        return False

    def _names_the_chain_of(self, pronoun: Span) -> bool:
        chain = next((chain for chain in self.document.chains or () if pronoun in chain), ())
        return any(
            (self.document.form(mention) not in PRONOUNS and self.shows(mention))
            or any(edit.start <= mention[0] < edit.end for edit in self.right_edits)
            for mention in chain
            if mention[0] <= pronoun[0]
        )


def _overlaps(edit: Edit, span: Span) -> bool:
    return edit.start < span[1] and span[0] < edit.end
