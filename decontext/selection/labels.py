"""Reading the labels and votes that say which answers are correct."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import Source
from decontext.sources.tables.columns import normalise

_TRUE_WORDS = ("true", "yes", "y", "t", "correct", "right", "accepted", "relevant", "positive")
_FALSE_WORDS = ("", "false", "no", "n", "f", "incorrect", "wrong", "irrelevant", "not relevant", "negative")
NONE_CORRECT = (
    "No question has an answer that is marked correct. Name the column that marks one with --label-column, "
    "or take each question's best answer by votes with --top-voted."
)


def as_number(value: Any, column: str) -> float:
    """Read a label or a count of votes, in which words such as "yes" and "no" stand for 1 and 0."""
    word = "" if value is None else str(value).strip().lower()
    if word in _TRUE_WORDS or word in _FALSE_WORDS:
        return float(word in _TRUE_WORDS)
    try:
        return float(word)
    except ValueError:
        raise DecontextError(
            f"In the column {column!r}, {word[:40]!r} is neither a number nor true or false. "
            "Write such values as numbers, with those of correct answers above 0."
        ) from None


def votes_column(columns: Sequence[str]) -> str:
    """Return the column that holds the answers' votes, or refuse a table that has none."""
    for name in columns:
        if normalise(name) == "score":
            return name
    raise DecontextError("--top-voted needs a column named score, with each answer's votes.")


def check_labels(source: Source, *, top_voted: bool) -> None:
    """Refuse an input with a label or vote that cannot be read, or with no answer that they mark as correct."""
    columns = [source.columns.label] if source.columns.label else []
    if top_voted:
        columns.append(votes_column(source.schema.names))
    if not columns:
        return  # every answer is correct
    always_readable = all(_is_number(source.schema.field(name).type) for name in columns)
    any_correct = False
    for _, table in source.batches():
        numbers = [as_number(value, name) for name in columns for value in table[name].to_pylist()]
        any_correct = any_correct or any(number > 0 for number in numbers)
        if any_correct and always_readable:
            return  # which spares a pass over a large dump
    if not any_correct:
        raise DecontextError(NONE_CORRECT)


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)
