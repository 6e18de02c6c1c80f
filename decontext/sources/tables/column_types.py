"""One Arrow type for a column whose values come in many shapes. Where no type fits them all, they become text."""

import json
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import pyarrow as pa

MAX_FIELDS = 256  # of objects whose keys differ; past it the keys are data, such as users' names
_SCALARS = {type(None): pa.null(), bool: pa.bool_(), float: pa.float64(), str: pa.string()}


def table_from_records(records: Sequence[dict[str, Any]]) -> pa.Table:
    names = dict.fromkeys(name for record in records for name in record)
    columns = {name: [record.get(name) for record in records] for name in names}
    return pa.table({name: _array_or_text(values, _common_type(values)) for name, values in columns.items()})


def widen(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    """Return the narrowest type that holds values of both."""
    if first == second or pa.types.is_null(second):
        return first
    if pa.types.is_null(first):
        return second
    if is_list(first) and is_list(second):
        return pa.list_(widen(first.value_type, second.value_type))
    if pa.types.is_struct(first) and pa.types.is_struct(second):
        fields = widen_fields(first, second)
        return pa.string() if len(fields) > max(MAX_FIELDS, first.num_fields, second.num_fields) else pa.struct(fields)
    try:
        schemas = [pa.schema({"value": first}), pa.schema({"value": second})]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowException:
        return pa.string()


def widen_fields(first: Iterable[pa.Field], second: Iterable[pa.Field]) -> dict[str, pa.DataType]:
    types = {field.name: field.type for field in first}
    for field in second:
        types[field.name] = widen(types.get(field.name, pa.null()), field.type)
    return types


def storable(kind: pa.DataType) -> pa.DataType:
    """Replace the types that Arrow cannot sort into splits, or that `datasets` cannot load, by ones like them."""
    if pa.types.is_string_view(kind):
        return pa.string()
    if pa.types.is_binary_view(kind):
        return pa.binary()
    if pa.types.is_map(kind):
        return pa.list_(pa.struct({"key": storable(kind.key_type), "value": storable(kind.item_type)}))
    if pa.types.is_list_view(kind) or pa.types.is_large_list_view(kind):
        return pa.list_(storable(kind.value_type))
    if is_list(kind) and storable(kind.value_type) != kind.value_type:
        return pa.list_(storable(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(storable(field.type)) for field in kind])
    if pa.types.is_run_end_encoded(kind):
        return storable(kind.value_type)
    if pa.types.is_decimal32(kind) or pa.types.is_decimal64(kind):
        return pa.decimal128(kind.precision, kind.scale)
    if isinstance(kind, pa.BaseExtensionType) and kind.extension_name.startswith("arrow."):
        return pa.string() if kind == pa.uuid() else storable(kind.storage_type)
    return pa.string() if pa.types.is_union(kind) or pa.types.is_interval(kind) else kind


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Give a table the widened schema. A column that it lacks is null."""

    def column(field: pa.Field) -> Any:
        if field.name not in table.column_names:
            return pa.nulls(len(table), field.type)
        values = table[field.name]
        if values.type == field.type:
            return values
        return _array(values.to_pylist(), field.type, padded=True)

    return pa.Table.from_arrays([column(field) for field in schema], schema=schema)


def fits(values: pa.ChunkedArray, kind: pa.DataType) -> bool:
    """Whether a type holds these values exactly. A wider one may not: a float has no room for a 19-digit id."""
    return bool(values.type == kind or _array_or_text(values.to_pylist(), kind).type == kind)


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return is_text(kind.value_type)
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def _without_nulls(value: Any) -> Any:
    """Drop the null fields of objects, at any depth."""
    if isinstance(value, dict):
        return {name: _without_nulls(item) for name, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def _common_type(values: Sequence[Any]) -> pa.DataType:
    return reduce(widen, dict.fromkeys(map(_type_of, values)), pa.null())


def _type_of(value: Any) -> pa.DataType:
    if isinstance(value, list):
        return pa.list_(_common_type(value))
    if isinstance(value, dict):
        # Parquet cannot store a struct without fields.
        return pa.struct({name: _type_of(item) for name, item in value.items()}) if value else pa.null()
    if type(value) is int:
        return pa.int64() if -(2**63) <= value < 2**63 else pa.string()
    return _SCALARS[type(value)]


def _array(values: Sequence[Any], kind: pa.DataType, *, padded: bool = False) -> pa.Array:
    """Convert values to a type. `padded` objects came from Arrow, with a null for each field that they lacked."""
    return pa.array([_coerce(value, kind, padded) for value in values], kind)


def _array_or_text(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    try:
        return _array(values, kind)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        return _array(values, pa.string())


def _coerce(value: Any, kind: pa.DataType, padded: bool) -> Any:
    if value is None or isinstance(value, str):
        return value
    if is_text(kind):
        value = _without_nulls(value) if padded else value
        return (
            json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict | bool) else str(value)
        )
    if isinstance(value, tuple) and pa.types.is_struct(kind):  # an entry of a map
        value = dict(zip(kind.names, value, strict=True))
    if isinstance(value, dict):
        return {field.name: _coerce(value.get(field.name), field.type, padded) for field in kind} if value else None
    if isinstance(value, list) and is_list(kind):
        return [_coerce(item, kind.value_type, padded) for item in value]
    return value
