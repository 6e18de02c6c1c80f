"""JSON Lines, and JSON that holds a list of records."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import BATCH_ROWS, SPLITS, BadRows, ReadOptions
from decontext.sources.streams import format_suffix, is_undecoded, open_text, read_lines
from decontext.sources.tables.column_types import table_from_records
from decontext.sources.tables.columns import names_an_answer
from decontext.sources.tables.json_cursor import MAX_NESTING, TOO_DEEP, JsonCursor
from decontext.support.batches import batched

Record = dict[str, Any]


def read_json(path: Path, options: ReadOptions, bad: BadRows) -> Iterator[pa.Table]:
    with open_text(path, options.encoding) as stream:
        start = stream.read(4096).lstrip()
    by_line = format_suffix(path) in (".jsonl", ".ndjson") and not re.match(r"\[\s*\{|\{\s*\n\s*\"", start)
    records = (
        json_lines(path, options, bad)
        if by_line or _starts_with_a_line(path, options)
        else _document(path, options, bad)
    )
    return map(table_from_records, batched((record for _, record in records), BATCH_ROWS))


def json_lines(path: Path, options: ReadOptions, bad: BadRows) -> Iterator[tuple[int, Record]]:
    with open_text(path, options.encoding) as stream:
        for number, line in enumerate(read_lines(stream, path), 1):
            if not (text := line.lstrip("\ufeff").strip()):
                continue
            try:
                value = json.loads(text, strict=False)
                fault = _fault(value)
            except ValueError as error:
                fault = f"it is not valid JSON ({getattr(error, 'msg', error)})"
            except RecursionError:
                fault = TOO_DEEP
            if fault:
                bad.add(path, number, fault, text)
            else:
                yield number, value


def _fault(value: Any) -> str | None:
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


def _starts_with_a_line(path: Path, options: ReadOptions) -> bool:
    """A .json file is often JSON Lines: its first line is then a whole object, and another follows."""
    with open_text(path, options.encoding) as stream:
        first, rest = stream.readline(1_000_000).strip(), stream.read(4096).lstrip()
    return first.startswith("{") and first.endswith("}") and rest.startswith("{")


def _document(path: Path, options: ReadOptions, bad: BadRows) -> Iterator[tuple[int, Record]]:
    with open_text(path, options.encoding) as stream:
        cursor = JsonCursor(stream, path)
        while cursor.peek():
            values = _items(cursor) if cursor.peek() == "[" else _unwrapped(cursor, options)
            for line, value in values:
                if fault := _fault(value):
                    bad.add(path, line, fault, "" if fault == TOO_DEEP else json.dumps(value))
                else:
                    yield line, value


def _items(cursor: JsonCursor) -> Iterator[tuple[int, Any]]:
    for _ in cursor.members("[", "]"):
        yield cursor.line, cursor.value()


def _unwrapped(cursor: JsonCursor, options: ReadOptions) -> Iterator[tuple[int, Any]]:
    """An object is a wrapper such as {"data": [...]} or {"train": [...], "test": [...]}, or else one record."""
    line, fields, holder = cursor.line, Record(), None
    for _ in cursor.members("{", "}"):
        key = str(cursor.value())
        cursor.expect(":")
        if not cursor.at_list_of_objects() or (fields and names_an_answer([key], options) and "question" in fields):
            fields[key] = cursor.value()
            continue
        for number, item in _items(cursor):
            if not isinstance(item, dict) or holder == key or names_an_answer(list(item), options):
                if holder not in (None, key) and not (key.lower() in SPLITS and holder.lower() in SPLITS):
                    raise DecontextError(
                        f"{cursor.path} holds answers under both {holder!r} and {key!r}. Keep one list."
                    )
                holder = key
                yield number, {"split": key, **item} if key.lower() in SPLITS and isinstance(item, dict) else item
            elif len(fields.setdefault(key, [])) < 1000:
                fields[key].append(item)
            else:
                raise DecontextError(
                    f"{cursor.path}: no answers under {key!r}. Name them with --answer-column. "
                    f"The columns found are: {list(item)}."
                )
    if holder is None:
        lists = [
            value for value in fields.values() if isinstance(value, list) and value and isinstance(value[0], dict)
        ]
        is_record = names_an_answer(list(fields), options) or not lists
        yield from ((line, value) for value in ([fields] if is_record else lists[0]))
