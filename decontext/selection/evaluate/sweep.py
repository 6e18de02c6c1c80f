"""Runs to evaluate: finished folders as they are, and other inputs rewritten under every combination of settings."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from decontext.dataset.folder import read_manifest
from decontext.errors import DecontextError
from decontext.pipeline import run as pipeline
from decontext.pipeline.job import Job
from decontext.selection.choices import PoolOptions
from decontext.selection.store_pools import check_source
from decontext.settings import Settings
from decontext.sources.open import input_name

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sweep:
    """Rewrites each input under each variant of the settings, into a folder per run under `out`."""

    variants: Sequence[Settings]  # none: only finished runs are taken
    out: Path
    pools: PoolOptions
    device: str

    def folders(self, inputs: Sequence[str]) -> Iterator[tuple[str, Path]]:
        """Yield each run's name and folder. A run that is there already is resumed, or simply kept."""
        inputs = list(dict.fromkeys(inputs))
        finished = [spec for spec in inputs if not self.variants or read_manifest(Path(spec))]
        fresh = [spec for spec in inputs if spec not in finished]
        if len(set(map(input_name, fresh))) < len(fresh):
            raise DecontextError("Two inputs have the same name, so their runs would share a folder. Rename one.")
        names = [Path(spec).resolve().name for spec in finished]
        for spec, name in zip(finished, names, strict=True):
            yield name if names.count(name) == 1 else spec, Path(spec)
        for spec, settings in product(fresh, self.variants):
            model = settings.model and input_name(settings.model)
            rewriting = "paper" if settings.verbatim else None
            name = "-".join(filter(None, (input_name(spec), settings.resolver, model, settings.mode, rewriting)))
            _log.info("Run %s", name)
            job = Job(input=spec, out=self.out / name, settings=settings, device=self.device)
            report = pipeline.run(job, lambda source: check_source(source, self.pools))
            report.check_failures(f"so the figures of {job.out} would mislead")
            yield name, job.out


def combine(resolvers: Sequence[Settings], modes: Sequence[str], rewritings: Sequence[str]) -> list[Settings]:
    """Return settings for every combination. The rewriting "paper" pastes every antecedent as it stands."""
    return [
        replace(settings, mode=mode, verbatim=paper, min_confidence=0 if paper else None)  # type: ignore[arg-type]
        for settings in resolvers
        for mode in dict.fromkeys(modes)
        for paper in dict.fromkeys(rewriting == "paper" for rewriting in rewritings)
    ]
