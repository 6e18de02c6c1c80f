"""From a shard of the input to the shard that is written. Several are in the workers' hands at a time."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import pyarrow as pa

from decontext.dataset.resolutions import ResolutionStore
from decontext.dataset.schema import CHUNK_SCHEMA, names_in_chunks, output_schema
from decontext.dataset.shards import Shard
from decontext.dataset.statistics import EXAMPLES, Statistics
from decontext.engine import Item
from decontext.pipeline.executors.pool import WorkerPool
from decontext.pipeline.job import Job
from decontext.pipeline.rows import RowResult
from decontext.sources.source import Source
from decontext.support.batches import batched

# A group's rows are resolved together and then saved, so a kill loses at most one group for each worker.
_CPU_GROUP_ROWS = 32
_GPU_GROUP_ROWS, _GPU_GROUP_CHARACTERS = 1024, 300_000  # about two full batches

Group = tuple[list[int], Future[list[RowResult]]]  # the numbers of some rows of a shard, and their results


@dataclass(frozen=True, kw_only=True)
class RewrittenShard:
    """What there is to write for a shard of the input."""

    name: str
    rows: pa.Table
    chunks: pa.Table | None  # None: there are none
    metadata: dict[str, Any]  # for the footer of the rows' file
    rows_reused: int


@dataclass(frozen=True, kw_only=True)
class ShardRewriter:
    """Hands the rows of shards to a pool of workers, and puts their results together."""

    job: Job
    source: Source
    pool: WorkerPool
    store: ResolutionStore
    advance: Callable[[int], object]  # is told each number of rows that are done

    def rewrite(self, shards: Iterable[Shard]) -> Iterator[RewrittenShard]:
        """Yield the shards in order. Later ones are started first, so that no worker waits while one is written."""
        started = deque[tuple[Shard, list[Group]]]()
        for shard in shards:
            started.append((shard, self._start(shard)))
            while started and self._is_due([groups for _, groups in started]):
                yield self._collect(*started.popleft())
        while started:
            yield self._collect(*started.popleft())

    def _is_due(self, started: Sequence[list[Group]]) -> bool:
        oldest, *later = started
        return all(future.done() for _, future in oldest) or sum(map(len, later)) >= 2 * self.pool.size

    def _start(self, shard: Shard) -> list[Group]:
        items, groups = self._items(shard.table), []
        for numbers in groups_by_length(items) if self.pool.on_gpu else batched(range(len(items)), _CPU_GROUP_ROWS):
            future = self.pool.submit([items[number] for number in numbers], self.store)
            future.add_done_callback(partial(self._count_done, len(numbers)))
            groups.append((numbers, future))
        return groups

    def _count_done(self, rows: int, future: Future[list[RowResult]]) -> None:
        if not future.cancelled() and future.exception() is None:
            self.advance(rows)

    def _items(self, table: pa.Table) -> list[Item]:
        source, settings = self.source, self.job.settings

        def values(name: str | None) -> list[Any]:
            return [None] * len(table) if name is None else table[name].to_pylist()

        uses_title = settings.context == "title" or settings.chunk_words is not None
        columns = zip(
            values(source.columns.answer),
            values(source.columns.question if uses_title else None),
            values(source.columns.clusters if settings.takes_clusters else None),
            values(source.columns.markup),
            strict=True,
        )
        flatten = source.is_dump and not self.job.keep_markup
        return [
            Item(
                text or "",
                title=None if title is None else str(title),
                clusters=clusters,
                markup="html" if source.is_dump else markup,
                flatten=flatten,
            )
            for text, title, clusters, markup in columns
        ]

    def _collect(self, shard: Shard, groups: list[Group]) -> RewrittenShard:
        by_number: dict[int, RowResult] = {}
        for numbers, future in groups:
            by_number.update(zip(numbers, future.result(), strict=True))
        results = [by_number[number] for number in range(len(shard.table))]
        answer = self.source.columns.answer
        originals = [
            text if result.original is None else result.original
            for text, result in zip(shard.table[answer].to_pylist(), results, strict=True)
        ]
        added: dict[str, list[Any]] = {
            answer: [result.rewritten or original for original, result in zip(originals, results, strict=True)],
            f"{answer}_original": originals,
            "edits": [result.edits for result in results],
        }
        if self.job.keep_chains:
            added["chains"] = [result.chains for result in results]
        schema = output_schema(self.source, keep_chains=self.job.keep_chains)
        arrays = [
            pa.array(added[column.name], column.type) if column.name in added else shard.table[column.name]
            for column in schema
        ]
        statistics = _count(shard.split, originals, results)
        metadata: dict[str, Any] = {"statistics": asdict(statistics), "failures": _failures(shard, results)}
        if statistics.chunks:  # by which the report finds a chunk's text, even where the rows have no ids
            metadata["chunks_per_row"] = [len(result.chunks) for result in results]
        return RewrittenShard(
            name=shard.name,
            rows=pa.Table.from_arrays(arrays, schema=schema),
            chunks=_chunk_table(shard.table.drop_columns([answer]), results) if statistics.chunks else None,
            metadata=metadata,
            rows_reused=sum(result.reused for result in results),
        )


def groups_by_length(items: Sequence[Item]) -> Iterator[list[int]]:
    """Group the numbers of texts of like length, the longest first, so that a GPU's batches hold little padding."""
    lengths = [len(item.text) + len(item.title or "") for item in items]
    group, characters = list[int](), 0
    for number in sorted(range(len(items)), key=lengths.__getitem__, reverse=True):
        group.append(number)
        characters += lengths[number]
        if len(group) == _GPU_GROUP_ROWS or characters >= _GPU_GROUP_CHARACTERS:
            yield group
            group, characters = [], 0
    if group:
        yield group


def _chunk_table(others: pa.Table, results: Sequence[RowResult]) -> pa.Table:
    """Make a row for each chunk, which starts with the other columns of its text's row."""
    own = pa.Table.from_pylist([chunk for result in results for chunk in result.chunks], CHUNK_SCHEMA)
    rows = pa.array([number for number, result in enumerate(results) for _ in result.chunks])
    repeated = [column.take(rows) for column in others.columns]
    return pa.table([*repeated, *own.columns], names=[*names_in_chunks(others.column_names), *own.column_names])


def _failures(shard: Shard, results: Sequence[RowResult]) -> list[dict[str, Any]]:
    ids = [name for name in ("answer_id", "id") if name in shard.table.column_names]
    return [
        {"split": shard.split, "row": shard.first_row + row}
        | {name: str(shard.table[name][row].as_py()) for name in ids}
        | {"reason": result.failure}
        for row, result in enumerate(results)
        if result.failure
    ]


def _count(split: str, originals: Sequence[str | None], results: Sequence[RowResult]) -> Statistics:
    changed = [(text or "", result.edits) for text, result in zip(originals, results, strict=True) if result.edits]
    kinds = Counter(edit["kind"] for _, edits in changed for edit in edits)
    return Statistics(
        rows=len(results),
        rows_changed=len(changed),
        rows_failed=sum(result.failure is not None for result in results),
        words=sum(result.words for result in results),
        mentions_resolved=sum(result.mentions for result in results),
        pronouns_resolved=sum(result.pronouns for result in results),
        edits=kinds.total(),
        chunks=sum(len(result.chunks) for result in results),
        chunks_that_carry=sum(bool(chunk["carried"]) for result in results for chunk in result.chunks),
        rows_by_split={split: len(results)},
        edits_by_kind=dict(kinds),
        examples=[_example(text, edits[0]) for text, edits in changed[:EXAMPLES]],
    )


def _example(text: str, edit: dict[str, Any]) -> list[str]:
    """Return the words before an edit, what it replaces, its text, and the words after it."""
    start, end = edit["start"], edit["end"]
    before, after = text[max(start - 50, 0) : start], text[end : end + 30]
    before = re.sub(r"^\S*\s", "", before) if start > 50 else before
    after = re.sub(r"\s\S*$", "", after) if end + 30 < len(text) else after
    return [before.rpartition("\n")[2], text[start:end], edit["text"], after.partition("\n")[0]]
