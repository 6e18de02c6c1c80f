"""Opening an input file as bytes or as text, with its faults turned into messages."""

import codecs
import io
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO

from decontext.errors import DecontextError
from decontext.sources.archives import is_seven_zip, stream_posts
from decontext.sources.source import ReadLog, ReadOptions
from decontext.support.text_files import detect_encoding, open_decompressed

COMPRESSIONS = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd")
MAX_RECORD = 64_000_000  # characters in one line, cell or JSON value

_PREVIEW_BYTES = 1 << 23  # from which the encoding is detected under --limit
_UNDECODED = re.compile("[\ud800-\udfff]")


def format_suffix(path: Path) -> str:
    """Return the file's ending, without that of its compression."""
    name = path.name.lower()
    return Path(name.rpartition(".")[0] if name.endswith(COMPRESSIONS) else name).suffix


def find_named(folder: Path, names: Iterable[str], suffix: str) -> dict[str, Path]:
    """Find the files of a folder that have one of these names and this suffix, compressed or not."""
    paths = ((name, folder / f"{name}{suffix}{packing}") for name in names for packing in ("", *COMPRESSIONS))
    return {name: path for name, path in paths if path.is_file()}


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file's decompressed content. That of a .7z is the Posts.xml in it."""
    try:
        with stream_posts(path) if is_seven_zip(path) else open_decompressed(path) as stream:
            yield stream
    except OSError as error:
        raise DecontextError(f"Cannot read {path}: {error}. If it is damaged or cut short, fetch it again.") from error


@contextmanager
def open_seekable(path: Path) -> Iterator[IO[bytes]]:
    """Open a file whose format is read from the end. A compressed one is unpacked to a temporary file first."""
    with open_bytes(path) as stream:
        if stream.seekable():
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy


@contextmanager
def open_text(path: Path, options: ReadOptions, log: ReadLog) -> Iterator[IO[str]]:
    """Open a file as text, with its line ends as they are. `is_undecoded` finds the bytes that did not decode."""
    status = path.stat()
    version, at_most = (status.st_mtime_ns, status.st_size), _PREVIEW_BYTES if options.limit else None
    encoding = options.encoding or _encoding_of(path, version, at_most)
    if not options.encoding and encoding != "utf-8":
        name = "Windows-1252" if encoding == "cp1252" else encoding.upper()
        doubt = " (if letters look wrong, pass --encoding)" if encoding == "cp1252" else ""
        log.note("Encoding", f"{path.name} is read as {name}{doubt}")
    try:
        encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        with open_bytes(path) as stream:
            yield io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
    except UnicodeError as error:
        raise DecontextError(f"{path} is not valid {encoding}: {error}. Name its encoding with --encoding.") from error


def read_lines(stream: IO[str], path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_RECORD), ""), 1):
        if len(line) >= MAX_RECORD:
            raise DecontextError(f"{path}, line {number}: a line may hold at most {MAX_RECORD:,} characters.")
        yield line


def is_undecoded(text: str) -> bool:
    return not text.isascii() and bool(_UNDECODED.search(text))


@lru_cache(maxsize=1 << 16)
def _encoding_of(path: Path, version: tuple[int, int], at_most: int | None) -> str:
    """Detect a file's encoding, once for each `version` of it, from all of it or `at_most` so many bytes."""
    with open_bytes(path) as stream:
        return detect_encoding(io.BytesIO(stream.read(at_most)) if at_most else stream)
