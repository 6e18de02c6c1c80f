"""Edits, and applying them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from decontext.rewriting.kinds import EditKind
from decontext.support.records import JsonRecord


@dataclass(frozen=True, slots=True)
class Edit(JsonRecord):
    """A replacement of `start` to `end` of the original by `text`. The antecedent's span is as it was found."""

    start: int
    end: int
    text: str
    kind: EditKind
    antecedent_start: int
    antecedent_end: int
    confidence: float
    antecedent_in: Literal["text", "context"] = "text"  # with "context", the antecedent's offsets are into the title


def splice(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    """Apply ordered replacements that do not overlap."""
    parts, position = [], 0
    for start, end, new in replacements:
        parts += [text[position:start], new]
        position = end
    return "".join([*parts, text[position:]])


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Return the text with the edits made."""
    return splice(text, ((edit.start, edit.end, edit.text) for edit in edits))
