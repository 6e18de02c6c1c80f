"""The columns that a run adds."""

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


def output_schema(source: Source, *, keep_chains: bool) -> pa.Schema:
    answer = source.columns.answer
    added = {f"{answer}_original": pa.string(), "edits": EDITS} | ({"chains": CHAINS} if keep_chains else {})
    if taken := [name for name in added if name in source.schema.names]:
        raise DecontextError(
            f"The input already has {' and '.join(map(repr, taken))}, which a run adds. "
            "Rename that column, or, if this is the output of a run, start from its input."
        )
    return pa.schema({field.name: field.type for field in source.schema} | {answer: pa.string()} | added)
