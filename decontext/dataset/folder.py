"""The output folder of a run or an export. Only files that its manifest lists are ever removed or published."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from decontext.dataset.card import folder_card
from decontext.dataset.manifest import FORMAT_VERSION, RunManifest
from decontext.dataset.shards import is_data_file
from decontext.errors import DecontextError
from decontext.support.files import partial_path, sha256, write_text

MANIFEST = "decontext.json"
CARD = "README.md"
FAILURES = "failures.jsonl"
BAD_ROWS = "bad-rows.jsonl"
MEMO = ".decontext.memo"
_FIXED_NAMES = (CARD, FAILURES, BAD_ROWS, MEMO, f"{MEMO}-journal")


def read_manifest(folder: Path) -> RunManifest | None:
    """Return the folder's manifest, or None if it has none."""
    path = folder / MANIFEST
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        if stored["format_version"] > FORMAT_VERSION:
            raise DecontextError(f"{folder} was written by a newer decontext. Upgrade to use it.")
        manifest = RunManifest.from_dict(stored)
        # Names decide what is deleted and what is published, so none may point elsewhere.
        if not all(name in _FIXED_NAMES or is_data_file(name) for name in manifest.files):
            raise ValueError("it lists a file that no run writes")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise DecontextError(f"{path} is damaged or is not decontext's ({error}). Use another folder.") from error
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
                f"{folder / name} is missing or has changed. Remove it and repeat the run to restore it."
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

    def __init__(self, path: Path, manifest: RunManifest, *, overwrite: bool) -> None:
        self.path = path
        earlier = read_manifest(path)
        self._refuse_foreign_files(earlier.files if earlier else [])
        if earlier and overwrite:
            self.manifest = earlier
            self._remove([*earlier.files, f"{MEMO}-journal"])
            earlier = None
        if earlier and earlier.export:
            raise DecontextError(f"{path} holds an export. Choose another --out, or replace it with --overwrite.")
        if earlier and (changes := manifest.changes_since(earlier)):
            raise DecontextError(
                f"{path} holds a different run: {'; '.join(changes)}. "
                "Choose another --out, or replace it with --overwrite."
            )
        self.manifest = earlier or manifest
        self._save()

    def reserve(self, name: str) -> Path:
        """Record a file as ours before it is written, so that no kill leaves one unaccounted for."""
        if self.manifest.finished or name not in self.manifest.files:
            self.manifest.files = sorted({*self.manifest.files, name})
            self.manifest.finished = False
            self._save()
        return self.path / name

    def discard_pools(self) -> None:
        if names := self.manifest.pool_files:
            self.manifest.pools = None
            self._remove(names)

    def finish(self) -> None:
        """Hash the data files, write the card and mark the folder finished. Set the manifest's counts first."""
        manifest = self.manifest
        manifest.shard_hashes = {name: sha256(self.path / name) for name in manifest.files if is_data_file(name)}
        manifest.content_hash = hashlib.sha256(json.dumps(manifest.shard_hashes).encode()).hexdigest()
        write_text(self.reserve(CARD), folder_card(manifest))
        self._remove([MEMO])
        manifest.finished = True
        self._save()

    def _save(self) -> None:
        write_text(self.path / MANIFEST, self.manifest.to_json())

    def _remove(self, names: list[str]) -> None:
        # Unfinished first: a kill half-way must not leave a folder that passes for whole.
        self.manifest.finished = False
        self._save()
        for name in names:
            (self.path / name).unlink(missing_ok=True)
            partial_path(self.path / name).unlink(missing_ok=True)
        self.manifest.files = sorted(set(self.manifest.files) - set(names))
        self._save()

    def _refuse_foreign_files(self, ours: list[str]) -> None:
        found = (path for pattern in ("*/*.parquet", "beir/**/*") for path in self.path.glob(pattern))
        present = {
            *filter(is_data_file, (path.relative_to(self.path).as_posix() for path in found)),
            *(name for name in (CARD, FAILURES, BAD_ROWS) if (self.path / name).exists()),
        }
        if foreign := sorted(present - set(ours)):
            raise DecontextError(
                f"{self.path / foreign[0]} was not written by decontext. Move it, or choose another --out."
            )
