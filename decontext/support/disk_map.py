"""A key-value store on disk, for joins and caches that must not grow in memory."""

import sqlite3
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import AnyStr, Generic

from decontext.errors import DecontextError


class DiskMap(Generic[AnyStr]):
    """Maps strings to strings, or bytes to bytes. A key may have several values. Use it in one thread at a time.

    Without a path it is a temporary file that goes away however the process ends. With one it is a cache, which
    starts empty again if it is found damaged, unless `keep_if_damaged` makes that an error.
    """

    def __init__(self, path: Path | None = None, *, keep_if_damaged: bool = False) -> None:
        self.path: Path | None = path
        with self._as_os_error():
            if not self._open() and path is not None:
                self.close()
                if keep_if_damaged:
                    raise DecontextError(f"{path} is damaged, so nothing can be taken from it.")
                path.unlink()
                self._open()

    def add(self, key: AnyStr, value: AnyStr) -> None:
        """Give the key one more value."""
        with self._as_os_error():
            self._database.execute("INSERT INTO entries VALUES (?, ?)", (key, value))

    def update(self, entries: Mapping[AnyStr, AnyStr]) -> None:
        """Replace the values of these keys, and save all of them or none."""
        with self._as_os_error(), self._database:
            self._database.executemany("DELETE FROM entries WHERE key = ?", zip(entries))
            self._database.executemany("INSERT INTO entries VALUES (?, ?)", entries.items())

    def values(self, key: AnyStr) -> list[AnyStr]:
        """Return the key's values in the order in which they were added."""
        with self._as_os_error():
            rows = self._database.execute("SELECT value FROM entries WHERE key = ? ORDER BY rowid", (key,))
            return [value for (value,) in rows]

    def get(self, key: AnyStr) -> AnyStr | None:
        return next(iter(self.values(key)), None)

    def keys(self) -> Iterator[AnyStr]:
        """Yield the keys in the order in which they were first added."""
        return (key for (key,) in self._database.execute("SELECT key FROM entries GROUP BY key ORDER BY min(rowid)"))

    def close(self) -> None:
        self._database.close()

    def _open(self) -> bool:
        """Connect, and return whether the file is sound."""
        self._database = sqlite3.connect(self.path or "", timeout=60, check_same_thread=False)
        weakref.finalize(self, self._database.close)
        try:
            self._database.execute("CREATE TABLE IF NOT EXISTS entries (key, value)")
            self._database.execute("CREATE INDEX IF NOT EXISTS by_key ON entries (key)")
            return self._database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
        except sqlite3.OperationalError:  # a full disk or a lock, which says nothing about the file
            raise
        except sqlite3.DatabaseError:
            return False

    @contextmanager
    def _as_os_error(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise OSError(f"{self.path or 'A temporary file'}: {error}") from error
