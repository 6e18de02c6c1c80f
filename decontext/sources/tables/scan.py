"""Any tabular input: one pass settles its schema and columns, and later passes deliver its rows."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import SPLITS, BadRows, Batches, ReadOptions, Source, split_name
from decontext.sources.streams import format_suffix, open_bytes, open_text
from decontext.sources.tables.arrow import read_arrow, read_parquet
from decontext.sources.tables.column_types import conform, fits, is_text, widen_fields
from decontext.sources.tables.columns import find_answer, find_columns
from decontext.sources.tables.csv import read_delimited
from decontext.sources.tables.json import read_json
from decontext.sources.tables.unfold import is_nested, unfold
from decontext.sources.tables.xlsx import read_workbook

Reader = Callable[[Path, ReadOptions, BadRows], Iterator[pa.Table]]
RawBatches = Iterator[tuple[str | None, pa.Table]]  # None: the file's name tells no split

READERS: dict[str, Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), read_delimited),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), read_json),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys((".arrow", ".feather"), read_arrow),
    **dict.fromkeys((".xlsx", ".xlsm"), read_workbook),
}
_MAGIC: dict[bytes, Reader] = {b"PAR1": read_parquet, b"PK\x03\x04": read_workbook, b"ARRO": read_arrow}

_log = logging.getLogger(__name__)


def open_files(files: Sequence[tuple[str | None, Path]], options: ReadOptions, bad: BadRows) -> Source:
    """Open files as one table. Each comes with its split, if its name tells one."""
    readers = [(split, path, _reader(path, options)) for split, path in files]
    return scan_tables(
        lambda: ((split, table) for split, path, read in readers for table in read(path, options, bad)), options, bad
    )


def _reader(path: Path, options: ReadOptions) -> Reader:
    """Choose a file's reader by its suffix, or by its content where that is binary or the suffix says nothing."""
    with open_bytes(path) as stream:
        head = stream.read(4)
    if reader := _MAGIC.get(head) or READERS.get(format_suffix(path)):
        return reader
    if head != b"\xd0\xcf\x11\xe0":  # an old .xls
        with open_text(path, options.encoding) as text:
            start = text.read(4096).lstrip()
        if "\0" not in start:
            return read_json if start.startswith(("{", "[")) else read_delimited
    raise DecontextError(f"{path} is in no format that decontext reads. Save it as CSV, JSON Lines, xlsx or Parquet.")


def scan_tables(raw: Callable[[], RawBatches], options: ReadOptions, bad: BadRows) -> Source:
    """Read all the tables once, to count their rows and find one schema and the columns' parts.

    Each call of `raw` reads them again. The source's batches have that schema, a split, and a row per answer.
    """
    schema, rows, split_values = pa.schema([]), 0, set[str]()
    layouts: set[tuple[tuple[str, pa.DataType], ...]] = set()
    for split, table in raw():
        if len(set(table.column_names)) < table.num_columns:
            raise DecontextError(
                f"Two columns have the same name. Rename one. The columns found are: {table.column_names}."
            )
        schema, rows = pa.schema(widen_fields(schema, table.schema)), rows + len(table)
        layouts.add(tuple((field.name, field.type) for field in table.schema))
        if len(table) and len(split_values) <= len(SPLITS):
            labelled = split is None and "split" in table.column_names and is_text(table["split"].type)
            split_values.update(
                str(value).strip().lower() for value in (table["split"].to_pylist() if labelled else [""])
            )
    if not rows:
        raise DecontextError("The input holds no rows. Check that it is the right file, and whole.")

    bad.already_logged = True
    schema = _check_widened(schema, {field for layout in layouts for field in layout}, raw)
    answer = find_answer(schema.names, options.answer_column)
    if lacking := min((list(dict(layout)) for layout in layouts if answer not in dict(layout)), default=None):
        raise DecontextError(f"Part of the input has no column {answer!r}. The columns found there are: {lacking}.")
    nested, label = is_nested(schema.field(answer).type), find_columns(schema.names, options, answer).label
    if pa.types.is_null(schema.field(answer).type):
        schema = schema.set(schema.get_field_index(answer), pa.field(answer, pa.string()))

    def shaped(table: pa.Table) -> pa.Table:
        return unfold(conform(table, schema), answer, label) if nested else conform(table, schema)

    def batches() -> Batches:
        for split, table in raw():
            if not len(answers := shaped(table)):
                continue
            if split_values <= SPLITS.keys():
                yield from by_split(answers, [split_name(name) for name in answers["split"].to_pylist()])
            else:
                yield split or "train", answers

    final = shaped(schema.empty_table()).schema
    columns = find_columns(final.names, options, "answer" if nested else answer)
    if not is_text(kind := final.field(columns.answer).type):
        raise DecontextError(
            f"The column {answer!r} holds {kind}, not text. Name another with --answer-column: {schema.names}."
        )
    if nested:
        questions, rows = rows, sum(len(table) for _, table in batches())
        _log.info("Unfolding %r: %d questions hold %d answers.", answer, questions, rows)
    return Source(final, columns, rows, batches)


def _check_widened(schema: pa.Schema, met: set[tuple[str, pa.DataType]], raw: Callable[[], RawBatches]) -> pa.Schema:
    """Check the values of each widened column in a further pass, and make it text if one does not fit."""
    types = {field.name: field.type for field in schema}
    widened = {name for name, kind in met if kind not in (types[name], pa.null()) and not is_text(types[name])}
    for _, table in raw() if widened else ():
        for name in widened.intersection(table.column_names):
            if not fits(table[name], types[name]):
                types[name] = pa.string()
    return pa.schema(types)


def by_split(table: pa.Table, splits: Sequence[str]) -> Batches:
    """Deal a table's rows out to the split named for each."""
    for split in dict.fromkeys(splits):
        yield split, table.take([index for index, name in enumerate(splits) if name == split])
