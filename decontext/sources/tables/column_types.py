"""One Arrow type for a column whose values come in many shapes. Where no type fits them all, they become text."""

import json
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import pyarrow as pa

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
        return pa.struct(widen_fields(first, second))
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


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Give a table the widened schema. A column that it lacks is null."""

    def column(field: pa.Field) -> Any:
        if field.name not in table.column_names:
            return pa.nulls(len(table), field.type)
        values = table[field.name]
        return values if values.type == field.type else _array(values.to_pylist(), field.type)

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


def _array(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    return pa.array([_coerce(value, kind) for value in values], kind)


def _array_or_text(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    try:
        return _array(values, kind)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        return _array(values, pa.string())


def _coerce(value: Any, kind: pa.DataType) -> Any:
    if value is None or isinstance(value, str):
        return value
    if is_text(kind):
        return (
            json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict | bool) else str(value)
        )
    if isinstance(value, dict):
        return {field.name: _coerce(value.get(field.name), field.type) for field in kind} if value else None
    if isinstance(value, list) and is_list(kind):
        return [_coerce(item, kind.value_type) for item in value]
    return value
