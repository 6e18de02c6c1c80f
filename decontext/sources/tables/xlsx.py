"""Excel workbooks."""

import datetime
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import SPLITS, ReadLog, ReadOptions, some_of
from decontext.sources.streams import MAX_RECORD, open_seekable
from decontext.sources.tables.header import HEADER_ROWS, GridRow, find_header, grid_tables, is_blank

_MERGE = re.compile(rb'mergeCell ref="[A-Z]+(\d+):[A-Z]+(\d+)"')


def read_workbook(path: Path, options: ReadOptions, log: ReadLog) -> Iterator[pa.Table]:
    """Read the sheet that has an answer column, or all such sheets if they are named after splits."""
    import openpyxl

    try:
        with open_seekable(path) as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which we do not read
            # openpyxl knows of merged cells only if it loads the whole workbook.
            streamed = not _inspect(file, path)
            with closing(openpyxl.load_workbook(file, read_only=streamed, data_only=True)) as book:
                sheets = _choose_sheets(book.worksheets, path, options, log)
                for sheet in sheets:
                    for table in grid_tables(_rows(sheet), path, options, log, ragged=True):
                        named = len(sheets) > 1 and "split" not in table.column_names
                        yield table.append_column("split", pa.repeat(sheet.title, len(table))) if named else table
    except DecontextError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise DecontextError(f"Cannot read {path} as a workbook: {error}. Save it again as .xlsx or CSV.") from error


def _inspect(file: IO[bytes], path: Path) -> bool:
    """Refuse a cell that is past the limit before it is loaded, and return whether any cells are merged downwards."""
    has_merged_rows = False
    with zipfile.ZipFile(file) as archive:
        for name in (name for name in archive.namelist() if name.endswith(".xml")):
            with archive.open(name) as member:
                unbroken, overlap = 0, b""  # the bytes since the last tag, and the end of the block before
                while block := member.read(min(1 << 20, MAX_RECORD)):
                    if unbroken + len(block.partition(b"<")[0]) > MAX_RECORD:
                        raise DecontextError(f"{path}: a cell may hold at most {MAX_RECORD:,} characters.")
                    unbroken = len(block.rpartition(b">")[2]) + (0 if b">" in block else unbroken)
                    has_merged_rows |= any(top != bottom for top, bottom in _MERGE.findall(overlap + block))
                    overlap = block[-100:]
    return has_merged_rows


def _choose_sheets(sheets: list[Any], path: Path, options: ReadOptions, log: ReadLog) -> list[Any]:
    tops = [
        (sheet, list(islice((row for row in _rows(sheet) if not is_blank(row[1])), HEADER_ROWS))) for sheet in sheets
    ]
    filled = [sheet for sheet, top in tops if top]
    chosen = filled if options.no_header else [sheet for sheet, top in tops if find_header(top, options) is not None]
    if len(chosen) > 1 and not all(sheet.title.strip().lower() in SPLITS for sheet in chosen):
        titles = ", ".join(repr(sheet.title) for sheet in chosen)
        raise DecontextError(
            f"{path} has answers on several sheets: {titles}. Keep one, or name them train, validation and test."
        )
    if chosen and (others := [repr(sheet.title) for sheet in filled if sheet not in chosen]):
        log.note("Not read", f"in {path.name}, the sheets without an answer column: {some_of(others)}")
    return chosen or filled[:1]


def _rows(sheet: Any) -> Iterator[GridRow]:
    """Yield a sheet's rows. A cell that is merged downwards belongs to each row beside it."""
    merged: dict[int, list[tuple[int, Any]]] = defaultdict(list)  # by row, each such column and its top cell
    if sheet.parent.read_only:
        sheet.reset_dimensions()  # some writers record a wrong size, which would cut rows off
    else:
        for area in sheet.merged_cells.ranges:
            for number in range(area.min_row + 1, area.max_row + 1):
                merged[number].append((area.min_col - 1, sheet.cell(area.min_row, area.min_col)))
    for number, cells in enumerate(sheet.iter_rows(), 1):
        texts = [_as_typed(cell) for cell in cells]
        if not is_blank(texts):
            for position, top in merged.get(number, ()):
                texts[position] = _as_typed(top)
        yield number, texts


def _as_typed(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return re.sub("_x000D_", "\r", value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value == int(value):
        return str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else str(value)
