"""Reading the rows of a finished run, and writing rows that are made from them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from decontext.dataset.folder import OutputFolder, finished_manifest
from decontext.dataset.shards import SHARD_NAME, cut_shards
from decontext.errors import DecontextError
from decontext.markup.view import Markup
from decontext.sources.source import BATCH_ROWS
from decontext.sources.tables.columns import normalise
from decontext.support.batches import batched
from decontext.support.disk_map import DiskMap

Records = Iterable[tuple[str, tuple[Any, ...]]]  # a split, and a row's values in the order of its schema


@dataclass(frozen=True, slots=True)
class Answer:
    """A row of a run, under names that are the same for every input."""

    id: str
    split: str
    question_id: str
    question: str
    label: Any
    votes: Any
    original: str
    rewritten: str
    edits: list[dict[str, Any]]
    markup: Markup | None  # None where it is detected from the text
    url: str
    licence: str


class RunRows:
    """Reads the rows of a finished run, as often as it is asked, without holding them in memory."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = finished_manifest(folder)
        if self.manifest.export:
            raise DecontextError(f"{folder} is an export. Name the folder that `decontext run` wrote.")
        self.columns = self.manifest.settings.columns
        self.has_input_pools = self.manifest.pools is None and bool(self.manifest.pool_files)

    def records(
        self, kind: str, columns: list[str] | None = None, split: str | None = None
    ) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield each row of the `data` or `pools` shards, or of those of one split, with its split."""
        for path, its_split in self._shards(kind):
            if split in (None, its_split):
                with pq.ParquetFile(path) as file:
                    for batch in file.iter_batches(BATCH_ROWS, columns=columns):
                        yield from ((its_split, row) for row in batch.to_pylist())

    def answers(self) -> Iterator[Answer]:
        votes, url, licence = self.column("score"), self.column("url", "link"), self.column("license", "licence")
        only_licence = self.manifest.input.licences[0] if len(self.manifest.input.licences) == 1 else ""
        for split, rows in groupby(self.records("data"), itemgetter(0)):
            for number, (_, row) in enumerate(rows):
                question = _text(row.get(self.columns.question or ""))
                yield Answer(
                    id=_text(row[self._id_column]) if self._id_column else f"{split}-{number}",
                    split=split,
                    question_id=_text(row.get(self.columns.question_id or "")) or question,
                    question=question,
                    label=row.get(self.columns.label or ""),
                    votes=row.get(votes or ""),
                    original=row[f"{self.columns.answer}_original"] or "",
                    rewritten=row[self.columns.answer] or "",
                    edits=row["edits"],
                    markup=self._markup(row),
                    url=_text(row.get(url or "")),
                    licence=_text(row.get(licence or "")) or only_licence,
                )

    @cached_property
    def column_names(self) -> list[str]:
        return next((pq.read_schema(path).names for path, _ in self._shards("data")), [])

    def column(self, *wanted: str) -> str | None:
        """Find a column by any of these names, whatever its case and separators."""
        return next((name for name in self.column_names if normalise(name) in wanted), None)

    @cached_property
    def _id_column(self) -> str | None:
        """The column of answer ids, unless some repeat or are missing. Then an answer is named by its place."""
        if (name := self.column("answer_id")) is None or self.columns.question is None:
            return name  # an input's own pools refer to its ids, whatever they are like
        seen = DiskMap[str]()
        for _, row in self.records("data", [name]):
            if not (key := _text(row[name])) or seen.get(key) is not None:
                return None
            seen.add(key, "")
        return name

    def _markup(self, row: dict[str, Any]) -> Any:
        """Return the markup that the row's original was read as, if the settings or the input gave one."""
        settings = self.manifest.settings
        if settings.keep_markup:
            return "html"
        return row.get(self.columns.markup or "") if settings.markup == "auto" else settings.markup

    def _shards(self, kind: str) -> Iterator[tuple[Path, str]]:
        matches = filter(None, map(SHARD_NAME.fullmatch, self.manifest.files))
        return ((self.folder / match.group(), match["split"]) for match in matches if match["folder"] == kind)


def write_records(folder: OutputFolder, name: str, records: Records, schema: pa.Schema, shard_rows: int) -> int:
    """Write the records as shards of the subfolder `name`, and return how many there were."""
    tables = (
        (split, pa.table(list(zip(*batch, strict=True)), schema=schema))
        for split, group in groupby(records, itemgetter(0))
        for batch in batched(map(itemgetter(1), group), BATCH_ROWS)
    )
    count = 0
    for shard in cut_shards(tables, name, shard_rows):
        folder.add_shard(shard.name, shard.table)
        count += len(shard.table)
    return count


def _text(value: object) -> str:
    return "" if value is None else str(value)
