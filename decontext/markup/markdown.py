"""Reads CommonMark, with tables and formulas, by pulldown-cmark, which reports the source range of every event."""

import re
from collections.abc import Sequence
from typing import Any

import pyromark

from decontext.markup.builder import Region, ViewBuilder
from decontext.markup.html import HtmlWalker
from decontext.markup.view import BlockKind, View

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH | pyromark.Options.ENABLE_MATH
_BREAKS = dict.fromkeys(("Paragraph", "Heading", "BlockQuote", "CodeBlock", "HtmlBlock", "List", "Table"), 2)
_BREAKS |= {"Item": 1, "TableCell": 1}
_REGIONS: dict[str, Region] = {"BlockQuote": "quote", "CodeBlock": "block"}
_BLOCKS: dict[str, BlockKind] = {
    "Heading": "heading",
    "List": "list",
    "Item": "item",
    "Table": "table",
    "TableHead": "header",
    "TableRow": "row",
    "TableCell": "cell",
}
# YAML between two lines of dashes, as site generators read it. Its first line is a key, unlike a sentence's.
FRONT_MATTER = re.compile(r"\A\ufeff?---[ \t]*\r?\n(?=[\w-]+:)(?:.*\n){1,200}?(?:---|\.\.\.)[ \t\r]*$", re.MULTILINE)


def view_markdown(source: str) -> View:
    """Return the visible text of a Markdown source."""
    builder = ViewBuilder(source, "markdown")
    html = HtmlWalker(builder)
    body = FRONT_MATTER.sub(lambda match: "\n" * len(match.group()), source)
    characters = _character_offsets(body)
    open_images = 0  # alternative text is not visible
    for event, span in pyromark.events_with_range(body, options=_OPTIONS):
        kind, value = _unpack(event)
        start, end = characters[span["start"]], characters[span["end"]]
        if kind in ("Start", "End"):
            name, details = _unpack(value)
            if name == "Image":
                open_images += 1 if kind == "Start" else -1
            builder.line_break(_BREAKS.get(name, 0))
            if name in _BLOCKS and kind == "Start":
                level = int(details["level"][1]) if name == "Heading" else 0  # "H1" to "H6"
                builder.blocks.open(name, _BLOCKS[name], builder.position, level)
            elif name in _BLOCKS:
                builder.blocks.close(name, builder.position)
            elif name in _REGIONS and kind == "Start":
                builder.open(name, _REGIONS[name], start)
            elif name in _REGIONS:
                builder.close(name, end)
            elif name == "HtmlBlock" and kind == "Start":
                html.walk(start, end)
        elif not open_images:
            _add_inline(builder, html, kind, value, start, end)
    return builder.finish()


def _add_inline(builder: ViewBuilder, html: HtmlWalker, kind: str, value: Any, start: int, end: int) -> None:
    written = builder.source[start:end]
    if kind == "Text" and start < end:
        if written != value:
            builder.decoded(value, start, end)
        elif builder.is_escaped(start) and value[0] in "()[]":
            builder.copy(start - 1, end)  # TeX delimits formulas this way, so the backslash must be seen
        elif builder.is_escaped(start):
            builder.decoded(value[0], start - 1, start + 1)
            builder.copy(start + 1, end)
        else:
            builder.copy(start, end)
    elif kind == "Code":
        ticks = len(written) - len(written.lstrip("`"))
        builder.open(kind, "code", start)
        builder.copy(start + ticks, end - ticks)
        builder.close(kind, end)
    elif kind in ("InlineMath", "DisplayMath"):
        builder.copy(start, end)  # dollars included: one test tells formulas from prices in every markup
    elif kind == "InlineHtml":
        html.walk(start, end)
    elif kind == "SoftBreak":
        builder.space(start, end)
    elif kind in ("HardBreak", "Rule"):
        builder.line_break(1)


def _unpack(item: Any) -> tuple[str, Any]:
    """Return the name and details of an event or a tag, which comes as a bare name or as a dict of one entry."""
    return (item, None) if isinstance(item, str) else next(iter(item.items()))


def _character_offsets(source: str) -> Sequence[int]:
    """Return the character offset of each UTF-8 byte, since the parser counts bytes."""
    if source.isascii():
        return range(len(source) + 1)
    return [*(index for index, character in enumerate(source) for _ in character.encode()), len(source)]
