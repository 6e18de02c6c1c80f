"""What a run is asked to do, whether that can be done, and how the manifest records it."""

import logging
from dataclasses import asdict, dataclass, field
from pathlib import Path

from decontext import __version__
from decontext.dataset.folder import RESOLUTIONS, check_apart
from decontext.dataset.manifest import InputRecord, ModelRecord, RunManifest, RunSettings
from decontext.dataset.shards import SHARD_ROWS
from decontext.engine import Engine
from decontext.errors import DecontextError
from decontext.pipeline.executors.ray import RayCluster
from decontext.pipeline.executors.workers import WorkerFacts
from decontext.pipeline.splits import DUMP_RATIOS, Ratios
from decontext.settings import Settings
from decontext.sources.open import Input
from decontext.sources.source import ReadOptions, Source

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Job:
    """A run as it was asked for. The flags of `decontext run` explain each field."""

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
    reuse: Path | None = None
    workers: int | None = None
    cluster: RayCluster | None = None

    def __post_init__(self) -> None:
        if self.cluster:
            self.cluster.check(self.device)
        if self.settings.verbatim and self.settings.max_words != Settings.max_words:
            raise DecontextError("--verbatim pastes each antecedent whole. Leave out --max-words.")
        if self.reuse and not (self.reuse / RESOLUTIONS).is_file():
            raise DecontextError(
                f"{self.reuse} has no {RESOLUTIONS}. Name a folder that this version of `decontext run` wrote, "
                "or leave out --reuse."
            )

    def check_input(self, opened: Input) -> None:
        """Refuse the options that cannot apply to this input."""
        source = opened.source
        check_apart(self.out, [*opened.files, *([Path(self.input)] if self.input else [])])
        if self.settings.takes_clusters and source.columns.clusters is None:
            raise DecontextError(
                f"--resolver given needs a column named clusters. The columns found are: {source.schema.names}."
            )
        if self.split_ratios and source.pools:
            raise DecontextError(
                "This input's questions carry its splits, and its answers are shared. Leave out --split-ratios."
            )
        if self.keep_markup and not source.is_dump:
            raise DecontextError("Only a Stack Exchange dump is made plain text. Leave out --keep-markup.")
        if self.settings.context == "title" and source.columns.question is None:
            _log.warning("The texts have no titles. If a column holds them, name it with --question-column.")

    def ratios(self, source: Source) -> Ratios | None:
        """Return the shares by which the rows are split, or None if they keep the input's splits."""
        return self.split_ratios or (DUMP_RATIOS if source.is_dump else None)

    def manifest(self, opened: Input, engine: Engine, workers: WorkerFacts) -> RunManifest:
        """Describe the run before it starts."""
        source, loaded, settings, options = opened.source, engine.loaded, self.settings, self.read_options
        return RunManifest(
            version=__version__,
            code_hash=workers.code_hash,
            input=InputRecord(name=opened.name, hash=opened.content_hash, licences=source.licences),
            model=ModelRecord(
                name=_public_name(loaded.model),
                hash=loaded.model_hash,
                fallback_from=loaded.fallback_from,
                number_format=workers.number_format,
            ),
            settings=RunSettings(
                resolver=settings.resolver,
                spacy_model=_public_name(settings.spacy_model),
                **asdict(engine.rules),
                context=str(settings.context),
                chunk_words=settings.chunk_words,
                markup=settings.markup,
                full_precision=settings.full_precision,
                keep_markup=self.keep_markup,
                keep_chains=self.keep_chains,
                split_ratios=self.ratios(source),
                shard_rows=self.shard_rows,
                encoding=options.encoding,
                no_header=options.no_header,
                limit=options.limit,
                answer_column=options.answer_column if options.answer_column != source.columns.answer else None,
                columns=source.columns,
                credit=source.attribution,
            ),
        )


def _public_name(model: str | None) -> str | None:
    """Drop the folder from a local model's path, since the card is published."""
    return Path(model).resolve().name if model and Path(model).exists() else model
