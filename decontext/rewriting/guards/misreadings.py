"""Pastes that would be grammatical, but would read as something else. A rule returns True where the mention stays."""

from collections.abc import Callable

from decontext.rewriting.analysis import slot
from decontext.rewriting.analysis.phrase import is_coordination, starts_noun_phrase
from decontext.rewriting.antecedents import Choice
from decontext.rewriting.fitting import trimming

_CONTRASTING = frozenset("different similar separate".split())
_HAD_IN_IDIOMS = frozenset(
    "roots origins origin place limits uses merits moments way ups advantages drawbacks".split()
)


def plural_of_a_letter(choice: Choice) -> bool:
    """The antecedent's 's makes a plural, as in "my y's" and "the 1990's", and would be lost."""
    last, is_many = choice.antecedent.words[-1].text, slot.pronoun(choice).startswith("the")
    return is_many and choice.antecedent.possessive and (len(last) == 1 or last.isdigit())


def indefinite_by_contrast(choice: Choice) -> bool:
    """The antecedent has no definite form, like "a different machine"."""
    words = choice.antecedent.words
    return len(words) > 2 and words[0].form == "a" and words[1].form in _CONTRASTING


def loses_a_conjunct(choice: Choice) -> bool:
    """The pronoun covers both of "the owner, or the staff", but the second would be trimmed like an aside."""
    words = choice.antecedent.words
    kept = trimming.trim(words)
    rest = [word.form for word in words if kept and word.start >= kept[-1].end]
    is_cut = rest[:1] == [","] and rest[1:2] in (["and"], ["or"]) and not is_coordination(kept)
    return is_cut and slot.pronoun(choice).startswith("the")


def possessive_in_an_idiom(choice: Choice) -> bool:
    """The pronoun is part of an idiom such as "has its roots in", which does not survive a name in the middle."""
    follows_have = slot.previous_word(choice).form in ("has", "have", "had", "having")
    return follows_have and slot.pronoun(choice) in ("its", "their") and slot.next_word(choice).form in _HAD_IN_IDIOMS


def its_in_a_list(choice: Choice) -> bool:
    """The writer typed "it's" for "its" in a list of noun phrases: "the market, it's growth, your rivals"."""
    if slot.pronoun(choice) != "it" or slot.previous_word(choice).text != "," or slot.contraction(choice) is None:
        return False
    rest = slot.following(choice)[1:]
    after = next((word for word in rest if not word.is_noun), None)
    return starts_noun_phrase(rest[:1]) and after is not None and after.form in (",", "and")


def repeats_its_own_clause(choice: Choice) -> bool:
    """The paste would say the same twice: "since boats that don't float don't float"."""
    phrase = choice.antecedent
    clause = [word.form for word in trimming.trim(phrase.words)[len(phrase.core) + 1 :]]
    return len(clause) > 1 and [word.form for word in slot.following(choice)[: len(clause)]] == clause


MISREADINGS: tuple[Callable[[Choice], bool], ...] = (
    plural_of_a_letter,
    indefinite_by_contrast,
    loses_a_conjunct,
    possessive_in_an_idiom,
    its_in_a_list,
    repeats_its_own_clause,
)
