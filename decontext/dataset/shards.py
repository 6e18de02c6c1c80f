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

# Each folder becomes a config of the dataset.
RUN_FOLDERS = ("data", "chunks", "pools")
EXPORT_FOLDERS = ("pairs", "triplets", "labelled-pairs", "reranking", "sentences")
SHARD_NAME = re.compile(rf"(?P<folder>{'|'.join(RUN_FOLDERS + EXPORT_FOLDERS)})/(?P<split>\w+)-\d{{5,}}\.parquet")
_BEIR_NAME = re.compile(r"beir/(corpus\.jsonl|queries\.jsonl|qrels/\w+\.tsv)")
SHARD_ROWS = 5000
_METADATA_KEY = b"decontext"


@dataclass(frozen=True)
class Shard:
    """The rows of one file."""

    name: str  # its path within the output folder
    split: str
    first_row: int  # within its split
    table: pa.Table


def is_data_file(name: str) -> bool:
    """Whether a path within an output folder is of a kind that we write, hash and publish."""
    return bool(SHARD_NAME.fullmatch(name) or _BEIR_NAME.fullmatch(name))


def chunks_name(name: str) -> str:
    """Name the file that holds the chunks of a shard of rows."""
    return f"chunks/{name.removeprefix('data/')}"


def shard_glob(folder: str, split: str) -> str:
    """Return the pattern that matches the shards of a split."""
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


def write_shard(path: Path, table: pa.Table, metadata: dict[str, Any]) -> None:
    """Write a shard. The metadata goes in its footer, so a shard and its statistics cannot part."""
    # With room for a row group's texts in the dictionary, one that repeats, as in pools, is stored only once.
    with pq.ParquetWriter(path, table.schema, compression="zstd", dictionary_pagesize_limit=1 << 28) as writer:
        writer.write_table(table, row_group_size=1000)
        writer.add_key_value_metadata({_METADATA_KEY: json.dumps(metadata).encode()})


def read_shard_metadata(path: Path) -> dict[str, Any] | None:
    """Return what `write_shard` put in the footer, or None if the file is missing or damaged."""
    try:
        metadata: dict[str, Any] = json.loads((pq.read_metadata(path).metadata or {})[_METADATA_KEY])
    except (OSError, KeyError, ValueError, pa.ArrowException):
        return None
    return metadata
