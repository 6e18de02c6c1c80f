"""The columns that a run adds."""

from collections.abc import Sequence

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import Source

EDITS = pa.list_(
    pa.struct(
        {
            "start": pa.int64(),
            "end": pa.int64(),
            "text": pa.string(),
            "kind": pa.string(),
            "antecedent_start": pa.int64(),
            "antecedent_end": pa.int64(),
            "confidence": pa.float64(),
            "antecedent_in": pa.string(),
        }
    )
)
_MENTION = pa.struct(
    {
        "start": pa.int64(),
        "end": pa.int64(),
        "antecedent": pa.int64(),
        "confidence": pa.float64(),
        "label": pa.string(),
    }
)
CHAINS = pa.list_(pa.struct({"mentions": pa.list_(_MENTION), "kind": pa.string()}))
CHUNK_SCHEMA = pa.schema(
    {
        "index": pa.int64(),
        "title": pa.string(),
        "text": pa.string(),
        "start": pa.int64(),
        "end": pa.int64(),
        "carried": pa.list_(pa.struct({"start": pa.int64(), "end": pa.int64()})),
        "edits": EDITS,
        "stands_alone": pa.float64(),
    }
)


def names_in_chunks(names: Sequence[str]) -> list[str]:
    """Name the input's columns among a chunk's. One that is called like a chunk's own gains `source_` in front."""
    renamed = []
    for name in names:
        if name in CHUNK_SCHEMA.names:
            while name in CHUNK_SCHEMA.names or name in names:
                name = f"source_{name}"
        renamed.append(name)
    return renamed


def output_schema(source: Source, *, keep_chains: bool) -> pa.Schema:
    """Return the columns of a run's rows: the input's, and then ours."""
    answer = source.columns.answer
    added = {f"{answer}_original": pa.string(), "edits": EDITS} | ({"chains": CHAINS} if keep_chains else {})
    if taken := [name for name in added if name in source.schema.names]:
        raise DecontextError(
            f"The input already has {' and '.join(map(repr, taken))}, which a run adds. "
            "Rename that column, or, if this is the output of a run, start from its input."
        )
    return pa.schema({field.name: field.type for field in source.schema} | {answer: pa.string()} | added)
