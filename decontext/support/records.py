"""Conversion to JSON for the records that the Python interface returns."""

import json
from dataclasses import fields, is_dataclass
from typing import Any


class JsonRecord:
    """Gives a dataclass `to_dict` and `to_json`."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as plain dicts, lists, strings and numbers."""
        return _plain(self)

    def to_json(self) -> str:
        """Return the fields as one line of JSON."""
        return json.dumps(self.to_dict())


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, tuple):
        return value._asdict() if hasattr(value, "_asdict") else list(map(_plain, value))
    return value
