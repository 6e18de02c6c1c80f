"""BEIR folders: a corpus, queries, and relevance judgements per split."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import (
    BATCH_ROWS,
    POOL_SCHEMA,
    Batches,
    ReadLog,
    ReadOptions,
    Source,
    pools_are_read,
    split_name,
)
from decontext.sources.streams import find_named, format_suffix, is_undecoded, open_text, read_lines
from decontext.sources.tables.column_types import table_from_records
from decontext.sources.tables.json import json_lines
from decontext.sources.tables.scan import RawBatches, scan_tables
from decontext.support.batches import batched
from decontext.support.disk_map import DiskMap


def beir_files(folder: Path) -> dict[str, Path]:
    """Find the corpus, the queries and each split's judgements, or nothing if this is no BEIR folder."""
    files = find_named(folder, ("corpus", "queries"), ".jsonl")
    qrels = sorted(path for path in folder.glob("qrels/[!.]*") if format_suffix(path) == ".tsv")
    return files | {f"qrels/{path.name}": path for path in qrels} if len(files) == 2 else {}


def open_beir(folder: Path, options: ReadOptions, log: ReadLog) -> Source:
    files = beir_files(folder)

    def records(name: str) -> Iterator[dict[str, Any]]:
        for line, record in json_lines(files[name], options, log):
            if record.get("_id") is None or not isinstance(record.get("text", 0), str | None):
                log.bad_rows.add(files[name], line, "it needs an _id and a text", repr(record))
            else:
                yield record | {"_id": str(record["_id"])}

    def corpus() -> RawBatches:
        for batch in batched(records("corpus"), options.batch_rows):
            yield "corpus", table_from_records(batch).rename_columns({"_id": "answer_id", "text": "answer"})

    queries = DiskMap[str]()
    for query in () if options.limit else records("queries"):
        queries.add(query["_id"], query["text"] or "")

    def pool_rows(path: Path) -> Iterator[dict[str, Any]]:
        """Yield a pool per query. Its judgements need not be neighbours, so they are gathered first."""
        relevant = DiskMap[str]()
        for query_id, answer_id, score in _judgements(path, queries, options, log):
            relevant.add(query_id, answer_id if score > 0 else "")
        for query_id in relevant.keys():  # noqa: SIM118 (not a dict)
            answer_ids = list(dict.fromkeys(filter(None, relevant.values(query_id))))
            yield {
                "question_id": query_id,
                "question": queries.get(query_id),
                "answer_ids": answer_ids,
                "candidate_ids": [],
            }

    def pools() -> Batches:
        for path in (path for name, path in files.items() if name.startswith("qrels/")):
            for batch in batched(pool_rows(path), BATCH_ROWS):
                yield split_name(path.name.split(".")[0]), pa.Table.from_pylist(batch, POOL_SCHEMA)

    if options.answer_column not in (None, "text", "answer"):
        raise DecontextError("A BEIR corpus keeps its answers in `text`. Leave out --answer-column.")
    has_pools = pools_are_read(options, log) and sum(table.num_rows for _, table in pools())
    source = scan_tables(corpus, replace(options, answer_column="answer"), log)
    return replace(source, columns=replace(source.columns, question=None), pools=pools if has_pools else None)


def _judgements(
    path: Path, queries: DiskMap[str], options: ReadOptions, log: ReadLog
) -> Iterator[tuple[str, str, float]]:
    with open_text(path, options, log) as stream:
        for number, line in enumerate(read_lines(stream, path), 1):
            cells = [cell.strip().strip('"') for cell in line.strip().split("\t")]
            scored = len(cells) == 3 and re.fullmatch(r"-?\d+(\.\d+)?", cells[2]) and not is_undecoded(line)
            if scored and queries.get(cells[0]) is not None:
                yield cells[0], cells[1], float(cells[2])
            elif scored:
                log.bad_rows.add(path, number, f"there is no query {cells[0]!r}", line)
            elif line.strip() and cells[-1].lower() != "score":
                log.bad_rows.add(
                    path, number, "it is not a query id, a corpus id and a score, separated by tabs", line
                )
