"""What a mention is made of: its core, head, type and number. All of it is read from tags, without a parse."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from decontext.lexicon import PRONOUNS
from decontext.rewriting.analysis import english
from decontext.rewriting.analysis.passage import Passage
from decontext.rewriting.analysis.word import Word

_MODIFIER_TAGS = frozenset({"JJ", "JJR", "JJS", "CD", "VBN", "VBG", "RB", "RBS", "RBR", "HYPH", "AFX", "$"})
_OPENING_MARKS = frozenset("\"“'‘([")
_NEVER_DETERMINERS = english.EMPTY_HEADS - {"this", "that", "these", "those", "some", "one", "both", "another"}
_BREAKS = frozenset(",;:([")


class MentionType(IntEnum):
    """The types of mention, in rising order of Lee et al.'s preference. A verb is never an antecedent."""

    VERB = 0
    PRONOUN = 1
    COMMON = 2
    PROPER = 3


@dataclass(frozen=True)
class TaggedPhrase:
    """A mention as words `first` to `end` of a passage, without stray punctuation or its own 's."""

    span: tuple[int, int]  # the mention as found
    first: int
    end: int
    words: tuple[Word, ...]
    type: MentionType
    possessive: bool  # an 's follows that belongs to the mention

    @cached_property
    def rank(self) -> tuple[MentionType, int]:
        """The phrase's worth as an antecedent: its type first, then its length."""
        return self.type, count_words(self.words)

    @property
    def sentence(self) -> int:
        return self.words[0].sentence

    @cached_property
    def core(self) -> tuple[Word, ...]:
        return self.words[: core_length(self.words)]

    @cached_property
    def head(self) -> Word:
        return find_head(self.words)


def read_phrase(passage: Passage, start: int, end: int) -> TaggedPhrase | None:
    """Analyse a visible span. Return None if it holds no word, cuts protected text, or runs on from the title."""
    first, last = passage.locate(start, end)
    words = passage.words
    while first < last and _is_stray(words[first], opening=True):
        first += 1
    possessive = False
    while first < last and (
        _is_stray(words[last - 1], opening=False) or (last - first > 1 and words[last - 1].form == "'s")
    ):
        if words[last - 1].form == "'s" and _is_part_of_name(passage, last - 1):
            break
        last -= 1
        possessive = _marks_possession(passage, last)
    if start >= end or first >= last or passage.view.in_title(start) != passage.view.in_title(end - 1):
        return None
    inside = tuple(words[first:last])
    if (inside[0].protected and start > inside[0].start) or (inside[-1].protected and end < inside[-1].end):
        return None
    mention_type = MentionType.VERB if len(inside) == 1 and _is_imperative(passage, first) else _type(inside)
    return TaggedPhrase((start, end), first, last, inside, mention_type, possessive)


def count_words(words: Sequence[Word]) -> int:
    """Count words as a reader does: "cast-iron" and "Bob's" are one each."""
    return sum(index == 0 or word.start != words[index - 1].end for index, word in enumerate(words))


def core_length(words: Sequence[Word]) -> int:
    """How many words come before the first modifier that follows the head."""
    seen_noun = False
    for index, word in enumerate(words):
        if index and _ends_core(words, index, seen_noun):
            return index
        glued = index + 1 < len(words) and joins_compound(words, index + 1) and words[index + 1].start == word.end
        is_nominal = word.is_noun or word.form in _NEVER_DETERMINERS
        seen_noun = (
            (seen_noun or is_nominal) and not glued and word.form not in (*english.COORDINATORS, "'s", "'", ",")
        )
    return len(words)


def find_head(words: Sequence[Word]) -> Word:
    core = [word for word in words[: core_length(words)] if not word.is_punctuation] or list(words)
    for index, word in enumerate(core[1:], 1):
        if word.form == "of":  # only a name keeps "of" in its core
            return core[index - 1]
    if len(core) > 1 and core[-2].is_noun and core[-1].text[0].isdigit():
        return core[-2]  # "Windows 7"
    return core[-1]


def is_coordination(words: Sequence[Word]) -> bool:
    """Whether the core joins nouns by "and" or "or"."""
    core = words[: core_length(words)]
    return any(
        word.form in ("and", "or", "and/or")
        and (core[index].is_noun or any(other.tag == "DT" for other in core[index + 2 : index + 3]))
        for index, word in enumerate(core[1:])
    )


def is_plural(words: Sequence[Word]) -> bool | None:
    """Whether the phrase is plural, or None where the tags do not tell."""
    head = find_head(words)
    if words[0].form in ("these", "those", "both", "several"):
        return True
    if words[0].form in ("a", "an", "this", "that", "another") and not is_coordination(words):
        return False
    if is_coordination(words) and any(word.form == "and" for word in words[: core_length(words)]):
        return True
    is_nation = head.form in english.PROPER_ADJECTIVES and head.form.endswith(("sh", "ch", "ese", "ss"))
    if head.form in english.UNMARKED_PLURALS or (is_nation and len(words) == 2 and words[0].form == "the"):
        return True
    if head.tag == "NNS" and words[0].text.endswith("."):
        return None  # a Latin name, such as "E. coli"
    if head.tag == "NNS" or (head.tag == "NNPS" and not head.text.islower()):  # a name in small letters is a slip
        return True if head.form.endswith(english.PLURAL_ENDINGS) else None
    if (head.text.islower() or not head.is_name) and english.looks_plural(head.form):
        return True  # a tagger's slip here would put a singular verb after a plural
    return False if head.is_noun or head.form == "one" else None


def starts_noun_phrase(words: Sequence[Word]) -> bool:
    """Whether the words open with modifiers and a noun, as they must after a possessive."""
    for index, word in enumerate(words):
        if word.is_noun or word.form == "own":
            return True
        joins = index > 0 and word.form in (",", "and", "or", "/") and words[index - 1].tag in _MODIFIER_TAGS
        hyphenated = index > 0 and words[index - 1].text == "-"
        if word.form == "not" or not (
            word.tag in _MODIFIER_TAGS or word.text in _OPENING_MARKS or joins or hyphenated
        ):
            return False
    return False


def _ends_core(words: Sequence[Word], index: int, seen_noun: bool) -> bool:
    """Whether a modifier that follows the head starts at this word."""
    word, previous = words[index], words[index - 1]
    following = words[index + 1] if index + 1 < len(words) else None
    if word.start == previous.end and (joins_compound(words, index) or previous.text in ("-", "/", "–")):
        return False  # inside a compound
    if word.text == ",":
        return not is_list_comma(words, index)
    if word.text in _BREAKS or word.text in english.DASHES:
        return True
    if word.form == "of" and previous.is_name and following is not None and following.is_name:
        return False
    if word.form in english.PREPOSITIONS or word.form in ("like", "as", "than"):
        return word.text == word.form or word.tag == "IN"
    if word.form in english.RELATIVES:
        return previous.form not in english.COORDINATORS
    if not seen_noun:
        return word.tag == "PRP"
    if word.tag in ("VBN", "VBG", "VBD", "JJ"):
        # Between two nouns it is part of a compound: "a beer brewing kit". A participle with a bare object is rarer.
        names = following is not None and following.is_name
        return names or word.form in ("called", "named") or not starts_noun_phrase(words[index:])
    if previous.tag == "NNS" and word.is_name and not word.protected:
        return True  # "the times Joey had"
    return word.is_verb or word.tag in ("DT", "PRP", "PRP$", "IN", "TO", "RB", "WDT", "WP", "WRB", "EX")


def joins_compound(words: Sequence[Word], index: int) -> bool:
    """Whether the word is a hyphen, or the dash between two names in "the Vickrey–Clarke auction"."""
    if words[index].text != "–":
        return words[index].text == "-"
    return (
        index + 1 < len(words) and words[index + 1].start == words[index].end and not words[index + 1].text.islower()
    )


def is_list_comma(words: Sequence[Word], index: int) -> bool:
    """Whether the comma joins adjectives or the items of a list, and so opens no aside."""
    rest = words[index + 1 :]
    if not rest or rest[0].form in english.RELATIVES or rest[0].form in ("such", "like", "including", "especially"):
        return False
    if words[index - 1].tag in ("JJ", "JJR", "JJS", "VBN") and starts_noun_phrase(rest):
        return True
    for position, word in enumerate(rest):
        if word.form in ("and", "or", "&"):
            if position == 0:  # ", and" ends a list only if an earlier comma began one
                return any(earlier.text == "," for earlier in words[:index])
            # "Ann, a baker and cook" is an apposition: the items of a list look alike.
            follows_item = rest[position - 1].is_noun or rest[position - 1].text == ","
            is_named_first = words[index - 1].is_name and not _has_determiner(words) and _has_determiner(rest)
            # So is "the two leads, Ann and Bob".
            is_named_second = words[index - 1].tag == "NNS" and rest[0].is_name and _has_determiner(words)
            return follows_item and not (is_named_first or is_named_second)
        if word.is_verb or word.tag in ("IN", "TO", "WDT", "WP", "PRP") or word.text in _BREAKS - {","}:
            return False
    return False


def _has_determiner(words: Sequence[Word]) -> bool:
    return words[0].tag in ("DT", "PRP$")


def _type(words: Sequence[Word]) -> MentionType:
    forms = [word.form for word in words if not word.is_punctuation and word.form not in ("or", "and", "all", "both")]
    if all(form in PRONOUNS for form in forms) and words[0].text not in ("US", "IT"):
        return MentionType.PRONOUN
    takes_object = len(words) > 1 and words[1].tag in ("DT", "PRP", "PRP$", "IN", "TO", "RP")
    if (words[0].is_verb and (len(words) == 1 or takes_object)) or words[0].tag in ("TO", "MD"):
        return MentionType.VERB
    return MentionType.PROPER if find_head(words).is_name else MentionType.COMMON


def _is_imperative(passage: Passage, index: int) -> bool:
    """Whether an object shows the word to be a verb, as in "Knead the dough", which a tagger may take for a name."""
    takes_object = passage.word_at(index, 1).form in ("the", "a", "an", "your")
    return takes_object and passage.words[index].form not in PRONOUNS and not passage.word_at(index, -1).text


def _is_stray(word: Word, *, opening: bool) -> bool:
    kept = "$£€#@" if opening else "%+#"
    return word.is_punctuation and word.text not in kept and (word.text.isascii() or word.text in "“”‘’«»…–—•")


def _marks_possession(passage: Passage, index: int) -> bool:
    word, previous = passage.words[index], passage.word_at(index, -1)
    if word.form == "'":
        return previous.form.endswith("s") and previous.end == word.start and passage.quotations[index - 1] is None
    return word.form == "'s"


def _is_part_of_name(passage: Passage, index: int) -> bool:
    """Whether an 's belongs to a name and has nothing possessed after it, as in "McDonald's is closed"."""
    following = passage.word_at(index, 1)
    owns_nothing = following.tag in ("", "VBZ", "VBD", "MD", "IN", "CC", "TO", ".", ",", ":")
    return passage.word_at(index, -1).is_name and passage.words[index].tag != "VBZ" and owns_nothing
