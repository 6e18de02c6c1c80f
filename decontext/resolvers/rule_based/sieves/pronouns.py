"""Sieve 10: pronouns, by agreement and nearness."""

from dataclasses import replace

from decontext.lexicon import DEMONSTRATIVES, REFLEXIVES
from decontext.resolvers.rule_based.sieves.entities import Pair
from decontext.syntax.attributes import ANIMATE, ANY_GENDER, ANY_NUMBER, FEMALE, MALE, PLURAL, THIRD
from decontext.syntax.discourse import governor
from decontext.syntax.phrases import Kind, Phrase
from decontext.syntax.tree import Node

_FURTHEST, _FURTHEST_IF_NEW = 3, 1  # sentences
_RIVALS = 6  # of an entity's mentions, the last few are enough to find a co-argument
_NOT_REFERRING = frozenset({"attr", "npadvmod", "compound", "nmod", "appos"})
_SUBJECTS = ("nsubj", "nsubjpass")
_SHARING_A_SUBJECT = frozenset({"xcomp", "conj", "advcl", "pcomp", "prep"})
_SETTINGS = frozenset("in at on by during through from as within after before under over".split())
_SHELL_NOUNS = frozenset(
    "way ways reason thing things time times sense care lot bit case cases point part problem question answer fact "
    "end kind side rest need chance difference order place year years day days hours months minutes weeks".split()
)


def pronoun_match(pair: Pair) -> bool:
    mention, antecedent = pair.mention, pair.antecedent
    return (
        mention.attributes.person == THIRD
        and mention.text not in DEMONSTRATIVES  # these mostly stand for a clause
        and mention.head.sentence - antecedent.head.sentence <= _FURTHEST
        and can_be_pronominalised(antecedent)
        and agrees(pair)
        and (len(pair.other.phrases) > 1 or (is_prominent(antecedent, mention) and not is_vague(mention)))
        and (
            mention.text in REFLEXIVES
            or not any(are_coarguments(mention, other) for other in (antecedent, *pair.other.phrases[-_RIVALS:]))
        )
    )


def agrees(pair: Pair) -> bool:
    """A person of unstated gender, such as "the user", may be "they"."""
    own, other = pair.antecedent.attributes, pair.other.attributes
    is_anyone = pair.antecedent.kind == Kind.COMMON and (own.animacy, own.gender) == (ANIMATE, MALE | FEMALE)
    if is_anyone and pair.mention.attributes.number == PLURAL:
        other = replace(other, number=ANY_NUMBER)
    return pair.entity.attributes.agrees_with(other)


def can_be_pronominalised(phrase: Phrase) -> bool:
    head = phrase.head
    return head.relation not in _NOT_REFERRING and head.entity not in ("DATE", "TIME") and head.tag[0] != "W"


def is_prominent(phrase: Phrase, pronoun: Phrase) -> bool:
    """Whether a phrase that has been mentioned only once stands out enough for this pronoun."""
    head, distance = phrase.head, pronoun.head.sentence - phrase.head.sentence
    if pronoun.attributes.animacy == ANIMATE:
        return phrase.kind != Kind.PROPER or head.entity == "PERSON" or phrase.attributes.gender != ANY_GENDER
    if head.relation == "pobj" and head.parent is not None:
        is_bare = head.tag == "NN" and len(phrase.nodes) == 1 and head.parent.lower != "of"  # "by hand"
        if is_bare or (pronoun.text.startswith("it") and (distance > 0 or head.parent.lower in _SETTINGS)):
            return False
    return distance <= _FURTHEST_IF_NEW and head.lower not in _SHELL_NOUNS


def is_vague(pronoun: Phrase) -> bool:
    """An "it" that mostly means the matter at hand: "it is like", "it's because", "think about it", "it takes"."""
    it, verb = pronoun.head, pronoun.head.parent
    if pronoun.text != "it" or verb is None:
        return False
    if it.relation == "nsubj" and verb.lower in ("is", "'s", "was", "be"):
        return not verb.dependents("acomp", "attr")
    return verb.lower == "about" or (it.relation == "nsubj" and verb.lower in ("take", "takes", "make", "makes"))


def are_coarguments(first: Phrase, second: Phrase) -> bool:
    """In "the pump moves it", "the pump starts to move it" and "the pump makes it loud", "it" is not the pump."""
    verb = governor(first)
    if verb is not None and verb is governor(second):
        return True
    if second.head.relation not in _SUBJECTS or first.head.relation == "poss":
        return False
    if first.head.relation == "nsubj":
        verb = _small_clause_verb(first.head)
    while verb is not None and verb is not second.head.parent:
        verb = verb.parent if verb.relation in _SHARING_A_SUBJECT and not verb.dependents(*_SUBJECTS) else None
    return verb is not None


def _small_clause_verb(subject: Node) -> Node | None:
    """The parser makes "it" the subject of "loud" in "makes it loud"; for binding it is an object."""
    predicate = subject.parent
    if predicate is None or predicate.relation != "ccomp" or predicate.dependents("aux", "auxpass"):
        return None
    return None if predicate.tag in ("VBZ", "VBD", "VBP") else predicate.parent
