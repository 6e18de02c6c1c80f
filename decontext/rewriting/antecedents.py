"""Chooses what replaces a mention: its chain's representative (Lee et al. 2013, as used by Chai et al. 2022)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice

from decontext.resolution import Chain
from decontext.rewriting.analysis.passage import Passage
from decontext.rewriting.analysis.phrase import MentionType, TaggedPhrase, read_phrase
from decontext.rewriting.analysis.triggers import read_trigger
from decontext.rewriting.kinds import EditKind

_CANDIDATES = 8  # Only the best few are kept, so that a long chain costs linear time.


@dataclass(frozen=True)
class Choice:
    """A mention and the earlier one that would replace it."""

    passage: Passage
    mention: TaggedPhrase
    antecedent: TaggedPhrase
    confidence: float
    is_event: bool

    @property
    def kind(self) -> EditKind:
        if self.is_event:
            return "event"
        return "pronoun" if self.mention.type == MentionType.PRONOUN else "noun_phrase"


def choose_antecedents(passage: Passage, chain: Chain, is_sure: Callable[[Choice], bool]) -> Iterator[Choice]:
    """Pair each mention with the best one before it, where that outranks it and is no pronoun.

    A name beats a common noun beats a pronoun; then more words win; then the earliest. A candidate beyond a weak
    link gives way to the next best, so that the link neither renames the rest of the chain nor silences it.
    """
    read = read_trigger if chain.kind == "event" else read_phrase
    phrases = [(read(passage, mention.start, mention.end), index) for index, mention in enumerate(chain.mentions)]
    ordered = sorted(
        ((p, index) for p, index in phrases if p and p.type != MentionType.VERB),
        key=lambda pair: (pair[0].first, -pair[0].end),
    )
    confidences = cache(partial(_path_confidences, chain))
    candidates: list[tuple[TaggedPhrase, int]] = []  # the best first
    for phrase, index in ordered:
        choices = (
            Choice(passage, phrase, other, confidences(place)[index], chain.kind == "event")
            for other, place in candidates
            if other.rank > phrase.rank
        )
        yield from islice(filter(is_sure, choices), 1)
        if phrase.type > MentionType.PRONOUN and (
            len(candidates) < _CANDIDATES or phrase.rank > candidates[-1][0].rank
        ):
            candidates = sorted([*candidates, (phrase, index)], key=lambda pair: pair[0].rank, reverse=True)
            del candidates[_CANDIDATES:]


def _path_confidences(chain: Chain, source: int) -> dict[int, float]:
    """For each mention, the product of the confidences of the links between it and mention `source`."""
    neighbours: list[list[tuple[int, float]]] = [[] for _ in chain.mentions]
    for index, mention in enumerate(chain.mentions):
        # A resolver that names no antecedent has still put the mention in this chain.
        antecedent = index - 1 if mention.antecedent is None else mention.antecedent
        if 0 <= antecedent < len(neighbours):
            neighbours[index].append((antecedent, mention.confidence))
            neighbours[antecedent].append((index, mention.confidence))
    reached, queue = {source: 1.0}, [source]
    for index in queue:
        for other, confidence in neighbours[index]:
            if other not in reached:
                reached[other] = reached[index] * confidence
                queue.append(other)
    return dict.fromkeys(range(len(neighbours)), 0.0) | reached
