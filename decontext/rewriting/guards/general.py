"""Mentions that are left alone. A rule returns True where replacing would break the sentence or change its sense."""

import re
from collections.abc import Callable

from decontext.lexicon import DEMONSTRATIVES, THIRD_PERSON
from decontext.rewriting.analysis import english, slot
from decontext.rewriting.analysis.passage import FINITE_TAGS, REACH
from decontext.rewriting.analysis.phrase import MentionType, find_head, is_coordination, is_plural, starts_noun_phrase
from decontext.rewriting.antecedents import Choice
from decontext.rewriting.fitting.determiners import without_quantity

_THEY = ("they", "them", "their", "theirs")
_SHE = ("she", "her", "hers")
_SPEAKER_WORDS = frozenset("i me my mine we us our ours you your yours".split())


def quantified_antecedent(choice: Choice) -> bool:
    """The antecedent is quantified: "every guest gets their key" does not mean "every guest's key"."""
    words = choice.antecedent.words
    words = (
        words[1:] if words[0].form in ("almost", "nearly", "not", "too", "very", "so") and len(words) > 1 else words
    )
    is_name = words[0].is_name and len(words) > 1
    counts_a_definite = words[0].form == "all" and len(words) > 1 and words[1].tag in ("DT", "PRP$")
    return words[0].form in english.QUANTIFIERS and not is_name and not counts_a_definite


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
        return not any(word.tag.startswith("JJ") for word in phrase.core) and phrase.words[0].form != "the"
    if [word.form for word in phrase.words] in (["a", "lot"], ["a", "bit"], ["a", "bunch"], ["a", "few"]):
        return True
    is_quantity = head.form in english.PARTITIVES or head.tag == "CD"
    return words == phrase.words and is_quantity and (not head.is_noun or (bool(rest) and rest[0].form == "of"))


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


def bound_by_bare_plural(choice: Choice) -> bool:
    """A bare plural in the same clause binds the pronoun: in "cyclists forget their lights" each forgets their own."""
    antecedent, passage = choice.antecedent, choice.passage
    is_bare = antecedent.type == MentionType.COMMON and antecedent.words[0].tag not in ("DT", "PRP$", "CD", "PDT")
    is_bare &= not any(word.tag == "POS" for word in antecedent.core)
    same_sentence = antecedent.words[0].sentence == choice.mention.words[0].sentence
    if slot.pronoun(choice) not in _THEY or not (is_bare and same_sentence) or is_plural(antecedent.words) is False:
        return False
    between = passage.words[antecedent.end : min(choice.mention.first, antecedent.end + REACH)]
    is_subject = slot.past_adverbs(between)[0].is_verb or slot.past_adverbs(between)[0].form == "to"
    for index, word in enumerate(between):
        if word.form in english.COORDINATORS or word.text == ",":
            rest = slot.past_adverbs(between[index + 1 :])[0]
            shares_subject = is_subject and (rest.is_verb or rest.is_noun) and slot.pronoun(choice) == "their"
            if not shares_subject:
                return False
        elif word.form in english.SUBORDINATORS - {"as", "than"} or word.text in (";", ":", *english.DASHES - {"-"}):
            return False
    return True


def possessive_before_own(choice: Choice) -> bool:
    rest = [word.form for word in slot.following(choice) if word.form not in ("'s", "very")]
    return bool(slot.pronoun(choice)) and rest[:1] == ["own"] and slot.pronoun(choice) != "they"


def its_written_as_it_is(choice: Choice) -> bool:
    """The writer typed "it's" for "its": "with it's lid", "it's lid is loose"."""
    clitic = slot.contraction(choice)
    if clitic is None or clitic.form != "'s":
        return False
    rest = slot.following(choice)[1:]
    if slot.previous_word(choice).form in english.PREPOSITIONS or clitic.tag in ("POS", "PRP$"):
        return True
    if rest and rest[0].tag in ("NNS", "VBZ", "VBP", "MD"):
        return True
    if not starts_noun_phrase(rest) or rest[0].tag in ("VBG", "VBN"):
        return False
    # A noun after "it's" is a predicate only if no other verb is waiting for it.
    verb = next(
        (word for word in rest if word.is_verb or word.tag in ("IN", "TO", "PRP", "DT", "WDT", ",", "CC")), None
    )
    takes_object = slot.previous_word(choice).tag in ("VB", "VBG", "VBN")
    return takes_object or (verb is not None and verb.tag in FINITE_TAGS)


def it_is_written_as_its(choice: Choice) -> bool:
    """The writer typed "its" for "it's": "its a good idea", "because its cheap beer"."""
    if slot.pronoun(choice) != "its":
        return False
    rest, previous = slot.following(choice), slot.previous_word(choice)
    if previous.form in english.PREPOSITIONS:
        return not rest or rest[0].tag in ("DT", "IN", ".", ",")
    if not starts_noun_phrase(rest):
        return True
    opens_clause = choice.passage.opens_sentence(choice.mention.first) or previous.form in (
        *english.SUBORDINATORS - {"as", "than", "after", "before"},
        *("that", "but", "think", "guess", "believe"),
    )
    return opens_clause and not any(word.tag in FINITE_TAGS for word in rest)


def paired_pronouns(choice: Choice) -> bool:
    """The pronoun is one of a pair: "he or she", "his/her", "him (or her)"."""

    def pairs(neighbour: Callable[[Choice, int], str]) -> bool:
        forms = [form for distance in (1, 2, 3) if (form := neighbour(choice, distance)) not in ("(", ")")]
        return len(forms) > 1 and forms[0] in ("or", "/", "and/or") and forms[1] in (*THIRD_PERSON, "s")

    return bool(slot.pronoun(choice)) and (
        pairs(lambda choice, distance: slot.next_word(choice, distance).form)
        or pairs(lambda choice, distance: slot.previous_word(choice, distance).form)
    )


def part_of_a_compound(choice: Choice) -> bool:
    """The mention is joined to other characters: "do-it-yourself", "(s)he", "/it/", "@it"."""
    text, start, end = choice.passage.text, choice.mention.words[0].start, choice.mention.words[-1].end
    joined_before = re.search(r"(\w[-./\\)=]|[/\\@#$_])$", text[max(start - 2, 0) : start])
    return bool(joined_before or re.match(r"[-/\\=]\w|\.[a-z]|\(\)|[_@]", text[end : end + 2]))


def acronym_like_a_pronoun(choice: Choice) -> bool:
    word = choice.mention.words[0]
    return bool(slot.pronoun(choice)) and word.text.isupper()


def before_floating_quantifier(choice: Choice) -> bool:
    """A quantifier follows the pronoun: "try them all" cannot become "try the beers all"."""
    return slot.pronoun(choice) in ("it", "them") and slot.next_word(choice).form in ("all", "both", "each")


def tag_question(choice: Choice) -> bool:
    before = [word for word in choice.passage.before(choice.mention.first) if word.form != "n't"]
    after = [word for word in slot.following(choice) if word.form != "not"]
    inverted = len(before) > 1 and before[0].form in english.AUXILIARIES
    set_off = inverted and (before[1].is_punctuation or slot.previous_word(choice).form == "n't")
    return bool(slot.pronoun(choice)) and set_off and (not after or after[0].is_punctuation)


def demonstrative_is_not_alone(choice: Choice) -> bool:
    """The demonstrative is part of a phrase: "this pump", "those who wait", "that of a stout", "that is, ..."."""
    if slot.pronoun(choice) not in DEMONSTRATIVES:
        return False
    word, rest = choice.mention.words[0], slot.following(choice)
    is_determiner = starts_noun_phrase(rest) and not rest[0].tag.startswith("RB")
    modified = bool(rest) and (rest[0].form in (*english.RELATIVES, "of") or rest[0].tag == "CD")
    modified |= bool(rest) and word.form == "those" and rest[0].tag in ("IN", "VBG", "VBN", "PRP", "JJ")
    is_idiom = word.form == "that" and [other.form for other in rest[:2]] in (
        ["is", ","],
        ["said", ","],
        ["being", "said"],
    )
    is_conjunction = (
        word.form == "that"
        and word.tag in ("IN", "WDT", "RB")
        and not choice.passage.opens_sentence(choice.mention.first)
    )
    return is_determiner or modified or is_idiom or is_conjunction


def word_is_only_named(choice: Choice) -> bool:
    """The mention is talked about rather than used: it stands alone in quotes, or after "called"."""
    before, after = slot.previous_word(choice), slot.next_word(choice)
    quoted = before.text in ('"', "“", "'", "‘") and after.text in ('"', "”", "'", "’")
    naming = before.form in ("called", "named", "word", "term", "name", "dubbed") or (
        before.form == "as" and slot.previous_word(choice, 2).form in ("known", "to")
    )
    return quoted or (naming and not slot.pronoun(choice))


def number_clash(choice: Choice) -> bool:
    """The numbers differ: a plural cannot stand for "it" or "he", and only a plural can follow "two of"."""
    words, form = without_quantity(choice.antecedent.words), slot.pronoun(choice)
    if form in ("them", "these", "those") and slot.follows_partitive(choice):
        return is_plural(words) is False or is_coordination(words)
    if form and form not in (*_THEY, "these", "those") and is_plural(words):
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
    if not any(word.form in _SPEAKER_WORDS and word.text != "US" for word in choice.antecedent.words):
        return False
    return passage.quotations[here] != passage.quotations[there] or passage.block_quote(here) != passage.block_quote(
        there
    )


def enters_a_block_quote(choice: Choice) -> bool:
    here = choice.passage.block_quote(choice.mention.first)
    return here is not None and here != choice.passage.block_quote(choice.antecedent.first)


GUARDS: tuple[Callable[[Choice], bool], ...] = (
    quantified_antecedent,
    empty_antecedent,
    address_antecedent,
    clause_antecedent,
    bound_by_bare_plural,
    possessive_before_own,
    its_written_as_it_is,
    it_is_written_as_its,
    paired_pronouns,
    part_of_a_compound,
    acronym_like_a_pronoun,
    before_floating_quantifier,
    tag_question,
    demonstrative_is_not_alone,
    word_is_only_named,
    number_clash,
    gender_clash,
    possessive_of_a_list,
    speaker_changes,
    enters_a_block_quote,
)
