"""Sieve 4: constructions that state an identity."""

from decontext.resolvers.rule_based.sieves.entities import Pair
from decontext.syntax.attributes import ANIMATE
from decontext.syntax.discourse import acronym
from decontext.syntax.phrases import Kind, Phrase
from decontext.syntax.word_lists import word_lists


def precise_constructs(pair: Pair) -> bool:
    return is_attribute(pair) or is_acronym(pair) or is_demonym(pair)


def is_attribute(pair: Pair) -> bool:
    """The mention describes its antecedent instead of referring to it, so post-processing drops it."""
    return is_apposition(pair) or is_predicate(pair) or is_role(pair) or is_relative_pronoun(pair)


def is_apposition(pair: Pair) -> bool:
    """As in "Ann Lee, our pilot", but not "Paris, Texas"."""
    head, other = pair.mention.head, pair.antecedent.head
    places = head.entity == other.entity == "GPE"
    return head.relation == "appos" and head.parent is other and not places and _agree(pair)


def is_predicate(pair: Pair) -> bool:
    """As in "Ann Lee is our pilot". A pronoun subject would gain a noun that only describes it."""
    head, subject = pair.mention.head, pair.antecedent.head
    verb = head.parent
    if (head.relation, subject.relation) != ("attr", "nsubj") or verb is None or verb is not subject.parent:
        return False
    return not verb.dependents("neg") and pair.antecedent.kind != Kind.PRONOUN and _agree(pair)


def is_role(pair: Pair) -> bool:
    """A role before a name: "actress Ann Lee"."""
    role, name = pair.mention, pair.antecedent
    return (
        name.head.entity == "PERSON"
        and role.head.parent is name.head
        and role.last < name.head.index
        and role.head.relation in ("compound", "nmod", "appos")
        and role.attributes.animacy == ANIMATE
    )


def is_relative_pronoun(pair: Pair) -> bool:
    verb = pair.mention.head.parent
    return pair.mention.head.tag in ("WDT", "WP") and verb is not None and verb.parent is pair.antecedent.head


def is_acronym(pair: Pair) -> bool:
    def abbreviates(short: Phrase, long: Phrase) -> bool:
        return short.head.text == acronym(long) and short.text.removeprefix("the ") == short.head.lower

    return abbreviates(pair.mention, pair.antecedent) or abbreviates(pair.antecedent, pair.mention)


def is_demonym(pair: Pair) -> bool:
    """As with "Israel" and "Israeli"."""
    first, second, places = pair.mention.text, pair.antecedent.text, word_lists().demonyms
    return places.get(first) == second or places.get(second) == first


def _agree(pair: Pair) -> bool:
    return pair.entity.attributes.agrees_with(pair.other.attributes)
