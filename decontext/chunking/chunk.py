"""A chunk, as users get it."""

from dataclasses import dataclass
from typing import NamedTuple

from decontext.rewriting.edits import Edit
from decontext.support.records import JsonRecord


class Span(NamedTuple):
    """Half-open offsets into the original text."""

    start: int
    end: int


@dataclass(frozen=True)
class Chunk(JsonRecord):
    """A part of a text that can be read alone under its title. All offsets are into the original."""

    index: int  # its number within the text
    title: str  # the question or title, then the headings above it, parted by " > "; empty if there are none
    text: str  # the carried and its own sentences in order, edited, with a line "…" where some are left out
    start: int  # its own span, which overlaps no other chunk's
    end: int
    carried: tuple[Span, ...]  # sentences from outside that it needs
    edits: tuple[Edit, ...]
    stands_alone: float  # the probability that it leans on nothing that it does not show
