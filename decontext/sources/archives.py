"""Archives: a dump's Posts.xml streamed out of a .7z, and folders packed as zip or tar."""

import errno
import os
import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from decontext.errors import DecontextError

FOLDER_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")


class _PipeWriter:
    """A writer that feeds a pipe with what py7zr unpacks. It is also the factory from which py7zr gets it."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self.write, self.flush = pipe.write, pipe.flush

    def create(self, filename: str) -> "_PipeWriter":
        return self

    def seek(self, offset: int, whence: int = 0) -> int:
        return 0

    def seekable(self) -> bool:
        return False

    def close(self) -> None:
        self.flush()


def is_seven_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(6) == b"7z\xbc\xaf\x27\x1c"


@contextmanager
def stream_posts(path: Path) -> Iterator[IO[bytes]]:
    """Open the Posts.xml in a .7z. It can be a hundred gigabytes, so it is never unpacked to disk."""
    reading, writing = os.pipe()
    with ThreadPoolExecutor(1) as pool, open(reading, "rb") as stream:
        unpacking = pool.submit(_unpack_posts, path, writing)
        try:
            yield stream
        finally:
            stream.close()  # a reader that stops early breaks the pipe, which ends the thread
            error = unpacking.exception()
            # Windows reports a broken pipe as an invalid argument.
            if error is not None and getattr(error, "errno", None) not in (errno.EPIPE, errno.EINVAL):
                raise DecontextError(f"Cannot read {path}: {error}. Name a whole Stack Exchange dump.") from error


def _unpack_posts(path: Path, descriptor: int) -> None:
    with open(descriptor, "wb") as pipe:
        import py7zr

        with path.open("rb") as file, py7zr.SevenZipFile(file) as archive:
            names = [name for name in archive.getnames() if PurePosixPath(name).name.lower() == "posts.xml"]
            if len(names) != 1:
                raise ValueError(f"it holds {len(names)} files named Posts.xml, not one")
            factory: Any = _PipeWriter(pipe)
            archive.extract(targets=names, factory=factory)


def unpack(path: Path, scratch: Path) -> Path:
    """Unpack a zip or tar below `scratch`, which no member can escape. Returns the folder that holds its content."""
    folder = scratch / path.name.removesuffix(next(end for end in FOLDER_ARCHIVES if path.name.lower().endswith(end)))
    folder.mkdir()
    try:
        if path.suffix.lower() == ".zip":
            shutil.unpack_archive(path, folder, "zip")
        else:
            with tarfile.open(path) as archive:
                archive.extractall(folder, filter="data")
    except (OSError, EOFError, RuntimeError, tarfile.TarError, zipfile.BadZipFile) as error:
        raise DecontextError(f"Cannot unpack {path}: {error}. Unpack it yourself and name the folder.") from error
    entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "__"))]
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else folder
