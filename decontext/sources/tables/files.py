"""Files that hold tables: the reader for each, and the columns that their folders' names add."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import TEXT_OPTIONS, BadRows, ReadLog, ReadOptions, Source
from decontext.sources.streams import format_suffix, open_bytes, open_text
from decontext.sources.tables.arrow import read_arrow, read_parquet
from decontext.sources.tables.csv import is_delimited, read_delimited
from decontext.sources.tables.json import read_json
from decontext.sources.tables.scan import RawBatches, answer_column, scan_tables
from decontext.sources.tables.xlsx import read_workbook

Reader = Callable[[Path, ReadOptions, ReadLog], Iterator[pa.Table]]

READERS: dict[str, Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), read_delimited),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), read_json),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys((".arrow", ".feather"), read_arrow),
    **dict.fromkeys((".xlsx", ".xlsm"), read_workbook),
}
_READER_OF_FIRST_BYTES: dict[bytes, Reader] = {
    b"PAR1": read_parquet,
    b"PK\x03\x04": read_workbook,
    b"ARRO": read_arrow,
}
_OPTIONS_OF_READER: dict[Reader, set[str]] = {
    read_delimited: {"no_header", *TEXT_OPTIONS},
    read_json: {*TEXT_OPTIONS},
    read_workbook: {"no_header", "skip_bad_rows"},
}
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class TableFile:
    """A file of a table, with what its path says about its rows."""

    path: Path
    split: str | None = None
    partition: Mapping[str, str | int | None] = field(default_factory=dict)  # from folders such as label=1/


def open_files(files: Sequence[TableFile], options: ReadOptions, log: ReadLog) -> Source:
    """Open files as one table."""

    def batches() -> RawBatches:
        for file in files:
            for table in _reader(file.path, options, log)(file.path, options, log):
                for name, value in file.partition.items():
                    if name not in table.column_names:
                        table = table.append_column(name, pa.repeat(value, len(table)))
                yield file.split, table

    return scan_tables(batches, options, log)


def table_options(paths: Sequence[Path], options: ReadOptions, log: ReadLog) -> set[str]:
    """Name the fields of ReadOptions, other than the columns, that apply to at least one of these files."""
    return {name for path in paths for name in _OPTIONS_OF_READER.get(_reader(path, options, log), ())}


def holds_answers(path: Path, options: ReadOptions) -> bool:
    """Whether a file starts like a table with an answer column, unlike the settings that lie among documents."""
    options = replace(options, limit=1)
    try:
        for table in _reader(path, options, ReadLog())(path, options, ReadLog(BadRows(io.StringIO()))):
            return bool(answer_column(table.schema, options))
    except DecontextError:
        pass
    return False


def is_table_in_text(path: Path, options: ReadOptions) -> bool:
    """Whether a .txt file holds a table, as Excel saves one, and not prose."""
    if options.answer_column or options.no_header:
        return True
    options, log = replace(options, limit=1), ReadLog()
    return _reader(path, options, log) is not read_delimited or is_delimited(path, options, log)


def _reader(path: Path, options: ReadOptions, log: ReadLog) -> Reader:
    """Choose a file's reader by its suffix, or by its content where that is binary or the suffix says nothing."""
    with open_bytes(path) as stream:
        head = stream.read(4)
    if reader := _READER_OF_FIRST_BYTES.get(head) or READERS.get(format_suffix(path)):
        return reader
    if head != _OLD_EXCEL:
        with open_text(path, options, log) as text:
            start = text.read(4096).lstrip()
        if "\0" not in start:
            return read_json if re.match(r'\{\s*["}]|\[\s*[{\]]', start) else read_delimited
    raise DecontextError(f"{path} is in no format that decontext reads. Save it as CSV, JSON Lines, xlsx or Parquet.")
