"""What the page shows of a run: counts from a sample of its rows, and some of the changed answers."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from decontext.dataset.manifest import RunManifest
from decontext.dataset.shards import chunks_name, read_shard_metadata
from decontext.report.chunks import ChunkRow, describe_chunks
from decontext.report.histogram import histogram

EditRow = Mapping[str, Any]  # an edit as it is stored

_ROW_GROUPS = 24  # of 1,000 rows each
_ANSWERS, _CHARACTERS = 1500, 3_000_000


def take_sample(folder: Path, manifest: RunManifest) -> dict[str, Any]:
    """Return the counts and the changed answers that the page shows. The same run gives the same sample."""
    columns = manifest.settings.columns
    original = f"{columns.answer}_original"
    generator = random.Random(0)
    rows, changed, chunks = 0, [], []
    for row, own_chunks in _sampled_rows(
        folder, manifest, [original, "edits", *filter(None, [columns.question])], generator
    ):
        rows += 1
        chunks += [(row[original], chunk) for chunk in own_chunks]
        if row["edits"]:
            changed.append(row)
    edits = [(edit, row[original][edit["start"] : edit["end"]]) for row in changed for edit in row["edits"]]

    shown, room = {}, _CHARACTERS
    for index in generator.sample(range(len(changed)), min(len(changed), _ANSWERS)):
        if len((row := changed[index])[original]) <= room:
            room -= len(row[original])
            question = str(row.get(columns.question or "") or "")[:300]
            shown[index] = {
                "question": list(_parts(question, row["edits"], "context")),
                "edits": [{key: edit[key] for key in ("text", "kind", "confidence")} for edit in row["edits"]],
                "parts": list(_parts(row[original], row["edits"], "text")),
            }
    return {
        "rows": rows,
        "words": Counter(_category(*pair) for pair in edits).most_common(),
        "histogram": histogram(edit["confidence"] for edit, _ in edits),
        "answers": [shown[index] for index in sorted(shown)],
        "chunks": describe_chunks(chunks, generator) if chunks else None,
    }


def _sampled_rows(
    folder: Path, manifest: RunManifest, columns: list[str], generator: random.Random
) -> Iterator[tuple[dict[str, Any], list[ChunkRow]]]:
    """Yield the rows of some row groups, each with its chunks."""
    names = [name for name in manifest.files if name.startswith("data/")]
    groups = [(name, group) for name in names for group in range(pq.read_metadata(folder / name).num_row_groups)]
    # Small shards have small groups, so more of them are needed.
    wanted = _ROW_GROUPS * 1000 * len(groups) // max(manifest.statistics.rows, 1)
    for name, group in sorted(generator.sample(groups, min(len(groups), wanted))):
        with pq.ParquetFile(folder / name) as file:
            rows = file.read_row_group(group, columns).to_pylist()
            first = sum(file.metadata.row_group(earlier).num_rows for earlier in range(group))
        yield from zip(rows, _chunks_of(folder, name, range(first, first + len(rows))), strict=True)


def _chunks_of(folder: Path, shard: str, rows: range) -> list[list[ChunkRow]]:
    """Return the chunks of each of these rows of a shard."""
    counts = (read_shard_metadata(folder / shard) or {}).get("chunks_per_row")
    if counts is None:
        return [[] for _ in rows]
    columns = ["title", "start", "end", "carried", "edits", "stands_alone"]
    table = pq.read_table(folder / chunks_name(shard), columns=columns)
    starts = [0, *accumulate(counts)]
    return [table[starts[row] : starts[row + 1]].to_pylist() for row in rows]


def _category(edit: EditRow, replaced: str) -> str:
    """Return the bar of the chart that an edit counts in: its pronoun, or else its kind."""
    word = re.match(r"\w+", replaced)
    return word[0].lower() if word and edit["kind"] == "pronoun" else f"{edit['kind'].replace('_', ' ')}s"


def _parts(text: str, edits: Sequence[EditRow], place: str) -> Iterator[tuple[str, int | None, list[int]]]:
    """Yield stretches of the text, each with the edit that replaces it and the edits whose antecedent it is in.

    `place` says whether it is the "text" or its "context", which is never edited.
    The page thus needs no offsets, which JavaScript would count in other units.
    """
    made = dict(enumerate(edits)) if place == "text" else {}
    starts = {edit["start"]: number for number, edit in made.items()}
    inside = {at for edit in made.values() for at in range(edit["start"] + 1, edit["end"])}
    antecedents = {
        number: (edit["antecedent_start"], edit["antecedent_end"])
        for number, edit in enumerate(edits)
        if edit.get("antecedent_in", "text") == place and edit["antecedent_end"] <= len(text)
    }
    cuts = {0, len(text), *starts, *(edit["end"] for edit in made.values())}.union(*antecedents.values())
    spans = list(pairwise(sorted(cuts - inside)))
    sources: dict[int, list[int]] = {start: [] for start, _ in spans}
    for number, antecedent in antecedents.items():
        for at in range(*antecedent):
            if at in sources:
                sources[at].append(number)
    yield from ((text[start:end], starts.get(start), sources[start]) for start, end in spans)
