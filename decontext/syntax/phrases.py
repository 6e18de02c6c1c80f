"""Candidate mentions: pronouns, noun phrases and names, read off a parse."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from decontext.lexicon import DEMONSTRATIVES
from decontext.syntax.attributes import PLURAL, PRONOUN_ATTRIBUTES, Attributes, noun_attributes
from decontext.syntax.pleonastic import is_pleonastic
from decontext.syntax.tree import Node, Parse

_MODIFYING = frozenset("compound nmod amod nummod quantmod det predet advmod punct mark neg intj cc aux".split())
_ARGUMENTS = frozenset("nsubj nsubjpass dobj pobj dative".split())
_NUMERIC = frozenset("CARDINAL ORDINAL PERCENT MONEY QUANTITY".split())
_NAMED = frozenset("PERSON ORG GPE LOC FAC PRODUCT EVENT WORK_OF_ART LAW".split())
_OUTSIDE = frozenset(
    "punct dep parataxis intj meta mark advcl nsubj aux".split()
)  # attached, but no part of the phrase
_NO_HEADS = frozenset("etc etc. there hmm e.g. i.e. % example course fact instance".split())
_PAIRS = {")": "(", "]": "[", '"': '"'}
_LONGEST = 60  # words; a longer phrase is a parsing error, and is cut at its head


class Kind(IntEnum):
    """What kind of word heads a parsed mention."""

    PRONOUN = 0
    COMMON = 1
    PROPER = 2
    LIST = 3


@dataclass(slots=True, eq=False)
class Phrase:
    """A mention as the parser found it."""

    nodes: list[Node]
    head: Node
    kind: Kind
    attributes: Attributes
    pleonastic: bool = False
    speaker: int = 0  # 0 for the author, or else the number of the quotation
    index: int = 0  # in text order, an outer phrase first
    text: str = field(init=False)  # in small letters, without a final 's
    core: str = field(init=False)  # the same, up to the head

    def __post_init__(self) -> None:
        words = [node.lower for node in self.nodes if node.tag != "POS" or node is not self.nodes[-1]]
        self.text = " ".join(words)
        self.core = self.text if self.kind == Kind.LIST else " ".join(words[: self.head.index - self.first + 1])

    @property
    def first(self) -> int:
        return self.nodes[0].index

    @property
    def last(self) -> int:
        return self.nodes[-1].index

    @property
    def span(self) -> tuple[int, int]:
        return self.nodes[0].start, self.nodes[-1].end

    def overlaps(self, other: "Phrase") -> bool:
        return self.first <= other.last and other.first <= self.last


def find_phrases(parse: Parse) -> list[Phrase]:
    """Favours recall: a phrase that corefers with nothing is dropped later."""
    by_words: dict[tuple[int, int], Phrase] = {}
    for node in parse.nodes:
        for phrase in _phrases_headed_by(node, parse.nodes):
            by_words.setdefault((phrase.first, -phrase.last), phrase)
    phrases = [by_words[key] for key in sorted(by_words)]
    for index, phrase in enumerate(phrases):
        phrase.index = index
    return phrases


def _phrases_headed_by(head: Node, nodes: list[Node]) -> Iterator[Phrase]:
    if _is_pronoun(head):
        yield Phrase([head], head, Kind.PRONOUN, PRONOUN_ATTRIBUTES[head.lower], is_pleonastic(head))
    elif head.tag in ("WDT", "WP") and head.parent and head.parent.relation == "relcl":
        yield Phrase([head], head, Kind.PRONOUN, Attributes())
    elif _heads_a_phrase(head):
        conjuncts = [child for child in head.dependents("conj") if child.tag.startswith(("NN", "PRP", "CD"))]
        if conjuncts and head.relation != "conj":
            is_plural = not any(node.lower == "or" for node in head.dependents("cc"))
            attributes = Attributes(PLURAL) if is_plural else Attributes()
            yield Phrase(_extent(head, nodes, _OUTSIDE), head, Kind.LIST, attributes)
        yield _noun_phrase(head, _extent(head, nodes, _OUTSIDE | {"cc", "conj", "preconj"}))
    elif _is_role(head):
        yield _noun_phrase(head, _extent(head, nodes, _OUTSIDE))
    elif _ends_a_modifying_name(head, nodes):
        first = head.index
        while not nodes[first].opens_entity:
            first -= 1
        yield _noun_phrase(head, nodes[first : head.index + 1])


def _noun_phrase(head: Node, nodes: list[Node]) -> Phrase:
    attributes = noun_attributes(head, nodes[: head.index - nodes[0].index + 1])
    return Phrase(nodes, head, Kind.PROPER if head.tag.startswith("NNP") else Kind.COMMON, attributes)


def _is_pronoun(node: Node) -> bool:
    if node.lower in DEMONSTRATIVES:
        return node.tag == "DT" and node.relation in _ARGUMENTS and not node.children
    return (
        node.lower in PRONOUN_ATTRIBUTES and node.text not in ("US", "IT") and (node.lower, node.tag) != ("mine", "NN")
    )


def _heads_a_phrase(node: Node) -> bool:
    if node.relation in _MODIFYING or node.lower in _NO_HEADS or not any(map(str.isalnum, node.text)):
        return False
    if node.entity in _NUMERIC and node.tag == "CD":
        return False
    if node.tag in ("DT", "CD"):  # "those who wait", "1999"
        return node.relation in _ARGUMENTS and (node.tag == "CD" or node.lower in DEMONSTRATIVES)
    return node.tag.startswith("NN")


def _is_role(node: Node) -> bool:
    """As "actress" is in "actress Ann Lee"."""
    return node.tag == "NN" and not node.entity and node.parent is not None and node.parent.entity == "PERSON"


def _ends_a_modifying_name(node: Node, nodes: list[Node]) -> bool:
    """As "Heathrow" does in "the Heathrow staff"."""
    if node.entity not in _NAMED or node.relation not in ("compound", "nmod") or node.index + 1 == len(nodes):
        return False
    return nodes[node.index + 1].opens_entity or not nodes[node.index + 1].entity


def _is_misattached(child: Node, head: Node) -> bool:
    """In "ask Ann about the pump" the preposition is the verb's. A person's name seldom takes any but "of"."""
    return head.entity == "PERSON" and child.relation == "prep" and child.lower != "of"


def _extent(head: Node, nodes: list[Node], outside: frozenset[str]) -> list[Node]:
    """The head's subtree, up to the dependents that stand outside the phrase and without loose punctuation."""
    first = last = head.index
    for child in head.children:
        if child.index < head.index and child.relation not in outside:
            first = min(first, child.edge(0))
        elif child.index > head.index and child.relation != "punct":
            if child.relation in outside or _is_misattached(child, head):
                break
            last = max(last, child.edge(-1))
    if last - first >= _LONGEST:
        first, last = max(first, head.index - _LONGEST), head.index
    while first < head.index and nodes[first].relation == "punct":
        first += 1
    while last > head.index and nodes[last].relation == "punct":
        last -= 1
    if last + 1 < len(nodes) and (opening := _PAIRS.get(nodes[last + 1].text)):
        texts = [node.text for node in nodes[first : last + 1]]
        last += (texts.count(opening) + (opening != '"') * texts.count(nodes[last + 1].text)) % 2
    return nodes[first : last + 1]
