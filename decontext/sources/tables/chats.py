"""Chat records, as a row per turn of the assistant, with the user's turn before it as the question."""

import json
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import ReadLog
from decontext.sources.tables.column_types import is_list

# The fields of a turn that name its speaker and hold its text: OpenAI's layout, and ShareGPT's.
_LAYOUTS = (("role", "content"), ("from", "value"))
_USERS = frozenset({"user", "human", "prompter"})
_ASSISTANTS = frozenset({"assistant", "gpt", "chatgpt", "model", "bot", "ai", "bard", "bing"})


def turn_fields(names: Collection[str]) -> tuple[str, str] | None:
    """Return the fields for speaker and text, if an object with these fields is a turn of a chat."""
    return next((layout for layout in _LAYOUTS if all(name in names for name in layout)), None)


def is_chat(kind: pa.DataType) -> bool:
    return is_list(kind) and pa.types.is_struct(kind.value_type) and bool(turn_fields(kind.value_type.names))


def unfold_chats(table: pa.Table, name: str, log: ReadLog) -> pa.Table:
    """Replace the chats in column `name` by `turn`, `question` and `answer`. `turn` counts all turns, from 0."""
    speaker_field, text_field = next(filter(None, [turn_fields(table[name].type.value_type.names)]))
    parents, numbers, questions, answers = list[int](), list[int](), list[str | None](), list[str]()
    for row, chat in enumerate(table[name].to_pylist()):
        question = None
        for number, turn in enumerate(chat or ()):
            speaker, text = str((turn or {}).get(speaker_field)).lower(), _text((turn or {}).get(text_field))
            if speaker in _USERS:
                question = text
            elif speaker not in _ASSISTANTS:
                log.note("Left out", f"turns by {speaker[:40]!r}")
            elif text is None:
                log.note("Left out", "the assistant's turns that have no text")
            else:
                parents.append(row)
                numbers.append(number)
                questions.append(question)
                answers.append(text)
    unfolded = table.drop_columns(name).take(pa.array(parents, pa.int64()))
    columns = dict(zip(unfolded.column_names, unfolded.columns, strict=True))
    added = {
        "turn": pa.array(numbers, pa.int64()),
        "question": pa.array(questions, pa.string()),
        "answer": pa.array(answers, pa.string()),
    }
    for taken in added.keys() & columns.keys():
        if f"chat_{taken}" in columns:
            raise DecontextError(f"Unfolding {name!r} would make a second column {taken!r}. Rename the input's.")
    return pa.table({f"chat_{key}" if key in added else key: values for key, values in columns.items()} | added)


def _text(content: Any) -> str | None:
    """Return a turn's text, which is a string or the text parts of a list."""
    # Where some turns have a string and others a list, the column is text and the lists are JSON.
    if isinstance(content, str) and content.startswith("[{"):
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            parts = json.loads(content)
            if all(part["type"] == "text" or part["type"] in part or part["type"] == "image" for part in parts):
                content = parts
    if not isinstance(content, list):
        return None if content is None else str(content)
    texts = (part.get("text") if isinstance(part, dict) else part for part in content)
    return "\n\n".join(text for text in texts if isinstance(text, str)) or None
