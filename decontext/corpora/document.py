"""A labelled text, whatever format it came in."""

from dataclasses import dataclass
from typing import Literal

from decontext.lexicon import FIRST_AND_SECOND_PERSON

Span = tuple[int, int]
Unlabelled = Literal["first_and_second_person", "verbs", "it", "possessives"]

WORDS_OF_KIND: dict[Unlabelled, frozenset[str]] = {
    "first_and_second_person": FIRST_AND_SECOND_PERSON,
    "it": frozenset({"it", "its"}),
    "possessives": frozenset("my your his its our their".split()),
}


@dataclass(frozen=True)
class Query:
    """A pronoun and the names that it may mean, as in GAP."""

    pronoun: Span
    names: tuple[tuple[Span, bool], ...]  # each with whether it is meant
    template: str = ""  # the same for texts that differ only in the pronoun's gender


@dataclass(frozen=True)
class LabelledNeed:
    """Says that one of a document's `sentences` leans on another, both by index."""

    sentence: int
    on: int
    kind: str  # pronoun, noun_phrase, clause, implied, link, setting or lead_in
    trigger: Span | None = None
    probability: float = 1.0  # below 1 where a model is the teacher


@dataclass(frozen=True)
class Document:
    """A text and its labels. Spans are character offsets, whatever tokens the corpus used."""

    text: str
    chains: tuple[tuple[Span, ...], ...] | None  # None: the corpus does not label coreference
    genre: str = ""
    unclear: frozenset[Span] = frozenset()
    tags: tuple[tuple[Span, str], ...] = ()
    labelled: tuple[Span, ...] | None = None  # the stretches that carry labels, if not the whole text
    unlabelled: frozenset[Unlabelled] = frozenset()  # kinds of mention that the corpus leaves out
    query: Query | None = None  # if this is all that is labelled
    entity_types: tuple[tuple[Span, str], ...] | None = None  # every entity mention, singletons too
    # Untyped triggers are never all of a text's events, so their labels are silent on every other span.
    triggers: tuple[tuple[Span, str | None], ...] | None = None
    event_chains: tuple[tuple[int, ...], ...] | None = None  # indices of triggers; the others stand alone
    title: str | None = None
    # A span of the title, and the text's first mention of the same thing.
    title_links: tuple[tuple[Span, Span], ...] | None = None
    sentences: tuple[Span, ...] = ()  # those that the needs refer to
    needs: tuple[LabelledNeed, ...] | None = None

    def form(self, span: Span) -> str:
        """The span in small letters, unless that would make a pronoun of it."""
        word = self.text[span[0] : span[1]]
        return word if word in ("US", "IT") else word.lower()

    def covers(self, span: Span) -> bool:
        """Whether the span starts in a stretch that carries labels."""
        return self.labelled is None or any(low <= span[0] < high for low, high in self.labelled)

    @property
    def has_subtypes(self) -> bool:
        return self.triggers is not None and all(subtype for _, subtype in self.triggers)

    def is_silent_on(self, span: Span) -> bool:
        """The labels would not show whether this span corefers. Verbs are left to a caller that has tags."""
        return (
            not self.covers(span)
            or span in self.unclear
            or any(self.form(span) in WORDS_OF_KIND.get(kind, ()) for kind in self.unlabelled)
        )
