"""Places in a sentence that only the mention itself can fill. A rule returns True where the mention stays."""

import re
from collections.abc import Callable
from itertools import takewhile

from decontext.lexicon import DEMONSTRATIVES, THIRD_PERSON
from decontext.rewriting.analysis import english, slot
from decontext.rewriting.analysis.phrase import starts_noun_phrase
from decontext.rewriting.analysis.word import FINITE_TAGS
from decontext.rewriting.antecedents import Choice

_LINK_END = re.compile(r"</a\b|\][(\[]", re.IGNORECASE)
_HAD_IN_IDIOMS = frozenset(
    "roots origins origin place limits uses merits moments way ups advantages drawbacks".split()
)


def possessive_before_own(choice: Choice) -> bool:
    """The pronoun is bound in its sentence, as in "the hotel has its own pool", or "own" has no noun after it."""
    rest = [word for word in slot.following(choice) if word.form not in ("'s", "very")]
    if slot.pronoun(choice) in ("", "they") or not rest or rest[0].form != "own":
        return False
    is_bound = choice.previous[-1].sentence == choice.mention.sentence
    return is_bound or not slot.is_possessive(choice) or not starts_noun_phrase(rest[1:])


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
    if len(rest) > 1 and rest[1].tag == "VBZ" and rest[0].tag[:2] in ("NN", "VB", "JJ"):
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


def its_in_a_list(choice: Choice) -> bool:
    """The writer typed "it's" for "its" in a list of noun phrases: "the market, it's growth, your rivals"."""
    if slot.pronoun(choice) != "it" or slot.previous_word(choice).text != "," or slot.contraction(choice) is None:
        return False
    rest = slot.following(choice)[1:]
    after = next((word for word in rest if not word.is_noun), None)
    return starts_noun_phrase(rest[:1]) and after is not None and after.form in (",", "and")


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


def possessive_in_an_idiom(choice: Choice) -> bool:
    """The pronoun is part of an idiom such as "has its roots in", which does not survive a name in the middle."""
    follows_have = slot.previous_word(choice).form in ("has", "have", "had", "having")
    return follows_have and slot.pronoun(choice) in ("its", "their") and slot.next_word(choice).form in _HAD_IN_IDIOMS


def word_is_only_named(choice: Choice) -> bool:
    """The mention is talked about rather than used: it stands alone in quotes, or after "called"."""
    before, after = slot.previous_word(choice), slot.next_word(choice)
    quoted = before.text in ('"', "“", "'", "‘") and after.text in ('"', "”", "'", "’")
    naming = before.form in ("called", "named", "word", "term", "name", "dubbed") or (
        before.form == "as" and slot.previous_word(choice, 2).form in ("known", "to")
    )
    return quoted or (naming and not slot.pronoun(choice))


def in_a_naming_frame(choice: Choice) -> bool:
    """The sentence is about what the entity is called: "the red planet, as people call it", "we call him Bob"."""
    before = [word.form for word in choice.passage.before(choice.mention.first)[:6]]
    is_object = bool(before) and bool(english.NAMING_VERBS.fullmatch(before[0])) and not slot.is_possessive(choice)
    is_object |= before[:1] == ["to"] and slot.next_word(choice).form == "as"
    if not is_object:  # the name itself, in "we call him Robert"
        follows_object = len(before) > 1 and before[0] in THIRD_PERSON and english.NAMING_VERBS.fullmatch(before[1])
        return bool(follows_object) and not slot.pronoun(choice)
    rest = [word for word in slot.following(choice) if word.text not in "\"“‘'"][:4]
    repeats = choice.antecedent.head.form in [word.form for word in rest]
    gives_name = bool(rest) and (rest[0].is_noun or rest[0].tag == "DT" or rest[0].form == "as")
    return repeats or gives_name or bool({"as", "what", "whatever"}.intersection(before))


def points_at_its_link(choice: Choice) -> bool:
    """A "this" that is all of a link's text means the page that it leads to."""
    view, word = choice.passage.view, choice.mention.words[0]
    return slot.pronoun(choice) in DEMONSTRATIVES and bool(_LINK_END.match(view.source, view.ends[word.end - 1]))


def in_a_quotation(choice: Choice) -> bool:
    """The mention is part of a quoted message, title or string, or of speech that the antecedent is not in."""
    passage = choice.passage
    if (opening := passage.quotations[choice.mention.first]) is None:
        return False
    is_speech = passage.word_at(opening, -1).text in ("", ",")
    return not is_speech or opening != passage.quotations[choice.antecedent.first]


def object_of_its_own_verb(choice: Choice) -> bool:
    """The entity is also the subject, as in "the airlines give them lists". That would take "themselves"."""
    if slot.pronoun(choice) not in ("it", "him", "them") or not slot.previous_word(choice).is_verb:
        return False
    group = takewhile(lambda word: word.is_verb or word.tag == "RB", choice.passage.before(choice.mention.first))
    verbs = [word for word in group if word.is_verb]
    subject = choice.previous[-1]
    between = choice.passage.words[subject.end : min(subject.end + 1, choice.mention.first)]
    is_adjacent = bool(between) and between[0].is_verb and between[0] == verbs[-1] and not subject.possessive
    return is_adjacent and verbs[-1].tag in FINITE_TAGS and slot.next_word(choice).tag not in (*FINITE_TAGS, "POS")


def enters_a_block_quote(choice: Choice) -> bool:
    here = choice.passage.block_quote(choice.mention.first)
    return here is not None and here != choice.passage.block_quote(choice.antecedent.first)


PLACE_GUARDS: tuple[Callable[[Choice], bool], ...] = (
    possessive_before_own,
    its_written_as_it_is,
    it_is_written_as_its,
    its_in_a_list,
    paired_pronouns,
    part_of_a_compound,
    acronym_like_a_pronoun,
    before_floating_quantifier,
    tag_question,
    demonstrative_is_not_alone,
    possessive_in_an_idiom,
    word_is_only_named,
    in_a_naming_frame,
    object_of_its_own_verb,
    points_at_its_link,
    in_a_quotation,
    enters_a_block_quote,
)
