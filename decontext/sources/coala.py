"""The archives of Rücklé et al. (COALA), which Chai et al. used: tokenised answers, with pools per split."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import (
    BATCH_ROWS,
    POOL_SCHEMA,
    Batches,
    Columns,
    ReadLog,
    ReadOptions,
    Source,
    pools_are_read,
    split_name,
)
from decontext.sources.streams import find_named, is_undecoded, open_text, read_lines
from decontext.support.batches import batched
from decontext.support.disk_map import DiskMap

_SCHEMA = pa.schema({"answer_id": pa.string(), "answer": pa.string()})
_NAMES = ("vocab", "questions", "answers", "additional-answers", "train", "valid", "dev", "test")


def coala_files(folder: Path) -> dict[str, Path]:
    """Find the archive's files by their names, or nothing if this is no COALA folder."""
    files = find_named(folder, _NAMES, ".tsv")
    return files if "vocab" in files and "answers" in files else {}


def open_coala(folder: Path, options: ReadOptions, log: ReadLog) -> Source:
    files = coala_files(folder)
    if "questions" not in files:
        raise DecontextError(
            f"{folder} has a vocabulary and answers but no questions.tsv.gz. Unpack the archive again."
        )

    def lines(name: str, fewest: int, most: int) -> Iterator[tuple[int, list[str]]]:
        with open_text(files[name], options, log) as stream:
            for number, line in enumerate(read_lines(stream, files[name]), 1):
                cells = line.rstrip(" \t\r\n").split("\t")
                if is_undecoded(line) or (line.strip() and not fewest <= len(cells) <= most):
                    log.bad_rows.add(files[name], number, f"it is not valid text in at most {most} columns", line)
                elif len(cells[0].split()) > 1:
                    log.bad_rows.add(files[name], number, "it does not start with an id and a tab", line)
                elif line.strip():
                    cells[0] = cells[0].strip()
                    yield number, cells + [""] * (most - len(cells))

    vocabulary = {key: token for _, (key, token) in lines("vocab", 1, 2)}

    def texts(name: str) -> Iterator[tuple[str, str]]:
        for number, (item, keys) in lines(name, 1, 2):
            try:
                text = " ".join(vocabulary[key] for key in keys.split())
            except KeyError as error:
                log.bad_rows.add(
                    files[name], number, f"the token key {error} is not in the vocabulary", f"{item}\t{keys}"
                )
            else:
                yield item, text

    questions = DiskMap[str]()
    for question_id, question in texts("questions"):
        questions.add(question_id, question)

    def batches() -> Batches:
        answers = (row for name in ("answers", "additional-answers") if name in files for row in texts(name))
        for batch in batched(islice(answers, options.limit), BATCH_ROWS):
            yield "corpus", pa.table(list(zip(*batch, strict=True)), schema=_SCHEMA)

    def pool_rows(name: str) -> Iterator[tuple[str, str, list[str], list[str]]]:
        for number, cells in lines(name, 2, 4):
            if (question := questions.get(cells[0])) is None:
                log.bad_rows.add(files[name], number, f"there is no question {cells[0]!r}", "\t".join(cells))
            else:
                yield cells[0], question, cells[1].split(), cells[2].split()

    def pools() -> Batches:
        for name in (name for name in _NAMES[4:] if name in files):
            for batch in batched(pool_rows(name), BATCH_ROWS):
                yield split_name(name), pa.table(list(zip(*batch, strict=True)), schema=POOL_SCHEMA)

    credit = (
        "Stack Exchange posts, which are CC BY-SA and belong to their authors, as tokenised by Rücklé et al. (2019)."
    )
    has_pools = pools_are_read(options, log) and sum(table.num_rows for _, table in pools())
    rows = sum(len(table) for _, table in batches())
    return Source(_SCHEMA, Columns(), rows, batches, pools if has_pools else None, attribution=credit)
