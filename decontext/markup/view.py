"""The visible text of a source, with a map back to the source's offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

Markup = Literal["text", "html", "markdown"]
Span = tuple[int, int]


@dataclass(frozen=True, order=True)
class Protected:
    """Visible text that is never edited, and is pasted whole or not at all."""

    start: int
    end: int
    kind: Literal["code", "block", "formula", "url"]
    source: Span | None = None  # with its delimiters, where the visible text has lost them


@dataclass(frozen=True)
class View:
    """A source as its reader sees it: the text without markup, and where each character came from.

    Visible character `i` is written as `source[starts[i]:ends[i]]`, which is empty for a break that we added.
    """

    source: str
    markup: Markup
    text: str
    starts: Sequence[int]
    ends: Sequence[int]
    protected: tuple[Protected, ...] = ()  # in order, never overlapping
    block_quotes: tuple[Span, ...] = ()  # the outermost ones, in order

    @classmethod
    def plain(cls, text: str) -> "View":
        """The view of a text without markup."""
        return cls(text, "text", text, range(len(text)), range(1, len(text) + 1))

    def flattened(self) -> "View":
        """The visible text as a source of its own, with the same ranges protected."""
        protected = tuple(replace(item, source=None) for item in self.protected)
        return replace(View.plain(self.text), protected=protected, block_quotes=self.block_quotes)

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
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def written(self, start: int, end: int) -> str:
        """How the source spells a visible span: entities and escapes stay, tags go."""
        spans = dict.fromkeys(zip(self.starts[start:end], self.ends[start:end], strict=True))
        return "".join(self.source[low:high] for low, high in spans)

    def is_unbroken(self, start: int, end: int) -> bool:
        """Whether replacing the span would remove only its own characters and white space."""
        gaps = (self.source[self.ends[index - 1] : self.starts[index]] for index in range(start + 1, end))
        return not "".join(gaps).strip()
