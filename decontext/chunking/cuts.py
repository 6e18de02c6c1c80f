"""Chooses where to cut, and which sentences to carry. It knows sentences only by their numbers, sizes and needs.

Every choice has a cost in words: a carried word costs one, and the rest is priced against that.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from heapq import nlargest, nsmallest
from math import prod

from decontext.chunking.leans import Lean

MAX_CARRIED = 3
# A chunk that does not stand alone costs a price for each of its own words, and for `LEANING_EXTRA_WORDS` more.
# The price falls as the limit grows, since whoever asks for long chunks expects little to be repeated.
LEANING_PRICE = 2.8
LEANING_EXTRA_WORDS = 30
HALF_PRICE_LIMIT = 80
# The part of that cost which is saved once its own sentences' needs are met, even if what it carries leans in turn
OWN_NEEDS_SHARE = 0.5
CARRY_COST = 4  # on top of a carried sentence's words, so that a short one is not carried on a faint doubt
CHUNK_COST = 0.1  # of one more chunk, for each word that a chunk may hold
_CROSSING_COST = 20.0  # a rough guess at a broken need's cost, which only picks the starts to try
_STARTS_TRIED = 8  # for each end of a chunk, which keeps the cost low when chunks are long
_CARRIES_TRIED = 2
_EDGE = 8  # sentences at each end of a long chunk whose needs count while cuts are compared


@dataclass(frozen=True)
class Cut:
    """The sentences of one chunk."""

    own: range
    carried: tuple[int, ...]
    stands_alone: float
    cost: float


@dataclass(frozen=True)
class Cutter:
    """Cuts runs of sentences into chunks of at most `limit` own words."""

    words: Sequence[int]  # of each sentence
    leans: Sequence[Sequence[Lean]]  # of each sentence
    limit: int

    def cut(self, section: range) -> list[Cut]:
        """Return the cheapest chunks that hold these sentences, by dynamic programming over where a chunk ends."""
        if sum(self.words[number] for number in section) <= self.limit:
            return [self.carry(section)]
        totals = {section.start: 0.0}  # the cost of all the chunks before a sentence
        last: dict[int, Cut] = {}
        crossing = self._crossing(section)
        earliest, size = section.start, 0
        for end in range(section.start + 1, section.stop + 1):
            size += self.words[end - 1]
            while size > self.limit and earliest < end - 1:
                size -= self.words[earliest]
                earliest += 1
            starts = nsmallest(_STARTS_TRIED, range(earliest, end), key=lambda start: totals[start] + crossing[start])
            cuts = (self.carry(range(start, end), edges_only=True) for start in starts)
            last[end] = min(cuts, key=lambda cut: totals[cut.own.start] + cut.cost)
            totals[end] = totals[last[end].own.start] + last[end].cost + CHUNK_COST * self.limit
        chosen = [last[section.stop]]
        while chosen[-1].own.start > section.start:
            chosen.append(last[chosen[-1].own.start])
        return [self.carry(cut.own) for cut in reversed(chosen)]

    def carry(self, own: range, *, edges_only: bool = False) -> Cut:
        """Return the cheapest chunk with these own sentences, which carries those that are worth their words."""
        price = LEANING_PRICE / (1 + self.limit / HALF_PRICE_LIMIT)
        stake = price * (LEANING_EXTRA_WORDS + sum(self.words[own.start : own.stop]))

        def priced(carried: tuple[int, ...], broken: Collection[Lean]) -> Cut:
            stands_alone = prod((1 - lean.probability for lean in broken), start=1.0)
            own_met = prod((1 - lean.probability for lean in broken if lean in own_needs), start=1.0)
            saved = OWN_NEEDS_SHARE * own_met + (1 - OWN_NEEDS_SHARE) * stands_alone
            return Cut(own, carried, stands_alone, stake * (1 - saved) + self._carrying(carried))

        leaning = (*own[:_EDGE], *own[-_EDGE:]) if edges_only and len(own) > 2 * _EDGE else own
        broken = own_needs = {lean for number in leaning for lean in self.leans[number] if not _is_met(lean, own, ())}
        best = current = priced((), broken)
        for _ in range(MAX_CARRIED):
            spent = self._carrying(current.carried)
            likeliest = nlargest(_CARRIES_TRIED, ((one.probability, one.on[0]) for one in broken if not one.is_mended))
            wanted = {number for _, number in likeliest}
            options = []
            for number in sorted(wanted):
                if spent + self.words[number] < best.cost:
                    carried = tuple(sorted((*current.carried, number)))
                    left = {lean for lean in (*broken, *self.leans[number]) if not _is_met(lean, own, carried)}
                    options.append((priced(carried, left), left))
            if not options:
                break
            # A step that does not pay is still taken, since the sentence that it needs in turn may.
            current, broken = min(options, key=lambda option: option[0].cost)
            best = min(best, current, key=lambda cut: cut.cost)
        return best

    def _carrying(self, carried: tuple[int, ...]) -> int:
        return sum(self.words[number] + CARRY_COST for number in carried)

    def _crossing(self, section: range) -> dict[int, float]:
        """Estimate what a cut before each sentence costs, from that sentence's own needs on earlier ones."""
        return {
            number: _CROSSING_COST * sum(lean.probability for lean in self.leans[number] if lean.on[0] < number)
            for number in section
        }


def _is_met(lean: Lean, own: range, carried: tuple[int, ...]) -> bool:
    if isinstance(lean.on, range):  # it may be a table of thousands of rows
        return (lean.on.start < own.stop and own.start < lean.on.stop) or any(number in lean.on for number in carried)
    return any(number in own or number in carried for number in lean.on)
