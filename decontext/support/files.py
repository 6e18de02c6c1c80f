"""Writing files safely: whole or not at all, and one process at a time."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from decontext.errors import DecontextError


def partial_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.partial")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden sibling to write, which takes `path`'s place once it is safely on disk."""
    partial = partial_path(path)
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Create a folder and keep other runs out of it. The system drops the lock however this process ends."""
    if folder.exists() and not folder.is_dir():
        raise DecontextError(f"{folder} is a file. Name a folder with --out.")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".decontext.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise DecontextError(
            f"Another decontext is working in {folder}. Wait for it, or choose another --out."
        ) from None
    try:
        yield
    finally:
        lock.release()
