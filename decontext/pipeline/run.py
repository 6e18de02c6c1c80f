"""A run from input to finished folder. Running it again takes up where it stopped."""

import json
import logging
import shutil
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from typing import Any

from decontext.dataset.folder import BAD_ROWS, FAILURES, RESOLUTIONS, OutputFolder
from decontext.dataset.manifest import RunManifest
from decontext.dataset.resolutions import ResolutionStore
from decontext.dataset.schema import output_schema
from decontext.dataset.shards import Shard, chunks_name, cut_shards, read_shard_metadata
from decontext.dataset.statistics import Statistics
from decontext.engine import Engine
from decontext.errors import RunError
from decontext.pipeline.executors.local import local_pool
from decontext.pipeline.executors.pool import WorkerPool
from decontext.pipeline.executors.workers import ModelWorker
from decontext.pipeline.job import Job
from decontext.pipeline.shard import ShardRewriter
from decontext.pipeline.splits import split_batches
from decontext.sources.open import Input, open_input
from decontext.sources.source import Source
from decontext.support.files import atomic, locked
from decontext.support.progress import progress_bar

_log = logging.getLogger(__name__)


@dataclass
class Effort:
    """What this start of a run did, as opposed to earlier starts."""

    device: str
    workers: int
    words: int = 0
    seconds: float = 0
    rows_reused: int = 0  # whose resolutions were all stored


@dataclass(frozen=True)
class Report:
    """What a run has done."""

    manifest: RunManifest
    effort: Effort | None  # None: every shard was finished before
    notes: Mapping[str, str]  # on how the input was read, by topic

    def check_failures(self, consequence: str) -> None:
        """Raise if so many rows failed that the output should not be used."""
        counts = self.manifest.statistics
        if counts.failures_are_common:
            raise RunError(f"{counts.rows_failed:,} of {counts.rows:,} answers failed, {consequence}")


def run(job: Job, before_work: Callable[[Source], object] = lambda source: None) -> Report:
    """Do the job, or what is left of it. `before_work` may refuse the source before anything is written."""
    with open_input(job.input, job.read_options) as opened:
        job.check_input(opened)
        output_schema(opened.source, keep_chains=job.keep_chains)  # refuses a column that a run would add
        # On a cluster this process only checks the model, and may have no GPU.
        engine = Engine(job.settings, "cpu" if job.cluster else job.device)
        before_work(opened.source)
        with locked(job.out), _start_workers(job, engine, opened.source.rows) as pool:
            facts = pool.facts
            store = ResolutionStore(
                resolver=job.settings.resolver, model_hash=facts.model_hash, number_format=facts.number_format
            )
            with closing(store):
                if job.reuse:
                    store.reuse(job.reuse / RESOLUTIONS)
                folder = OutputFolder(
                    job.out,
                    job.manifest(opened, engine, facts),
                    overwrite=job.overwrite,
                    keep_resolutions=job.reuse is not None and job.reuse.samefile(job.out),
                )
                effort = _write_rows(job, opened, folder, pool, store)
            _write_pools(job, opened, folder)
            if folder.takes_shards or not folder.manifest.finished:
                _finish(folder, opened)
        return Report(folder.manifest, effort, opened.notes)


def _start_workers(job: Job, engine: Engine, rows: int) -> AbstractContextManager[WorkerPool]:
    own = ModelWorker(engine, keep_chains=job.keep_chains)
    return job.cluster.pool(own, job.device, job.workers, rows) if job.cluster else local_pool(own, job.workers, rows)


def _write_rows(
    job: Job, opened: Input, folder: OutputFolder, pool: WorkerPool, store: ResolutionStore
) -> Effort | None:
    """Write each shard that is missing or damaged, or that has failed rows to try again."""
    kept = {name for name in folder.manifest.data_files if _is_done(folder, name)}
    was_finished = folder.manifest.statistics.rows > 0
    if was_finished and kept == set(folder.manifest.data_files):
        _log.info("This run is finished already.")
        return None
    folder.check_takes_shards()
    if kept:
        _log.info("Resuming: keeping %d finished %s.", len(kept), "shards" if len(kept) > 1 else "shard")
    store.open(folder.reserve(RESOLUTIONS))
    effort, started = Effort(pool.device, pool.size), time.perf_counter()
    with progress_bar("Rewriting", opened.source.rows, "answers") as bar:
        rewriter = ShardRewriter(job=job, source=opened.source, pool=pool, store=store, advance=bar.update)
        for shard in rewriter.rewrite(_other_shards(job, opened, kept, bar.update)):
            if shard.chunks:  # first, since a shard of rows vouches for its chunks
                folder.add_shard(chunks_name(shard.name), shard.chunks)
            folder.add_shard(shard.name, shard.rows, shard.metadata)
            effort.words += shard.metadata["statistics"]["words"]
            effort.rows_reused += shard.rows_reused
    effort.seconds = time.perf_counter() - started
    return effort


def _is_done(folder: OutputFolder, name: str) -> bool:
    if not folder.is_sound(name):
        return False
    counts = Statistics(**_metadata(folder, name)["statistics"])
    if counts.rows_failed and folder.takes_shards:
        return False
    return not counts.chunks or folder.is_sound(chunks_name(name))


def _metadata(folder: OutputFolder, name: str) -> dict[str, Any]:
    if (metadata := read_shard_metadata(folder.path / name)) is None:
        raise RunError(f"{folder.path / name} was removed or damaged during the run")
    return metadata


def _other_shards(job: Job, opened: Input, kept: Collection[str], advance: Callable[[int], object]) -> Iterator[Shard]:
    """Read the input, and yield the shards that are not `kept`."""
    for shard in cut_shards(split_batches(opened.source, job.ratios(opened.source)), "data", job.shard_rows):
        opened.check_unchanged()
        if shard.name in kept:
            advance(len(shard.table))
        else:
            yield shard


def _write_pools(job: Job, opened: Input, folder: OutputFolder) -> None:
    """Write the pools that came with the input. Those that were made for the run stay, if they are whole."""
    if opened.source.pools is None:
        if folder.manifest.pools is None or not all(map(folder.is_sound, folder.manifest.pool_files)):
            folder.discard_pools()
        return
    for shard in cut_shards(opened.source.pools(), "pools", job.shard_rows):
        opened.check_unchanged()
        if not folder.is_sound(shard.name):
            folder.add_shard(shard.name, shard.table)


def _finish(folder: OutputFolder, opened: Input) -> None:
    """Gather the shards' metadata into the lists of faults, the card and the manifest."""
    statistics, names = Statistics(), folder.manifest.data_files
    for name in names:
        statistics.add(Statistics(**_metadata(folder, name)["statistics"]))
    if statistics.rows_failed:
        with atomic(folder.reserve(FAILURES)) as partial, partial.open("w", encoding="utf-8") as file:
            for name in names:
                file.writelines(json.dumps(failure) + "\n" for failure in _metadata(folder, name)["failures"])
    elif FAILURES in folder.manifest.files:
        folder.remove([FAILURES])
    bad = opened.bad_rows
    if bad.log and bad.count:
        with atomic(folder.reserve(BAD_ROWS)) as partial, partial.open("w", encoding="utf-8") as file:
            bad.log.seek(0)
            shutil.copyfileobj(bad.log, file)
    folder.manifest.statistics, folder.manifest.bad_rows = statistics, bad.count
    folder.finish()
