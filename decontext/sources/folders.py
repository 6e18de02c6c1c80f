"""Which files of a folder or a glob are data, and which split each belongs to."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from decontext.errors import DecontextError
from decontext.sources.source import SPLITS, split_name
from decontext.sources.streams import format_suffix
from decontext.sources.tables.files import READERS, TableFile

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_METADATA = frozenset({"dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json", "decontext.json"})


def walk(folder: Path) -> Iterator[Path]:
    """Yield the files below a folder, but for hidden ones, lock files, npm's packages and our own earlier output."""
    for parent, folders, files in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if not name.startswith((".", "__"))
            and name != "node_modules"
            and not Path(parent, name, "decontext.json").exists()
        ]
        yield from (Path(parent, name) for name in files if not name.startswith((".", "~$")))


def is_table(path: Path) -> bool:
    return format_suffix(path) in READERS and path.name not in _METADATA


def with_splits(paths: Sequence[Path], root: Path) -> list[TableFile]:
    """Sort files and give each the split that its name tells, or else the name of a folder below `root`."""
    files = [(_split_of(path.relative_to(root)), path) for path in sorted(paths, key=natural_order)]
    unnamed = [str(path) for split, path in files if split is None]
    if 0 < len(unnamed) < len(files):
        raise DecontextError(
            f"Some files are named after a split, but not {', '.join(unnamed[:5])}. "
            "Rename or move them, or pick the files with a quoted glob."
        )
    partitions = _partitions([path.relative_to(root) for _, path in files])
    return [TableFile(path, split, values) for (split, path), values in zip(files, partitions, strict=True)]


def _partitions(paths: Sequence[Path]) -> list[dict[str, str | int | None]]:
    """Read the columns that Spark and pandas store in folders' names, as in label=1/. They may be whole numbers."""
    found = [
        {
            unquote(key): unquote(value)
            for key, value in (part.split("=", 1) for part in path.parts[:-1] if "=" in part[1:])
        }
        for path in paths
    ]
    whole_number = re.compile(rf"0|-?[1-9][0-9]{{0,17}}|{_NULL_PARTITION}")
    texts = {key for values in found for key, value in values.items() if not whole_number.fullmatch(value)}
    return [
        {
            key: None if value == _NULL_PARTITION else value if key in texts else int(value)
            for key, value in values.items()
        }
        for values in found
    ]


def natural_order(path: Path) -> list[str]:
    """A sort key by which part-2 comes before part-10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.as_posix())]


def _split_of(path: Path) -> str | None:
    for part in reversed(path.parts):
        if len(named := {SPLITS[word] for word in re.findall("[a-z]+", part.lower()) if word in SPLITS}) == 1:
            return named.pop()
    return None


def is_saved_dataset(folder: Path) -> bool:
    """Whether `save_to_disk` wrote this folder."""
    return (folder / "dataset_dict.json").is_file() or (folder / "state.json").is_file()


def saved_dataset_files(folder: Path) -> list[TableFile]:
    """List the data files that `save_to_disk` wrote, without the cache files that `datasets` leaves among them."""
    import datasets

    try:
        saved = datasets.load_from_disk(str(folder), keep_in_memory=False)
    except (OSError, ValueError, KeyError, TypeError, IndexError) as error:
        raise DecontextError(f"{folder} is not a whole `save_to_disk` folder: {error}. Save it again.") from error

    def files(dataset: datasets.Dataset, place: Path) -> list[Path]:
        return [place / Path(entry["filename"]).name for entry in dataset.cache_files]

    if isinstance(saved, datasets.Dataset):
        return [TableFile(path, SPLITS.get(folder.name.lower())) for path in files(saved, folder)]
    return [
        TableFile(path, split_name(split))
        for split, dataset in saved.items()
        for path in files(dataset, folder / split)
    ]
