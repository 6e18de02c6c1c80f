"""Streaming through one large JSON document, with line numbers for its faults."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from decontext.errors import DecontextError
from decontext.sources.streams import MAX_RECORD

MAX_NESTING = 30  # Arrow and Parquet readers refuse types that are much deeper
TOO_DEEP = f"it nests more than {MAX_NESTING} levels deep"
_SPACE = re.compile(r"\s*")


class JsonCursor:
    """Walks a document's outer levels and leaves each record to the standard parser, so memory stays bounded."""

    def __init__(self, stream: IO[str], path: Path) -> None:
        self.stream, self.path = stream, path
        self.buffer, self.position, self.line = "", 0, 1
        self.decoder = json.JSONDecoder(strict=False)

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while True:
            space = _SPACE.match(self.buffer, self.position)
            self._advance(space.end() if space else self.position)
            if self.position < len(self.buffer) or not self._fill():
                return self.buffer[self.position : self.position + 1]

    def at_list_of_objects(self) -> bool:
        if self.peek() and len(self.buffer) - self.position < 4096:
            self._fill()
        return bool(re.match(r"\[\s*\{", self.buffer[self.position : self.position + 4096]))

    def expect(self, character: str) -> None:
        if self.peek() != character:
            raise self._error(f"expected {character!r}")
        self._advance(self.position + 1)

    def members(self, opening: str, closing: str) -> Iterator[None]:
        """Stop before each member of a list or object, which the caller then reads."""
        self.expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.expect(",")
        self.expect(closing)

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = self.decoder.raw_decode(self.buffer, self.position)
            except json.JSONDecodeError as error:
                line = self.line + self.buffer.count("\n", self.position, error.pos)
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(self.buffer) - 16
                if not (cut_short and self._fill()):
                    self.line = line
                    raise self._error(error.msg) from None
            except (RecursionError, ValueError) as error:
                raise self._error(TOO_DEEP if isinstance(error, RecursionError) else str(error)) from None
            else:
                if end < len(self.buffer) - 2 or not self._fill():  # a number may go on in the next block
                    self._advance(end)
                    return value

    def _advance(self, position: int) -> None:
        self.line += self.buffer.count("\n", self.position, position)
        self.position = position

    def _fill(self) -> bool:
        waiting = len(self.buffer) - self.position
        if waiting > MAX_RECORD:
            raise self._error(f"a record may hold at most {MAX_RECORD:,} characters")
        if more := self.stream.read(max(1 << 16, waiting)):
            self.buffer, self.position = self.buffer[self.position :] + more, 0
        return bool(more)

    def _error(self, reason: str) -> DecontextError:
        return DecontextError(
            f"{self.path}, line {self.line}: cannot read this JSON ({reason}). "
            "Mend it: only in JSON Lines can a broken record be skipped."
        )
