"""Collects visible text as a parser walks its source."""

import re
from array import array
from typing import Literal

from decontext.errors import DecontextError
from decontext.markup.blocks import BlockCollector, in_order
from decontext.markup.view import Markup, Protected, Span, View

MAX_NESTING = 200
_RUNS = re.compile(r"([ \t\r\n\f]+)|[^ \t\r\n\f]+(?: [^ \t\r\n\f]+)*")

Region = Literal["code", "block", "formula", "quote"]


class ViewBuilder:
    """Builds a `View` piece by piece. Outside code, white space collapses as it does in a browser."""

    def __init__(self, source: str, markup: Markup) -> None:
        self.source, self.markup = source, markup
        self.blocks = BlockCollector()
        self._parts: list[str] = []
        self._starts, self._ends = array("q"), array("q")
        self._protected: list[Protected] = []
        self._quotes: list[Span] = []
        self._open: list[tuple[str, Region, int, int]] = []  # name, region, visible start, source start
        self._code_depth = 0
        # White space waits until more text follows, so that none is left at either end or before a break.
        self._breaks = 0
        self._space: Span | None = None

    @property
    def position(self) -> int:
        """The visible offset that has been reached."""
        return len(self._starts)

    def copy(self, start: int, end: int) -> None:
        """Add source text that reads as it is written."""
        if self._code_depth:
            self._add_verbatim(self.source[start:end], start)
            return
        for run in _RUNS.finditer(self.source, start, end):
            if run.group(1):
                self.space(*run.span())
            else:
                self._add_verbatim(run.group(), run.start())

    def decoded(self, text: str, start: int, end: int) -> None:
        """Add the text that an entity or an escape stands for."""
        if text:
            self._add_waiting_space()
            self._add_for_span(text, start, end)

    def is_escaped(self, start: int) -> bool:
        """Whether a backslash that is not itself visible stands before this source offset."""
        return self.source[start - 1 : start] == "\\" and (not self._ends or self._ends[-1] < start)

    def space(self, start: int, end: int) -> None:
        """Add one space, if more text follows on the same line."""
        self._space = self._space or (start, end)

    def line_break(self, lines: int) -> None:
        """Add at least this many line breaks, if more text follows."""
        self._breaks = max(self._breaks, lines)

    def open(self, name: str, region: Region, source_start: int) -> None:
        """Start a region, which lasts until `close` is called with the same name."""
        if len(self._open) >= MAX_NESTING:
            raise DecontextError(f"The markup nests code or quotes more than {MAX_NESTING} deep. Try --markup text.")
        self._open.append((name, region, self.position, source_start))
        if region != "quote":
            self._code_depth += 1

    def close(self, name: str, source_end: int) -> None:
        """Close the innermost region of that name, and any left open inside it."""
        if not any(entry[0] == name for entry in self._open):
            return
        closed = None
        while closed != name:
            closed, region, start, source_start = self._open.pop()
            end = self.position
            while start < end and self._starts[start] < source_start:
                start += 1  # white space that was waiting when the region opened
            if region != "quote":
                self._code_depth -= 1
            if start == end:
                continue
            if region == "quote":
                if not any(entry[1] == "quote" for entry in self._open):
                    self._quotes.append((start, end))
            elif not self._code_depth:
                self._protected.append(Protected(start, end, region, (source_start, source_end)))

    def finish(self) -> View:
        """Close whatever is still open, and return the view."""
        while self._open:
            self.close(self._open[0][0], len(self.source))
        text = "".join(self._parts)
        self.blocks.close_all(self.position)
        return View(
            self.source,
            self.markup,
            text,
            self._starts,
            self._ends,
            protected=tuple(self._protected),
            block_quotes=tuple(self._quotes),
            blocks=in_order(self.blocks.closed, text),
        )

    def _add_verbatim(self, text: str, start: int) -> None:
        if text:
            self._add_waiting_space()
            self._parts.append(text)
            self._starts.extend(range(start, start + len(text)))
            self._ends.extend(range(start + 1, start + len(text) + 1))

    def _add_for_span(self, text: str, start: int, end: int) -> None:
        self._parts.append(text)
        self._starts.extend([start] * len(text))
        self._ends.extend([end] * len(text))

    def _add_waiting_space(self) -> None:
        if self._parts and self._breaks:
            lines = self._breaks - self._parts[-1].endswith("\n")
            if lines:
                self._add_for_span("\n" * lines, self._ends[-1], self._ends[-1])
        elif self._parts and self._space:
            self._add_for_span(" ", *self._space)
        self._breaks, self._space = 0, None
