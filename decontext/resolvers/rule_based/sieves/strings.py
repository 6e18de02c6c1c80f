"""Sieves 2 and 3: the same words."""

from decontext.resolvers.rule_based.sieves.entities import Pair


def exact_match(pair: Pair) -> bool:
    return pair.mention.text == pair.antecedent.text


def relaxed_match(pair: Pair) -> bool:
    """Equal once a clause or an apposition after the head is dropped. Two different tails still tell them apart."""
    shorter, longer = sorted((pair.mention, pair.antecedent), key=lambda phrase: len(phrase.text))
    tails = longer.head.dependents("relcl", "acl", "appos")
    return shorter.text == longer.core and bool(tails)
