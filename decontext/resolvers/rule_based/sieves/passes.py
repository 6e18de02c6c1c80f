"""Running the sieves, from the most precise to the least."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from decontext.lexicon import THIRD_PERSON
from decontext.resolvers.rule_based.sieves import constructs, heads, pronouns, speakers, strings
from decontext.resolvers.rule_based.sieves.entities import Entities, Pair
from decontext.syntax.discourse import Discourse
from decontext.syntax.phrases import Kind, Phrase

_DEFINITE = frozenset("the this that these those".split())


@dataclass(frozen=True)
class Sieve:
    """One pass over the mentions, with its test for a link."""

    test: Callable[[Pair], bool]
    takes: Callable[[Phrase], bool]  # which mentions it tries to resolve
    nested: bool = False  # whether one of the two may contain the other


@dataclass(frozen=True)
class Link:
    """A mention, its antecedent and the sieve that joined them."""

    mention: Phrase
    antecedent: Phrase
    sieve: str
    case: str  # precision is measured for each case of a sieve
    is_attribute: bool


def _is_pronoun(phrase: Phrase) -> bool:
    return phrase.kind == Kind.PRONOUN and phrase.head.tag[0] != "W"


def _is_definite(phrase: Phrase) -> bool:
    """An indefinite or bare phrase brings in something new, so it can only start a chain."""
    if phrase.kind == Kind.PRONOUN or phrase.nodes[0].lower in ("a", "an"):
        return False
    is_named = phrase.head.tag.startswith("NNP") or phrase.head.entity == "DATE"
    return is_named or phrase.nodes[0].lower in _DEFINITE or bool(phrase.head.dependents("poss"))


SIEVES = (
    Sieve(speakers.speaker_match, lambda _: True),
    Sieve(strings.exact_match, _is_definite),
    Sieve(strings.relaxed_match, _is_definite),
    Sieve(constructs.precise_constructs, lambda _: True, nested=True),
    Sieve(heads.strict_head_match_a, _is_definite),
    Sieve(heads.strict_head_match_b, _is_definite),
    Sieve(heads.strict_head_match_c, _is_definite),
    Sieve(heads.proper_head_match, _is_definite),
    Sieve(heads.relaxed_head_match, _is_definite),
    Sieve(pronouns.pronoun_match, _is_pronoun),
)


def find_links(discourse: Discourse) -> list[Link]:
    """Only an entity's first mention looks for an antecedent, so each mention gets at most one link."""
    entities = Entities(discourse)
    links: dict[Phrase, Link] = {}
    for sieve in SIEVES:
        for mention in discourse.phrases:
            if mention not in links and not mention.pleonastic and sieve.takes(mention):
                passing = _passing(sieve, mention, entities)
                if pair := next(passing, None):
                    case = _case(pair, passing)
                    is_attribute = sieve.nested and constructs.is_attribute(pair)
                    links[mention] = Link(mention, pair.antecedent, sieve.test.__name__, case, is_attribute)
                    entities.merge(pair)
    return [links[phrase] for phrase in discourse.phrases if phrase in links]


def _passing(sieve: Sieve, mention: Phrase, entities: Entities) -> Iterator[Pair]:
    for antecedent in entities.discourse.candidates[mention.index]:
        if not antecedent.pleonastic and (sieve.nested or not mention.overlaps(antecedent)):
            pair = entities.pair(mention, antecedent)
            if pair.entity is not pair.other and sieve.test(pair):
                yield pair


def _case(pair: Pair, rest: Iterator[Pair]) -> str:
    """What sways a sieve's precision: the kind of mention and, for a pronoun, its antecedent's place and rivals."""
    mention, antecedent = pair.mention, pair.antecedent
    if mention.text not in THIRD_PERSON:
        return mention.kind.name.lower()
    form = "personal" if mention.text[:2] in ("he", "hi", "sh") else mention.text
    distance = min(mention.head.sentence - antecedent.head.sentence, 2)
    role = "pronoun" if antecedent.kind == Kind.PRONOUN else antecedent.head.relation[:5]
    rival = next((other.antecedent for other in rest if other.other is not pair.other), None)
    is_alone = rival is None or rival.head.sentence < antecedent.head.sentence
    return (
        f"{form} {distance} {role if role in ('pronoun', 'nsubj') else 'other'} {'alone' if is_alone else 'rivalled'}"
    )


def post_process(links: list[Link]) -> list[Link]:
    """Drop appositives, predicates and relative pronouns. What referred to one now refers to what it describes."""
    described: dict[Phrase, Phrase] = {}
    kept = []
    for link in links:
        antecedent = described.get(link.antecedent, link.antecedent)
        if link.is_attribute:
            described[link.mention] = antecedent
        elif not link.mention.overlaps(antecedent):
            kept.append(replace(link, antecedent=antecedent))
    return kept
