"""A run from input to finished folder. Running it again takes up where it stopped."""

import json
import logging
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field
from pathlib import Path

import pyarrow as pa

from decontext import __version__
from decontext.dataset.folder import BAD_ROWS, FAILURES, MEMO, OutputFolder, check_apart
from decontext.dataset.manifest import InputRecord, ModelRecord, RunManifest, RunSettings
from decontext.dataset.schema import output_schema
from decontext.dataset.shards import SHARD_NAME, SHARD_ROWS, Shard, cut_shards, read_shard_metadata, write_shard
from decontext.dataset.statistics import Statistics
from decontext.engine import Engine
from decontext.errors import DecontextError, RunError
from decontext.pipeline.executors.local import local_pool
from decontext.pipeline.executors.pool import WorkerPool
from decontext.pipeline.executors.ray import RayCluster
from decontext.pipeline.executors.workers import ModelWorker
from decontext.pipeline.resolutions import ResolutionStore
from decontext.pipeline.shard import ShardRewriter
from decontext.pipeline.splits import DUMP_RATIOS, Ratios, split_batches
from decontext.settings import Settings
from decontext.sources.open import Input, open_input
from decontext.sources.source import ReadOptions, Source
from decontext.support.files import atomic, locked
from decontext.support.progress import progress_bar

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Job:
    """What a run is asked to do. The flags of `decontext run` explain each field."""

    input: str | None  # None: the bundled sample
    out: Path
    settings: Settings
    read_options: ReadOptions = field(default_factory=ReadOptions)
    shard_rows: int = SHARD_ROWS
    split_ratios: Ratios | None = None
    keep_markup: bool = False
    keep_chains: bool = False
    device: str = "auto"
    overwrite: bool = False
    workers: int | None = None
    cluster: RayCluster | None = None


@dataclass(frozen=True)
class Report:
    """What a run has done."""

    manifest: RunManifest
    words_per_second: float | None  # None: every shard was finished before

    def check_failures(self, consequence: str) -> None:
        """Raise if so many rows failed that the output should not be used."""
        counts = self.manifest.statistics
        if counts.failures_are_common:
            raise RunError(f"{counts.rows_failed:,} of {counts.rows:,} answers failed, {consequence}")


def run(job: Job, before_work: Callable[[Source], object] = lambda source: None) -> Report:
    """Do the job, or what is left of it. `before_work` may refuse the source before anything is written."""
    with open_input(job.input, job.read_options) as opened:
        source = opened.source
        check_apart(job.out, [*opened.files, *([Path(job.input)] if job.input else [])])
        schema = output_schema(source, keep_chains=job.keep_chains)
        _check_fit(job, source)
        # On a cluster this process only checks the model, and may have no GPU.
        own = ModelWorker(Engine(job.settings, "cpu" if job.cluster else job.device), keep_chains=job.keep_chains)
        before_work(source)
        with locked(job.out), ExitStack() as stack:
            if job.cluster:
                pool = stack.enter_context(job.cluster.pool(own, job.device, job.workers, source.rows))
            else:
                pool = stack.enter_context(local_pool(own, job.workers, source.rows))
            folder = OutputFolder(job.out, _describe(job, opened, own.engine), overwrite=job.overwrite)
            ours = filter(SHARD_NAME.fullmatch, folder.manifest.files)
            if kept := sum((job.out / name).exists() for name in ours):
                _log.info("Resuming: keeping %d finished %s.", kept, "shards" if kept > 1 else "shard")
            started, names = time.perf_counter(), list[str]()
            words = _write_shards(job, opened, schema, pool, folder, names)
            speed = words / (time.perf_counter() - started)
            _write_pools(job, opened, folder)
            _finish(folder, opened, names)
            return Report(folder.manifest, speed or None)


def _check_fit(job: Job, source: Source) -> None:
    """Refuse options that this input or this machine cannot serve."""
    if job.cluster:
        job.cluster.check(job.device)
    if job.settings.takes_clusters and source.columns.clusters is None:
        raise DecontextError(
            f"--resolver given needs a column named clusters. The columns found are: {source.schema.names}."
        )
    if job.split_ratios and source.pools:
        raise DecontextError(
            "This input's questions carry its splits, and its answers are shared. Leave out --split-ratios."
        )


def _ratios(job: Job, source: Source) -> Ratios | None:
    return job.split_ratios or (DUMP_RATIOS if source.is_dump else None)


def _public_name(model: str | None) -> str | None:
    """Drop the folder from a local model's path, since the card is published."""
    return Path(model).resolve().name if model and Path(model).exists() else model


def _describe(job: Job, opened: Input, engine: Engine) -> RunManifest:
    source, loaded = opened.source, engine.loaded
    return RunManifest(
        version=__version__,
        input=InputRecord(name=opened.name, hash=opened.content_hash, licences=source.licences),
        model=ModelRecord(name=_public_name(loaded.model), hash=loaded.model_hash, fallback_from=loaded.fallback_from),
        settings=RunSettings(
            resolver=job.settings.resolver,
            spacy_model=_public_name(job.settings.spacy_model),
            **asdict(engine.rules),
            markup=job.settings.markup,
            full_precision=job.settings.full_precision,
            keep_markup=job.keep_markup and source.is_dump,
            keep_chains=job.keep_chains,
            split_ratios=_ratios(job, source),
            shard_rows=job.shard_rows,
            encoding=job.read_options.encoding,
            answer_column=job.read_options.answer_column
            if job.read_options.answer_column != source.columns.answer
            else None,
            columns=source.columns,
            credit=source.attribution,
        ),
    )


def _missing_shards(job: Job, opened: Input, names: list[str], advance: Callable[[int], object]) -> Iterator[Shard]:
    """Yield the shards that are not written yet. `names` gets the name of every one, in order."""
    for shard in cut_shards(split_batches(opened.source, _ratios(job, opened.source)), "data", job.shard_rows):
        names.append(shard.name)
        opened.check_unchanged()
        if read_shard_metadata(job.out / shard.name) is None:
            yield shard
        else:
            advance(len(shard.table))


def _write_shards(
    job: Job, opened: Input, schema: pa.Schema, pool: WorkerPool, folder: OutputFolder, names: list[str]
) -> int:
    """Write the shards that are missing, and return their number of words."""
    source, words = opened.source, 0
    store = ResolutionStore(folder.reserve(MEMO))
    with closing(store), progress_bar("Rewriting", source.rows, "answers") as bar:
        rewriter = ShardRewriter(
            source=source,
            schema=schema,
            takes_clusters=job.settings.takes_clusters,
            flatten=source.is_dump and not job.keep_markup,
            pool=pool,
            store=store,
            advance=bar.update,
        )
        for shard in rewriter.rewrite(_missing_shards(job, opened, names, bar.update)):
            write_shard(folder.reserve(shard.name), shard.table, shard.metadata)
            words += shard.metadata["statistics"]["words"]
    return words


def _write_pools(job: Job, opened: Input, folder: OutputFolder) -> None:
    """Write the pools that came with the input, if any did."""
    source = opened.source
    if source.pools is None and not _has_whole_pools(folder):
        folder.discard_pools()
    for shard in cut_shards(source.pools(), "pools", job.shard_rows) if source.pools else ():
        opened.check_unchanged()
        if read_shard_metadata(job.out / shard.name) is None:
            write_shard(folder.reserve(shard.name), shard.table, {})


def _has_whole_pools(folder: OutputFolder) -> bool:
    """Pools that were made for a run outlast a repeat of it, unless their making was cut short."""
    names = folder.manifest.pool_files
    return folder.manifest.pools is not None and all(
        read_shard_metadata(folder.path / name) is not None for name in names
    )


def _finish(folder: OutputFolder, opened: Input, names: list[str]) -> None:
    """Gather the shards' metadata into the lists of faults, the card and the manifest."""
    statistics = Statistics()
    for name in names:
        statistics.add(Statistics(**(read_shard_metadata(folder.path / name) or {})["statistics"]))
    if statistics.rows_failed:
        with atomic(folder.reserve(FAILURES)) as partial, partial.open("w", encoding="utf-8") as file:
            for name in names:
                file.writelines(
                    json.dumps(failure) + "\n"
                    for failure in (read_shard_metadata(folder.path / name) or {})["failures"]
                )
    bad = opened.bad_rows
    if bad.log and bad.count:
        with atomic(folder.reserve(BAD_ROWS)) as partial, partial.open("w", encoding="utf-8") as file:
            bad.log.seek(0)
            shutil.copyfileobj(bad.log, file)

    folder.manifest.statistics, folder.manifest.bad_rows = statistics, bad.count
    folder.finish()
