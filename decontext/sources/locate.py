"""Finding the files that a user means by a path or glob, and the reader for them."""

import glob
import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from decontext.errors import DecontextError
from decontext.sources.archives import FOLDER_ARCHIVES, unpack
from decontext.sources.beir import beir_files, open_beir
from decontext.sources.coala import coala_files, open_coala
from decontext.sources.documents import MARKUP_OF_SUFFIX, open_documents
from decontext.sources.folders import is_saved_dataset, is_table, natural_order, saved_dataset_files, walk, with_splits
from decontext.sources.source import COLUMN_OPTIONS, TEXT_OPTIONS, ReadLog, ReadOptions, Source, some_of
from decontext.sources.stack_exchange import open_dump
from decontext.sources.streams import format_suffix
from decontext.sources.tables.files import (
    READERS,
    TableFile,
    holds_answers,
    is_table_in_text,
    open_files,
    table_options,
)

# Files that accompany data as often as documents, and so do not tell which a folder holds.
_ABOUT_THE_FOLDER = re.compile(r"readme|licen[cs]e|notice|change(log|s)|citation|contributing", re.IGNORECASE)


@dataclass(frozen=True)
class LocatedInput:
    """An input on this machine that has been recognised, but not read."""

    kind: str  # for messages, as in "a Stack Exchange dump"
    options: Collection[str]  # the fields of ReadOptions that apply to it
    open: Callable[[ReadOptions, ReadLog], Source]
    files: Sequence[Path]
    root: Path  # the one file, or the folder from which the files are named


def locate(path: Path, options: ReadOptions, log: ReadLog, scratch: Path) -> LocatedInput:
    """Recognise a file, folder, archive or glob. An archive is unpacked below `scratch`."""
    if not path.exists():
        matches = sorted(Path(match).absolute() for match in glob.glob(str(path), recursive=True))
        if not matches:
            raise DecontextError(
                f"There is no file or folder {path}. Name one, a quoted glob or a Hub id such as owner/name."
            )
        if len(matches) > 1:
            return _named_files(matches, Path(os.path.commonpath(matches)), options, log)
        path = matches[0]
    if path.is_file() and path.name.lower().endswith(FOLDER_ARCHIVES):
        path = unpack(path, scratch)
    if path.is_dir():
        return _folder(path, options, log)
    if not path.is_file():
        raise DecontextError(
            f"{path} is not a regular file. A run reads its input twice, so save the stream to a file."
        )
    return _named_files([path], path, options, log)


def _named_files(paths: list[Path], root: Path, options: ReadOptions, log: ReadLog) -> LocatedInput:
    """Recognise one file, or the matches of a glob. A table among these may have any suffix."""
    if len(dumps := [path for path in paths if format_suffix(path) in (".xml", ".7z")]) > 1:
        raise DecontextError(f"The input holds {len(dumps)} dumps, whose ids would collide. Run on one at a time.")
    if dumps:
        _note_unread("beside the dump", [path for path in paths if path not in dumps], log)
        return LocatedInput(
            "a Stack Exchange dump", {"site", *TEXT_OPTIONS}, partial(open_dump, dumps[0]), dumps, dumps[0]
        )
    files = list(dict.fromkeys(file for path in paths for file in (walk(path) if path.is_dir() else [path])))
    return _documents(files, root, options, log) or _tables(with_splits(files, root), root, options, log)


def _folder(folder: Path, options: ReadOptions, log: ReadLog) -> LocatedInput:
    if found := beir_files(folder):
        applying = {"answer_column", "label_column", *TEXT_OPTIONS}
        return LocatedInput("a BEIR folder", applying, partial(open_beir, folder), list(found.values()), folder)
    if found := coala_files(folder):
        return LocatedInput("a COALA archive", TEXT_OPTIONS, partial(open_coala, folder), list(found.values()), folder)
    files = sorted(walk(folder))
    if site := _site(folder, files, options.site):
        located = _folder(site, options, log) if site.is_dir() else _named_files([site], site, options, log)
        return replace(located, options={"site", *located.options})
    if is_saved_dataset(folder):
        return _tables(saved_dataset_files(folder), folder, options, log)
    if documents := _documents(files, folder, options, log):
        return documents
    tables = list(filter(is_table, files)) or [path for path in _prose(files) if format_suffix(path) == ".txt"]
    if not tables:
        suffixes = ", ".join([*READERS, *MARKUP_OF_SUFFIX])
        raise DecontextError(f"{folder} holds no Posts.xml and no file ending in {suffixes}.")
    _note_unread("beside the tables", sorted(set(_prose(files)).difference(tables)), log)
    return _tables(with_splits(tables, folder), folder, options, log)


def _site(folder: Path, files: list[Path], wanted: str | None) -> Path | None:
    """Pick the dump, or the BEIR or COALA folder, that lies below a folder."""
    dumps = [path for path in files if re.fullmatch(r"posts\.xml(\.\w+)?|.*\.7z", path.name.lower())]
    # An archive often lies beside the Posts.xml that was unpacked from it.
    unpacked = [path for path in dumps if path.parent == folder and path.suffix != ".7z"]
    corpora = sorted({path.parent for path in files if path.name.startswith(("vocab.", "corpus."))} - {folder})
    sites = unpacked[:1] or [*dumps, *(path for path in corpora if coala_files(path) or beir_files(path))]
    if len(sites) <= 1:
        return sites[0] if sites else None
    chosen = [path for path in sites if wanted and _is_of_site(path.relative_to(folder), wanted)]
    if len(chosen) != 1:
        names = ", ".join(path.relative_to(folder).as_posix() for path in sites[:20])
        raise DecontextError(f"{folder.name} holds several sites: {names}. Name one as the input, or with --site.")
    return chosen[0]


def _is_of_site(path: Path, site: str) -> bool:
    return any(f"{part}.".startswith((f"{site}.", f"{site}-Posts")) for part in path.parts)


def _documents(files: list[Path], root: Path, options: ReadOptions, log: ReadLog) -> LocatedInput | None:
    """Take the files for documents, unless they are a dataset: a table holds answers, or tables are the majority."""
    documents = sorted((path for path in files if format_suffix(path) in MARKUP_OF_SUFFIX), key=natural_order)
    tables = list(filter(is_table, files))
    if not documents or len(tables) > len(_prose(documents)) or any(holds_answers(path, options) for path in tables):
        return None
    telling = _prose(documents) or documents
    if all(format_suffix(path) == ".txt" and is_table_in_text(path, options) for path in telling):
        return None
    _note_unread("beside the documents", tables, log)
    return LocatedInput(
        "a document or a folder of them", TEXT_OPTIONS, partial(open_documents, documents, root), documents, root
    )


def _prose(files: list[Path]) -> list[Path]:
    """List the documents among these files, but for a README, a licence and the like."""
    return [
        path for path in files if format_suffix(path) in MARKUP_OF_SUFFIX and not _ABOUT_THE_FOLDER.match(path.name)
    ]


def _tables(files: Sequence[TableFile], root: Path, options: ReadOptions, log: ReadLog) -> LocatedInput:
    paths = [file.path for file in files]
    applying = {*COLUMN_OPTIONS, *table_options(paths, options, log)}
    formats = " and ".join(sorted(filter(None, set(map(format_suffix, paths)))))
    return LocatedInput(
        f"a table ({formats})" if formats else "a table", applying, partial(open_files, files), paths, root
    )


def _note_unread(place: str, paths: Sequence[Path], log: ReadLog) -> None:
    if paths:
        log.note("Not read", f"{some_of([path.name for path in paths])}, {place}")
