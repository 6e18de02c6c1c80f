"""A dataset repository at one commit, and where in it the files of a run belong."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import HfApi

from decontext.dataset.folder import CARD, MANIFEST
from decontext.dataset.manifest import RunManifest
from decontext.dataset.shards import SHARD_NAME, is_data_file, shard_glob

FILES_PER_COMMIT = 100  # the Hub advises no more, since it checks each file and gives a commit 60 seconds
SHARDS_PER_FOLDER = 1000  # it allows 10,000

# `datasets` passes over a folder whose name starts with two underscores, unless the card names it.
_VERSIONED_FILE = re.compile(r"__[0-9a-f]{16}/[\w-]+/\w+-\d+/\w+-\d+\.parquet")


@dataclass(frozen=True)
class Repository:
    """What a repository holds at one commit. A `home` is the folder of one run or export in it."""

    name: str
    commit: str
    files: frozenset[str]
    card: str

    @classmethod
    def read(cls, api: HfApi, name: str) -> "Repository":
        commit = str(api.dataset_info(name, revision="main").sha)
        files = frozenset(api.list_repo_files(name, repo_type="dataset", revision=commit))
        if CARD not in files:
            return cls(name, commit, files, "")
        with tempfile.TemporaryDirectory() as scratch:
            path = api.hf_hub_download(name, CARD, repo_type="dataset", revision=commit, local_dir=scratch)
            return cls(name, commit, files, Path(path).read_text(encoding="utf-8-sig"))

    def is_ours(self, path: str) -> bool:
        """Whether a path or glob lies in a home that decontext pushed."""
        return f"{path.partition('/')[0]}/{MANIFEST}" in self.files

    def plain_files(self, home: str) -> set[str]:
        """List the data files in a home that lie where they do in an output folder."""
        return {name for name in self.files if name.startswith(f"{home}/") and is_data_file(name[len(home) + 1 :])}

    def versioned_files(self, home: str) -> set[str]:
        """List the shards that large runs have left in a home, published or not."""
        return {
            name
            for name in self.files
            if name.startswith(f"{home}/") and _VERSIONED_FILE.fullmatch(name, len(home) + 1)
        }


@dataclass(frozen=True)
class Layout:
    """Where the files of a run go in its home.

    A run that fits in one commit keeps its own layout. The shards of a larger one go in a folder named after their
    content, which no reader sees until a last commit points the card at it.
    """

    home: str
    version: str | None = None  # that folder

    @classmethod
    def choose(cls, manifest: RunManifest, home: str, repository: Repository) -> "Layout":
        ours = {f"{home}/{name}" for name in manifest.files if is_data_file(name)}
        changes = len(ours | repository.plain_files(home)) + len((CARD, MANIFEST))
        return cls(home) if changes <= FILES_PER_COMMIT else cls(home, f"__{manifest.content_hash[:16]}")

    def path(self, name: str) -> str:
        """Return the place of a file, given its path in the output folder."""
        if self.version is None or not (shard := SHARD_NAME.fullmatch(name)):
            return f"{self.home}/{name}"
        file = Path(name)
        group = int(file.stem.rpartition("-")[2]) // SHARDS_PER_FOLDER
        return f"{self.home}/{self.version}/{shard['folder']}/{shard['split']}-{group:03d}/{file.name}"

    def glob(self, folder: str, split: str) -> str:
        """Return the pattern by which the card names the shards of a split."""
        if self.version is None:
            return f"{self.home}/{shard_glob(folder, split)}"
        return f"{self.home}/{self.version}/{folder}/{split}-[0-9]*/*.parquet"
