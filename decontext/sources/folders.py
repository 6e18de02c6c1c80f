"""Which files of a folder or a glob are data, and which split each belongs to."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from decontext.errors import DecontextError
from decontext.sources.source import SPLITS, split_name
from decontext.sources.streams import format_suffix
from decontext.sources.tables.scan import READERS

SplitFiles = list[tuple[str | None, Path]]

_METADATA = frozenset({"dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json", "decontext.json"})


def walk(folder: Path) -> Iterator[Path]:
    """Yield every file below a folder, but for hidden ones, editors' lock files and our own earlier output."""
    for parent, folders, files in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if not name.startswith((".", "__")) and not Path(parent, name, "decontext.json").exists()
        ]
        yield from (Path(parent, name) for name in files if not name.startswith((".", "~$")))


def data_files(folder: Path) -> SplitFiles:
    """List the tables in a folder, each with its split."""
    if (folder / "dataset_dict.json").is_file() or (folder / "state.json").is_file():
        return _saved_dataset(folder)
    paths = [path for path in walk(folder) if format_suffix(path) in READERS and path.name not in _METADATA]
    if not paths:
        raise DecontextError(f"{folder} holds no Posts.xml and no file ending in {', '.join(READERS)}.")
    return with_splits(paths, folder)


def with_splits(paths: Sequence[Path], root: Path) -> SplitFiles:
    """Sort files and give each the split that its name tells, or else the name of a folder below `root`."""
    files = [(_split_of(path.relative_to(root)), path) for path in sorted(paths, key=_natural_order)]
    unnamed = [str(path) for split, path in files if split is None]
    if 0 < len(unnamed) < len(files):
        raise DecontextError(
            f"Some files are named after a split, but not {', '.join(unnamed[:5])}. "
            "Rename or move them, or pick the files with a quoted glob."
        )
    return files


def _natural_order(path: Path) -> list[str]:
    """A sort key by which part-2 comes before part-10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.as_posix())]


def _split_of(path: Path) -> str | None:
    for part in reversed(path.parts):
        if len(named := {SPLITS[word] for word in re.findall("[a-z]+", part.lower()) if word in SPLITS}) == 1:
            return named.pop()
    return None


def _saved_dataset(folder: Path) -> SplitFiles:
    """List the data files that `save_to_disk` wrote, without the cache files that `datasets` leaves among them."""
    import datasets

    try:
        saved = datasets.load_from_disk(str(folder), keep_in_memory=False)
    except (OSError, ValueError, KeyError, TypeError, IndexError) as error:
        raise DecontextError(f"{folder} is not a whole `save_to_disk` folder: {error}. Save it again.") from error

    def files(dataset: datasets.Dataset, place: Path) -> list[Path]:
        return [place / Path(entry["filename"]).name for entry in dataset.cache_files]

    if isinstance(saved, datasets.Dataset):
        return [(SPLITS.get(folder.name.lower()), path) for path in files(saved, folder)]
    return [(split_name(split), path) for split, dataset in saved.items() for path in files(dataset, folder / split)]
