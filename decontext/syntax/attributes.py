"""Number, gender, animacy and person. Each is the set of values that a mention allows, as bit flags."""

from collections.abc import Sequence
from dataclasses import dataclass

from decontext.syntax.tree import Node
from decontext.syntax.word_lists import word_lists

SINGULAR, PLURAL, ANY_NUMBER = 1, 2, 3
MALE, FEMALE, NEUTER, ANY_GENDER = 1, 2, 4, 7
ANIMATE, INANIMATE, ANY_ANIMACY = 1, 2, 3
FIRST, SECOND, THIRD = 1, 2, 4


@dataclass(frozen=True, slots=True)
class Attributes:
    """The number, gender, animacy and person that a mention may have."""

    number: int = ANY_NUMBER
    gender: int = ANY_GENDER
    animacy: int = ANY_ANIMACY
    person: int = THIRD

    def agrees_with(self, other: "Attributes") -> bool:
        return bool(
            self.number & other.number
            and self.gender & other.gender
            and self.animacy & other.animacy
            and self.person & other.person
        )

    def merged(self, other: "Attributes") -> "Attributes":
        """An entity allows what both of its parts allow. Where they clash, it allows either's values."""
        return Attributes(
            self.number & other.number or self.number | other.number,
            self.gender & other.gender or self.gender | other.gender,
            self.animacy & other.animacy or self.animacy | other.animacy,
            self.person & other.person or self.person | other.person,
        )


_PARADIGMS = {
    "i me my mine myself": Attributes(SINGULAR, MALE | FEMALE, ANIMATE, FIRST),
    "we us our ours ourselves": Attributes(PLURAL, ANY_GENDER, ANIMATE, FIRST),
    "you your yours yourself yourselves": Attributes(ANY_NUMBER, ANY_GENDER, ANIMATE, SECOND),
    "he him his himself": Attributes(SINGULAR, MALE, ANIMATE),
    "she her hers herself": Attributes(SINGULAR, FEMALE, ANIMATE),
    "it its itself this that": Attributes(SINGULAR, NEUTER, INANIMATE),
    "they them their theirs themselves themself these those": Attributes(PLURAL),
}
PRONOUN_ATTRIBUTES = {word: attributes for words, attributes in _PARADIGMS.items() for word in words.split()}

_BY_KIND = {
    "person": (MALE | FEMALE, ANIMATE),
    "male": (MALE, ANIMATE),
    "female": (FEMALE, ANIMATE),
    "either": (ANY_GENDER, ANY_ANIMACY),
}
_TITLES = dict.fromkeys(("mr", "sir", "lord"), "male") | dict.fromkeys(("mrs", "ms", "miss", "dame"), "female")
_OTHER_NOUNS = dict.fromkeys(
    "someone somebody anyone anybody everyone everybody nobody people children".split(), "person"
)
_OTHER_NOUNS |= dict.fromkeys(("man", "men", "guy"), "male") | dict.fromkeys(("women", "queen"), "female")


def noun_attributes(head: Node, core: Sequence[Node]) -> Attributes:
    """`core` is the phrase up to its head."""
    kind = _name_kind(head, core) if head.tag.startswith("NNP") else _noun_kind(head)
    gender, animacy = _BY_KIND.get(kind, (NEUTER, INANIMATE)) if kind else (ANY_GENDER, ANY_ANIMACY)
    if head.tag in ("NNS", "NNPS"):
        number = ANY_NUMBER if head.tag == "NNPS" and head.entity else PLURAL
    elif head.tag == "CD":
        number = SINGULAR if head.lower == "one" or head.text.isdigit() else PLURAL
    else:
        number = ANY_NUMBER if kind == "organisation" else SINGULAR  # a company is "it" or "they"
    return Attributes(number, gender, animacy)


def _noun_kind(head: Node) -> str | None:
    if head.lower in ("one", "ones"):
        return None
    word, nouns = head.lower, word_lists().nouns
    stems = [word[:-1], word[:-2], word[:-3] + "y"] if head.tag == "NNS" else []
    return _OTHER_NOUNS.get(word) or next((nouns[stem] for stem in (word, *stems) if stem in nouns), "thing")


def _name_kind(head: Node, core: Sequence[Node]) -> str | None:
    """None: the name could be anything's."""
    if head.entity == "ORG":
        return "organisation"
    if head.entity not in ("", "PERSON"):
        return "thing"
    lists = word_lists()
    names = [node.lower.rstrip(".") for node in core if node.tag.startswith("NNP")]
    for name in names:
        if sex := _TITLES.get(name) or lists.first_names.get(name):
            return sex
        if (sex := _OTHER_NOUNS.get(name) or lists.nouns.get(name)) in ("male", "female"):  # "Queen", "Father"
            return sex
    return "person" if head.entity == "PERSON" else lists.nouns.get(head.lower)
