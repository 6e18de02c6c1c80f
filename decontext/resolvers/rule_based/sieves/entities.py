"""Partial entities. Each pools its mentions' words and attributes, so a later sieve knows what earlier ones found."""

from dataclasses import dataclass

from decontext.syntax.attributes import Attributes
from decontext.syntax.discourse import Discourse
from decontext.syntax.phrases import Kind, Phrase

_FUNCTION_TAGS = frozenset({"DT", "IN", "TO", "CC", "POS", "HYPH", ",", ".", ":", "``", "''", "-LRB-", "-RRB-"})


@dataclass(slots=True, eq=False)
class Entity:
    """The mentions that the sieves have joined so far."""

    phrases: list[Phrase]
    attributes: Attributes
    words: set[str]  # its noun phrases' content words
    heads: set[str]


@dataclass(frozen=True, slots=True)
class Pair:
    """What a sieve decides on: a mention and a candidate antecedent, each with its entity so far."""

    mention: Phrase
    antecedent: Phrase
    entity: Entity
    other: Entity
    discourse: Discourse


class Entities:
    """Says which entity each mention of a text belongs to."""

    def __init__(self, discourse: Discourse) -> None:
        self.discourse = discourse
        self._entities = list(map(_alone, discourse.phrases))

    def pair(self, mention: Phrase, antecedent: Phrase) -> Pair:
        entities = self._entities
        return Pair(mention, antecedent, entities[mention.index], entities[antecedent.index], self.discourse)

    def merge(self, pair: Pair) -> None:
        smaller, larger = sorted((pair.entity, pair.other), key=lambda entity: len(entity.phrases))
        larger.phrases += smaller.phrases
        larger.attributes = larger.attributes.merged(smaller.attributes)
        larger.words |= smaller.words
        larger.heads |= smaller.heads
        for phrase in smaller.phrases:
            self._entities[phrase.index] = larger


def _alone(phrase: Phrase) -> Entity:
    if phrase.kind == Kind.PRONOUN:
        return Entity([phrase], phrase.attributes, set(), set())
    words = {node.lower for node in phrase.nodes if node.tag not in _FUNCTION_TAGS}
    return Entity([phrase], phrase.attributes, words, {phrase.head.lower})
