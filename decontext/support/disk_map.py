"""A string map on disk, for joins that must not grow in memory."""

import sqlite3
import weakref
from collections.abc import Iterator


class Lookup:
    """SQLite's unnamed database is a temporary file that goes away however the process ends."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE entries (key TEXT, value TEXT)")
        self._database.execute("CREATE INDEX by_key ON entries (key)")
        weakref.finalize(self, self._database.close)

    def add(self, key: str, value: str) -> None:
        self._database.execute("INSERT INTO entries VALUES (?, ?)", (key, value))

    def values(self, key: str) -> list[str]:
        """In the order in which they were added."""
        return [
            value
            for (value,) in self._database.execute("SELECT value FROM entries WHERE key = ? ORDER BY rowid", (key,))
        ]

    def keys(self) -> Iterator[str]:
        """In the order in which they were first added."""
        return (key for (key,) in self._database.execute("SELECT key FROM entries GROUP BY key ORDER BY min(rowid)"))

    def get(self, key: str) -> str | None:
        return next(iter(self.values(key)), None)
