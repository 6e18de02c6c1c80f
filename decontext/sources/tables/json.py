"""JSON Lines, and JSON that holds a list of records."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import BATCH_ROWS, SPLITS, BadRows, ReadOptions
from decontext.sources.streams import format_suffix, is_undecoded, open_text, read_lines
from decontext.sources.tables.column_types import table_from_records
from decontext.sources.tables.columns import names_an_answer
from decontext.sources.tables.json_events import Event, json_events, list_items, whole_value
from decontext.support.batches import batched

Record = dict[str, Any]

MAX_NESTING = 30  # Arrow and Parquet readers refuse types that are much deeper
TOO_DEEP = f"it nests more than {MAX_NESTING} levels deep"


def read_json(path: Path, options: ReadOptions, bad: BadRows) -> Iterator[pa.Table]:
    with open_text(path, options.encoding) as stream:
        start = stream.read(4096).lstrip()
    by_line = format_suffix(path) in (".jsonl", ".ndjson") and not re.match(r"\[\s*\{|\{\s*\n\s*\"", start)
    read = json_lines if by_line or _starts_with_a_line(path, options) else _document
    return map(table_from_records, batched((record for _, record in read(path, options, bad)), BATCH_ROWS))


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


def _starts_with_a_line(path: Path, options: ReadOptions) -> bool:
    """Whether the first line is a whole object and another follows. A .json file is often JSON Lines."""
    with open_text(path, options.encoding) as stream:
        first, rest = stream.readline(1_000_000).strip(), stream.read(4096).lstrip()
    return first.startswith("{") and first.endswith("}") and rest.startswith("{")


def _document(path: Path, options: ReadOptions, bad: BadRows) -> Iterator[tuple[int, Record]]:
    """Yield the sound records of a file that is not JSON Lines, each with the line where it starts."""
    with open_text(path, options.encoding) as stream:
        events = json_events(stream, path)
        for start in events:
            if start.kind == "start_map":
                values = _unwrapped(start, events, path, options)
            else:
                values = list_items(events) if start.kind == "start_array" else iter([(start.line, start.value)])
            for line, value in values:
                if fault := _fault(value):
                    bad.add(path, line, fault, "" if fault == TOO_DEEP else json.dumps(value))
                else:
                    yield line, value


def _unwrapped(start: Event, events: Iterator[Event], path: Path, options: ReadOptions) -> Iterator[tuple[int, Any]]:
    """Yield the records in a wrapper such as {"data": [...]} or {"train": [...]}, or else the object as one record."""
    fields, holder = Record(), None  # `holder` is the key under which records were last found
    while (key := next(events).value) is not None:
        first = next(events)
        if first.kind != "start_array" or (names_an_answer([key], options) and "question" in fields):
            fields[key] = whole_value(first, events)
            continue
        items = list_items(events)
        head = list(islice(items, 1000))
        if not any(isinstance(item, dict) and names_an_answer(list(item), options) for _, item in head):
            fields[key] = [item for _, item in chain(head, items)]
            continue
        if holder is not None and not {key.lower(), holder.lower()} <= SPLITS.keys():
            raise DecontextError(f"{path} holds answers under both {holder!r} and {key!r}. Keep one list.")
        holder = key
        for line, item in chain(head, items):
            yield line, {"split": key, **item} if key.lower() in SPLITS and isinstance(item, dict) else item
    if holder is None:
        lists = [item for item in fields.values() if isinstance(item, list) and item and isinstance(item[0], dict)]
        is_record = names_an_answer(list(fields), options) or not lists
        yield from ((start.line, value) for value in ([fields] if is_record else lists[0]))
