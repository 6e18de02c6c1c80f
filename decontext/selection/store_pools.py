"""Adding pools to a finished run. They cost little beside the rewriting, so other options simply replace them."""

import logging
from pathlib import Path

from decontext.dataset.folder import OutputFolder
from decontext.dataset.manifest import PoolsRecord
from decontext.errors import DecontextError
from decontext.selection.choices import PoolOptions
from decontext.selection.labels import check_labels
from decontext.selection.pools import PoolFiller, find_questions
from decontext.selection.run_rows import RunRows, write_records
from decontext.sources.source import POOL_SCHEMA, Source
from decontext.support.files import locked

_log = logging.getLogger(__name__)


def check_source(source: Source, options: PoolOptions) -> None:
    """Refuse, before hours of rewriting, an input that cannot give pools."""
    if source.pools is not None:
        return  # they are kept as they are
    if source.columns.question is None:
        raise DecontextError(
            f"--pool-size needs the questions. Name their column with --question-column: {source.schema.names}."
        )
    check_labels(source, top_voted=options.top_voted)


def store_pools(path: Path, options: PoolOptions) -> None:
    """Make the pools of the run in `path`, in place of any that were made before."""
    with locked(path):
        rows = RunRows(path)
        if rows.has_input_pools:
            _log.info("Keeping the pools that came with the input.")
            return
        questions, text_hashes = find_questions(rows, top_voted=options.top_voted)
        folder = OutputFolder(path, rows.manifest, overwrite=False)
        folder.discard_pools()
        for split, pools in questions.items():
            filler = PoolFiller(pools, text_hashes, options.size)
            filled = ((split, filler.fill(pool)) for pool in pools)
            write_records(folder, "pools", filled, POOL_SCHEMA, rows.manifest.settings.shard_rows)
        counts = {split: len(pools) for split, pools in questions.items()}
        folder.manifest.pools = PoolsRecord(size=options.size, top_voted=options.top_voted, questions=counts)
        folder.finish()
        _log.info("Made pools for %s questions.", f"{sum(counts.values()):,}")
