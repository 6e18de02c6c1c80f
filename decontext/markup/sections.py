"""Divides a view at its headings."""

import re
from dataclasses import dataclass

from decontext.markup.view import Block, Span, View

_MARKS = re.compile(r"\A(?:#{1,6} |[-=~*^]{3,}\s)|(?:\n[-=~*^]{3,}| ?[¶§]|(?<!\b[A-G])#+)\Z")


@dataclass(frozen=True)
class Section:
    """The text between one heading and the next, in visible offsets, with the headings that it stands under."""

    start: int
    end: int
    headings: tuple[Span, ...]  # the highest first


def split_sections(view: View) -> list[Section]:
    """Return the sections that hold any text, in order."""
    sections: list[Section] = []
    above: list[Block] = []
    start = view.context_end
    for heading in (*view.headings, Block(len(view.text), len(view.text), "heading")):
        body = view.text[start : heading.start]
        if body.strip():
            first = heading.start - len(body.lstrip()) if above else start
            sections.append(Section(first, heading.start, tuple((block.start, block.end) for block in above)))
        above = [*(block for block in above if block.level < heading.level), heading]
        start = heading.end
    return sections


def heading_text(view: View, heading: Span) -> str:
    """Return a heading on one line, without an underline or the mark of its permanent link."""
    return " ".join(_MARKS.sub("", view.text[slice(*heading)].replace("\r", "")).split())


def repeats_title(view: View, section: Section, title: str) -> bool:
    """Whether the section's highest heading says the same as the title, as a document's often does."""
    return bool(section.headings) and heading_text(view, section.headings[0]).lower() == " ".join(
        title.lower().split()
    )
