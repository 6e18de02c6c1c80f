"""Tables that hold a list of answers per question, unfolded to a row per answer."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from decontext.errors import DecontextError
from decontext.sources.tables.column_types import is_list
from decontext.sources.tables.columns import ANSWER_FIELDS, find_answer


def is_nested(kind: pa.DataType) -> bool:
    return is_list(kind) or bool(pa.types.is_struct(kind))


def list_lengths(lists: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return pc.list_value_length(lists).fill_null(0).cast(pa.int32())


def unfold(table: pa.Table, name: str, paired: Collection[str], text_field: str | None) -> pa.Table:
    """Make a row of each answer in column `name`: a list of texts or of objects, or an object of parallel lists.

    The text becomes `answer`. An answer's other fields become columns, prefixed where the question has their name.
    The lists in the `paired` columns give each answer an item, and other columns are repeated.
    """
    column = table[name].combine_chunks()
    fields = _fields(column) or {"answer": column}
    try:
        text = find_answer(list(fields), text_field, ANSWER_FIELDS)
    except DecontextError:
        raise DecontextError(
            f"It is unclear which field of {name!r} holds the answers. Name one with --answer-column: "
            + ", ".join(repr(f"{name}.{field}") for field in list(fields)[:40])
        ) from None
    lists = fields[text]
    parents = pc.list_parent_indices(lists) if is_list(lists.type) else pa.array(range(len(table)), pa.int64())

    def per_answer(values: pa.Array) -> pa.Array:
        if not (is_list(lists.type) and is_list(values.type)):
            return values.take(parents)
        if not list_lengths(values).equals(list_lengths(lists)):
            raise DecontextError(
                f"The lists that describe the answers in {name!r} differ in length, so they cannot be paired."
            )
        return values.flatten()

    others = (other for other in table.column_names if other != name)
    columns = {
        other: per_answer(table[other].combine_chunks()) if other in paired else table[other].take(parents)
        for other in others
    }
    for field, values in fields.items():
        target = "answer" if field == text else field
        if field == "id" or (target in columns and field != text):
            target = f"answer_{field}"
        if target in columns:
            raise DecontextError(
                f"Unfolding {name!r} would make a second column {target!r}. Rename the one that the input has."
            )
        columns[target] = per_answer(values)
    return pa.table(columns)


def _fields(column: pa.Array) -> dict[str, pa.Array]:
    """Return an object's fields, or for a list of objects a list per field. A list of texts has none."""
    if pa.types.is_struct(column.type):
        return dict(zip((field.name for field in column.type), column.flatten(), strict=True))
    if not pa.types.is_struct(column.type.value_type):
        return {}
    ends = pc.cumulative_sum(list_lengths(column))
    offsets = pa.concat_arrays([pa.array([0], pa.int32()), ends])
    return {name: pa.ListArray.from_arrays(offsets, values) for name, values in _fields(column.flatten()).items()}
