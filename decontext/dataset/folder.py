"""The output folder and its `decontext.json`, which says what made the folder and which files in it are ours."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from decontext.dataset.shards import is_data_file
from decontext.errors import DecontextError
from decontext.support.files import partial_path, sha256, write_text

FORMAT_VERSION = 1
MANIFEST, CARD, FAILURES, BAD_ROWS, MEMO = (
    "decontext.json",
    "README.md",
    "failures.jsonl",
    "bad-rows.jsonl",
    ".decontext.memo",
)
_FIXED_NAMES = (CARD, FAILURES, BAD_ROWS, MEMO, f"{MEMO}-journal")

Manifest = dict[str, Any]


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    try:
        manifest: Manifest = json.loads(path.read_text(encoding="utf-8-sig"))
        if manifest["format_version"] > FORMAT_VERSION:
            raise DecontextError(f"{folder} was written by a newer decontext. Upgrade to use it.")
        # Names decide what is deleted and what is published, so none may point elsewhere.
        if not all(name in _FIXED_NAMES or is_data_file(name) for name in manifest["files"]):
            raise ValueError("it lists a file that no run writes")
        dict(_identity(manifest))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DecontextError(f"{path} is damaged or is not decontext's ({error}). Use another folder.") from error
    return manifest


def finished_manifest(folder: Path) -> Manifest:
    """The manifest of a folder that is whole, and as we left it."""
    manifest = read_manifest(folder)
    if manifest is None:
        raise DecontextError(f"{folder} has no {MANIFEST}. Name a folder that `decontext run` wrote.")
    if not manifest["finished"]:
        raise DecontextError(f"The run in {folder} has not finished. Repeat its command to resume it.")
    for name, digest in manifest["shard_hashes"].items():
        if not (folder / name).is_file() or sha256(folder / name) != digest:
            raise DecontextError(
                f"{folder / name} is missing or has changed. Remove it and repeat the run to restore it."
            )
    return manifest


def is_export(manifest: Manifest) -> bool:
    return "export" in manifest


def pool_files(manifest: Manifest) -> list[str]:
    return [name for name in manifest["files"] if name.startswith("pools/")]


def check_apart(out: Path, inputs: Iterable[Path]) -> None:
    """The output must not land on the input, nor where the next reading of the input would pick it up."""
    for path in inputs:
        place, folder = path.resolve(), out.resolve()
        name = place.relative_to(folder).as_posix() if place.is_relative_to(folder) else ""
        if place == folder or name in (MANIFEST, *_FIXED_NAMES) or is_data_file(name):
            raise DecontextError(f"Writing to {out} would overwrite the input {path}. Choose another --out.")


class OutputFolder:
    """Claims a locked folder for one run, or takes up the run that is in it."""

    def __init__(self, path: Path, description: Manifest, *, overwrite: bool) -> None:
        self.path = path
        earlier = read_manifest(path)
        self._refuse_foreign_files(earlier["files"] if earlier else [])
        if earlier and overwrite:
            self._remove(earlier, [*earlier["files"], f"{MEMO}-journal"])
            earlier = None
        if earlier and is_export(earlier):
            raise DecontextError(f"{path} holds an export. Choose another --out, or replace it with --overwrite.")
        if earlier:
            _refuse_changes(path, earlier, description)
        self.manifest: Manifest = earlier or {
            "format_version": FORMAT_VERSION,
            **description,
            "finished": False,
            "files": [],
        }
        self._save()

    def reserve(self, name: str) -> Path:
        """Record a file as ours before it is written, so that no kill leaves one unaccounted for."""
        if self.manifest["finished"] or name not in self.manifest["files"]:
            self.manifest["files"] = sorted({*self.manifest["files"], name})
            self.manifest["finished"] = False
            self._save()
        return self.path / name

    def discard_pools(self) -> None:
        if names := pool_files(self.manifest):
            self.manifest.pop("pools", None)
            self._remove(self.manifest, names)
            self.manifest["files"] = [name for name in self.manifest["files"] if name not in names]
            self._save()

    def finish(self, results: Manifest) -> None:
        (self.path / MEMO).unlink(missing_ok=True)
        files = [name for name in self.manifest["files"] if name != MEMO]
        self.manifest |= {**results, "files": files, "finished": True}
        self._save()

    def _save(self) -> None:
        write_text(self.path / MANIFEST, json.dumps(self.manifest, indent=2) + "\n")

    def _remove(self, earlier: Manifest, names: list[str]) -> None:
        # Unfinished first: a kill half-way must not leave a folder that passes for whole.
        self.manifest = earlier | {"finished": False}
        self._save()
        for name in names:
            (self.path / name).unlink(missing_ok=True)
            partial_path(self.path / name).unlink(missing_ok=True)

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


def _identity(manifest: Manifest) -> Iterator[tuple[str, Any]]:
    yield "input", manifest["input"]["hash"]
    yield "model", manifest["model"]["hash"]
    yield from manifest["settings"].items()


def _refuse_changes(path: Path, earlier: Manifest, description: Manifest) -> None:
    before, now = dict(_identity(earlier)), dict(_identity(json.loads(json.dumps(description))))
    changes = [
        f"the {key} has changed" if key in ("input", "model") else f"{key} was {before[key]!r} and is now {value!r}"
        for key, value in now.items()
        if before.get(key, value) != value
    ]
    if changes:
        raise DecontextError(
            f"{path} holds a different run: {'; '.join(changes)}. "
            "Choose another --out, or replace it with --overwrite."
        )
