"""Ranking measures, and whether a difference in them is more than chance."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

MEASURES = ("accuracy", "mrr", "map")
_RESAMPLES = 10_000


def measure(scores: Sequence[np.ndarray], correct: Sequence[np.ndarray]) -> np.ndarray:
    """Return [questions, measures]. A correct answer goes after every wrong one that ties with it."""
    rows = []
    for pool, right in zip(scores, correct, strict=True):
        ranks = 1 + np.flatnonzero(right[np.lexsort((right, -np.nan_to_num(pool, nan=-np.inf)))])
        rows.append((ranks[0] == 1, 1 / ranks[0], np.mean(np.arange(1, len(ranks) + 1) / ranks)))
    return np.array(rows, dtype=float).reshape(-1, len(MEASURES))


def paired_interval(differences: np.ndarray) -> tuple[float, float]:
    """Return the 95% bootstrap interval of the mean of [seeds, questions]. Both seeds and questions are resampled."""
    generator = np.random.default_rng(0)
    seeds, questions = differences.shape
    means = [
        differences[generator.integers(seeds, size=seeds)][:, generator.integers(questions, size=questions)].mean()
        for _ in range(_RESAMPLES)
    ]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)


def wilcoxon(first: np.ndarray, second: np.ndarray) -> float:
    """Return the two-sided p-value of the signed-rank test over paired questions."""
    differences = np.round(first - second, 9)  # means over seeds must still tie exactly
    return float(stats.wilcoxon(differences[differences != 0]).pvalue) if differences.any() else 1.0
