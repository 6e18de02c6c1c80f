"""JSON Lines, and JSON that holds a list of records."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import SPLITS, ReadLog, ReadOptions, some_of
from decontext.sources.streams import format_suffix, is_undecoded, open_text, read_lines
from decontext.sources.tables.chats import turn_fields
from decontext.sources.tables.column_types import table_from_records
from decontext.sources.tables.columns import ANSWER_LISTS, names_an_answer, normalise
from decontext.sources.tables.json_events import Event, json_events, list_items, whole_value
from decontext.support.batches import batched

Record = dict[str, Any]

MAX_NESTING = 30  # Arrow and Parquet readers refuse types that are much deeper
TOO_DEEP = f"it nests more than {MAX_NESTING} levels deep"

# pandas and Python write a missing value as NaN.
_LINE_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None if name == "NaN" else float(name))


def read_json(path: Path, options: ReadOptions, log: ReadLog) -> Iterator[pa.Table]:
    with open_text(path, options, log) as stream:
        start = stream.read(4096).lstrip()
    by_line = format_suffix(path) in (".jsonl", ".ndjson") and not re.match(r"\[\s*\{|\{\s*\n\s*\"", start)
    read = json_lines if by_line or _starts_with_a_line(path, options, log) else _document
    return map(table_from_records, batched((record for _, record in read(path, options, log)), options.batch_rows))


def json_lines(path: Path, options: ReadOptions, log: ReadLog) -> Iterator[tuple[int, Record]]:
    with open_text(path, options, log) as stream:
        for number, line in enumerate(read_lines(stream, path), 1):
            if not (text := line.lstrip("\ufeff").strip()):
                continue
            try:
                value = _LINE_DECODER.decode(text)
                fault = _fault(value)
            except ValueError as error:
                fault = f"it is not valid JSON ({getattr(error, 'msg', error)})"
            except RecursionError:
                fault = TOO_DEEP
            if fault:
                log.bad_rows.add(path, number, fault, text)
            else:
                yield number, value


def _fault(value: Any) -> str | None:
    """Say why a value cannot be a row, if it cannot."""
    if not isinstance(value, dict):
        return "it is not a JSON object"
    level = [value]
    for _ in range(MAX_NESTING + 1):
        if any(isinstance(item, str) and is_undecoded(item) for item in level):
            return "it holds text that is not valid Unicode"
        parents = (item for item in level if isinstance(item, list | dict))
        level = [child for item in parents for child in ((*item, *item.values()) if isinstance(item, dict) else item)]
        if not level:
            return None
    return TOO_DEEP


def _starts_with_a_line(path: Path, options: ReadOptions, log: ReadLog) -> bool:
    """Whether the first line is a whole object and another follows. A .json file is often JSON Lines."""
    with open_text(path, options, log) as stream:
        first, rest = stream.readline(1_000_000).strip(), stream.read(4096).lstrip()
    return first.startswith("{") and first.endswith("}") and rest.startswith("{")


def _document(path: Path, options: ReadOptions, log: ReadLog) -> Iterator[tuple[int, Record]]:
    """Yield the sound records of a file that is not JSON Lines, each with the line where it starts."""
    with open_text(path, options, log) as stream:
        events = json_events(stream, path)
        for start in events:
            if start.kind == "start_map":
                values = _unwrapped(start, events, path, options, log)
            else:
                values = (
                    list_items(events)
                    if start.kind == "start_array"
                    else iter([(start.line, whole_value(start, events))])
                )
            for line, value in values:
                if fault := _fault(value):
                    log.bad_rows.add(path, line, fault, "" if fault == TOO_DEEP else json.dumps(value))
                else:
                    yield line, value


def _unwrapped(
    start: Event, events: Iterator[Event], path: Path, options: ReadOptions, log: ReadLog
) -> Iterator[tuple[int, Any]]:
    """Yield the records in a wrapper such as {"data": [...]} or {"train": [...]}, or else the object as one record."""
    fields, holder = Record(), None  # `holder` is the key under which records were last found
    while (key := next(events).value) is not None:
        first = next(events)
        if first.kind != "start_array" or (_is_record({key: []}, options) and "question" in fields):
            fields[key] = whole_value(first, events)
            continue
        items = list_items(events)
        head = list(islice(items, 1000))
        if not any(_is_record(item, options) for _, item in head):
            fields[key] = [item for _, item in chain(head, items)]
            continue
        if holder is not None and not {key.lower(), holder.lower()} <= SPLITS.keys():
            raise DecontextError(f"{path} holds answers under both {holder!r} and {key!r}. Keep one list.")
        holder = key
        for line, item in chain(head, items):
            yield line, {"split": key, **item} if key.lower() in SPLITS and isinstance(item, dict) else item
    if holder is None:
        yield from ((start.line, record) for record in _records_in(fields, path, options))
    elif fields:
        log.note("Not read", f"in {path.name}, the keys beside the records: {some_of([repr(key) for key in fields])}")


def _is_record(value: Any, options: ReadOptions) -> bool:
    """Whether a value is an object with answers in it. A turn of a chat is only a part of one."""
    if not isinstance(value, dict) or (turn_fields(value) and not options.answer_column):
        return False
    outer = replace(options, answer_column=(options.answer_column or "").partition(".")[0] or None)
    has_list = any(normalise(key) in ANSWER_LISTS and isinstance(item, list) for key, item in value.items())
    return has_list or names_an_answer(list(value), options) or names_an_answer(list(value), outer)


def _records_in(fields: Record, path: Path, options: ReadOptions) -> list[Any]:
    """Return the records of an object that is a table in one of pandas' layouts, or else the object itself."""
    names, data = fields.get("columns"), fields.get("data")
    if isinstance(names, list) and isinstance(data, list):  # {"columns": [...], "data": [[...], ...]}
        if len(set(map(str, names))) < len(names) or any(
            not isinstance(row, list) or len(row) != len(names) for row in data
        ):
            raise DecontextError(
                f"{path}: each row of 'data' needs a value for each of 'columns', and these a name each."
            )
        rows = [dict(zip(map(str, names), row, strict=True)) for row in data]
        index = fields.get("index")
        return _with_index(index, rows) if isinstance(index, list) and len(index) == len(rows) else rows
    if fields and all(isinstance(value, dict) for value in fields.values()):
        inner_keys = list(
            dict.fromkeys(key for value in sorted(fields.values(), key=len, reverse=True) for key in value)
        )
        has_inner_answers = any(_is_record(value, options) for value in fields.values())
        if not _is_record(fields, options) and (
            has_inner_answers or all(map(str.isdigit, fields))
        ):  # {row: {column: value}}
            return _with_index(list(fields), list(fields.values()))
        if not has_inner_answers and not names_an_answer(inner_keys, ReadOptions()):  # {column: {row: value}}
            return _with_index(
                inner_keys, [{name: cells.get(key) for name, cells in fields.items()} for key in inner_keys]
            )
    lists = [value for value in fields.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    return [fields] if _is_record(fields, options) or not lists else lists[0]


def _with_index(index: list[Any], records: list[Record]) -> list[Record]:
    """Add pandas' index as a column, unless it only numbers the rows."""
    if list(map(str, index)) == list(map(str, range(len(index)))):
        return records
    name = "index"
    while any(name in record for record in records):
        name = f"_{name}"
    return [{name: key, **record} for key, record in zip(index, records, strict=True)]
