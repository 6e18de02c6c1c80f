"""Results by text, on disk: a duplicate is resolved once, and a killed run keeps its work on unfinished shards."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class Memo:
    def __init__(self, path: Path = Path(":memory:")) -> None:
        self.path = path
        try:
            self._open()
        except sqlite3.DatabaseError:
            # All of it can be worked out again.
            self._database.close()
            path.unlink(missing_ok=True)
            with self._as_os_error():
                self._open()

    def get(self, keys: Iterable[bytes]) -> dict[bytes, Any]:
        query = "SELECT key, value FROM results WHERE key = ?"
        with self._as_os_error():
            return {
                key: json.loads(value) for wanted in keys for key, value in self._database.execute(query, (wanted,))
            }

    def put(self, results: Mapping[bytes, Any]) -> None:
        """All or none, so that a resumed run forms the batches that an undisturbed one would."""
        with self._as_os_error(), self._database:
            rows = ((key, json.dumps(value)) for key, value in results.items())
            self._database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)

    def close(self) -> None:
        self._database.close()

    def _open(self) -> None:
        self._database = sqlite3.connect(self.path)
        self._database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value TEXT)")

    @contextmanager
    def _as_os_error(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise OSError(f"{self.path}: {error}") from error
