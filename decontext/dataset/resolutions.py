"""A run's resolutions on disk, by the string that was resolved, so that no text goes through the model twice."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from threading import Lock

from decontext.errors import DecontextError
from decontext.support.disk_map import DiskMap

_KEY_BYTES = 12
_MADE_BY = b"made by"  # the entry that says in words what filled a store


def text_key(text: str) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=_KEY_BYTES).digest()


class ResolutionStore:
    """Packed resolutions by `text_key`, which any thread may look up and add to.

    Each key on disk is mixed with the model's identity, so that no other model's resolution is ever found.
    """

    def __init__(self, *, resolver: str, model_hash: str | None, number_format: str | None) -> None:
        self._identity = hashlib.sha256(json.dumps([resolver, model_hash, number_format]).encode()).digest()
        self._description = f"{resolver} (model {(model_hash or 'none')[:12]}) in {number_format}"
        self._maps: list[DiskMap[bytes]] = []  # the run's own first
        self._turn = Lock()

    def reuse(self, path: Path) -> None:
        """Also look in another run's file, which must be by the same model. It is never changed."""
        earlier = DiskMap[bytes](path, keep_if_damaged=True)
        self._maps.append(earlier)
        if earlier.get(self._identity) is None:
            raise DecontextError(
                f"The resolutions in {path.parent} are by {(earlier.get(_MADE_BY) or b'no model').decode()}, and "
                f"this run uses {self._description}. Leave out --reuse, or use that model and kind of device."
            )

    def open(self, path: Path) -> None:
        """Start on the run's own file, which is made if it is missing or damaged."""
        self._maps.insert(0, DiskMap[bytes](path))
        self._maps[0].update({self._identity: b"", _MADE_BY: self._description.encode()})

    def find(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """Return those that are stored. Any from another run's file are copied, so that this run's is complete."""
        found, copies = {}, {}
        with self._turn:
            own, *others = self._maps
            for key in keys:
                mixed = self._mixed(key)
                if packed := own.get(mixed):
                    found[key] = packed
                elif packed := next(filter(None, (other.get(mixed) for other in others)), None):
                    found[key] = copies[mixed] = packed
            own.update(copies)
        return found

    def save(self, resolutions: Mapping[bytes, bytes]) -> None:
        """Save all or none, so that a resumed run forms the batches that an undisturbed one would."""
        with self._turn:
            self._maps[0].update({self._mixed(key): packed for key, packed in resolutions.items()})

    def close(self) -> None:
        with self._turn:
            for entries in self._maps:
                entries.close()

    def _mixed(self, key: bytes) -> bytes:
        return hashlib.blake2b(key, key=self._identity, digest_size=_KEY_BYTES).digest()
