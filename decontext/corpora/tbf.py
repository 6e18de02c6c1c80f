"""TAC KBP's event nuggets (TBF). The texts are in files of their own, named after their documents."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from decontext.corpora.document import Document, Span

BEGIN, _END = "#BeginOfDocument", "#EndOfDocument"
_TEXTS, _TABLES = (".txt", ".xml", ".tkn.txt", ".cmp.txt", ""), (".tab", ".txt.tab")
_TAG = re.compile(r"<[/?]?[A-Za-z][^<>]*>")


def read(lines: Iterable[str], folder: Path) -> Iterator[Document]:
    files = {path.name: path for place in ("", "source", "tkn") for path in (folder / place).glob("*")}
    nuggets: _Nuggets | None = None
    for line in lines:
        if line.startswith(BEGIN):
            if nuggets is not None:
                raise ValueError("a document begins before the last one ends")
            nuggets = _Nuggets(line.removeprefix(BEGIN).strip(), files)
        elif nuggets is not None and line.startswith(_END):
            yield nuggets.build()
            nuggets = None
        elif line.strip() and not line.startswith("#"):
            if nuggets is None:
                raise ValueError(f"it stands outside {BEGIN} and {_END}")
            nuggets.add([column.strip() for column in line.split("\t")])
    if nuggets is not None:
        raise ValueError(f"the last document has no {_END}")


class _Nuggets:
    def __init__(self, name: str, files: dict[str, Path]) -> None:
        text, table = (_content(name, suffixes, files) for suffixes in (_TEXTS, _TABLES))
        if text is None:
            raise ValueError(f"its text, {name}.txt or {name}.xml, is neither beside it nor in source/")
        self.text = _TAG.sub(lambda tag: " " * len(tag[0]), text)  # offsets count the tags
        rows = (line.split("\t") for line in (table or "").splitlines())
        # A token table's ends are inclusive.
        self.tokens = {
            row[0].removeprefix("t"): (int(row[2]), int(row[3]) + 1) for row in rows if row[2:] and row[2].isdigit()
        }
        self.triggers: dict[str, tuple[Span, str]] = {}
        self.chains: list[list[str]] = []

    def add(self, columns: list[str]) -> None:
        if columns[0] == "@Coreference" and len(columns) >= 3:
            self.chains.append([key.strip() for key in columns[2].split(",")])
        elif len(columns) >= 6 and columns[5]:
            if columns[2] in self.triggers:
                raise ValueError(f"the nugget {columns[2]} is listed twice")
            # Releases spell a subtype as Conflict_Attack, Conflict.Attack or conflictattack.
            self.triggers[columns[2]] = self._span(columns[3]), re.sub(r"[\W_]", "", columns[5]).lower()
        elif not columns[0].startswith("@") or columns[0] == "@Coreference":  # other relations are passed over
            raise ValueError("expected a nugget's system, document, id, span, text and subtype, separated by tabs")

    def _span(self, column: str) -> Span:
        """A nugget in several parts reaches from its first to its last."""
        parts = re.split(r"[,;]", column)
        if column.startswith("t"):
            if not all(part[1:] in self.tokens for part in parts):
                raise ValueError(f"the span {column} counts tokens, which no .tab file beside it or in tkn/ lists")
            offsets = [offset for part in parts for offset in self.tokens[part[1:]]]
        else:
            offsets = list(map(int, parts))
        if len(offsets) % 2 or not 0 <= min(offsets) < max(offsets) <= len(self.text):
            raise ValueError(f"the span {column} is not within its text")
        return min(offsets), max(offsets)

    def build(self) -> Document:
        places = {key: index for index, key in enumerate(self.triggers)}
        if missing := [key for chain in self.chains for key in chain if key not in places]:
            raise ValueError(f"a chain names {missing[0]}, which is no nugget of its document")
        chains = tuple(tuple(places[key] for key in chain) for chain in self.chains)
        return Document(self.text, None, triggers=tuple(self.triggers.values()), event_chains=chains)


def _content(name: str, suffixes: tuple[str, ...], files: dict[str, Path]) -> str | None:
    paths = (files[name + suffix] for suffix in suffixes if name + suffix in files)
    # As bytes, since offsets count both characters of a Windows line end.
    return next((path.read_bytes().decode("utf-8-sig") for path in paths if path.is_file()), None)
