"""Shards: the Parquet files of a run, each of which is whole or absent."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from decontext.sources.source import Batches
from decontext.support.files import atomic

# Each folder becomes a config of the dataset.
RUN_FOLDERS = ("data", "pools")
EXPORT_FOLDERS = ("pairs", "triplets", "labelled-pairs", "reranking", "sentences")
SHARD_NAME = re.compile(rf"(?P<folder>{'|'.join(RUN_FOLDERS + EXPORT_FOLDERS)})/(?P<split>\w+)-\d{{5,}}\.parquet")
_BEIR_NAME = re.compile(r"beir/(corpus\.jsonl|queries\.jsonl|qrels/\w+\.tsv)")
SHARD_ROWS = 5000
_NOTE = b"decontext"


@dataclass(frozen=True)
class Shard:
    name: str  # its path within the output folder
    split: str
    first_row: int  # within its split
    table: pa.Table


def is_data_file(name: str) -> bool:
    """Whether a path within an output folder is of a kind that we write, hash and publish."""
    return bool(SHARD_NAME.fullmatch(name) or _BEIR_NAME.fullmatch(name))


def shard_glob(folder: str, split: str) -> str:
    return f"{folder}/{split}-[0-9]*.parquet"


def cut_shards(batches: Batches, folder: str, size: int) -> Iterator[Shard]:
    """Regroup rows into shards of `size`, holding less than one shard per split in memory."""
    waiting: dict[str, list[pa.Table]] = defaultdict(list)
    counts: Counter[str] = Counter()

    def take(split: str) -> Shard:
        table, number = pa.concat_tables(waiting[split]), counts[split]
        waiting[split] = [table.slice(size)] if len(table) > size else []
        counts[split] += 1
        return Shard(f"{folder}/{split}-{number:05d}.parquet", split, number * size, table.slice(0, size))

    for split, table in batches:
        waiting[split].append(table)
        while sum(map(len, waiting[split])) >= size:
            yield take(split)
    yield from (take(split) for split, tables in waiting.items() if any(map(len, tables)))


def write_shard(path: Path, table: pa.Table, note: dict[str, Any]) -> None:
    """The note goes in the file's own footer, so a shard and its statistics cannot part."""
    path.parent.mkdir(exist_ok=True)
    with atomic(path) as partial, pq.ParquetWriter(partial, table.schema, compression="zstd") as writer:
        writer.write_table(table, row_group_size=1000)
        writer.add_key_value_metadata({_NOTE: json.dumps(note).encode()})


def read_note(path: Path) -> dict[str, Any] | None:
    """None: the shard is missing or damaged."""
    try:
        note: dict[str, Any] = json.loads((pq.read_metadata(path).metadata or {})[_NOTE])
    except (OSError, KeyError, ValueError, pa.ArrowException):
        return None
    return note
