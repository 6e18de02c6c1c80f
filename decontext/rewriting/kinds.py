"""The kinds of edit, in one table: which modes make them, and how sure each must be."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from decontext.lexicon import REPLACEABLE
from decontext.settings import Mode

EditKind = Literal["pronoun", "noun_phrase", "event"]

_PRONOUN = re.compile(rf"\b(?:{'|'.join(sorted(REPLACEABLE))})(?:\b|(?=n['’]t))", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class KindSpec:
    """A row of the table of kinds."""

    pronouns_in: tuple[Mode, ...] = ()  # the modes in which this kind replaces pronouns
    noun_phrases_in: tuple[Mode, ...] = ()
    default_confidence: float  # the threshold for a model that states none
    # Training picks the lowest threshold, from `lowest_confidence` up, at which dev precision reaches the target.
    target_precision: float | None = None
    lowest_confidence: float = 0.75


# The targets are two standard errors of the bundled dev set above the 92 and the 80 which should hold on new text.
# A noun phrase already says something, so replacing it is worth less risk. No dev set labels enough events to go by.
KINDS: Mapping[EditKind, KindSpec] = {
    "pronoun": KindSpec(
        pronouns_in=("pronoun", "coreference"), default_confidence=0.5, target_precision=94, lowest_confidence=0.5
    ),
    "noun_phrase": KindSpec(noun_phrases_in=("coreference",), default_confidence=0.75, target_precision=85),
    "event": KindSpec(
        pronouns_in=("pronoun", "coreference"), noun_phrases_in=("coreference",), default_confidence=0.75
    ),
}


def may_apply(text: str, mode: Mode) -> bool:
    """Whether the mode could edit the text at all. It is cheap, and spares a resolver the texts where it cannot."""
    return any(mode in spec.noun_phrases_in for spec in KINDS.values()) or bool(_PRONOUN.search(text))


def same_for_all(confidence: float) -> dict[str, float]:
    """Return one minimum confidence for every kind of edit. With 0, every link is applied."""
    return dict.fromkeys(KINDS, confidence)
