"""Any tabular input: one pass settles its schema and columns, and later passes deliver its rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from decontext.errors import DecontextError
from decontext.sources.source import SPLITS, Batches, ReadLog, ReadOptions, Source, counted, first_rows, split_name
from decontext.sources.tables.chats import is_chat, unfold_chats
from decontext.sources.tables.column_types import conform, fits, is_list, is_text, storable, widen_fields
from decontext.sources.tables.columns import ANSWER_LISTS, find_answer, find_columns, names_an_answer, normalise
from decontext.sources.tables.unfold import is_nested, list_lengths, unfold

RawBatches = Iterator[tuple[str | None, pa.Table]]  # None: the file's name tells no split

MAX_ADDED_COLUMNS = 2000  # that later rows may add to those of the first


@dataclass
class _Scan:
    """What the first pass finds."""

    schema: pa.Schema = field(default_factory=lambda: pa.schema([]))  # wide enough for every batch
    rows: int = 0
    layouts: set[tuple[tuple[str, pa.DataType], ...]] = field(default_factory=set)  # the batches' own schemas
    has_split_column: bool = True  # `split` names every row's split, and no file's name does


def scan_tables(read: Callable[[], RawBatches], options: ReadOptions, log: ReadLog) -> Source:
    """Read all the tables once, to count their rows and find one schema and the columns' parts.

    Each call of `read` reads them again. The source's batches have that schema, a split, and a row per answer.
    """

    def raw() -> RawBatches:
        return first_rows(read(), options.limit)

    scan = _first_pass(raw())
    log.bad_rows.already_logged = True
    schema = _check_widened(scan, raw)
    answer = answer_column(schema, options)
    if lacking := min((list(dict(layout)) for layout in scan.layouts if answer not in dict(layout)), default=None):
        raise DecontextError(f"Part of the input has no column {answer!r}. The columns found there are: {lacking}.")
    if pa.types.is_null(schema.field(answer).type):
        schema = schema.set(schema.get_field_index(answer), pa.field(answer, pa.string()))
    nested = is_nested(schema.field(answer).type)
    paired = _paired_columns(schema, answer, options, raw) if nested else set()
    text_field = (options.answer_column or "").partition(f"{answer}.")[2] or None

    def shaped(table: pa.Table) -> pa.Table:
        table = conform(table, schema)
        if is_chat(schema.field(answer).type):
            return unfold_chats(table, answer, log)
        return unfold(table, answer, paired, text_field) if nested else table

    def batches() -> Batches:
        for split, answers in first_rows(((split, shaped(table)) for split, table in raw()), options.limit):
            if scan.has_split_column:
                yield from by_split(answers, [split_name(name) for name in answers["split"].to_pylist()])
            elif len(answers):
                yield split or "train", answers

    final = shaped(schema.empty_table()).schema
    columns = find_columns(final.names, options, "answer" if nested else answer)
    if not is_text(kind := final.field(columns.answer).type):
        raise DecontextError(
            f"The column {answer!r} holds {kind}, not text. Name another with --answer-column: {schema.names}."
        )
    if not nested:
        return Source(final, columns, scan.rows, batches)
    if is_list(schema.field(answer).type):
        lengths = (list_lengths(conform(table, schema)[answer]) for _, table in raw())
        if empty := sum(pc.sum(pc.equal(length, 0)).as_py() or 0 for length in lengths):
            log.note("Left out", f"{counted(empty, 'row')} with nothing in {answer!r}")
    return Source(final, columns, sum(len(table) for _, table in batches()), batches)


def answer_column(schema: pa.Schema, options: ReadOptions) -> str:
    """Name the column that holds the answers: as texts, as a list per question, or as chats."""
    wanted = options.answer_column
    if wanted and wanted not in schema.names:
        for column in schema:
            if wanted.startswith(f"{column.name}.") and is_nested(column.type):  # a field in it, as in candidates.body
                return str(column.name)
    if not wanted and not names_an_answer(schema.names, options):
        lists = [column.name for column in schema if normalise(column.name) in ANSWER_LISTS and is_list(column.type)]
        if len(lists) == 1:
            return str(lists[0])
    return find_answer(schema.names, wanted)


def _first_pass(batches: RawBatches) -> _Scan:
    scan, first_width = _Scan(), 0
    for split, table in batches:
        if len(set(table.column_names)) < table.num_columns:
            raise DecontextError(
                f"Two columns have the same name. Rename one. The columns found are: {table.column_names}."
            )
        scan.schema = pa.schema(widen_fields(scan.schema, table.schema))
        scan.rows += len(table)
        scan.layouts.add(tuple((column.name, column.type) for column in table.schema))
        first_width = first_width or table.num_columns
        if len(scan.schema) > first_width + MAX_ADDED_COLUMNS:
            raise DecontextError(
                f"The records have over {MAX_ADDED_COLUMNS:,} different keys, such as {scan.schema.names[-1]!r}, and "
                "each would be a column. Put such keys in an object of their own."
            )
        if len(table) and scan.has_split_column:
            scan.has_split_column = (
                split is None
                and "split" in table.column_names
                and all(str(value).strip().lower() in SPLITS for value in table["split"].to_pylist())
            )
    if not scan.rows:
        raise DecontextError("The input holds no rows. Check that it is the right file, and whole.")
    return scan


def _check_widened(scan: _Scan, raw: Callable[[], RawBatches]) -> pa.Schema:
    """Check the values of each widened column in a further pass, and make it text if one does not fit."""
    types = {column.name: storable(column.type) for column in scan.schema}
    met = {column for layout in scan.layouts for column in layout}
    widened = {name for name, kind in met if kind not in (types[name], pa.null()) and not is_text(types[name])}
    for _, table in raw() if widened else ():
        for name in widened.intersection(table.column_names):
            if not fits(table[name], types[name]):
                types[name] = pa.string()
    return pa.schema(types)


def _paired_columns(schema: pa.Schema, answer: str, options: ReadOptions, raw: Callable[[], RawBatches]) -> set[str]:
    """Name the columns whose lists have an item for each of the answers in the same row.

    A list of labels always does. Other lists do where a table is stored by column, which shows in the question
    being a list too, or all the columns.
    """
    lists = {column.name for column in schema if is_list(column.type) and column.name != answer}
    if not lists or is_chat(schema.field(answer).type):
        return set()
    parts = find_columns(schema.names, options, answer, missing_ok=True)
    labels = lists & {parts.label}
    by_column = parts.question in lists or (parts.question is None and len(lists) == len(schema) - 1)
    if not by_column or not is_list(schema.field(answer).type):
        return labels
    rows = 0
    for table in (conform(table, schema) for _, table in raw()):
        rows += len(table)
        lists = {name for name in lists if list_lengths(table[name]).equals(list_lengths(table[answer]))}
    # In a lone record, questions that are too few or too many are a fault, which unfolding reports.
    return labels | lists | ({parts.question} if rows == 1 and parts.question else set())


def by_split(table: pa.Table, splits: Sequence[str]) -> Batches:
    """Deal a table's rows out to the split named for each."""
    for split in dict.fromkeys(splits):
        yield split, table.take([index for index, name in enumerate(splits) if name == split])
