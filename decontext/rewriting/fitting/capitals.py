"""Capitals follow the place that a phrase moves to."""

from decontext.lexicon import PRONOUNS
from decontext.rewriting.analysis import english, slot
from decontext.rewriting.antecedents import Choice
from decontext.rewriting.fitting.fragments import Fragment

_DETERMINERS = ("the", "your", "my", "our")
_OTHER_DETERMINERS = PRONOUNS | english.QUANTIFIERS | {"a", "an", "another", "both", "some", "such"}


def has_positional_capital(choice: Choice) -> bool:
    """Whether the antecedent's first word would be in lower case elsewhere in a sentence."""
    passage, index = choice.passage, choice.antecedent.first
    word, following = passage.words[index], passage.word_at(index, 1)
    if not word.text[0].isupper() or word.text == "I":
        return False
    if not passage.opens_sentence(index):
        # A line in title case, though nothing marks it as a heading: "Replace The Air Filter".
        return word.form in _DETERMINERS and all(other.text.istitle() for other in passage.before(index))
    if word.form in _DETERMINERS or (word.form in _OTHER_DETERMINERS and word.tag in ("DT", "PRP$", "PDT")):
        return True
    if word.form in english.PROPER_ADJECTIVES or len(word.text) == 1 or word.text.endswith("."):
        return False
    # How the writer spells the word elsewhere is better evidence than its tag.
    capitalised, plain = word.text in passage.inner_spellings, word.form in passage.inner_spellings
    is_lettered = len(following.text) == 1 and following.text != "I"  # "Micro B"
    opens_title = following.text[:1].isupper() and (
        word.is_name or is_lettered or (following.text.istitle() and not following.is_name)
    )
    if opens_title or capitalised != plain:
        return plain and not opens_title
    is_product = word.form in english.PRODUCTS and len(choice.antecedent.words) == 1
    is_label = word.is_noun and following.text[:1].isdigit()  # "Article 6"
    return not (word.is_name or is_product or is_label)


def is_never_capitalised(choice: Choice) -> bool:
    """Whether the antecedent is one word that opened its sentence in small letters, as "npm" does."""
    passage, phrase = choice.passage, choice.antecedent
    return len(phrase.words) == 1 and phrase.words[0].text.islower() and not passage.before(phrase.first)


def capitalise_for(choice: Choice, fragments: list[Fragment]) -> list[Fragment]:
    """Give the paste a capital if it opens a sentence."""
    passage, first = choice.passage, choice.mention.words[0]
    after_abbreviation = slot.previous_word(choice).text.endswith(".")
    had_capital = first.text[0].isupper() and (passage.opens_sentence(choice.mention.first) or after_abbreviation)
    # A name's capital says nothing about its place, so it counts only where no word comes before it.
    if first.is_name:
        had_capital &= all(word.is_punctuation for word in passage.before(choice.mention.first))
    if had_capital or _follows_a_stop(choice):
        return [fragments[0].with_initial(fragments[0].text[0].title()), *fragments[1:]]
    return fragments


def _follows_a_stop(choice: Choice) -> bool:
    earlier = choice.passage.words[max(choice.mention.first - 2, 0) : choice.mention.first]
    is_stop = len(earlier) == 2 and earlier[1].text in (".", "?", "!") and earlier[0].form not in ("etc", "eg", "ie")
    return is_stop and not slot.previous_word(choice).text
