"""A JSON document as a stream of parser events, so that a large one needs little memory."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

import ijson

from decontext.errors import DecontextError
from decontext.sources.streams import MAX_RECORD

_STRING = r'"(?:[^"\\]++|\\.)*+"'
# As much of a text as can be judged without what follows: whole strings and words, and no comma at the end.
_SETTLED = re.compile(rf'(?:{_STRING}|[\w.+-]++(?=.)|,(?=\s*+\S)|[^",\w.+-]++)++', re.DOTALL)
_LENIENT = re.compile(rf"(?P<string>{_STRING})|NaN|Infinity|,(?=\s*+[\]}}])", re.DOTALL)
_DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


class Event(NamedTuple):
    """One of ijson's events, with the line where it stands."""

    line: int
    kind: str
    value: Any


def json_events(stream: IO[str], path: Path) -> Iterator[Event]:
    found, line, waiting, started = ijson.sendable_list(), 1, "", False
    # The C back end would turn half a surrogate pair into "?", and refuse integers of over 64 bits.
    parser = ijson.get_backend("python").basic_parse_coro(found, multiple_values=True)
    try:
        while text := stream.readline(max(1 << 16, len(waiting))):
            waiting += text
            if len(waiting) > MAX_RECORD:
                raise ValueError(f"a string may hold at most {MAX_RECORD:,} characters")
            if settled := _SETTLED.match(waiting):
                parser.send(_LENIENT.sub(_standard_form, settled[0]).encode() + b" ")  # the space ends a number
                waiting = waiting[settled.end() :]
            yield from (Event(line, *event) for event in found)
            started = started or bool(found)
            found.clear()
            if text.endswith(("\n", "\r")):
                line += 1
        if waiting:
            raise ValueError("it ends in the middle of a value")
        if started:  # an empty file has no records, and is no fault
            parser.close()
    except (ijson.JSONError, ValueError) as error:
        raise DecontextError(
            f"{path}, line {line}: cannot read this JSON ({error}). "
            "Mend it: only in JSON Lines can a broken record be skipped."
        ) from None
    finally:
        with suppress(ijson.JSONError):  # a reader may stop early
            parser.close()


def _standard_form(match: re.Match[str]) -> str:
    """Respell what people and Python write but ijson refuses: raw line breaks in strings, NaN and a last comma."""
    if string := match["string"]:
        return string if string.isprintable() else json.dumps(json.loads(string, strict=False))
    return {"NaN": "null", "Infinity": "1e999", ",": " "}[match[0]]


def whole_value(first: Event, events: Iterator[Event]) -> Any:
    """Build the value that starts with the event `first`."""
    builder, depth = ijson.ObjectBuilder(), 0
    for event in chain([first], events):
        builder.event(event.kind, float(event.value) if isinstance(event.value, Decimal) else event.value)
        depth += _DEPTH_CHANGE.get(event.kind, 0)
        if not depth:
            break
    return builder.value


def list_items(events: Iterator[Event]) -> Iterator[tuple[int, Any]]:
    """Yield the items of the list that has just been opened, each with the line where it starts."""
    while (first := next(events)).kind != "end_array":
        yield first.line, whole_value(first, events)
