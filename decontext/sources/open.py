"""Opening an input: finding its files, choosing their reader and hashing their content."""

import codecs
import glob
import hashlib
import logging
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from decontext.errors import DecontextError
from decontext.sources.archives import FOLDER_ARCHIVES, unpack
from decontext.sources.beir import beir_files, open_beir
from decontext.sources.coala import coala_files, open_coala
from decontext.sources.folders import data_files, walk, with_splits
from decontext.sources.hub import DATASET_ID, open_hub
from decontext.sources.source import BadRows, ReadOptions, Source
from decontext.sources.stack_exchange import open_dump
from decontext.sources.streams import COMPRESSIONS, format_suffix
from decontext.sources.tables.scan import READERS, open_files
from decontext.support.files import sha256

SAMPLE = Path(__file__).parent.parent / "sample"

Stamp = tuple[int, int]  # a file's size and time of change
Opener = Callable[[ReadOptions, BadRows], Source]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Input:
    """An opened input and what identifies it."""

    name: str  # without its folder, so that it can be published
    source: Source
    content_hash: str
    files: Mapping[Path, Stamp]
    bad_rows: BadRows

    def check_unchanged(self) -> None:
        """Raise if a file has been written to since it was hashed."""
        for path, stamp in self.files.items():
            if not path.exists() or _stamp(path) != stamp:
                raise DecontextError(
                    f"{path} changed during the run. Once it is complete, run again with --overwrite."
                )


def _stamp(path: Path) -> Stamp:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def input_name(spec: str | None) -> str:
    """Return a short name for the input, which is safe to use in a folder's name."""
    if spec is None:
        return "sample"
    path = Path(os.path.abspath(spec if os.path.exists(spec) else re.split(r"[*?\[]", spec)[0] or "."))
    name = path.name
    while (suffix := Path(name).suffix).lower() in (*COMPRESSIONS, *READERS, *FOLDER_ARCHIVES, ".xml", ".7z", ".txt"):
        name = name.removesuffix(suffix)
    return re.sub(r"[^\w.-]+", "-", path.parent.name if name.lower() == "posts" else name).strip("-.") or "input"


@contextmanager
def open_input(spec: str | None, options: ReadOptions) -> Iterator[Input]:
    """Read the input through once. Temporary files last as long as the context."""
    _check_encoding(options.encoding)
    with (
        tempfile.TemporaryDirectory(prefix="decontext-") as scratch,
        tempfile.TemporaryFile("w+", encoding="utf-8") as log,
    ):
        bad = BadRows(log if options.skip_bad_rows else None)
        if spec is not None and (dataset := _dataset_id(spec)):
            source, content_hash = open_hub(dataset, options)
            stamps = {}
        else:
            if options.dataset_config or options.revision:
                raise DecontextError(
                    "--dataset-config and --revision are for a Hub dataset id, and this input is local."
                )
            opener, files, root = _locate(spec, options, Path(scratch))
            stamps = {path: _stamp(path) for path in files}
            source, content_hash = opener(options, bad), _content_hash(files, root)
        if not source.rows:
            raise DecontextError("The input holds no answers. Check that it is the right file, and whole.")
        if spec is None:
            source = replace(
                source,
                licences=("apache-2.0",),
                attribution="The sample was written for decontext by a language model.",
            )
        bad.already_logged = True
        yield Input(input_name(spec), source, content_hash, stamps, bad)


def _check_encoding(encoding: str | None) -> None:
    try:
        "".encode(codecs.lookup(encoding or "utf-8").name)
    except LookupError:
        raise DecontextError(f"There is no encoding {encoding!r}. Try utf-8, utf-16 or cp1250.") from None


def _dataset_id(spec: str) -> re.Match[str] | None:
    """Parse a Hub id. `data/answers.csv` has the shape of one, but is more likely a mistyped path."""
    path = Path(spec)
    looks_local = path.parent.is_dir() or format_suffix(path) in (*READERS, *FOLDER_ARCHIVES, ".xml", ".7z", ".txt")
    return DATASET_ID.fullmatch(spec) if spec.startswith("hf://") or not looks_local else None


def _locate(spec: str | None, options: ReadOptions, scratch: Path) -> tuple[Opener, list[Path], Path]:
    """Return the opener, the files that it will read, and the folder that they are named from."""
    if spec is None:
        _log.info("No input given: using the bundled sample.")
    path = SAMPLE if spec is None else Path(spec).expanduser()
    if not path.exists():
        matches = sorted(Path(match).absolute() for match in glob.glob(str(path), recursive=True))
        if not matches:
            raise DecontextError(
                f"There is no file or folder {spec}. Name one, a quoted glob or a Hub id such as owner/name."
            )
        if len(matches) > 1:
            return _locate_files(matches, Path(os.path.commonpath(matches)))
        path = matches[0]
    if path.is_file() and path.name.lower().endswith(FOLDER_ARCHIVES):
        path = unpack(path, scratch)
    if path.is_dir():
        return _locate_folder(path, options.site)
    if not path.is_file():
        raise DecontextError(
            f"{path} is not a regular file. A run reads its input twice, so save the stream to a file."
        )
    return (partial(open_dump, path), [path], path) if _is_dump(path) else _locate_files([path], path)


def _locate_files(paths: list[Path], root: Path) -> tuple[Opener, list[Path], Path]:
    if len(dumps := [path for path in paths if _is_dump(path)]) > 1:
        raise DecontextError(f"The input holds {len(dumps)} dumps, whose ids would collide. Run on one at a time.")
    if dumps:
        return partial(open_dump, dumps[0]), dumps, dumps[0]
    files = with_splits([file for path in paths for file in (walk(path) if path.is_dir() else [path])], root)
    return partial(open_files, files), [path for _, path in files], root


def _locate_folder(folder: Path, site: str | None) -> tuple[Opener, list[Path], Path]:
    for find, opener in ((beir_files, open_beir), (coala_files, open_coala)):
        if found := find(folder):
            return partial(opener, folder), list(found.values()), folder
    below = sorted(walk(folder))
    dumps = [path for path in below if re.fullmatch(r"posts\.xml(\.\w+)?|.*\.7z", path.name.lower())]
    # An archive often lies beside the Posts.xml that was unpacked from it.
    unpacked = [path for path in dumps if path.parent == folder and path.suffix != ".7z"]
    archives = sorted(
        {path.parent for path in below if path.name.startswith(("vocab.", "corpus.")) and path.parent != folder}
    )
    sites = unpacked[:1] or [*dumps, *(path for path in archives if coala_files(path) or beir_files(path))]
    chosen = [path for path in sites if len(sites) == 1 or (site and _is_of_site(path.relative_to(folder), site))]
    if len(chosen) == 1:
        return _locate_folder(chosen[0], site) if chosen[0].is_dir() else _locate_files(chosen, chosen[0])
    if sites:
        names = ", ".join(path.relative_to(folder).as_posix() for path in sites[:20])
        raise DecontextError(f"{folder.name} holds several sites: {names}. Name one as the input, or with --site.")
    files = data_files(folder)
    return partial(open_files, files), [path for _, path in files], folder


def _is_of_site(path: Path, site: str) -> bool:
    return any(f"{part}.".startswith((f"{site}.", f"{site}-Posts")) for part in path.parts)


def _is_dump(path: Path) -> bool:
    return format_suffix(path) in (".xml", ".7z")


def _content_hash(files: Sequence[Path], root: Path) -> str:
    """Hash the files. In a folder, names count too, since they decide splits and order."""
    if list(files) == [root]:
        return sha256(root)
    return hashlib.sha256(
        repr([(path.relative_to(root).as_posix(), sha256(path)) for path in files]).encode()
    ).hexdigest()
