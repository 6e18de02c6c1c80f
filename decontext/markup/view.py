"""The visible text of a source, with a map back to the source's offsets."""

import html
import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

Markup = Literal["text", "html", "markdown"]
Span = tuple[int, int]
BlockKind = Literal["heading", "list", "item", "table", "header", "row", "cell"]

TITLE_BREAK = "\n\n"  # follows a title and each heading, in what a resolver reads
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<|~]|&(?=#?\w+;)")


@dataclass(frozen=True, order=True)
class Protected:
    """Visible text that is never edited, and is pasted whole or not at all."""

    start: int
    end: int
    kind: Literal["code", "block", "formula", "url"]
    source: Span | None = None  # with its delimiters, where the visible text has lost them


@dataclass(frozen=True)
class Block:
    """A part of a text's structure, in visible offsets. A `header` is the row that names a table's columns."""

    start: int
    end: int
    kind: BlockKind
    level: int = 0  # of a heading, where 1 is the highest; of a cell, its column from 0


@dataclass(frozen=True)
class View:
    """A source as its reader sees it: the text without markup, and where each character came from.

    Visible character `i` is written as `source[starts[i]:ends[i]]`, which is empty for a break that we added.
    A view that is read in context may open with a title. That is not in the source, so there `starts` and `ends`
    are offsets into the title.
    """

    source: str
    markup: Markup
    text: str
    starts: Sequence[int]
    ends: Sequence[int]
    protected: tuple[Protected, ...] = ()  # in order, never overlapping
    block_quotes: tuple[Span, ...] = ()  # the outermost ones, in order
    blocks: tuple[Block, ...] = ()  # in order, each before those inside it
    has_context: bool = False  # the title and the headings are read, but never edited
    context_end: int = 0  # where the source's own text starts, after any title

    @classmethod
    def plain(cls, text: str) -> "View":
        """The view of a text without markup."""
        return cls(text, "text", text, range(len(text)), range(1, len(text) + 1))

    def flattened(self) -> "View":
        """The visible text as a source of its own, with the same structure and the same ranges protected."""
        protected = tuple(replace(item, source=None) for item in self.protected)
        return replace(View.plain(self.text), protected=protected, block_quotes=self.block_quotes, blocks=self.blocks)

    def under_title(self, title: str | None, protected: Sequence[Protected] = ()) -> "View":
        """The view as it is read in context. The title is plain text, and `protected` its code and formulas."""
        prefix = title + TITLE_BREAK if title else ""
        if not prefix:
            return replace(self, has_context=True)
        shift = len(prefix)
        moved = (replace(item, start=item.start + shift, end=item.end + shift) for item in self.protected)
        return replace(
            self,
            text=prefix + self.text,
            starts=array("q", range(shift)) + array("q", self.starts),
            ends=array("q", range(1, shift + 1)) + array("q", self.ends),
            protected=(*protected, *moved),
            block_quotes=tuple((start + shift, end + shift) for start, end in self.block_quotes),
            blocks=tuple(replace(block, start=block.start + shift, end=block.end + shift) for block in self.blocks),
            has_context=True,
            context_end=shift,
        )

    @cached_property
    def headings(self) -> tuple[Block, ...]:
        """The headings, in order. They never overlap."""
        return tuple(block for block in self.blocks if block.kind == "heading")

    def in_title(self, offset: int) -> bool:
        """Whether a visible character is part of the title, and so has no place in the source."""
        return offset < self.context_end

    def is_context(self, offset: int) -> bool:
        """Whether a visible character is in the title or a heading of a view that is read in context."""
        if not self.has_context:
            return False
        number = bisect_right(self.headings, offset, key=lambda heading: heading.start) - 1
        return self.in_title(offset) or (number >= 0 and offset < self.headings[number].end)

    def prose(self) -> str:
        """What a resolver reads: the visible text with code blocks blanked, so that offsets hold."""
        parts, position = [], 0
        for item in self.protected:
            if item.kind == "block":
                parts += [self.text[position : item.start], " " * (item.end - item.start)]
                position = item.end
        return "".join([*parts, self.text[position:]])

    def to_source(self, start: int, end: int) -> Span:
        """The source span of a visible span that is not empty."""
        return self.starts[start], self.ends[end - 1]

    def to_visible(self, start: int, end: int) -> Span:
        """The visible part of a source span. It is empty or reversed if there is none."""
        return bisect_right(self.ends, start, self.context_end), bisect_left(self.starts, end, self.context_end)

    def written(self, start: int, end: int) -> str:
        """How the source spells a visible span: entities and escapes stay, tags go."""
        if self.in_title(start):
            return self._escaped(start, end)
        spans = dict.fromkeys(zip(self.starts[start:end], self.ends[start:end], strict=True))
        return "".join(self.source[low:high] for low, high in spans)

    def is_unbroken(self, start: int, end: int) -> bool:
        """Whether replacing the span would remove only its own characters and white space."""
        gaps = (self.source[self.ends[index - 1] : self.starts[index]] for index in range(start + 1, end))
        return not "".join(gaps).strip()

    def _escaped(self, start: int, end: int) -> str:
        """A span of the title, as the source's markup would have to write it."""
        text = self.text[start:end]
        if self.markup == "html":
            return html.escape(text, quote=False)
        is_formula = text.startswith("$") and text.endswith("$")
        return _MARKDOWN_SIGNS.sub(r"\\\g<0>", text) if self.markup == "markdown" and not is_formula else text
