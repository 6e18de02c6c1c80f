"""Sieves 5 to 9: the same head word, under ever weaker conditions."""

from decontext.resolvers.rule_based.sieves.entities import Pair
from decontext.syntax.phrases import Kind, Phrase

_PLACES = frozenset({"GPE", "LOC"})
_DIRECTIONS = frozenset("north south east west northern southern eastern western upper lower".split())


def strict_head_match_a(pair: Pair) -> bool:
    return _shares_head(pair) and _words_are_included(pair) and _modifiers_fit(pair)


def strict_head_match_b(pair: Pair) -> bool:
    return _shares_head(pair) and _words_are_included(pair)


def strict_head_match_c(pair: Pair) -> bool:
    return _shares_head(pair) and _modifiers_fit(pair)


def proper_head_match(pair: Pair) -> bool:
    """Names with one head, unless other names, places or numbers in them tell them apart."""
    mention, antecedent = pair.mention, pair.antecedent
    if not mention.kind == antecedent.kind == Kind.PROPER or mention.head.lower != antecedent.head.lower:
        return False
    own, others = _names(mention), _names(antecedent)
    return (own <= others or others <= own) and _qualifiers(mention) == _qualifiers(antecedent)


def relaxed_head_match(pair: Pair) -> bool:
    """The head is any word of the antecedent's entity, and both are named entities of one type."""
    head = pair.mention.head
    return (
        pair.mention.kind == pair.antecedent.kind == Kind.PROPER
        and head.entity == pair.antecedent.head.entity != ""
        and head.lower in _names(pair.antecedent)
        and _words_are_included(pair)
        and pair.entity.attributes.agrees_with(pair.other.attributes)
    )


def _shares_head(pair: Pair) -> bool:
    lists_differ = (pair.mention.kind == Kind.LIST) != (pair.antecedent.kind == Kind.LIST)
    return pair.mention.head.lower in pair.other.heads and not lists_differ


def _words_are_included(pair: Pair) -> bool:
    return pair.entity.words <= pair.other.words


def _modifiers_fit(pair: Pair) -> bool:
    """The mention brings no new noun, adjective, number or owner."""
    modifiers = {node.lower for node in pair.mention.nodes if node.tag.startswith(("NN", "JJ", "CD", "VB", "PRP$"))}
    known = {node.lower for node in pair.antecedent.nodes}
    return modifiers <= known and not (known - modifiers) & _DIRECTIONS


def _names(phrase: Phrase) -> set[str]:
    return {node.lower for node in phrase.nodes if node.tag.startswith("NNP") and node.index <= phrase.head.index}


def _qualifiers(phrase: Phrase) -> set[str]:
    return {
        node.lower
        for node in phrase.nodes
        if node is not phrase.head
        and (
            node.tag == "CD" or node.lower in _DIRECTIONS or (node.entity in _PLACES and phrase.head.entity in _PLACES)
        )
    }
