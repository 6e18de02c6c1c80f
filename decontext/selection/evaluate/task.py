"""What a selector is given: questions, each with candidates among one list of answers."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from decontext.selection.corpus import Corpus
from decontext.selection.pools import Pool


@dataclass(frozen=True)
class RankingTask:
    """The pools of a split, with their texts in place of ids."""

    questions: list[str]
    answers: list[str]
    candidates: list[np.ndarray]  # for each question, indices into `answers`
    correct: list[np.ndarray]  # for each question, whether each candidate is correct

    def content_hash(self) -> str:
        arrays = [[row.tolist() for row in rows] for rows in (self.candidates, self.correct)]
        return hashlib.sha256(json.dumps([self.questions, self.answers, arrays]).encode()).hexdigest()


class Selector(Protocol):
    """Ranks the candidate answers of each question."""

    def score(self, task: RankingTask) -> list[np.ndarray]:
        """Return, for each question, a score per candidate. Higher is better."""
        ...


def rankable(corpus: Corpus, split: str, *, training: bool = False) -> list[Pool]:
    """Return the pools with a correct and a wrong candidate. For training, the correct one need not be a candidate."""
    return [
        pool
        for pool in corpus.pools(split)
        if pool.negatives and (training or not set(pool.answer_ids).isdisjoint(pool.candidate_ids))
    ]


def make_task(corpus: Corpus, pools: Sequence[Pool], *, rewritten: bool, training: bool = False) -> RankingTask:
    """Look up the pools' texts. For training, the correct answers are added to the candidates."""
    places: dict[str, int] = {}
    lists = [list(dict.fromkeys(pool.candidate_ids + (pool.answer_ids if training else []))) for pool in pools]
    candidates = [np.array([places.setdefault(key, len(places)) for key in keys]) for keys in lists]
    return RankingTask(
        [pool.question for pool in pools],
        [corpus.text(key, rewritten=rewritten) for key in places],
        candidates,
        [np.array([key in pool.answer_ids for key in keys]) for pool, keys in zip(pools, lists, strict=True)],
    )
