"""The rows of a finished run, by the part that each column plays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from decontext.dataset.manifest import RunManifest
from decontext.dataset.shards import SHARD_NAME
from decontext.sources.source import BATCH_ROWS
from decontext.sources.tables.columns import normalise
from decontext.support.disk_map import DiskMap


@dataclass(frozen=True, slots=True)
class Answer:
    id: str
    split: str
    question_id: str
    question: str
    label: Any
    votes: Any
    original: str
    rewritten: str
    edits: list[dict[str, Any]]


class Rows:
    """Streams a run's shards, as often as it is asked."""

    def __init__(self, folder: Path, manifest: RunManifest) -> None:
        self.folder, self.manifest = folder, manifest
        self.columns = manifest.settings.columns

    def records(self, kind: str, columns: list[str] | None = None) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each row of the `data` or `pools` shards, with its split."""
        for path, split in self._shards(kind):
            with pq.ParquetFile(path) as file:
                for batch in file.iter_batches(BATCH_ROWS, columns=columns):
                    yield from ((split, row) for row in batch.to_pylist())

    def answers(self) -> Iterator[Answer]:
        columns, votes = self.columns, self.column("score")
        last_split, number = "", 0
        for split, row in self.records("data"):
            last_split, number = split, number + 1 if split == last_split else 0
            question = _text(row.get(columns.question or ""))
            yield Answer(
                _text(row[self._id_column]) if self._id_column else f"{split}-{number}",
                split,
                _text(row.get(columns.question_id or "")) or question,
                question,
                row.get(columns.label or ""),
                row.get(votes or ""),
                row[f"{columns.answer}_original"] or "",
                row[columns.answer] or "",
                row["edits"],
            )

    @cached_property
    def names(self) -> list[str]:
        return next((pq.read_schema(path).names for path, _ in self._shards("data")), [])

    def column(self, wanted: str) -> str | None:
        return next((name for name in self.names if normalise(name) == wanted), None)

    @cached_property
    def _id_column(self) -> str | None:
        """Ids that repeat or are missing cannot name an answer, so its place in its split does."""
        if (name := self.column("answer_id")) is None or self.columns.question is None:
            return name  # an input's own pools refer to its ids, whatever they are like
        seen = DiskMap[str]()
        for _, row in self.records("data", [name]):
            if not (key := _text(row[name])) or seen.get(key) is not None:
                return None
            seen.add(key, "")
        return name

    def _shards(self, kind: str) -> Iterator[tuple[Path, str]]:
        matches = filter(None, map(SHARD_NAME.fullmatch, self.manifest.files))
        return ((self.folder / match.group(), match["split"]) for match in matches if match["folder"] == kind)


def _text(value: object) -> str:
    return "" if value is None else str(value)
