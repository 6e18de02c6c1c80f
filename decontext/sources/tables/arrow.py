"""Parquet, and the Arrow files that `datasets` saves."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from decontext.errors import DecontextError
from decontext.sources.source import ReadLog, ReadOptions
from decontext.sources.streams import open_seekable


def read_parquet(path: Path, options: ReadOptions, log: ReadLog) -> Iterator[pa.Table]:
    with _opened(path, "Parquet") as stream:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        yield file.schema_arrow.empty_table()
        for batch in file.iter_batches(options.batch_rows, use_threads=False):
            batch.validate(full=True)
            yield pa.Table.from_batches([batch])


def read_arrow(path: Path, options: ReadOptions, log: ReadLog) -> Iterator[pa.Table]:
    with _opened(path, "Arrow") as stream:
        is_file = stream.read(6) == b"ARROW1"
        stream.seek(0)
        reader = pa.ipc.open_file(stream) if is_file else pa.ipc.open_stream(stream)
        yield reader.schema.empty_table()
        for batch in map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader:
            batch.validate(full=True)
            yield pa.Table.from_batches([batch])


@contextmanager
def _opened(path: Path, name: str) -> Iterator[IO[bytes]]:
    try:
        with open_seekable(path) as stream:
            yield stream
    except pa.ArrowException as error:
        raise DecontextError(f"Cannot read {path} as {name}: {error}") from error
