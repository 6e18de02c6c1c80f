"""The standard coreference metrics, as the CoNLL-2012 reference scorer computes them (Pradhan et al. 2014)."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import astuple, dataclass
from math import comb
from typing import TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

Chains = Sequence[Sequence[Hashable]]
M = TypeVar("M", bound=Hashable)


@dataclass(frozen=True)
class Counts:
    """The parts of recall and precision. A corpus's counts are the sums of its documents'."""

    found: float = 0
    wanted: float = 0
    right: float = 0
    given: float = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def recall(self) -> float:
        return self.found / self.wanted if self.wanted else 0

    @property
    def precision(self) -> float:
        return self.right / self.given if self.given else 0

    @property
    def f1(self) -> float:
        return 2 * self.recall * self.precision / (self.recall + self.precision) if self.found else 0


def without_repeats(chains: Sequence[Sequence[M]]) -> list[list[M]]:
    """A mention that is listed twice stays in its first chain. Every metric expects this."""
    homes: dict[M, int] = {}
    for number, chain in enumerate(chains):
        for mention in chain:
            homes.setdefault(mention, number)
    kept = ([m for m in dict.fromkeys(chain) if homes[m] == number] for number, chain in enumerate(chains))
    return [chain for chain in kept if chain]


def muc(key: Chains, response: Chains) -> Counts:
    """Vilain et al. 1995: the fewest links that build each chain."""
    return _both_ways(key, response, lambda size, parts, _: (sum(parts) - len(parts), size - 1))


def b_cubed(key: Chains, response: Chains) -> Counts:
    """Bagga and Baldwin 1998: for each mention, the share of its chain that is with it on the other side."""
    return _both_ways(key, response, lambda size, parts, _: (sum(part**2 for part in parts) / size, size))


def lea(key: Chains, response: Chains) -> Counts:
    """Moosavi and Strube 2016: each chain's share of resolved links, weighted by size. A singleton has one link."""

    def score(size: int, parts: list[int], other_sizes: list[int]) -> tuple[float, float]:
        resolved = sum(comb(part, 2) for part in parts) / comb(size, 2) if size > 1 else other_sizes == [1]
        return size * resolved, size

    return _both_ways(key, response, score)


def ceaf_e(key: Chains, response: Chains) -> Counts:
    """Luo 2005: the best one-to-one pairing of chains, by their Dice overlap."""
    similarity = np.zeros((len(key), len(response)))
    for row, overlap in enumerate(_overlaps(key, response)):
        for column, shared in overlap.items():
            similarity[row, column] = 2 * shared / (len(key[row]) + len(response[column]))
    best = float(similarity[linear_sum_assignment(similarity, maximize=True)].sum())
    return Counts(best, len(key), best, len(response))


def blanc(pairs: Iterable[tuple[Chains, Chains]]) -> tuple[float, float, float]:
    """Luo et al. 2014: recall, precision and F1, each the mean over linked and unlinked pairs of mentions."""
    counted = [blanc_counts(*pair) for pair in pairs]
    return blanc_of(*(sum((counts[side] for counts in counted), Counts()) for side in (0, 1)))


def blanc_counts(key: Chains, response: Chains) -> tuple[Counts, Counts]:
    """Of linked pairs, and of unlinked ones."""
    by_key, by_response = _overlaps(key, response), _overlaps(response, key)
    in_both = _links(part for overlap in by_key for part in overlap.values())
    in_either = sum(_links(overlap.total() for overlap in side) for side in (by_key, by_response)) - in_both
    in_neither = comb(sum(overlap.total() for overlap in by_key), 2) - in_either
    wanted, given = (_links(map(len, side)) for side in (key, response))
    key_pairs, response_pairs = (comb(sum(map(len, side)), 2) for side in (key, response))
    unlinked = Counts(in_neither, key_pairs - wanted, in_neither, response_pairs - given)
    return Counts(in_both, wanted, in_both, given), unlinked


def blanc_of(linked: Counts, unlinked: Counts) -> tuple[float, float, float]:
    # A kind of pair that the key lacks is left out of the mean.
    kinds = [counts for counts in (linked, unlinked) if counts.wanted] or [Counts()]
    recall, precision, f1 = np.mean([(counts.recall, counts.precision, counts.f1) for counts in kinds], axis=0)
    return float(recall), float(precision), float(f1)


def _links(sizes: Iterable[int]) -> int:
    return sum(comb(size, 2) for size in sizes)


def _overlaps(chains: Chains, others: Chains) -> list[Counter[int]]:
    """For each chain, how many of its mentions each of the others holds."""
    homes = {mention: number for number, chain in enumerate(others) for mention in chain}
    return [Counter(homes[mention] for mention in chain if mention in homes) for chain in chains]


def _both_ways(
    key: Chains, response: Chains, score: Callable[[int, list[int], list[int]], tuple[float, float]]
) -> Counts:
    """`score` gets a chain's size, the sizes of its parts, and the sizes of the other side's chains that hold them."""

    def one_way(chains: Chains, others: Chains) -> tuple[float, float]:
        scores = [
            score(len(chain), list(overlap.values()), [len(others[number]) for number in overlap])
            for chain, overlap in zip(chains, _overlaps(chains, others), strict=True)
        ]
        return sum(earned for earned, _ in scores), sum(possible for _, possible in scores)

    return Counts(*one_way(key, response), *one_way(response, key))
