"""Opening an input file as bytes or as text, with its faults turned into messages."""

import codecs
import io
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO

from decontext.errors import DecontextError
from decontext.sources.archives import is_seven_zip, stream_posts
from decontext.support.text_files import detect_encoding, open_decompressed

COMPRESSIONS = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd")
MAX_RECORD = 64_000_000  # characters in one line, cell or JSON value

_UNDECODED = re.compile("[\ud800-\udfff]")

_log = logging.getLogger(__name__)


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
def open_text(path: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """Open a file as text, with its line ends as they are. `is_undecoded` finds the bytes that did not decode."""
    status = path.stat()
    encoding = encoding or _encoding_of(path, (status.st_mtime_ns, status.st_size))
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


@lru_cache(maxsize=1024)
def _encoding_of(path: Path, version: tuple[int, int]) -> str:
    """Detect a file's encoding once for each `version` of it."""
    with open_bytes(path) as stream:
        encoding = detect_encoding(stream)
    if encoding == "cp1252":
        _log.info("%s is not UTF-8; reading it as Windows-1252. Name another encoding with --encoding.", path.name)
    return encoding
