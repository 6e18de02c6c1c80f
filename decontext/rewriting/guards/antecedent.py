"""Antecedents that would be wrong or misread in the mention's place. A rule returns True where it does not fit."""

from collections.abc import Callable
from dataclasses import replace

from decontext.lexicon import FIRST_AND_SECOND_PERSON, THIRD_PERSON
from decontext.rewriting.analysis import english, slot
from decontext.rewriting.analysis.passage import REACH
from decontext.rewriting.analysis.phrase import MentionType, find_head, is_coordination, is_plural, starts_noun_phrase
from decontext.rewriting.antecedents import Choice
from decontext.rewriting.fitting import trimming
from decontext.rewriting.fitting.determiners import is_negated_indefinite, names_a_group, without_quantity

_THEY = ("they", "them", "their", "theirs")
_PLURAL_PRONOUNS = (*_THEY, "these", "those")
_SHE = ("she", "her", "hers")
_CONTRASTING = frozenset("different similar separate".split())


def quantified_antecedent(choice: Choice) -> bool:
    """The antecedent is quantified: "every guest gets their key" does not mean "every guest's key".

    Beyond its own clause, "many breweries" is a group that can be pointed at.
    """
    words = choice.antecedent.words
    if words[0].form in ("almost", "nearly", "not", "too", "very", "so") and len(words) > 1:
        words = words[1:]
    is_name = words[0].is_name and len(words) > 1
    counts_a_definite = words[0].form == "all" and len(words) > 1 and words[1].tag in ("DT", "PRP$")
    is_group = names_a_group(choice.antecedent.words) and not _in_one_clause(choice)
    if choice.passage.word_at(choice.antecedent.first, -1).text.lower() in ("no", "any", "every", "each"):
        return not words[0].is_name  # the span has left its quantifier out
    return words[0].form in english.QUANTIFIERS and not (is_name or counts_a_definite or is_group)


def empty_antecedent(choice: Choice) -> bool:
    """The antecedent names nothing to point at again: "someone", "whoever calls", "one of the pumps"."""
    phrase = choice.antecedent
    words = without_quantity(phrase.words)
    if words[0].form in english.WH_WORDS or any(
        word.form in english.EMPTY_HEADS - english.STAND_INS for word in phrase.core[-1:]
    ):
        return True
    head, rest = phrase.head, phrase.words[len(phrase.core) :]
    if words != phrase.words and words[0].form in THIRD_PERSON - {"their", "its", "his", "her"}:
        return True
    if head.form in english.STAND_INS:
        return phrase.words[0].form != "the"
    if [word.form for word in phrase.words] in (["a", "lot"], ["a", "bit"], ["a", "bunch"], ["a", "few"]):
        return True
    is_quantity = head.form in english.PARTITIVES or head.tag == "CD"
    is_numbered = len(phrase.core) > 1 and phrase.core[-2].is_noun and not rest  # "player three"
    return (
        words == phrase.words
        and is_quantity
        and not is_numbered
        and (not head.is_noun or (bool(rest) and rest[0].form == "of"))
    )


def address_antecedent(choice: Choice) -> bool:
    """The antecedent is a web address, which reads as noise when it is pasted."""
    return any(word.protected and word.protected.kind == "url" for word in choice.antecedent.core)


def clause_antecedent(choice: Choice) -> bool:
    """The antecedent has a main verb or lacks a nominal head, so it is no noun phrase."""
    phrase = choice.antecedent
    rest = phrase.words[len(phrase.core) :]
    opens_badly = phrase.words[0].tag in ("IN", "CC", "PRP", "EX") and phrase.words[0].form not in ("about", "over")
    opens_badly &= len(phrase.words) < 2 or phrase.words[1].text != "-"
    has_main_verb = bool(rest) and rest[0].tag in ("VBZ", "VBP", "MD") and not starts_noun_phrase(rest[1:])
    is_nominal = phrase.head.is_noun or (len(phrase.core) > 1 and phrase.words[0].tag in ("DT", "PRP$"))
    return opens_badly or has_main_verb or not is_nominal


def denied_antecedent(choice: Choice) -> bool:
    """The text denies that the thing is there, as in "I didn't see a sign", and goes on in the past."""
    nearby = (*choice.passage.before(choice.mention.first)[:3], *slot.following(choice)[:2])
    is_past = any(word.tag == "VBD" for word in nearby)
    return is_negated_indefinite(choice) and (is_past or slot.is_possessive(choice))


def bound_by_bare_plural(choice: Choice) -> bool:
    """A bare plural in the same clause binds the pronoun: in "cyclists forget their lights" each forgets their own.

    So it is in "people think they know". Only a subject binds "they" or "them".
    """
    antecedent, form = choice.antecedent, slot.pronoun(choice)
    is_bare = antecedent.type == MentionType.COMMON and antecedent.words[0].tag not in ("DT", "PRP$", "CD", "PDT")
    is_bare = (is_bare or names_a_group(antecedent.words)) and not any(word.tag == "POS" for word in antecedent.core)
    if form not in _THEY or not is_bare or is_plural(antecedent.words) is False:
        return False
    if (subject := choice.previous[-1]).words[0].form == "they" and slot.is_possessive(choice):
        return _in_one_clause(replace(choice, antecedent=subject))  # "they forget their lights"
    return _in_one_clause(choice) and (slot.is_possessive(choice) or _is_subject(choice))


def number_clash(choice: Choice) -> bool:
    """The numbers differ: a plural cannot stand for "it" or "he", and only a plural can follow "two of"."""
    words, form = without_quantity(choice.antecedent.words), slot.pronoun(choice)
    if form in ("them", "these", "those") and slot.follows_partitive(choice):
        return is_plural(words) is False or is_coordination(words)
    is_bare = choice.antecedent.type == MentionType.COMMON and all(word.tag in ("NN", "JJ") for word in words)
    if form == "they" and is_bare and is_plural(words) is False:
        return True  # "base year ... they": one of the two is a slip
    if form and form not in _PLURAL_PRONOUNS and is_plural(words):
        return choice.antecedent.type != MentionType.PROPER and find_head(words).form not in english.EITHER_NUMBER
    return form in ("these", "those") and is_plural(words) is False


def gender_clash(choice: Choice) -> bool:
    """The genders differ: "my wife" is not "he". A lone "man" is no "it", though "Burger King" is."""
    form, phrase = slot.pronoun(choice), choice.antecedent
    named = phrase.type == MentionType.PROPER and not any(word.tag == "POS" for word in phrase.core)
    tells = phrase.words[0].form if named and len(phrase.core) > 1 else phrase.head.form
    if form in ("it", "its"):
        return phrase.type == MentionType.COMMON and tells in (english.MASCULINE | english.FEMININE) - {
            "king",
            "queen",
        }
    if named and len(phrase.core) == 1:
        return False  # a surname, such as King
    return tells in (english.FEMININE if form in ("he", "him", "his") else english.MASCULINE if form in _SHE else ())


def possessive_of_a_list(choice: Choice) -> bool:
    """The owner is a list: "the flour and the cocoa's taste" reads as two things."""
    antecedent = choice.antecedent
    return slot.is_possessive(choice) and is_coordination(antecedent.words) and antecedent.type != MentionType.PROPER


def speaker_changes(choice: Choice) -> bool:
    """The antecedent holds "my" or "your", which mean someone else across a quotation's edge."""
    passage, here, there = choice.passage, choice.mention.first, choice.antecedent.first
    if not any(word.form in FIRST_AND_SECOND_PERSON and word.text != "US" for word in choice.antecedent.words):
        return False
    crosses_block_quote = passage.block_quote(here) != passage.block_quote(there)
    return crosses_block_quote or passage.quotations[here] != passage.quotations[there]


def plural_of_a_letter(choice: Choice) -> bool:
    """The antecedent's 's makes a plural, as in "my y's" and "the 1990's", and would be lost."""
    last, is_many = choice.antecedent.words[-1].text, slot.pronoun(choice) in _PLURAL_PRONOUNS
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
    is_open_list = rest[:1] == [","] and rest[-1] in ("etc", "etc.")
    return is_open_list or (is_cut and slot.pronoun(choice) in _PLURAL_PRONOUNS)


def repeats_its_own_clause(choice: Choice) -> bool:
    """The paste would say the same twice: "since boats that don't float don't float"."""
    phrase = choice.antecedent
    clause = [word.form for word in trimming.trim(phrase.words)[len(phrase.core) + 1 :]]
    return len(clause) > 1 and [word.form for word in slot.following(choice)[: len(clause)]] == clause


def lengthens_a_name(choice: Choice) -> bool:
    """The sentence has just used a shorter form of the name: "Dvořák displayed Antonín Dvořák's gifts"."""
    full = {word.form for word in choice.antecedent.core}
    names = (phrase for phrase in choice.previous if phrase.type == MentionType.PROPER)
    return any(name.sentence == choice.mention.sentence and {word.form for word in name.core} < full for name in names)


def _is_subject(choice: Choice) -> bool:
    """Whether the antecedent has a verb of its own, which "my experience with cats is" has not."""
    passage, antecedent = choice.passage, choice.antecedent
    verb = slot.past_adverbs(passage.after(antecedent.end - 1))[0]
    is_object = passage.word_at(antecedent.first, -1).form in english.PREPOSITIONS and verb.tag in ("VBZ", "VBN")
    return (verb.is_verb or verb.form == "to") and not is_object


def _in_one_clause(choice: Choice) -> bool:
    if not choice.in_one_sentence:
        return False
    between = choice.passage.words[choice.antecedent.end : min(choice.mention.first, choice.antecedent.end + REACH)]
    for index, word in enumerate(between):
        if word.form in english.COORDINATORS or word.text == ",":
            rest = slot.past_adverbs(between[index + 1 :])[0]
            shares_subject = _is_subject(choice) and (rest.is_verb or rest.is_noun) and slot.pronoun(choice) == "their"
            if not shares_subject:
                return False
        elif word.form in english.SUBORDINATORS - {"as", "than"} or word.text in (";", ":", "(", *english.DASHES):
            is_hyphen = word.text == "-" and word.start == between[index - 1].end
            if not is_hyphen:
                return False
    return True


ANTECEDENT_GUARDS: tuple[Callable[[Choice], bool], ...] = (
    quantified_antecedent,
    empty_antecedent,
    address_antecedent,
    clause_antecedent,
    denied_antecedent,
    bound_by_bare_plural,
    number_clash,
    gender_clash,
    possessive_of_a_list,
    speaker_changes,
    plural_of_a_letter,
    indefinite_by_contrast,
    loses_a_conjunct,
    repeats_its_own_clause,
    lengthens_a_name,
)
