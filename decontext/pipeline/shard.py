"""Rewriting one shard. Its rows depend on its input, the model and the settings alone."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pyarrow as pa

from decontext.dataset.shards import Shard
from decontext.dataset.statistics import EXAMPLES, Statistics
from decontext.pipeline.executors.local import Crew
from decontext.pipeline.result_cache import Memo
from decontext.pipeline.rows import Outcome, Row
from decontext.rewriting.edits import splice
from decontext.sources.source import Columns
from decontext.support.batches import batched


@dataclass
class ShardWorker:
    crew: Crew
    columns: Columns
    schema: pa.Schema
    memo: Memo
    words_resolved: int = 0

    def rewrite(self, shard: Shard, advance: Callable[[int], object]) -> tuple[pa.Table, dict[str, Any]]:
        """Return the output rows, and a note of their statistics and failures."""
        table, answer = shard.table, self.columns.answer
        texts: list[str | None] = table[answer].to_pylist()
        is_given = self.crew.engine.settings.takes_clusters
        given = table[self.columns.clusters].to_pylist() if is_given else [None] * len(texts)
        rows = [(text or "", clusters) for text, clusters in zip(texts, given, strict=True)]
        outcomes = self._recall_or_resolve(rows, advance)

        originals = [
            text if outcome.original is None else outcome.original
            for text, outcome in zip(texts, outcomes, strict=True)
        ]
        added = {
            answer: [_applied(original, outcome) for original, outcome in zip(originals, outcomes, strict=True)],
            f"{answer}_original": originals,
            "edits": [outcome.edits for outcome in outcomes],
        } | ({"chains": [outcome.chains for outcome in outcomes]} if self.crew.treatment.keep_chains else {})
        arrays = [
            pa.array(added[item.name], item.type) if item.name in added else table[item.name] for item in self.schema
        ]
        note = {"statistics": asdict(_count(shard.split, originals, outcomes)), "failures": _failures(shard, outcomes)}
        return pa.Table.from_arrays(arrays, schema=self.schema), note

    def _recall_or_resolve(self, rows: Sequence[Row], advance: Callable[[int], object]) -> list[Outcome]:
        keys = [hashlib.sha256(json.dumps(row, default=str).encode()).digest() for row in rows]
        known = {key: Outcome(**fields) for key, fields in self.memo.get(set(keys)).items()}
        groups = list(batched(zip(keys, rows, strict=True), self.crew.group_rows))
        asked, fresh = set(known), []
        for group in groups:
            fresh.append({key: row for key, row in group if key not in asked})
            asked.update(fresh[-1])
        results = self.crew.map([list(new.values()) for new in fresh])
        for group, new, outcomes in zip(groups, fresh, results, strict=True):
            resolved = dict(zip(new, outcomes, strict=True))
            self.words_resolved += sum(outcome.words for outcome in outcomes)
            self.memo.put({key: vars(outcome) for key, outcome in resolved.items()})
            known |= resolved
            advance(len(group))
        return [known[key] for key in keys]


def _applied(original: str | None, outcome: Outcome) -> str | None:
    return original and splice(original, ((edit["start"], edit["end"], edit["text"]) for edit in outcome.edits))


def _failures(shard: Shard, outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    ids = [name for name in ("answer_id", "id") if name in shard.table.column_names]
    return [
        {"split": shard.split, "row": shard.first_row + row}
        | {name: str(shard.table[name][row].as_py()) for name in ids}
        | {"reason": outcome.failure}
        for row, outcome in enumerate(outcomes)
        if outcome.failure
    ]


def _count(split: str, originals: Sequence[str | None], outcomes: Sequence[Outcome]) -> Statistics:
    changed = [(text or "", outcome.edits) for text, outcome in zip(originals, outcomes, strict=True) if outcome.edits]
    kinds = Counter(edit["kind"] for _, edits in changed for edit in edits)
    return Statistics(
        rows=len(outcomes),
        rows_changed=len(changed),
        rows_failed=sum(outcome.failure is not None for outcome in outcomes),
        words=sum(outcome.words for outcome in outcomes),
        mentions_resolved=sum(outcome.mentions for outcome in outcomes),
        pronouns_resolved=sum(outcome.pronouns for outcome in outcomes),
        edits=kinds.total(),
        rows_by_split={split: len(outcomes)},
        edits_by_kind=dict(kinds),
        examples=[_example(text, edits[0]) for text, edits in changed[:EXAMPLES]],
    )


def _example(text: str, edit: dict[str, Any]) -> list[str]:
    """The edit amid whole words of its paragraph."""
    start, end = edit["start"], edit["end"]
    before, after = text[max(start - 50, 0) : start], text[end : end + 30]
    before = re.sub(r"^\S*\s", "", before) if start > 50 else before
    after = re.sub(r"\s\S*$", "", after) if end + 30 < len(text) else after
    return [before.rpartition("\n")[2], text[start:end], edit["text"], after.partition("\n")[0]]
