"""Excel workbooks."""

import datetime
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import SPLITS, BadRows, ReadOptions
from decontext.sources.tables.header import HEADER_ROWS, GridRow, find_header, grid_tables, is_blank


def read_workbook(path: Path, options: ReadOptions, bad: BadRows) -> Iterator[pa.Table]:
    """Read the sheet that has an answer column, or all such sheets if they are named after splits."""
    import openpyxl

    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which we do not read
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                sheets = _choose_sheets(book.worksheets, path, options)
                for sheet in sheets:
                    for table in grid_tables(_rows(sheet), path, options, bad, ragged=True):
                        named = len(sheets) > 1 and "split" not in table.column_names
                        yield table.append_column("split", pa.repeat(sheet.title, len(table))) if named else table
    except DecontextError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise DecontextError(f"Cannot read {path} as a workbook: {error}. Save it again as .xlsx or CSV.") from error


def _choose_sheets(sheets: list[Any], path: Path, options: ReadOptions) -> list[Any]:
    tops = [
        (sheet, list(islice((row for row in _rows(sheet) if not is_blank(row[1])), HEADER_ROWS))) for sheet in sheets
    ]
    chosen = [sheet for sheet, top in tops if find_header(top, options) is not None]
    if len(chosen) > 1 and not all(sheet.title.strip().lower() in SPLITS for sheet in chosen):
        titles = ", ".join(repr(sheet.title) for sheet in chosen)
        raise DecontextError(
            f"{path} has answers on several sheets: {titles}. Keep one, or name them train, validation and test."
        )
    return chosen or [sheet for sheet, top in tops if top][:1]


def _rows(sheet: Any) -> Iterator[GridRow]:
    sheet.reset_dimensions()  # some writers record a wrong size, which would cut rows off
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield number, [_as_typed(cell) for cell in cells]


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
