"""Counting probabilities for the page's histograms."""

from collections import Counter
from collections.abc import Iterable

_BINS = 20


def histogram(probabilities: Iterable[float]) -> list[int]:
    """Count the values in equal bins from 0 to 1. Whole thousandths keep one such as 0.15 out of the bin below."""
    counts = Counter(min(round(value * 1000) * _BINS // 1000, _BINS - 1) for value in probabilities)
    return [counts[index] for index in range(_BINS)]
