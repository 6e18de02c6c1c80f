"""What every reader is given, and what it returns."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TypeVar

import pyarrow as pa

from decontext.errors import DecontextError

Key = TypeVar("Key")
Batches = Iterator[tuple[str, pa.Table]]  # a split's name and some of its rows

BATCH_ROWS = 500
SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
POOL_SCHEMA = pa.schema(
    {
        "question_id": pa.string(),
        "question": pa.string(),
        "answer_ids": pa.list_(pa.string()),
        "candidate_ids": pa.list_(pa.string()),
    }
)


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about the input. Each field is the flag of the same name."""

    answer_column: str | None = None
    question_column: str | None = None
    label_column: str | None = None
    site: str | None = None
    dataset_config: str | None = None
    revision: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False
    no_header: bool = False
    limit: int | None = None  # read only this many rows, from the start

    @property
    def batch_rows(self) -> int:
        """The rows to read at a time. A short preview does not read on into faults that it would not show."""
        return min(BATCH_ROWS, self.limit or BATCH_ROWS)


# The fields of ReadOptions that apply to every table, and to every file of text.
COLUMN_OPTIONS = ("answer_column", "question_column", "label_column")
TEXT_OPTIONS = ("encoding", "skip_bad_rows")


@dataclass(frozen=True)
class Columns:
    """The names of the columns that play a part in a run."""

    answer: str = "answer"
    question: str | None = None
    label: str | None = None
    question_id: str | None = None
    clusters: str | None = None
    markup: str | None = None  # holds each row's markup, where the input knows it


@dataclass(frozen=True)
class Source:
    """An input that has been read through once, so its schema and size are known and its records are sound."""

    schema: pa.Schema
    columns: Columns
    rows: int
    batches: Callable[[], Batches]  # reads it again from the start
    pools: Callable[[], Batches] | None = None
    is_dump: bool = False  # its answers are HTML, and it is split by question
    licences: tuple[str, ...] = ()  # as Hub identifiers
    attribution: str = ""


@dataclass
class BadRows:
    """A collector of malformed records. It writes them to `log` if there is one, and otherwise stops the run."""

    log: IO[str] | None = None
    count: int = 0
    already_logged: bool = False  # later passes meet the same records again

    def add(self, path: Path, line: int, reason: str, record: str) -> None:
        if self.log is None:
            raise DecontextError(
                f"{path}, line {line}: {reason}. Mend it, or set such records aside with --skip-bad-rows."
            )
        if not self.already_logged:
            self.count += 1
            print(json.dumps({"file": path.name, "line": line, "reason": reason, "record": record}), file=self.log)


@dataclass(frozen=True)
class ReadLog:
    """What the readers have to tell the user: malformed records, and notes on what they assumed or left out."""

    bad_rows: BadRows = field(default_factory=BadRows)
    notes: dict[str, dict[str, None]] = field(default_factory=dict)  # by topic, in order and each once

    def note(self, topic: str, text: str) -> None:
        self.notes.setdefault(topic, {})[text] = None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def some_of(items: Sequence[str], separator: str = ", ") -> str:
    """List the first few items, and count the rest."""
    return separator.join([*items[:5], f"and {len(items) - 5:,} more"] if len(items) > 5 else items)


def first_rows(batches: Iterable[tuple[Key, pa.Table]], limit: int | None) -> Iterator[tuple[Key, pa.Table]]:
    """Yield batches until they have held `limit` rows, and ask for no batch after that."""
    for key, table in batches:
        yield key, table if limit is None else table.slice(0, limit)
        if limit is not None and (limit := limit - len(table)) <= 0:
            return


def pools_are_read(options: ReadOptions, log: ReadLog) -> bool:
    """Whether to read an input's own pools. Those of a preview would name answers that it does not have."""
    if options.limit:
        log.note("Left out", "the input's pools, because of --limit")
    return not options.limit


def split_name(name: str) -> str:
    """Return a split's standard name, or else its own in the characters that the Hub allows."""
    return SPLITS.get(name.strip().lower()) or re.sub(r"\W", "_", name.strip(), flags=re.ASCII)
