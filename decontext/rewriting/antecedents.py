"""Chooses what replaces a mention: its chain's representative (Lee et al. 2013, as used by Chai et al. 2022)."""

from collections.abc import Iterator
from dataclasses import dataclass

from decontext.resolution import Chain
from decontext.rewriting.analysis.passage import Passage
from decontext.rewriting.analysis.phrase import MentionType, TaggedPhrase, read_phrase
from decontext.rewriting.analysis.triggers import read_trigger
from decontext.rewriting.confidence import Links
from decontext.rewriting.kinds import EditKind

# Only the best and the nearest few are candidates, so that a long chain costs linear time.
_BEST, _NEAREST = 6, 4
_REMEMBERED = 8  # earlier mentions that the rules can look at

Candidate = tuple[TaggedPhrase, int]  # an earlier mention, and its index in the chain


@dataclass(frozen=True)
class ChainMention:
    """A mention with its place in its chain and the earlier mentions that could replace it."""

    passage: Passage
    phrase: TaggedPhrase
    chain: int  # the chain's number in the text
    index: int  # the mention's in the chain
    links: Links
    is_event: bool
    candidates: tuple[Candidate, ...]  # none is a pronoun
    previous: tuple[TaggedPhrase, ...]  # the nearest mentions before it, pronouns too, in text order

    @property
    def kind(self) -> EditKind:
        """The kind of edit that would replace it."""
        if self.is_event:
            return "event"
        return "pronoun" if self.phrase.type == MentionType.PRONOUN else "noun_phrase"

    def choices(self, *, verbatim: bool) -> Iterator["Choice"]:
        """Yield the candidates that outrank the mention, the best first.

        A name beats a common noun beats a pronoun; then more words win; then the earliest. A title or a heading
        is a candidate only while the text itself has not named the entity. Of a name that is repeated letter for
        letter the latest use comes first, since the confidence rests on that; `verbatim` keeps the paper's order.
        """
        view = self.passage.view
        in_text = [pair for pair in self.candidates if not view.is_context(pair[0].span[0])]
        ordered = sorted(in_text or self.candidates, key=_best_first)
        for phrase, index in ordered if verbatim else _latest_use_first(ordered):
            if phrase.rank > self.phrase.rank:
                confidence = self.links.confidence(self.index, index)
                yield Choice(self.passage, self.phrase, phrase, confidence, self.kind, self.previous)


@dataclass(frozen=True)
class Choice:
    """A mention and the earlier one that would replace it."""

    passage: Passage
    mention: TaggedPhrase
    antecedent: TaggedPhrase
    confidence: float
    kind: EditKind
    previous: tuple[TaggedPhrase, ...]  # the chain's nearest mentions before this one, in text order

    @property
    def in_one_sentence(self) -> bool:
        return self.mention.sentence == self.antecedent.sentence


def read_chain(passage: Passage, chain: Chain, number: int) -> Iterator[ChainMention]:
    """Yield the chain's mentions in text order, but for verbs and spans that hold no word."""
    is_event = chain.kind == "event"
    read = read_trigger if is_event else read_phrase
    phrases = [read(passage, mention.start, mention.end) for mention in chain.mentions]
    links = Links(chain, phrases)
    nominal = [(phrase, index) for index, phrase in enumerate(phrases) if phrase and phrase.type != MentionType.VERB]
    best: list[Candidate] = []
    nearest: list[Candidate] = []
    previous: tuple[TaggedPhrase, ...] = ()
    for phrase, index in sorted(nominal, key=lambda pair: (pair[0].first, -pair[0].end)):
        candidates = tuple({pair[1]: pair for pair in (*best, *nearest)}.values())
        yield ChainMention(
            passage=passage,
            phrase=phrase,
            chain=number,
            index=index,
            links=links,
            is_event=is_event,
            candidates=candidates,
            previous=previous,
        )
        previous = (*previous, phrase)[-_REMEMBERED:]
        if phrase.type != MentionType.PRONOUN:
            best = sorted([*best, (phrase, index)], key=_best_first)[:_BEST]
            nearest = [*nearest, (phrase, index)][-_NEAREST:]


def _latest_use_first(candidates: list[Candidate]) -> list[Candidate]:
    uses: dict[object, list[Candidate]] = {}
    for phrase, index in candidates:
        name = tuple(word.text for word in phrase.words) if phrase.type == MentionType.PROPER else index
        uses.setdefault(name, []).insert(0, (phrase, index))
    return [candidate for group in uses.values() for candidate in group]


def _best_first(candidate: Candidate) -> tuple[int, int, int]:
    mention_type, words = candidate[0].rank
    return -mention_type, -words, candidate[0].first
