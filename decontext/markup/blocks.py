"""Collects the headings, lists and tables of a text: as a parser reports them, or by their look in plain text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from decontext.markup.view import Block, BlockKind, View

# HTML lets these end where the next one starts.
_ENDED_BY: dict[BlockKind, tuple[BlockKind, ...]] = {
    "item": ("item",),
    "cell": ("cell",),
    "row": ("cell", "row", "header"),
}
_DEPTHS: dict[BlockKind, int] = {"list": 0, "table": 0, "item": 1, "header": 1, "row": 1, "cell": 2, "heading": 3}

_RULE = r"(?:={3,}|-{3,}|~{3,}|\*{3,}|\^{3,})[ \t]*\r?"
_UNDERLINED = re.compile(rf"(?:\A|\n[ \t\r]*\n)((?:{_RULE}\n)? *(\w[^\n]{{0,100}})(?<![.,;:\r])\r?\n({_RULE}))$", re.M)
_HASHED = re.compile(r"(?:\A|\n[ \t\r]*\n)((#{1,6}) [^\w\n]{0,3}\w[^\n]{0,200})(?=\n[ \t\r]*\n)")
_MARKER = r"[ \t]{0,12}(?:[-*+•]|\(?\d{1,2}[.)]|\(?[a-z]\))[ \t]+\S"
_ITEM = re.compile(rf"^{_MARKER}[^\n]*(?:\n(?!{_MARKER})[ \t]*[^\s|][^\n]*)*", re.MULTILINE)
_TABLE = re.compile(r"^(\|[^\n]*\n\|[-:| ]+\r?)$((?:\n\|[^\n]*)*)", re.MULTILINE)


class BlockCollector:
    """Pairs the starts and ends of blocks, which real HTML often leaves unclosed."""

    def __init__(self) -> None:
        self.closed: list[Block] = []
        self._open: list[tuple[str, Block]] = []
        self._open_names: Counter[str] = Counter()
        self._column = 0

    def open(self, name: str, kind: BlockKind, position: int, level: int = 0) -> None:
        """Start a block, which lasts until `close` is called with the same name."""
        while self._open and self._open[-1][1].kind in ("heading", *_ENDED_BY.get(kind, ())):
            self._close_innermost(position)
        if kind in ("header", "row"):
            self._column = 0
        elif kind == "cell":
            level, self._column = self._column, self._column + 1
        self._open.append((name, Block(position, position, kind, level)))
        self._open_names[name] += 1

    def close(self, name: str, position: int) -> None:
        """Close the innermost block of that name, and any left open inside it."""
        remaining = self._open_names[name] - 1
        while remaining >= 0 and self._open_names[name] > remaining:
            self._close_innermost(position)

    def close_all(self, position: int) -> None:
        while self._open:
            self._close_innermost(position)

    def mark_row(self, kind: BlockKind) -> None:
        """Say whether the row around the cell that has just opened is a `header` or a `row`."""
        if len(self._open) > 1 and self._open[-2][1].kind in ("row", "header"):
            name, row = self._open[-2]
            self._open[-2] = name, replace(row, kind=kind)

    def _close_innermost(self, position: int) -> None:
        name, block = self._open.pop()
        self._open_names[name] -= 1
        self.closed.append(replace(block, end=position))


def in_order(blocks: Iterable[Block], text: str) -> tuple[Block, ...]:
    """Sort blocks, trim the white space from their ends, and drop the empty ones."""
    trimmed = []
    for block in blocks:
        start, end = block.start, block.end
        while start < end and text[start].isspace():
            start += 1
        while start < end and text[end - 1].isspace():
            end -= 1
        if start < end:
            trimmed.append(replace(block, start=start, end=end))
    return tuple(sorted(trimmed, key=lambda block: (block.start, -block.end, _DEPTHS[block.kind])))


def plain_text_blocks(view: View) -> tuple[Block, ...]:
    """Find the blocks that people type in plain text: marked headings, lists and tables of bars."""
    text = view.prose()
    headings = sorted(_headings(text), key=lambda heading: heading.start)
    apart = [later for earlier, later in pairwise([Block(0, 0, "heading"), *headings]) if later.start >= earlier.end]
    return in_order([*apart, *_lists(text), *_tables(text)], text)


def _headings(text: str) -> Iterator[Block]:
    levels: dict[str, int] = {}  # the first sign to underline a heading marks the highest level
    for match in _UNDERLINED.finditer(text):
        yield Block(*match.span(1), "heading", levels.setdefault(match[3][0], len(levels) + 1))
    for match in _HASHED.finditer(text):
        yield Block(*match.span(1), "heading", len(match[2]))


def _lists(text: str) -> Iterator[Block]:
    lists: list[Block] = []
    for item in _ITEM.finditer(text):
        yield Block(*item.span(), "item")
        if lists and text[lists[-1].end : item.start()].isspace():
            lists[-1] = replace(lists[-1], end=item.end())
        else:
            lists.append(Block(*item.span(), "list"))
    yield from lists


def _tables(text: str) -> Iterator[Block]:
    for table in _TABLE.finditer(text):
        yield Block(*table.span(), "table")
        yield Block(*table.span(1), "header")
        rows = re.compile(r"[^\n]+").finditer(text, *table.span(2))
        yield from (Block(*row.span(), "row") for row in rows)
