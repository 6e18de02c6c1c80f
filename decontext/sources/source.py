"""What every reader is given, and what it returns."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import pyarrow as pa

from decontext.errors import DecontextError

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


@dataclass(frozen=True)
class Columns:
    """The names of the columns that play a part in a run."""

    answer: str = "answer"
    question: str | None = None
    label: str | None = None
    question_id: str | None = None
    clusters: str | None = None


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
    count: int = field(default=0, init=False)
    already_logged: bool = field(default=False, init=False)  # later passes meet the same records again

    def add(self, path: Path, line: int, reason: str, record: str) -> None:
        if self.log is None:
            raise DecontextError(
                f"{path}, line {line}: {reason}. Mend it, or set such records aside with --skip-bad-rows."
            )
        if not self.already_logged:
            self.count += 1
            print(json.dumps({"file": path.name, "line": line, "reason": reason, "record": record}), file=self.log)


def split_name(name: str) -> str:
    """Return a split's standard name, or else its own in the characters that the Hub allows."""
    return SPLITS.get(name.strip().lower()) or re.sub(r"\W", "_", name.strip(), flags=re.ASCII)
