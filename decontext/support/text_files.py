"""From a file to its bytes, and from bytes to text. Libraries recognise the compression and the encoding."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import chardet
from xopen import xopen

from decontext.errors import DecontextError

_UNICODE = ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-8")
_PARALLEL_ZSTD = b"\x50\x2a\x4d\x18"  # what pzstd writes first, and xopen does not know


class _Decompressed(io.RawIOBase):
    """A stream that reports damage as OSError, where each of xopen's back ends has an error class of its own."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._stream.readinto(buffer)
        except Exception as error:
            raise OSError(str(error)) from error


@contextmanager
def open_decompressed(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that may be compressed with gzip, bz2, xz or zstd. Only an uncompressed one can seek."""
    # xopen would go by the name if it had one, but downloads are often unpacked without being renamed.
    with (
        path.open("rb") as named,
        open(named.fileno(), "rb", closefd=False) as file,
        xopen(file, "rb", threads=0, format="zst" if file.peek().startswith(_PARALLEL_ZSTD) else None) as stream,
    ):
        yield file if stream is file else io.BufferedReader(_Decompressed(stream))


def detect_encoding(stream: IO[bytes]) -> str:
    """Name the encoding of a stream of text: UTF-8, UTF-16, UTF-32 or Windows-1252."""
    sample, has_utf8 = b"", False
    while not has_utf8 and (block := stream.read(1 << 16)):
        if sample.isascii():
            sample = sample[:4096] + block  # the start, and the first block that is not ASCII
        has_utf8 = not block.decode("utf-8", "ignore").isascii()
    # Windows-1252 accepts nearly any bytes, so one stray byte would garble a whole UTF-8 text without an error.
    candidates = _UNICODE if has_utf8 or sample.isascii() else (*_UNICODE, "cp1252")
    found = chardet.detect(sample, include_encodings=candidates, no_match_encoding=candidates[-1])
    return codecs.lookup(found["encoding"] or "utf-8").name.removesuffix("-sig")


def decode(data: bytes) -> str:
    """Turn bytes into text. Stray bytes in UTF-8 become surrogates, so that they can be written back as they were."""
    try:
        return data.decode(detect_encoding(io.BytesIO(data)), "surrogateescape")
    except UnicodeError as error:
        raise DecontextError(f"The input is not valid text: {error}. Save it as UTF-8.") from error
