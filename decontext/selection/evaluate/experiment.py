"""Chai et al.'s experiment: the same selector on the same pools, before and after rewriting."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from decontext.dataset.manifest import RunManifest
from decontext.errors import DecontextError
from decontext.selection.corpus import Corpus
from decontext.selection.evaluate.measures import measure
from decontext.selection.evaluate.task import RankingTask, make_task, rankable
from decontext.selection.selectors.registry import TRAINED, SelectorFactory

ALL_SPLITS = "all"
_VARIANT = ("resolver", "model", "mode", "rewriting", "min_confidence")
_COUNTS = ("mentions_resolved", "pronouns_resolved", "edits")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    """The measures of one selector on one run."""

    run: str
    selector: str
    facts: dict[str, str | float | None]  # how the run was made, and how much it changed
    task_hash: str  # of the original text: trials that share it can be paired
    original: np.ndarray  # [seeds, questions, measures]
    rewritten: np.ndarray


@dataclass(frozen=True)
class Experiment:
    """Ranks one split of a run with each of the named selectors, before and after rewriting."""

    selectors: SelectorFactory
    names: Sequence[str]
    split: str
    train_rewritten: bool  # whether the selector that reads rewritten text also learns from it

    def __post_init__(self) -> None:
        if self.split != "test" and (trained := [name for name in self.names if name in TRAINED]):
            raise DecontextError(f"{trained[0]} learns from the other splits, so it is scored on test alone.")

    def run(self, name: str, corpus: Corpus) -> list[Trial]:
        corpus.warn_if_questions_leak()
        splits = corpus.questions if self.split == ALL_SPLITS else [self.split]
        pools = [pool for split in splits for pool in rankable(corpus, split)]
        if left_out := sum(len(corpus.questions.get(split, ())) for split in splits) - len(pools):
            _log.warning("%d pools lack a correct or a wrong candidate, and are left out.", left_out)
        if not pools:
            raise DecontextError(
                f"{corpus.folder} has no pool with a correct and a wrong answer in {self.split!r}. Its splits are "
                f"{', '.join(corpus.questions)}. Choose another with --split, or repeat the run with --split-ratios."
            )
        before, after = (make_task(corpus, pools, rewritten=side) for side in (False, True))
        training = cache(partial(_training_tasks, corpus))
        trials = []
        for selector in self.names:
            baselines = self.selectors.get(selector, partial(training, rewritten=False))
            others = self.selectors.get(selector, partial(training, rewritten=self.train_rewritten))
            original, rewritten = (
                np.stack([measure(each.score(task), task.correct) for each in seeds])
                for seeds, task in ((baselines, before), (others, after))
            )
            trials.append(Trial(name, selector, _facts(corpus.manifest), before.content_hash(), original, rewritten))
        return trials


def merge_inputs(trials: Sequence[Trial]) -> list[Trial]:
    """Join the trials that differ only in their input, for a narrower interval."""
    groups: dict[tuple[object, ...], list[Trial]] = {}
    for trial in trials:
        groups.setdefault((trial.selector, *(trial.facts[name] for name in _VARIANT)), []).append(trial)
    return [_merge(sorted(group, key=lambda trial: trial.task_hash)) for group in groups.values()]


def _merge(group: list[Trial]) -> Trial:
    first = group[0]
    if len({trial.task_hash for trial in group}) < len(group):
        raise DecontextError(f"--merge would count the questions of {first.run} twice. Name each run once.")
    facts = first.facts | {key: sum(trial.facts[key] for trial in group) for key in _COUNTS}  # type: ignore[misc]
    return Trial(
        "-".join(str(facts[key]) for key in _VARIANT if facts[key]),
        first.selector,
        facts | {"input": ", ".join(sorted(str(trial.facts["input"]) for trial in group))},
        hashlib.sha256("".join(trial.task_hash for trial in group).encode()).hexdigest(),
        np.concatenate([trial.original for trial in group], axis=1),
        np.concatenate([trial.rewritten for trial in group], axis=1),
    )


def _training_tasks(corpus: Corpus, *, rewritten: bool) -> tuple[RankingTask, RankingTask]:
    """Return the tasks of the train and validation splits."""
    train, validation = rankable(corpus, "train", training=True), rankable(corpus, "validation")
    if not train or not validation:
        raise DecontextError(
            f"A trained selector needs pools in train and validation, and {corpus.folder} lacks them. "
            "Repeat the run with --split-ratios 70/15/15, or choose a selector that needs no training."
        )
    return (
        make_task(corpus, train, rewritten=rewritten, training=True),
        make_task(corpus, validation, rewritten=rewritten),
    )


def _facts(manifest: RunManifest) -> dict[str, str | float | None]:
    """Return how a run was made, and how much it changed."""
    settings = manifest.settings
    verbatim = "verbatim" if any(settings.min_confidence.values()) else "paper"
    return {
        "input": manifest.input.name,
        "resolver": settings.resolver,
        "model": manifest.model.name,
        "mode": settings.mode,
        "rewriting": verbatim if settings.verbatim else "default",
        "min_confidence": settings.min_confidence.get("pronoun", 0),
        **{key: getattr(manifest.statistics, key) for key in _COUNTS},
    }
