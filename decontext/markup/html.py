"""Reads HTML with the standard library's parser."""

import re
from html import unescape
from html.parser import HTMLParser

from decontext.errors import DecontextError
from decontext.markup.builder import Region, ViewBuilder
from decontext.markup.view import BlockKind, View

_PARAGRAPHS = "p div pre blockquote ul ol dl table hr h1 h2 h3 h4 h5 h6 section article details figure".split()
_BREAKS = dict.fromkeys(_PARAGRAPHS, 2) | dict.fromkeys("br li dt dd tr td th summary caption".split(), 1)
_REGIONS: dict[str, Region] = {
    "pre": "block",
    "textarea": "block",
    "blockquote": "quote",
    "math": "formula",
    "code": "code",
    "kbd": "code",
    "samp": "code",
    "tt": "code",
    "var": "code",
}
_BLOCKS: dict[str, BlockKind] = {
    "ul": "list",
    "ol": "list",
    "dl": "list",
    "li": "item",
    "dt": "item",
    "table": "table",
    "tr": "row",
    "td": "cell",
    "th": "cell",
}
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_INVISIBLE = ("script", "style", "title")
_ENTITY = re.compile(r"&(?:#[0-9]{1,10}|#[xX][0-9a-fA-F]{1,8}|[a-zA-Z][a-zA-Z0-9]{1,31});")
# The parser rescans the rest of the text from each tag that is never closed.
MAX_UNCLOSED_TAGS = 200
_UNCLOSED = re.compile(r"<(?:[a-zA-Z/?!][^<>]*+(?!>))")


class HtmlWalker(HTMLParser):
    """Feeds stretches of HTML to a builder. Markdown uses it too, for the HTML that it embeds."""

    def __init__(self, builder: ViewBuilder) -> None:
        super().__init__()
        self.builder = builder
        self._events: list[tuple[tuple[int, int], str, str]] = []
        self._invisible = False

    def walk(self, start: int, end: int) -> None:
        """Add this span of the builder's source to the view."""
        html = self.builder.source[start:end]
        if len(_UNCLOSED.findall(html)) > MAX_UNCLOSED_TAGS:
            raise DecontextError(f"The HTML has more than {MAX_UNCLOSED_TAGS} tags with no '>'. Try --markup text.")
        self.reset()
        self._events = []
        self.feed(html)
        self.close()
        # The parser reports where each event starts, and the next event's start is its end.
        lines = [start, *(start + match.end() for match in re.finditer("\n", html))]
        offsets = [lines[line - 1] + column for (line, column), _, _ in self._events]
        for (_, kind, tag), low, high in zip(self._events, offsets, [*offsets[1:], end], strict=False):
            if kind == "text" and not self._invisible:
                self._text(low, high)
            elif kind in ("open", "close", "void"):
                self._tag(kind, tag, low, high)

    def _text(self, start: int, end: int) -> None:
        for entity in _ENTITY.finditer(self.builder.source, start, end):
            if (text := unescape(entity.group())) != entity.group():
                self.builder.copy(start, entity.start())
                self.builder.decoded(text, *entity.span())
                start = entity.end()
        self.builder.copy(start, end)

    def _tag(self, kind: str, tag: str, start: int, end: int) -> None:
        if tag in _INVISIBLE:
            self._invisible = kind == "open"
        elif tag in _REGIONS and kind == "open":
            self.builder.open(tag, _REGIONS[tag], start)
        elif tag in _REGIONS and kind == "close":
            self.builder.close(tag, end)
        self.builder.line_break(_BREAKS.get(tag, 0))
        ends_term = (kind, tag) == ("close", "dt")  # a term and its definition are one item
        if kind != "void" and not ends_term and (tag in _BLOCKS or tag in _HEADING_LEVELS):
            self._block(tag, opens=kind == "open")

    def _block(self, tag: str, *, opens: bool) -> None:
        blocks, position = self.builder.blocks, self.builder.position
        kind = _BLOCKS.get(tag, "heading")
        if not opens:
            blocks.close(kind, position)  # by kind, as in a browser: "</h3>" also ends an "<h2>"
            return
        blocks.open(kind, kind, position, _HEADING_LEVELS.get(tag, 0))
        if kind == "cell":
            blocks.mark_row("header" if tag == "th" else "row")

    def _record(self, kind: str, tag: str = "") -> None:
        self._events.append((self.getpos(), kind, tag))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._record("open", tag)

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self._record("void", tag)

    def handle_endtag(self, tag: str) -> None:
        self._record("close", tag)

    def handle_data(self, data: str) -> None:
        self._record("text")

    def handle_comment(self, data: str) -> None:
        self._record("hidden")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Read "<![" as a comment, as browsers do. The base class can raise on it."""
        return self.parse_bogus_comment(i)


def view_html(source: str) -> View:
    """Return the visible text of an HTML page or fragment."""
    builder = ViewBuilder(source, "html")
    HtmlWalker(builder).walk(0, len(source))
    return builder.finish()
