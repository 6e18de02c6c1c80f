"""Rows of cells as people lay them out, in CSV or a spreadsheet. Every cell stays text, as it was typed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import BATCH_ROWS, BadRows, ReadOptions
from decontext.sources.streams import is_undecoded
from decontext.sources.tables.columns import header_name, names_an_answer
from decontext.support.batches import batched

GridRow = tuple[int, list[str]]  # the line where it starts, and its cells

HEADER_ROWS = 30  # how far down the header may stand


def is_blank(cells: Sequence[str]) -> bool:
    return not any(cell.strip() for cell in cells)


def find_header(rows: Sequence[GridRow], options: ReadOptions) -> int | None:
    """The index of the first row that names an answer column. Anything above it is a title."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    named = [index for index, (_, cells) in enumerate(rows) if names_an_answer(cells, options)]
    # A title can be the lone word "Answers".
    return next((index for index in named if filled[index] > 1), named[0] if named else None)


def grid_tables(
    rows: Iterable[GridRow], path: Path, options: ReadOptions, bad: BadRows, *, ragged: bool
) -> Iterator[pa.Table]:
    """With `ragged`, rows may end early or run past the header, as they do in a spreadsheet."""
    rows = iter(rows)
    top = list(islice((row for row in rows if not is_blank(row[1])), HEADER_ROWS))
    if not top:
        return
    # With no answer column in sight, the widest row is the likeliest header to show in the message.
    index = find_header(top, options)
    if index is None:
        index = max(range(len(top)), key=lambda index: sum(map(bool, top[index][1])))
    names = _names(top[index], path)
    yield pa.schema({name: pa.string() for name in names if name}).empty_table()
    body = (
        cells for line, cells in chain(top[index + 1 :], rows) if _is_record(cells, line, names, path, bad, ragged)
    )
    for batch in batched(body, BATCH_ROWS):
        columns = {}
        for position in range(max(len(names), *map(len, batch))):
            values = [cells[position] if position < len(cells) else "" for cells in batch]
            name = names[position] if position < len(names) else ""
            if name or not is_blank(values):
                columns[name or f"column_{position + 1}"] = pa.array(values, pa.string())
        yield pa.table(columns)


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


def _is_record(cells: list[str], line: int, names: list[str], path: Path, bad: BadRows, ragged: bool) -> bool:
    if is_blank(cells):
        return False
    named = max((position + 1 for position, name in enumerate(names) if name), default=0)
    if any(map(is_undecoded, cells)):
        reason = "it holds bytes that are not valid in the file's encoding"
    elif not ragged and (len(cells) < named or not is_blank(cells[len(names) :])):
        reason = f"it has {len(cells)} cells where the header has {len(names)}"
    else:
        return True
    bad.add(path, line, reason, repr(cells))
    return False
