"""From a shard of the input to the shard that is written. Several are in the workers' hands at a time."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import pyarrow as pa

from decontext.dataset.shards import Shard
from decontext.dataset.statistics import EXAMPLES, Statistics
from decontext.engine import Item
from decontext.pipeline.executors.pool import WorkerPool
from decontext.pipeline.resolutions import ResolutionStore
from decontext.pipeline.rows import RowResult
from decontext.sources.source import Source
from decontext.support.batches import batched

# Rows that are resolved together and then saved: a kill loses at most one such group for each worker.
_GROUP_ROWS, _GPU_GROUP_ROWS = 32, 512

Group = tuple[list[int], Future[list[RowResult]]]  # the numbers of some rows of a shard, and their results


@dataclass(frozen=True)
class RewrittenShard:
    """The rows to write for a shard of the input, and the metadata for its footer."""

    name: str
    table: pa.Table
    metadata: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class ShardRewriter:
    """Hands the rows of shards to a pool of workers, and puts their results together."""

    source: Source
    schema: pa.Schema  # of the output
    takes_clusters: bool
    flatten: bool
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
        for numbers in batched(range(len(items)), _GPU_GROUP_ROWS if self.pool.on_gpu else _GROUP_ROWS):
            future = self.pool.submit([items[number] for number in numbers], self.store)
            future.add_done_callback(partial(self._count_done, len(numbers)))
            groups.append((numbers, future))
        return groups

    def _count_done(self, rows: int, future: Future[list[RowResult]]) -> None:
        if not future.cancelled() and future.exception() is None:
            self.advance(rows)

    def _items(self, table: pa.Table) -> list[Item]:
        columns = self.source.columns
        clusters = table[columns.clusters].to_pylist() if self.takes_clusters else [None] * len(table)
        markup = "html" if self.source.is_dump else None
        return [
            Item(text or "", clusters=given, markup=markup, flatten=self.flatten)
            for text, given in zip(table[columns.answer].to_pylist(), clusters, strict=True)
        ]

    def _collect(self, shard: Shard, groups: list[Group]) -> RewrittenShard:
        by_number = {
            number: row for numbers, future in groups for number, row in zip(numbers, future.result(), strict=True)
        }
        results = [by_number[number] for number in range(len(shard.table))]
        answer = self.source.columns.answer
        originals = [
            text if result.original is None else result.original
            for text, result in zip(shard.table[answer].to_pylist(), results, strict=True)
        ]
        added = {
            answer: [result.rewritten or original for original, result in zip(originals, results, strict=True)],
            f"{answer}_original": originals,
            "edits": [result.edits for result in results],
        }
        if "chains" not in shard.table.column_names:
            added["chains"] = [result.chains for result in results]
        arrays = [
            pa.array(added[column.name], column.type) if column.name in added else shard.table[column.name]
            for column in self.schema
        ]
        metadata = {
            "statistics": asdict(_count(shard.split, originals, results)),
            "failures": _failures(shard, results),
        }
        return RewrittenShard(shard.name, pa.Table.from_arrays(arrays, schema=self.schema), metadata)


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
