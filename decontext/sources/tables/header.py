"""Rows of cells as people lay them out, in CSV or a spreadsheet. Every cell stays text, as it was typed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import ReadLog, ReadOptions, counted
from decontext.sources.streams import is_undecoded
from decontext.sources.tables.columns import count_known_names, header_name, names_an_answer, normalise
from decontext.support.batches import batched

GridRow = tuple[int, list[str]]  # the line where it starts, and its cells

HEADER_ROWS = 30  # how far down the header may stand

_NUMBER = re.compile(r"\s*[-+]?\d[\d.,:/-]*\s*")
_SENTENCE = re.compile(r"\S\s+\S.*[.!?]\W{0,3}\Z|\S+(?:\s+\S+){7}", re.DOTALL)


def is_blank(cells: Sequence[str]) -> bool:
    return not any(cell.strip() for cell in cells)


def looks_like_data(cells: Sequence[str]) -> bool:
    """Whether a row has a number or a sentence, which a column's name seldom is."""
    return any(_NUMBER.fullmatch(cell) or len(cell) > 200 or _SENTENCE.search(cell) for cell in cells)


def find_header(rows: Sequence[GridRow], options: ReadOptions) -> int | None:
    """Return the index of the row that names an answer column, if everything above it can be a title."""
    if options.no_header:
        return None
    found = [
        index
        for index, (_, cells) in enumerate(rows)
        if names_an_answer(cells, options) and _is_header(rows, index, options)
    ]
    # A title can be the lone word "Answers".
    return next((index for index in found if _filled(rows[index]) > 1), found[0] if found else None)


def _is_header(rows: Sequence[GridRow], index: int, options: ReadOptions) -> bool:
    """Tell a header from a row of data in which a cell happens to be "text" or "answer"."""
    above, (line, cells), below = rows[:index], rows[index], rows[index + 1 :]
    if options.answer_column and not above:
        return True
    if looks_like_data(cells):
        # Under a true answer column there is prose, and under a value such as "text" more single words.
        positions = [position for position, cell in enumerate(cells) if names_an_answer([cell], options)]
        under = [row[position] for _, row in below for position in positions if position < len(row)]
        if not any(len(cell.split()) > 1 for cell in under):
            return False
    if not above or count_known_names(cells) > 1:
        return True
    if len(cells) > 1 and 2 * sum(len(row) > 1 for _, row in below) <= len(below):
        return False  # a text with a delimiter in it, in a table of one column
    if options.answer_column or all(_filled(row) < _filled(rows[index]) for row in above):
        return True
    if all(row[0].startswith("#") for _, row in above) and not cells[0].startswith("#"):
        return True  # comments
    has_sentence_above = any(row[0].endswith((".", "?", "!")) for _, row in above)
    if len(cells) == 1 and normalise(cells[0]) == "answer" and not has_sentence_above:
        return True  # a title is always as wide as a table of one column
    # Other wide rows are a title only if a blank row sets them apart, and the table is not double-spaced.
    return line > _next_line(above[-1]) and bool(below) and below[0][0] == _next_line(rows[index])


def _filled(row: GridRow) -> int:
    return sum(bool(cell.strip()) for cell in row[1])


def _next_line(row: GridRow) -> int:
    return row[0] + 1 + sum(cell.count("\n") for cell in row[1])


def grid_tables(
    rows: Iterable[GridRow], path: Path, options: ReadOptions, log: ReadLog, *, ragged: bool
) -> Iterator[pa.Table]:
    """Turn rows of cells into tables. With `ragged`, rows may end early or run on, as they do in a spreadsheet."""
    rows = (row for row in rows if not is_blank(row[1]))
    top = list(islice(rows, HEADER_ROWS))
    if not top:
        return
    header: list[str] | None = None
    if options.no_header:
        names = _made_up_names(top, options)
    else:
        index = _header_or_best_guess(top, path, options)
        if index:
            log.note("Left out", f"{counted(index, 'row')} above the header of {path.name}")
        header, names, top = top[index][1], _names(top[index], path), top[index + 1 :]
    yield pa.schema({name: pa.string() for name in names if name}).empty_table()

    def records() -> Iterator[list[str]]:
        for line, cells in chain(top, rows):
            if len(names) > 1 and header and cells[1:] == header[1:] and header_name(cells[0]) == names[0]:
                log.note("Left out", f"repeats of the header in {path.name}")  # as where files were joined
            elif fault := _fault(cells, names, ragged=ragged):
                log.bad_rows.add(path, line, fault, repr(cells))
            else:
                yield cells

    for batch in batched(records(), options.batch_rows):
        columns = {}
        for position in range(max(len(names), *map(len, batch))):
            values = [cells[position] if position < len(cells) else "" for cells in batch]
            name = names[position] if position < len(names) else ""
            if name or not is_blank(values):
                columns[name or f"column_{position + 1}"] = pa.array(values, pa.string())
        yield pa.table(columns)


def _header_or_best_guess(top: Sequence[GridRow], path: Path, options: ReadOptions) -> int:
    """Return the header's index. If none names the answers, its columns are to be listed in a message."""
    if (index := find_header(top, options)) is not None:
        return index
    # pandas leaves the name of its first column empty.
    widths = [_filled(row) + (0 if row[1][0].strip() else 1) for row in top]
    index = widths.index(max(widths))
    line, cells = top[index]
    if looks_like_data(cells) and (names_an_answer(cells, options) or not count_known_names(cells)):
        shown = ", ".join(repr(cell[:40]) for cell in cells[:10])
        raise DecontextError(
            f"{path} seems to have no header: line {line} holds {shown}. Read it with --no-header, or, if that is "
            "the header, name the answers with --answer-column."
        )
    if names_an_answer(cells, options):
        raise DecontextError(f"{path}: it is unclear whether line {line} is the header. Remove the rows above it.")
    return index


def _made_up_names(top: Sequence[GridRow], options: ReadOptions) -> list[str]:
    """Number the columns of a table without a header. If just one holds prose, it is called `answer`."""
    width = Counter(len(cells) for _, cells in top).most_common(1)[0][0]
    names = [f"column_{position + 1}" for position in range(width)]
    prose = {position for _, cells in top for position, cell in enumerate(cells[:width]) if len(cell.split()) > 1}
    if options.answer_column in (None, "answer") and (width == 1 or len(prose) == 1):
        names[max(prose, default=0)] = "answer"
    return names


def _names(header: GridRow, path: Path) -> list[str]:
    line, cells = header
    if any(map(is_undecoded, cells)):
        raise DecontextError(f"{path}, line {line}: the header is not valid text. Name the encoding with --encoding.")
    names = [header_name(cell) for cell in cells]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise DecontextError(
            f"{path}, line {line}: two columns are named {repeated[0]!r}. Rename one. The columns found are: {names}."
        )
    return names


def _fault(cells: list[str], names: list[str], *, ragged: bool) -> str | None:
    """Say why a row is malformed, if it is."""
    if any(map(is_undecoded, cells)):
        return "it holds bytes that are not valid in the file's encoding"
    named = max((position + 1 for position, name in enumerate(names) if name), default=0)
    if not ragged and (len(cells) < named or not is_blank(cells[len(names) :])):
        return f"it has {len(cells)} cells where the table has {len(names)}"
    return None
