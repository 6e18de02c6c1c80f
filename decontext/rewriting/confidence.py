"""How likely it is that two mentions of a chain are the same entity."""

from collections.abc import Sequence

from decontext.resolution import Chain
from decontext.rewriting.analysis.phrase import MentionType, TaggedPhrase

_LONGEST_PATH = 400  # links; two mentions further apart count as unrelated, so a long chain costs linear time


class Links:
    """A chain as a tree, in which each mention hangs on an earlier one.

    A mention is the entity that an earlier one names if its own link holds, and the weakest link between the two
    does. The other links on the way do not count. Each pronoun of a long run has the name and the earlier pronouns
    to choose from, so they fail together or not at all, and their product would decay to nothing.
    """

    def __init__(self, chain: Chain, phrases: Sequence[TaggedPhrase | None]) -> None:
        self._parents: list[int] = []
        self._strengths: list[float] = []
        self._weakest: dict[tuple[int, int], float] = {}
        first_use: dict[tuple[str, ...], int] = {}
        by_last_word: dict[str, int] = {}
        for index, (mention, phrase) in enumerate(zip(chain.mentions, phrases, strict=True)):
            # A resolver that names no earlier antecedent has still put the mention in this chain.
            parent = mention.antecedent
            if parent is None or not 0 <= parent < index:
                parent = index - 1
            strength = mention.confidence
            if phrase and phrase.type == MentionType.PROPER:
                name = tuple(word.text for word in phrase.core)
                if name in first_use:
                    parent, strength = first_use[name], 1.0  # a repeated name is a fresh anchor
                else:
                    # "Lee" hangs on "Ann Lee" directly, but only as surely as its own link: there may be two Lees.
                    parent = by_last_word.get(name[-1], parent)
                    first_use[name] = index
                    by_last_word.setdefault(name[-1], index)
            self._parents.append(parent)
            self._strengths.append(strength)

    def confidence(self, anaphor: int, antecedent: int) -> float:
        """Return the probability that the two mentions, given by their indices, are the same entity."""
        earlier, later = sorted((anaphor, antecedent))
        return self._strengths[later] * self._weakest_between(self._parents[later], earlier)

    def _weakest_between(self, one: int, other: int) -> float:
        """Walk up from both mentions until the ways meet, and remember the result for every step."""
        steps: list[tuple[int, int]] = []
        pair = min(one, other), max(one, other)
        while pair[0] != pair[1] and pair not in self._weakest and len(steps) < _LONGEST_PATH:
            steps.append(pair)
            parent = self._parents[pair[1]]
            pair = min(pair[0], parent), max(pair[0], parent)
        weakest = 1.0 if pair[0] == pair[1] else self._weakest.get(pair, 0.0)
        for step in reversed(steps):
            weakest = self._weakest[step] = min(weakest, self._strengths[step[1]])
        return weakest
