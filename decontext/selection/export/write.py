"""Writing a run's training layouts into a folder of their own."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pyarrow as pa

from decontext.dataset.folder import OutputFolder, read_manifest
from decontext.dataset.manifest import ExportRecord
from decontext.dataset.shards import cut_shards, write_shard
from decontext.errors import DecontextError
from decontext.selection.export.beir import write_beir
from decontext.selection.export.layouts import LAYOUTS, ExportSource
from decontext.sources.source import BATCH_ROWS, Batches
from decontext.support.batches import batched
from decontext.support.files import locked

_SHARD_ROWS = 20_000
_LIST_ROWS = 1000  # a reranking row holds a whole pool's texts

_log = logging.getLogger(__name__)


def export(source: ExportSource, layouts: Sequence[str], out: Path) -> dict[str, int]:
    """With no `layouts`, all that the run allows. An earlier export in `out` is replaced. Returns rows by layout."""
    if not layouts and not source.corpus.has_questions:
        _log.warning("The run has no questions, so only its sentences are exported.")
        layouts = ["sentences"]
    layouts = list(dict.fromkeys(layouts or [*LAYOUTS, "beir"]))
    if layouts != ["sentences"] and not source.corpus.questions:
        raise DecontextError(f"No question in {source.corpus.folder} has a correct answer.")
    run = source.corpus.manifest
    with locked(out):
        if (earlier := read_manifest(out)) and not earlier.export:
            raise DecontextError(f"{out} holds a run. Choose another --out.")
        details = ExportRecord(run_hash=run.content_hash, rewritten=source.rewritten, negatives=source.negatives)
        folder = OutputFolder(out, replace(run, finished=False, files=[], pools=None, export=details), overwrite=True)
        counts = {
            name: write_beir(source, folder.reserve) if name == "beir" else _write(source, name, folder)
            for name in layouts
        }
        folder.manifest.export = replace(details, rows=counts)
        folder.finish()
        return counts


def _write(source: ExportSource, name: str, folder: OutputFolder) -> int:
    records, schema = LAYOUTS[name]

    def chunks() -> Batches:
        for split, group in groupby(records(source), itemgetter(0)):
            for batch in batched(map(itemgetter(1), group), BATCH_ROWS):
                yield split, pa.table(list(zip(*batch, strict=True)), schema=schema)

    count = 0
    for shard in cut_shards(chunks(), name, _LIST_ROWS if name == "reranking" else _SHARD_ROWS):
        write_shard(folder.reserve(shard.name), shard.table, {})
        count += len(shard.table)
    return count
