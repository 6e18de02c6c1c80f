"""The `<row>` elements of a Stack Exchange XML file, streamed."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

from decontext.errors import DecontextError
from decontext.sources.source import ReadLog, ReadOptions
from decontext.sources.streams import MAX_RECORD, open_text

XmlRow = tuple[int, dict[str, str]]  # its line and its attributes

# Control characters, raw or as references. XML forbids them, but real dumps have some.
_FORBIDDEN = re.compile(
    r"[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|&#(?:x0*(?:[0-8bcefBCEF]|1[0-9a-fA-F]|[fF]{3}[efEF])|0*(?:[0-8]|1[124-9]|2[0-9]|3[01]|6553[45]));"
)


class _Parser:
    """An expat parser that can start in mid-file, since expat cannot go on after a fault."""

    def __init__(self, path: Path, *, resumed: bool) -> None:
        self.path, self.root, self.rows = path, "", list[dict[str, str]]()
        self.expat = expat.ParserCreate("utf-8")
        self.expat.StartElementHandler = self._start
        self.expat.StartDoctypeDeclHandler = self._refuse_doctype
        if hasattr(self.expat, "SetReparseDeferralEnabled"):
            self.expat.SetReparseDeferralEnabled(False)  # a row must be reported with the line that ends it
        if resumed:
            self.feed("<posts>")

    def feed(self, text: str, *, final: bool = False) -> None:
        self.expat.Parse(text.encode("utf-8", "surrogatepass"), final)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self.root = self.root or name
        if self.root != "posts":
            raise DecontextError(
                f"{self.path} holds <{self.root}>, not <posts>. Name a Stack Exchange dump's Posts.xml."
            )
        if name == "row":
            self.rows.append(attributes)

    def _refuse_doctype(self, *declaration: object) -> None:
        raise DecontextError(
            f"{self.path} has a DOCTYPE. No dump has one, and XML entities are never expanded. Remove it."
        )


def read_rows(path: Path, options: ReadOptions, log: ReadLog) -> Iterator[XmlRow]:
    """Yield the file's rows. A dump has one on each line, so a broken row costs its line and no more."""
    parser, pending, first, number = _Parser(path, resumed=False), "", 1, 1
    with open_text(path, options, log) as stream:
        for line in iter(lambda: stream.readline(1 << 22), ""):
            line = line if parser.root or pending else line.lstrip()
            if parser.root and pending.strip().startswith("<row") and line.lstrip().startswith(("<row", "</posts")):
                log.bad_rows.add(path, first, "the row is not closed", pending)
                parser, pending = _Parser(path, resumed=True), ""
            first = first if pending.strip() else number
            pending += line
            if len(pending) > MAX_RECORD:
                raise DecontextError(f"{path}, line {first}: a row may hold at most {MAX_RECORD:,} characters.")
            line, controls = _FORBIDDEN.subn(" ", line)
            if controls:
                log.note("Changed", "control characters became spaces")
            inside, fault = bool(parser.root), None
            try:
                parser.feed(line)
            except expat.ExpatError as error:
                fault = f"it is not well-formed XML ({expat.ErrorString(error.code)})"
            if fault and not (inside or parser.root):
                raise DecontextError(f"{path}, line {number}: {fault}. Name a Stack Exchange dump's Posts.xml.")
            yield from ((first, row) for row in parser.rows)
            if fault:
                log.bad_rows.add(path, first, fault, pending)
                parser = _Parser(path, resumed=True)
            if fault or parser.rows or bool(parser.root) != inside:
                pending = ""
            parser.rows.clear()
            number += line.endswith(("\n", "\r")) or not line
        try:
            parser.feed("", final=True)
        except expat.ExpatError:
            log.bad_rows.add(
                path, first if pending.strip() else number, "the file is cut short before </posts>", pending
            )
