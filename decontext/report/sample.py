"""What the page shows of a run: counts from a sample of its rows, and some of the changed answers."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from decontext.dataset.manifest import RunManifest

EditRow = Mapping[str, Any]  # an edit as it is stored

_ROW_GROUPS = 24  # of 1,000 rows each
_ANSWERS, _CHARACTERS = 1500, 3_000_000
_BINS = 20


def take_sample(folder: Path, manifest: RunManifest) -> dict[str, Any]:
    """Return the counts and the changed answers that the page shows. The same run gives the same sample."""
    columns = manifest.settings.columns
    original = f"{columns.answer}_original"
    generator = random.Random(0)
    rows, changed = 0, []
    for row in _sampled_rows(folder, manifest, [original, "edits", *filter(None, [columns.question])], generator):
        rows += 1
        if row["edits"]:
            changed.append(row)
    edits = [(edit, row[original][edit["start"] : edit["end"]]) for row in changed for edit in row["edits"]]
    bins = Counter(min(round(edit["confidence"] * 1000) * _BINS // 1000, _BINS - 1) for edit, _ in edits)

    shown, room = {}, _CHARACTERS
    for index in generator.sample(range(len(changed)), min(len(changed), _ANSWERS)):
        if len((row := changed[index])[original]) <= room:
            room -= len(row[original])
            shown[index] = {
                "question": str(row.get(columns.question or "") or "")[:300],
                "edits": [{key: edit[key] for key in ("text", "kind", "confidence")} for edit in row["edits"]],
                "parts": list(_parts(row[original], row["edits"])),
            }
    return {
        "rows": rows,
        "words": Counter(_category(*pair) for pair in edits).most_common(),
        "histogram": [bins[index] for index in range(_BINS)],
        "answers": [shown[index] for index in sorted(shown)],
    }


def _sampled_rows(
    folder: Path, manifest: RunManifest, columns: list[str], generator: random.Random
) -> Iterator[dict[str, Any]]:
    paths = [folder / name for name in manifest.files if name.startswith("data/")]
    groups = [(path, group) for path in paths for group in range(pq.read_metadata(path).num_row_groups)]
    # Small shards have small groups, so more of them are needed.
    wanted = _ROW_GROUPS * 1000 * len(groups) // max(manifest.statistics.rows, 1)
    for path, group in sorted(generator.sample(groups, min(len(groups), wanted))):
        with pq.ParquetFile(path) as file:
            yield from file.read_row_group(group, columns).to_pylist()


def _category(edit: EditRow, replaced: str) -> str:
    """Return the bar of the chart that an edit counts in: its pronoun, or else its kind."""
    word = re.match(r"\w+", replaced)
    return word[0].lower() if word and edit["kind"] == "pronoun" else f"{edit['kind'].replace('_', ' ')}s"


def _parts(text: str, edits: Sequence[EditRow]) -> Iterator[tuple[str, int | None, list[int]]]:
    """Yield stretches of the text, each with the edit that replaces it and the edits whose antecedent it is in.

    The page thus needs no offsets, which JavaScript would count in other units.
    """
    starts = {edit["start"]: number for number, edit in enumerate(edits)}
    inside = {place for edit in edits for place in range(edit["start"] + 1, edit["end"])}
    cuts = {edit[key] for edit in edits for key in ("start", "end", "antecedent_start", "antecedent_end")}
    spans = list(pairwise(sorted({0, len(text), *cuts} - inside)))
    sources: dict[int, list[int]] = {start: [] for start, _ in spans}
    for number, edit in enumerate(edits):
        for place in range(edit["antecedent_start"], edit["antecedent_end"]):
            if place in sources:
                sources[place].append(number)
    yield from ((text[start:end], starts.get(start), sources[start]) for start, end in spans)
