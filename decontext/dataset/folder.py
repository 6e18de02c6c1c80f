"""The output folder of a run or an export. Only files that its manifest lists are ever removed or published."""

import hashlib
import json
import shlex
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from decontext.dataset.card import folder_card
from decontext.dataset.manifest import FORMAT_VERSION, RunManifest
from decontext.dataset.shards import is_data_file, read_shard_metadata, write_shard
from decontext.errors import DecontextError
from decontext.support.files import atomic, partial_path, sha256, write_text

MANIFEST = "decontext.json"
CARD = "README.md"
FAILURES = "failures.jsonl"
BAD_ROWS = "bad-rows.jsonl"
RESOLUTIONS = "decontext.resolutions"
_RESOLUTION_FILES = (RESOLUTIONS, f"{RESOLUTIONS}-journal")
_VERSION_1_CACHE = (".decontext.memo", ".decontext.memo-journal")
_FIXED_NAMES = (CARD, FAILURES, BAD_ROWS, *_RESOLUTION_FILES, *_VERSION_1_CACHE)


class DamagedManifestError(DecontextError):
    """The manifest cannot be read, but the files beside it show that the folder is ours."""


def read_manifest(folder: Path) -> RunManifest | None:
    """Return the folder's manifest, or None if it has none."""
    path = folder / MANIFEST
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        if stored["format_version"] > FORMAT_VERSION:
            raise DecontextError(f"{folder} was written by a newer decontext. Upgrade to use it.")
        manifest = RunManifest.from_dict(stored)
        # Names decide what is deleted and what is published, so none may point elsewhere.
        if not all(name in _FIXED_NAMES or is_data_file(name) for name in [*manifest.files, *manifest.shard_hashes]):
            raise ValueError("it lists a file that no run writes")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError) as error:
        if _holds_our_files(folder):
            raise DamagedManifestError(f"{path} is damaged. Repeat the run with {_replacing(folder)}.") from error
        raise DecontextError(f"{path} is damaged or is not decontext's. Move it, or use another folder.") from error
    return manifest


def finished_manifest(folder: Path) -> RunManifest:
    """Return the manifest of a folder that is whole and as we left it, and refuse any other folder."""
    manifest = read_manifest(folder)
    if manifest is None:
        raise DecontextError(f"{folder} has no {MANIFEST}. Name a folder that `decontext run` wrote.")
    if not manifest.finished:
        raise DecontextError(f"The run in {folder} has not finished. Repeat its command to resume it.")
    for name, digest in manifest.shard_hashes.items():
        if not (folder / name).is_file() or sha256(folder / name) != digest:
            raise DecontextError(
                f"{folder / name} is missing or has changed. Repeat the command that wrote it to restore it."
            )
    return manifest


def check_apart(out: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that would land on the input, or where the next reading of the input would pick it up."""
    for path in inputs:
        place, folder = path.resolve(), out.resolve()
        name = place.relative_to(folder).as_posix() if place.is_relative_to(folder) else ""
        if place == folder or name in (MANIFEST, *_FIXED_NAMES) or is_data_file(name):
            raise DecontextError(f"Writing to {out} would overwrite the input {path}. Choose another --out.")


class OutputFolder:
    """A locked folder that one run writes to. If it holds that run already, finished or not, it is taken up."""

    def __init__(self, path: Path, manifest: RunManifest, *, overwrite: bool, keep_resolutions: bool = False) -> None:
        self.path, self._why_closed = path, None
        earlier = self._earlier(manifest, overwrite=overwrite)
        if foreign := sorted(_files_named_like_ours(path) - set(earlier.files if earlier else [])):
            stranger = path / foreign[0]
            raise DecontextError(f"{stranger} was not written by decontext. Move it, or choose another --out.")
        if earlier and not overwrite:
            self._refuse_another_run(earlier, manifest)
            if any(is_data_file(name) and (path / name).exists() for name in earlier.files):
                self.manifest, self._why_closed = earlier, manifest.why_shards_differ(earlier)
                return
        left = []
        if earlier:
            self.manifest = earlier
            spared = _RESOLUTION_FILES if keep_resolutions or not overwrite else ()
            self.remove({*earlier.files, *_RESOLUTION_FILES, *_VERSION_1_CACHE}.difference(spared))
            left = earlier.files
        self.manifest = replace(manifest, format_version=FORMAT_VERSION, files=left, shard_hashes={})
        self._save()

    @property
    def takes_shards(self) -> bool:
        """Whether rows that are rewritten now would be like those in the folder."""
        return self._why_closed is None

    def check_takes_shards(self) -> None:
        if not self.takes_shards:
            raise DecontextError(
                f"The run in {self.path} cannot be resumed: {self._why_closed}. "
                f"Finish it as it was begun, or replace it with {_replacing(self.path)}."
            )

    def is_sound(self, name: str) -> bool:
        """Whether a data file is there, with the very content that was written."""
        return (self.path / name).is_file() and sha256(self.path / name) == self.manifest.shard_hashes.get(name)

    def reserve(self, name: str) -> Path:
        """Record a file as ours before it is written, so that no kill leaves one unaccounted for."""
        if self.manifest.finished or name not in self.manifest.files:
            self.manifest.files = sorted({*self.manifest.files, name})
            self.manifest.finished = False
            self._save()
        return self.path / name

    def add_shard(self, name: str, table: pa.Table, metadata: dict[str, Any] | None = None) -> None:
        """Write a shard. Its hash is on record before it appears, so one that is there can always be checked."""
        path = self.reserve(name)
        path.parent.mkdir(exist_ok=True)
        with atomic(path) as partial:
            write_shard(partial, table, metadata or {})
            self.manifest.shard_hashes[name] = sha256(partial)
            self._save()

    def remove(self, names: Iterable[str]) -> None:
        # Unfinished first: a kill half-way must not leave a folder that passes for whole.
        self.manifest.finished = False
        self._save()
        for name in (gone := set(names)):
            (self.path / name).unlink(missing_ok=True)
            partial_path(self.path / name).unlink(missing_ok=True)
            self.manifest.shard_hashes.pop(name, None)
        self.manifest.files = sorted(set(self.manifest.files) - gone)
        self._save()

    def discard_pools(self) -> None:
        if names := self.manifest.pool_files:
            self.manifest.pools = None
            self.remove(names)

    def finish(self) -> None:
        """Write the card and mark the folder finished. Set the manifest's counts first."""
        manifest = self.manifest
        manifest.shard_hashes = {
            name: manifest.shard_hashes.get(name) or sha256(self.path / name)
            for name in filter(is_data_file, manifest.files)
        }
        manifest.content_hash = hashlib.sha256(json.dumps(manifest.shard_hashes).encode()).hexdigest()
        write_text(self.reserve(CARD), folder_card(manifest))
        manifest.finished = True
        self._save()

    def _save(self) -> None:
        write_text(self.path / MANIFEST, self.manifest.to_json())

    def _earlier(self, manifest: RunManifest, *, overwrite: bool) -> RunManifest | None:
        """Read the folder's manifest. For `overwrite`, one that is lost is made up from the files that are there."""
        try:
            earlier = read_manifest(self.path)
            if earlier is None and _holds_our_files(self.path):
                raise DamagedManifestError(
                    f"{self.path} has lost its {MANIFEST}. Repeat the run with {_replacing(self.path)}."
                )
        except DamagedManifestError:
            if not overwrite:
                raise
            files = _files_named_like_ours(self.path)
            if CARD in files and b"decontext" not in (self.path / CARD).read_bytes():
                files.remove(CARD)
            # With no hashes, nothing in it can pass for sound if this is cut short.
            return replace(manifest, files=sorted(files), shard_hashes={})
        return earlier

    def _refuse_another_run(self, earlier: RunManifest, manifest: RunManifest) -> None:
        if earlier.export:
            raise DecontextError(f"{self.path} holds an export. Choose another --out, or replace it with --overwrite.")
        if changes := manifest.changes_since(earlier):
            flags = _replacing(self.path) if earlier.model == manifest.model else "--overwrite"
            raise DecontextError(
                f"{self.path} holds a different run: {'; '.join(changes)}. "
                f"Choose another --out, or replace it with {flags}."
            )


def _replacing(folder: Path) -> str:
    """Name the flags that replace a run, and that keep the model's work if it is there."""
    if not (folder / RESOLUTIONS).exists():
        return "--overwrite"
    return f"--overwrite, adding --reuse {shlex.quote(str(folder))} to keep the model's work"


def _files_named_like_ours(folder: Path) -> set[str]:
    found = (path for pattern in ("*/*.parquet", "beir/**/*") for path in folder.glob(pattern))
    return {
        *filter(is_data_file, (path.relative_to(folder).as_posix() for path in found)),
        *(name for name in (CARD, FAILURES, BAD_ROWS, RESOLUTIONS) if (folder / name).exists()),
    }


def _holds_our_files(folder: Path) -> bool:
    """Whether there is a file that only a run can have written."""
    shards = (folder / name for name in _files_named_like_ours(folder) if name.endswith(".parquet"))
    return (folder / RESOLUTIONS).exists() or any(read_shard_metadata(path) is not None for path in shards)
