"""Opening an input: checking the options against it, reading it through once and hashing its content."""

import codecs
import hashlib
import logging
import os
import re
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from decontext.errors import DecontextError
from decontext.sources.archives import FOLDER_ARCHIVES
from decontext.sources.documents import MARKUP_OF_SUFFIX
from decontext.sources.hub import DATASET_ID, open_hub
from decontext.sources.locate import locate
from decontext.sources.source import COLUMN_OPTIONS, BadRows, ReadLog, ReadOptions, Source, counted, some_of
from decontext.sources.streams import COMPRESSIONS, format_suffix
from decontext.sources.tables.files import READERS
from decontext.support.files import sha256

SAMPLE = Path(__file__).parent.parent / "sample"

Stamp = tuple[int, int]  # a file's size and time of change

_SUFFIXES = (*READERS, *MARKUP_OF_SUFFIX, *FOLDER_ARCHIVES, ".xml", ".7z")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Input:
    """An opened input and what identifies it."""

    name: str  # without its folder, so that it can be published
    source: Source
    content_hash: str
    files: Mapping[Path, Stamp]
    bad_rows: BadRows
    notes: Mapping[str, str]  # lines for the summary, by topic, on what reading assumed or left out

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
    while (suffix := Path(name).suffix).lower() in (*COMPRESSIONS, *_SUFFIXES):
        name = name.removesuffix(suffix)
    return re.sub(r"[^\w.-]+", "-", path.parent.name if name.lower() == "posts" else name).strip("-.") or "input"


@contextmanager
def open_input(spec: str | None, options: ReadOptions) -> Iterator[Input]:
    """Read the input through once. Temporary files last as long as the context."""
    _check_encoding(options.encoding)
    with (
        tempfile.TemporaryDirectory(prefix="decontext-") as scratch,
        tempfile.TemporaryFile("w+", encoding="utf-8") as set_aside,
    ):
        log = ReadLog(BadRows(set_aside if options.skip_bad_rows else None))
        if spec is not None and (dataset := _dataset_id(spec)):
            _check_options(options, {"dataset_config", "revision", *COLUMN_OPTIONS}, "a Hub dataset")
            source, content_hash = open_hub(dataset, options, log)
            stamps = {}
        else:
            if spec is None:
                _log.info("No input given: using the bundled sample.")
            located = locate(SAMPLE if spec is None else Path(spec).expanduser(), options, log, Path(scratch))
            _check_options(options, located.options, located.kind)
            stamps = {path: _stamp(path) for path in located.files}
            source = located.open(options, log)
            content_hash = "" if options.limit else _content_hash(located.files, located.root)
        if not source.rows:
            raise DecontextError("The input holds no answers. Check that it is the right file, and whole.")
        if spec is None:
            source = replace(
                source,
                licences=("apache-2.0",),
                attribution="The sample was written for decontext by a language model.",
            )
        log.bad_rows.already_logged = True
        if options.limit:
            content_hash = _hash_of_rows(source)
            if source.rows == options.limit:
                log.note("Preview", f"only the first {counted(source.rows, 'row')} of the input")
        notes = {topic: some_of(list(texts), "; ") for topic, texts in log.notes.items()}
        yield Input(input_name(spec), source, content_hash, stamps, log.bad_rows, notes)


def _check_options(options: ReadOptions, applying: Collection[str], kind: str) -> None:
    """Refuse options that would do nothing, since whoever gave them expects something else of the input."""
    given = [name for name, value in asdict(options).items() if value and name != "limit"]
    if flags := [f"--{name.replace('_', '-')}" for name in given if name not in applying]:
        raise DecontextError(f"The input is {kind}, to which {' and '.join(flags)} cannot apply. Leave that out.")


def _check_encoding(encoding: str | None) -> None:
    try:
        "".encode(codecs.lookup(encoding or "utf-8").name)
    except LookupError:
        raise DecontextError(f"There is no encoding {encoding!r}. Try utf-8, utf-16 or cp1250.") from None


def _dataset_id(spec: str) -> re.Match[str] | None:
    """Parse a Hub id. `data/answers.csv` has the shape of one, but is more likely a mistyped path."""
    path = Path(spec)
    looks_local = path.parent.is_dir() or format_suffix(path) in _SUFFIXES
    return DATASET_ID.fullmatch(spec) if spec.startswith("hf://") or not looks_local else None


def _hash_of_rows(source: Source) -> str:
    """Hash the rows of a preview. Hashing its files would take a pass over all that it leaves out."""
    digest = hashlib.sha256(str(source.schema).encode())
    for split, table in source.batches():
        digest.update(repr((split, table.to_pylist())).encode())
    return digest.hexdigest()


def _content_hash(files: Sequence[Path], root: Path) -> str:
    """Hash the files. In a folder, names count too, since they decide splits and order."""
    if list(files) == [root]:
        return sha256(root)
    return hashlib.sha256(
        repr([(path.relative_to(root).as_posix(), sha256(path)) for path in files]).encode()
    ).hexdigest()
