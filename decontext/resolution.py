"""What a resolver returns. Spans are half-open offsets in Unicode code points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True, slots=True)
class Token:
    """A word with its Penn Treebank tag."""

    start: int
    end: int
    tag: str
    starts_sentence: bool = False


@dataclass(frozen=True, slots=True)
class Mention:
    """A span that refers to something.

    `antecedent` is the index, within the chain, of the mention that this one was linked to, and `confidence` is the
    probability of that link. `label` is an entity type or an event subtype.
    """

    start: int
    end: int
    antecedent: int | None = None
    confidence: float = 1.0
    label: str | None = None


@dataclass(frozen=True, slots=True)
class Chain:
    """The mentions of one entity or event, in text order."""

    mentions: tuple[Mention, ...]
    kind: Literal["entity", "event"] = "entity"


@dataclass(frozen=True, slots=True)
class Need:
    """Says that the sentence from `start` to `end` leans on another, an earlier one or the next.

    An edit may mend a need of the kind `noun_phrase`. A pronoun's need is not listed: it follows from its chain.
    """

    start: int
    end: int
    on_start: int
    on_end: int
    probability: float = 1.0
    kind: Literal["noun_phrase", "other"] = "other"


@dataclass(frozen=True, slots=True)
class Resolution:
    """The chains of one text and, if the resolver predicts them, its tokens and its needs."""

    chains: tuple[Chain, ...]
    tokens: tuple[Token, ...] | None = None
    needs: tuple[Need, ...] | None = None


class Resolver(Protocol):
    """Finds coreference chains."""

    def resolve(self, texts: Sequence[str]) -> list[Resolution]:
        """Return one resolution per text, in order."""
        ...


class Tagger(Protocol):
    """Supplies tokens and needs where a resolver gives none."""

    def tag(self, texts: Sequence[str]) -> list[tuple[Token, ...]]:
        """Return the tokens of each text, in order."""
        ...

    def annotate(self, texts: Sequence[str]) -> list[Resolution]:
        """Return the tokens and needs of each text, without chains."""
        ...
