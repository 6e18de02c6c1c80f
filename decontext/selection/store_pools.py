"""Adding pools to a finished run. They cost little beside the rewriting, so other options simply replace them."""

import logging
from pathlib import Path

import pyarrow as pa

from decontext.dataset.folder import OutputFolder, finished_manifest
from decontext.dataset.manifest import PoolsRecord
from decontext.dataset.shards import cut_shards, write_shard
from decontext.errors import DecontextError
from decontext.selection.choices import PoolOptions
from decontext.selection.pools import check_votes, fill_pools, find_questions
from decontext.selection.run_rows import Rows
from decontext.sources.source import BATCH_ROWS, POOL_SCHEMA, Source
from decontext.support.batches import batched
from decontext.support.files import locked

_log = logging.getLogger(__name__)


def check_source(source: Source, options: PoolOptions) -> None:
    """Refuse, before hours of rewriting, an input that cannot give pools."""
    if source.pools is None and source.columns.question is None:
        raise DecontextError(
            f"--pool-size needs the questions. Name their column with --question-column: {source.schema.names}."
        )
    if options.top_voted:
        check_votes(source.schema.names)


def store_pools(path: Path, options: PoolOptions) -> None:
    with locked(path):
        manifest = finished_manifest(path)
        if manifest.pools is None and manifest.pool_files:
            _log.info("Keeping the pools that came with the input.")
            return
        questions, text_hashes = find_questions(Rows(path, manifest), top_voted=options.top_voted)
        chunks = (
            (split, pa.Table.from_pylist(list(map(vars, batch)), POOL_SCHEMA))
            for split, pools in questions.items()
            for batch in batched(fill_pools(pools, text_hashes, options.size), BATCH_ROWS)
        )
        folder = OutputFolder(path, manifest, overwrite=False)
        folder.discard_pools()
        for shard in cut_shards(chunks, "pools", manifest.settings.shard_rows):
            write_shard(folder.reserve(shard.name), shard.table, {})
        counts = {split: len(pools) for split, pools in questions.items()}
        folder.manifest.pools = PoolsRecord(size=options.size, top_voted=options.top_voted, questions=counts)
        folder.finish()
        _log.info("Made pools for %s questions.", f"{sum(counts.values()):,}")
