"""Sieve 1: who is speaking."""

from decontext.resolvers.rule_based.sieves.entities import Pair
from decontext.syntax.attributes import FIRST, SINGULAR, THIRD


def speaker_match(pair: Pair) -> bool:
    """One speaker's I, we or you is always the same, and an I in a quotation is whoever is quoted."""
    speakers = pair.discourse.speakers
    for quoted, other in ((pair.mention, pair.antecedent), (pair.antecedent, pair.mention)):
        is_i = (quoted.attributes.person, quoted.attributes.number) == (FIRST, SINGULAR)
        if is_i and speakers.get(quoted.speaker) is other:
            return True
    mention, antecedent = pair.mention, pair.antecedent
    return (
        mention.attributes.person != THIRD
        and mention.attributes == antecedent.attributes
        and speakers.get(mention.speaker, mention.speaker) == speakers.get(antecedent.speaker, antecedent.speaker)
    )
