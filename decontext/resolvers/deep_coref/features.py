"""deep-coref's input: which words describe each mention, and the features of mentions and their pairs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from decontext.lexicon import THIRD_PERSON
from decontext.networks.span_ranking.tagger import TAGS
from decontext.syntax.discourse import Discourse, acronym, governor
from decontext.syntax.phrases import Kind, Phrase
from decontext.syntax.tree import Node

# Every list's order is part of the weights' format. A value that is not listed shares the last place.
_RELATIONS = ["nsubj", "nsubjpass", "dobj", "pobj", "poss", "attr", "conj", "appos", "dative", "npadvmod", "compound"]
_ENTITIES = ["", "PERSON", "ORG", "GPE", "LOC", "PRODUCT", "DATE", "TIME", "NORP", "EVENT", "FAC", "WORK_OF_ART"]
_OPENERS = ["the", "a", "an", "this", "that", "these", "those", "some", "any", "no", "each", "your", "my", "our"]
_EDGES = np.array([1, 2, 3, 4, 5, 8, 16, 32, 64])  # the paper's buckets
_BUCKETS = len(_EDGES) + 1

SLOTS = 13
MENTION_SIZES = (4, _BUCKETS, _BUCKETS, 2, 2, 4, 8, 4, 5, 2, 8, 12, 13, 15, 3, _BUCKETS, *[len(TAGS) + 1] * 2)
PAIR_SIZES = (*[_BUCKETS] * 5, *[2] * 13, 3)

Codes = NDArray[np.int16]


@dataclass(frozen=True)
class PairInput:
    """One text of K mentions and P pairs. A feature is a code below its entry in `MENTION_SIZES` or `PAIR_SIZES`."""

    words: list[str]
    ranges: NDArray[np.int32]  # [R, 2] stretches of words whose vectors are averaged
    slots: NDArray[np.int32]  # [K, SLOTS] into `ranges`
    mention_features: Codes  # [K, features]
    pairs: NDArray[np.int32]  # [P, 3] the mention, its candidate antecedent, and that candidate's rank
    pair_features: Codes  # [P, features]


def pair_input(discourse: Discourse) -> PairInput:
    nodes, phrases = discourse.parse.nodes, discourse.phrases
    sentences = {node.sentence: node.index + 1 for node in nodes}  # each one's end
    ranges: dict[tuple[int, int], int] = {}
    slots = [
        [ranges.setdefault(stretch, len(ranges)) for stretch in _stretches(phrase, sentences, len(nodes))]
        for phrase in phrases
    ]
    pairs = np.array(
        [(i, other.index, rank) for i, found in enumerate(discourse.candidates) for rank, other in enumerate(found)],
        dtype=np.int32,
    ).reshape(-1, 3)
    return PairInput(
        [node.text for node in nodes],
        np.array(list(ranges), dtype=np.int32).reshape(-1, 2),
        np.array(slots, dtype=np.int32).reshape(-1, SLOTS),
        np.array(list(_mention_features(discourse)), dtype=np.int16).reshape(-1, len(MENTION_SIZES)),
        pairs,
        _pair_features(discourse, pairs) if len(pairs) else np.zeros((0, len(PAIR_SIZES)), dtype=np.int16),
    )


def _stretches(phrase: Phrase, sentence_ends: dict[int, int], count: int) -> Iterable[tuple[int, int]]:
    """The head, its parent, the first and last word and two on each side; then five on each side, and three wholes."""
    head, first, end = phrase.head, phrase.first, phrase.last + 1
    parent = head.parent
    if parent is not None and head.relation == "pobj":  # the preposition is among the words before
        parent = parent.parent
    single = (head.index, parent.index if parent else -1, first, end - 1, first - 1, first - 2, end, end + 1)
    wholes = [(first, end), (sentence_ends.get(head.sentence - 1, 0), sentence_ends[head.sentence]), (0, count)]
    for low, high in [*((index, index + 1) for index in single), (first - 5, first), (end, end + 5), *wholes]:
        yield min(max(low, 0), count), min(max(high, 0), count)


def _code(values: list[str] | tuple[str, ...], value: str) -> int:
    return values.index(value) if value in values else len(values)


def _bucket(values: NDArray[np.integer] | int) -> NDArray[np.intp]:
    return np.asarray(np.searchsorted(_EDGES, values, side="right"))


def _mention_features(discourse: Discourse) -> Iterable[tuple[object, ...]]:
    reach, seen = -1, dict[str, int]()
    for phrase in discourse.phrases:
        head, attributes = phrase.head, phrase.attributes
        yield (
            phrase.kind,
            _bucket(len(phrase.nodes)),
            _bucket(phrase.index),
            phrase.last <= reach,  # inside another mention
            phrase.pleonastic,
            attributes.number,
            attributes.gender,
            attributes.animacy,
            attributes.person,
            phrase.speaker > 0,
            _clause_kinds(head.parent),
            _code(_RELATIONS, head.relation),
            _code(_ENTITIES, head.entity),
            _code(_OPENERS, phrase.nodes[0].lower),
            min(seen.get(head.lower, 0), 2),
            _bucket(sum(1 for _ in head.ancestors())),
            _code(TAGS, head.tag),
            _code(TAGS, head.parent.tag if head.parent else ""),
        )
        reach, seen[head.lower] = max(reach, phrase.last), seen.get(head.lower, 0) + 1


def _clause_kinds(verb: Node | None) -> int:
    """Three flags on what else the governing word takes, which is how a dummy "it" shows."""
    kinds = (("xcomp", "ccomp"), ("acomp", "attr"), ("dobj",))
    return sum(2**bit for bit, relations in enumerate(kinds) if verb and verb.dependents(*relations))


def _pair_features(discourse: Discourse, pairs: NDArray[np.int32]) -> Codes:
    phrases, (own, other, rank) = discourse.phrases, pairs.T

    def numbers(values: Iterable[int]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        column = np.fromiter(values, dtype=np.int64)
        return column[own], column[other]

    def same(values: Iterable[object]) -> NDArray[np.bool_]:
        ids: dict[object, int] = {}
        return np.equal(*numbers(ids.setdefault(value, len(ids)) for value in values))

    def agree(name: str) -> NDArray[np.bool_]:
        return np.bitwise_and(*numbers(getattr(phrase.attributes, name) for phrase in phrases)) > 0

    first, last = numbers(phrase.first for phrase in phrases), numbers(phrase.last for phrase in phrases)
    agreeing = agree("number") & agree("gender") & agree("animacy") & agree("person")
    earlier: NDArray[np.int64] = np.cumsum(agreeing) - agreeing
    content = [{node.lower for node in phrase.nodes if node.tag[:2] in ("NN", "JJ", "CD")} for phrase in phrases]
    initials = list(map(acronym, phrases))
    quoted = numbers(discourse.speakers[p.speaker].index if p.speaker in discourse.speakers else -1 for p in phrases)
    indices = pairs[:, :2].tolist()
    columns = [
        _bucket(np.subtract(*numbers(phrase.head.sentence for phrase in phrases))),
        _bucket(own - other),
        _bucket((first[0] - last[1]) // 2),
        _bucket(rank),
        _bucket(earlier - earlier[np.arange(len(pairs)) - rank]),  # agreeing candidates that rank before this one
        first[0] <= last[1],
        same(phrase.speaker for phrase in phrases),
        (quoted[0] == other) | (quoted[1] == own),
        same(phrase.head.lower for phrase in phrases),
        same(phrase.text for phrase in phrases),
        same(phrase.core for phrase in phrases),
        same(_pronoun_class(phrase) for phrase in phrases),
        same(phrase.head.relation for phrase in phrases),
        same(governor(phrase) or phrase for phrase in phrases),
        agree("number"),
        agree("gender"),
        agreeing,
        [phrases[i].head.text == initials[j] or phrases[j].head.text == initials[i] for i, j in indices],
        [bool(content[i] & content[j]) * (1 + (content[i] <= content[j])) for i, j in indices],
    ]
    return np.array(columns, dtype=np.int16).T


def _pronoun_class(phrase: Phrase) -> object:
    """Equal for "they" and "their". Any other phrase is in a class of its own."""
    is_personal = phrase.kind == Kind.PRONOUN and (phrase.text in THIRD_PERSON or phrase.head.tag.startswith("PRP"))
    return phrase.attributes if is_personal else phrase
