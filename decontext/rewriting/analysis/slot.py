"""The place that a mention fills in its sentence."""

from collections.abc import Sequence
from itertools import dropwhile

from decontext.rewriting.analysis import english
from decontext.rewriting.analysis.phrase import MentionType, starts_noun_phrase
from decontext.rewriting.analysis.word import NO_WORD, Word
from decontext.rewriting.antecedents import Choice

CONTRACTIONS = frozenset({"'s", "'d", "'re", "'ve", "'ll"})


def pronoun(choice: Choice) -> str:
    """Return the mention in lower case if it is a pronoun, else the empty string."""
    return choice.mention.words[0].form if choice.mention.type == MentionType.PRONOUN else ""


def previous_word(choice: Choice, distance: int = 1) -> Word:
    return choice.passage.word_at(choice.mention.first, -distance)


def next_word(choice: Choice, distance: int = 1) -> Word:
    return choice.passage.word_at(choice.mention.end - 1, distance)


def following(choice: Choice) -> list[Word]:
    """Return the rest of the sentence after the mention."""
    return choice.passage.after(choice.mention.end - 1)


def contraction(choice: Choice) -> Word | None:
    """The 's, 'd, 're, 've or 'll that leans on the pronoun."""
    word = next_word(choice)
    return (
        word if pronoun(choice) and word.form in CONTRACTIONS and word.start == choice.mention.words[-1].end else None
    )


def is_possessive(choice: Choice) -> bool:
    form = pronoun(choice)
    if form == "her":
        return _her_is_possessive(choice)
    if form:
        return form in ("his", "hers", "its", "their", "theirs")
    return choice.mention.possessive or (next_word(choice).form in ("'s", "'") and next_word(choice).tag == "POS")


def _her_is_possessive(choice: Choice) -> bool:
    """Whether "her" owns the noun after it. After a verb with two objects ("give her time") only the tag can tell."""
    rest = following(choice)
    if not starts_noun_phrase(rest) or rest[0].form in english.TIME_ADVERBIALS:
        return False
    takes_two = english.TWO_OBJECT_VERBS.fullmatch(previous_word(choice).form)
    return not takes_two or choice.mention.words[0].tag == "PRP$"


def follows_partitive(choice: Choice) -> bool:
    """Whether the mention is counted from, as in "two of them" or "each of them"."""
    quantity = previous_word(choice, 2)
    is_quantity = quantity.form in english.PARTITIVES or quantity.tag in ("CD", "JJS") or quantity.text == "%"
    return previous_word(choice).form == "of" and is_quantity and not is_possessive(choice)


def past_adverbs(words: Sequence[Word]) -> list[Word]:
    """Return the words from the first that is no adverb, or `NO_WORD` alone."""
    return list(dropwhile(lambda word: word.tag.startswith("RB") or word.form in ("not", "n't"), words)) or [NO_WORD]
