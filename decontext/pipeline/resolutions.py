"""Resolutions on disk, by the string that was resolved, so that no text goes through the model twice."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import astuple
from pathlib import Path
from threading import Lock

from decontext.resolution import Chain, Mention, Resolution, Token
from decontext.support.disk_map import DiskMap


def text_key(text: str) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest()


def pack(resolution: Resolution) -> bytes:
    return zlib.compress(json.dumps(astuple(resolution)).encode())


def unpack(packed: bytes | None) -> Resolution | None:
    """Undo `pack`. Returns None for a value that is missing or damaged."""
    try:
        chains, tokens = json.loads(zlib.decompress(packed or b""))
    except zlib.error:
        return None
    return Resolution(
        tuple(Chain(tuple(Mention(*mention) for mention in mentions), kind) for mentions, kind in chains),
        None if tokens is None else tuple(Token(*token) for token in tokens),
    )


class ResolutionStore:
    """The packed resolutions of a run, which any thread may read and add to."""

    def __init__(self, path: Path) -> None:
        self._own, self._turn = DiskMap[bytes](path), Lock()

    def find(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        with self._turn:
            return {key: packed for key in keys if (packed := self._own.get(key))}

    def save(self, resolutions: Mapping[bytes, bytes]) -> None:
        """Save all or none, so that a resumed run forms the batches that an undisturbed one would."""
        with self._turn:
            self._own.update(resolutions)

    def close(self) -> None:
        with self._turn:
            self._own.close()
