"""A run from input to finished folder. Running it again takes up where it stopped."""

import json
import logging
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa

from decontext import __version__
from decontext.dataset.folder import BAD_ROWS, FAILURES, MEMO, OutputFolder, check_apart
from decontext.dataset.manifest import InputRecord, ModelRecord, RunManifest, RunSettings
from decontext.dataset.schema import output_schema
from decontext.dataset.shards import SHARD_NAME, Shard, cut_shards, read_note, write_shard
from decontext.dataset.statistics import Statistics
from decontext.engine import Engine
from decontext.errors import DecontextError
from decontext.pipeline.executors.local import Crew, fitting_workers
from decontext.pipeline.executors.ray import Cluster, Order
from decontext.pipeline.executors.workers import Spec
from decontext.pipeline.result_cache import Memo
from decontext.pipeline.rows import Treatment
from decontext.pipeline.shard import ShardWorker
from decontext.pipeline.splits import DUMP_RATIOS, Ratios, split_batches
from decontext.resolvers.table import GIVEN
from decontext.settings import Settings
from decontext.sources.open import Input, open_input
from decontext.sources.source import ReadOptions, Source
from decontext.support.files import atomic, locked
from decontext.support.progress import progress_bar

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    input: str | None
    out: Path
    settings: Settings
    reading: ReadOptions
    shard_rows: int
    split_ratios: Ratios | None = None
    keep_markup: bool = False
    keep_chains: bool = False
    device: str = "auto"
    overwrite: bool = False
    workers: int | None = None
    cluster: Cluster | None = None


@dataclass(frozen=True)
class Report:
    manifest: RunManifest
    statistics: Statistics
    words_per_second: float | None  # None: every shard was finished before


def run(job: Job, before_work: Callable[[Source], object] = lambda source: None) -> Report:
    """`before_work` is called once the input and the settings have proved sound, and before anything is written."""
    with open_input(job.input, job.reading) as opened:
        source = opened.source
        check_apart(job.out, [*opened.files, *([Path(job.input)] if job.input else [])])
        schema = output_schema(source, keep_chains=job.keep_chains)
        _check_fit(job, source)
        if job.cluster:
            job.cluster.check()
        # On a cluster this process only checks the model, and may have no GPU.
        engine = Engine(job.settings, "cpu" if job.cluster else job.device)
        before_work(source)
        with locked(job.out):
            folder = OutputFolder(job.out, _describe(job, opened, engine), overwrite=job.overwrite)
            ours = filter(SHARD_NAME.fullmatch, folder.manifest.files)
            if kept := sum((job.out / name).exists() for name in ours):
                _log.info("Resuming: keeping %d finished shard%s.", kept, "s" * (kept > 1))
            started, names = time.perf_counter(), list[str]()
            with progress_bar("Rewriting", source.rows, "answers") as bar:
                shards = _missing_shards(job, opened, names, bar.update)
                words = _write_shards(job, source, engine, schema, folder, shards, bar.update)
            speed = words / (time.perf_counter() - started)
            _write_pools(job, opened, folder)
            statistics = _finish(folder, opened, names)
            return Report(folder.manifest, statistics, speed or None)


def _check_fit(job: Job, source: Source) -> None:
    if job.settings.resolver == GIVEN and source.columns.clusters is None:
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
    """The card is published, so it holds no local path."""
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
            encoding=job.reading.encoding,
            answer_column=job.reading.answer_column if job.reading.answer_column != source.columns.answer else None,
            columns=source.columns,
            credit=source.attribution,
        ),
    )


def _missing_shards(job: Job, opened: Input, names: list[str], advance: Callable[[int], object]) -> Iterator[Shard]:
    """The answers' shards that are not written yet. `names` gets the name of every one, in order."""
    for shard in cut_shards(split_batches(opened.source, _ratios(job, opened.source)), "data", job.shard_rows):
        names.append(shard.name)
        opened.check_unchanged()
        if read_note(job.out / shard.name) is None:
            yield shard
        else:
            advance(len(shard.table))


def _write_shards(
    job: Job,
    source: Source,
    engine: Engine,
    schema: pa.Schema,
    folder: OutputFolder,
    shards: Iterator[Shard],
    advance: Callable[[int], object],
) -> int:
    """Returns the number of words that were read."""
    markup = ("html" if source.is_dump else None) if job.settings.markup == "auto" else job.settings.markup
    treatment = Treatment(engine.rules, markup, source.is_dump and not job.keep_markup, job.keep_chains)
    if job.cluster:
        order = Order(Spec.of(engine, job.device), treatment, source.columns, schema, job.out.resolve())
        return job.cluster.write(order, shards, folder.reserve, job.workers, advance)
    crew = Crew(engine, treatment, job.workers or fitting_workers(engine, source.rows))
    with closing(crew), closing(Memo(folder.reserve(MEMO))) as memo:
        worker = ShardWorker(crew, source.columns, schema, memo)
        for shard in shards:
            table, note = worker.rewrite(shard, advance)
            write_shard(folder.reserve(shard.name), table, note)
    return worker.words_resolved


def _write_pools(job: Job, opened: Input, folder: OutputFolder) -> None:
    """Those that came with the input."""
    source = opened.source
    if source.pools is None and not _has_whole_pools(folder):
        folder.discard_pools()
    for shard in cut_shards(source.pools(), "pools", job.shard_rows) if source.pools else ():
        opened.check_unchanged()
        if read_note(job.out / shard.name) is None:
            write_shard(folder.reserve(shard.name), shard.table, {})


def _has_whole_pools(folder: OutputFolder) -> bool:
    """Pools that were made for a run outlast a repeat of it, unless their making was cut short."""
    names = folder.manifest.pool_files
    return folder.manifest.pools is not None and all(read_note(folder.path / name) is not None for name in names)


def _finish(folder: OutputFolder, opened: Input, names: list[str]) -> Statistics:
    """Gather the shards' notes into the lists of faults, the card and the manifest."""
    statistics = Statistics()
    for name in names:
        statistics.add(Statistics(**(read_note(folder.path / name) or {})["statistics"]))
    if statistics.rows_failed:
        with atomic(folder.reserve(FAILURES)) as partial, partial.open("w", encoding="utf-8") as file:
            for name in names:
                file.writelines(
                    json.dumps(failure) + "\n" for failure in (read_note(folder.path / name) or {})["failures"]
                )
    bad = opened.bad_rows
    if bad.log and bad.count:
        with atomic(folder.reserve(BAD_ROWS)) as partial, partial.open("w", encoding="utf-8") as file:
            bad.log.seek(0)
            shutil.copyfileobj(bad.log, file)

    folder.manifest.statistics, folder.manifest.bad_rows = statistics, bad.count
    folder.finish()
    return statistics
