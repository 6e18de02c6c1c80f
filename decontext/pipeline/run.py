"""A run from input to finished folder. Running it again takes up where it stopped."""

import json
import logging
import shutil
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path

from decontext import __version__
from decontext.engine import Engine, Settings
from decontext.errors import DecontextError
from decontext.files import atomic, locked
from decontext.pipeline.memo import Memo
from decontext.pipeline.output import BAD_ROWS, FAILURES, MEMO, Manifest, OutputFolder, check_apart, pool_files
from decontext.pipeline.schema import output_schema
from decontext.pipeline.seal import seal
from decontext.pipeline.shards import SHARD_NAME, Shard, cut_shards, read_note, write_shard
from decontext.pipeline.splits import DUMP_RATIOS, Ratios, split_chunks
from decontext.pipeline.statistics import Statistics
from decontext.pipeline.worker import ShardWorker
from decontext.progress import progress_bar
from decontext.resolvers.registry import GIVEN
from decontext.sources.recognise import Input, open_input
from decontext.sources.source import ReadOptions, Source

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


@dataclass(frozen=True)
class Report:
    manifest: Manifest
    statistics: Statistics
    words_per_second: float | None  # None: every shard was finished before


def run(job: Job, before_work: Callable[[Source], object] = lambda source: None) -> Report:
    """`before_work` is called once the input and the settings have proved sound, and before anything is written."""
    with open_input(job.input, job.reading) as opened:
        source = opened.source
        check_apart(job.out, [*opened.files, *([Path(job.input)] if job.input else [])])
        schema = output_schema(source, keep_chains=job.keep_chains)
        _check_fit(job, source)
        engine = Engine(job.settings, job.device)
        before_work(source)
        with locked(job.out):
            folder = OutputFolder(job.out, _describe(job, opened, engine), overwrite=job.overwrite)
            with closing(Memo(folder.reserve(MEMO))) as memo:
                markup = job.settings.known_markup or ("html" if source.is_dump else None)
                worker = ShardWorker(
                    engine, source.columns, schema, memo, markup, source.is_dump and not job.keep_markup
                )
                started = time.perf_counter()
                names = _write_shards(job, opened, folder, worker)
                speed = worker.words_resolved / (time.perf_counter() - started)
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
    return Path(model).resolve().name if model and Path(model).is_dir() else model


def _describe(job: Job, opened: Input, engine: Engine) -> Manifest:
    """All under `settings`, with the two hashes, must be unchanged for a run to resume."""
    source, loaded = opened.source, engine.loaded
    parser = {"spacy_model": _public_name(job.settings.spacy_model)} if job.settings.spacy_model else {}
    return {
        "version": __version__,
        "input": {"name": opened.name, "hash": opened.content_hash, "licences": list(source.licences)},
        "model": {
            "name": _public_name(loaded.model),
            "hash": loaded.model_hash,
            "fallback_from": loaded.fallback_from,
        },
        "settings": {
            "resolver": job.settings.resolver,
            **parser,
            **asdict(engine.rules),
            "markup": job.settings.markup,
            "keep_markup": job.keep_markup and source.is_dump,
            "keep_chains": job.keep_chains,
            "split_ratios": _ratios(job, source),
            "shard_rows": job.shard_rows,
            "encoding": job.reading.encoding,
            # Unfolding renames the chosen column, so `columns` alone would not tell two choices apart.
            "answer_column": job.reading.answer_column if job.reading.answer_column != source.columns.answer else None,
            "columns": asdict(source.columns),
            "credit": source.attribution,
        },
    }


def _write_shards(job: Job, opened: Input, folder: OutputFolder, worker: ShardWorker) -> list[str]:
    """Write each shard that is not there yet. Returns the names of the answers' shards, in order."""
    source, names = opened.source, []
    if kept := sum(
        bool(SHARD_NAME.fullmatch(name)) and (job.out / name).exists() for name in folder.manifest["files"]
    ):
        _log.info("Resuming: keeping %d finished shard%s.", kept, "s" * (kept > 1))

    def is_finished(shard: Shard) -> bool:
        opened.check_unchanged()
        return read_note(job.out / shard.name) is not None

    with progress_bar("Rewriting", source.rows, "answers") as bar:
        for shard in cut_shards(split_chunks(source, _ratios(job, source)), "data", job.shard_rows):
            names.append(shard.name)
            if is_finished(shard):
                bar.update(len(shard.table))
            else:
                table, note = worker.rewrite(shard, bar.update)
                write_shard(folder.reserve(shard.name), table, note)
    if source.pools is None and not _has_whole_pools(folder):
        folder.discard_pools()
    for shard in cut_shards(source.pools(), "pools", job.shard_rows) if source.pools else ():
        if not is_finished(shard):
            write_shard(folder.reserve(shard.name), shard.table, {})
    return names


def _has_whole_pools(folder: OutputFolder) -> bool:
    """Pools that were made for a run outlast a repeat of it, unless their making was cut short."""
    names = pool_files(folder.manifest)
    return "pools" in folder.manifest and all(read_note(folder.path / name) is not None for name in names)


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

    counts = {key: value for key, value in asdict(statistics).items() if key != "examples"}
    seal(folder, {"statistics": counts, "bad_rows": bad.count})
    return statistics
