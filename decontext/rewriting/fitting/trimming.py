"""Cutting an antecedent down to what identifies it."""

from collections.abc import Sequence
from itertools import takewhile

from decontext.lexicon import REFLEXIVES
from decontext.rewriting.analysis import english
from decontext.rewriting.analysis.phrase import core_length, is_coordination, is_list_comma, joins_compound
from decontext.rewriting.analysis.word import FINITE_TAGS, Word, WordRun
from decontext.rewriting.antecedents import Choice

_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_QUOTES = frozenset('"“”')
_ASIDE_OPENERS = frozenset(("e.g.", "i.e.", "including", "aka", "especially", "etc", "namely"))


def trim(words: WordRun) -> WordRun:
    """Drop parentheticals, appositives, non-restrictive clauses and stray punctuation."""
    whole = _without_parentheticals(words)
    whole = _given_name(whole) or whole
    words = _without_loose_end(_without_lone_quotes(_before_aside(whole)))
    # A cut in mid-clause leaves a stump, such as "the product which intends to".
    is_stump = bool(words) and (
        words[-1].tag in ("TO", "IN", "MD", "WDT", "WP", "DT", "PRP") or words[-1].form in english.AUXILIARIES
    )
    return core(words) if is_stump and len(words) < len(whole) else words


def core(words: WordRun) -> WordRun:
    """Keep the determiner, the head and what stands between them, or nothing if that alone would say nothing."""
    words_left = _without_loose_end(_without_lone_quotes(words[: core_length(words)]))
    is_light = len(words_left) < len(words) and bool(words_left) and words_left[-1].form in english.LIGHT_HEADS
    return () if is_light else words_left


def with_complement(words: WordRun) -> WordRun:
    """Keep the core and its "of" phrase, as in "the cup of coffee". Return nothing if it has none."""
    length = core_length(words)
    if len(words) < length + 2 or words[length].form != "of":
        return ()
    complement = core(words[length + 1 :])
    return words[: length + 1] + complement if complement and complement[-1].is_noun else ()


def nouns_alone(words: WordRun) -> WordRun:
    """Drop the adjectives and the owner from a plain core: "Tom's big red pot" becomes "pot"."""
    words = core(words)
    nouns = tuple(takewhile(lambda word: word.is_noun, reversed(words)))[::-1]
    if not nouns or len(nouns) == len(words) or nouns[-1].is_name or is_coordination(words):
        return ()
    is_joined = words[-len(nouns) - 1].end == nouns[0].start or words[-len(nouns) - 1].form == "of"
    return () if is_joined or nouns[-1].form in english.LIGHT_HEADS else nouns


def without_stale_state(words: WordRun, choice: Choice) -> WordRun:
    """Drop "cold" from "cold water" once the text has done something to the water, which may have changed it."""
    passage = choice.passage
    since = [phrase for phrase in choice.previous if phrase.first >= choice.antecedent.first]
    verbs = [passage.word_at(phrase.first, -1) for phrase in since]
    # A tagger can take the verb that opens an instruction for a noun.
    if not any(
        (verb.is_verb or (verb.is_noun and verb.text.istitle())) and not english.FETCHING_VERBS.fullmatch(verb.form)
        for verb in verbs
    ):
        return words
    start = 1 if words[0].tag in ("DT", "PRP$", "CD") else 0
    state, rest = words[start : start + 1], words[start + 1 :]
    is_state = bool(state) and (state[0].form in english.STATES or state[0].tag == "VBN") and not state[0].is_name
    is_plain = bool(rest) and rest[0].is_noun and not rest[0].is_name and not is_coordination(words)
    return words[:start] + rest if is_state and is_plain else words


def before_clause(words: WordRun) -> WordRun:
    """The phrase without its relative clause, if it has one."""
    length = core_length(words)
    has_clause = any(word.tag in FINITE_TAGS or word.form in english.RELATIVES for word in words[length:])
    return core(words) if has_clause else words


def _given_name(words: WordRun) -> WordRun:
    """Return the name in "a technique called SMASH", or nothing if the phrase is of another form."""
    rest = words[core_length(words) :] if words else ()
    name = rest[1:] if rest and rest[0].form in ("called", "named") else ()
    name = name[1:] if name and name[0].text in _QUOTES else name
    return name if name and (name[0].is_name or (len(name) > 1 and name[0].tag == "DT")) else ()


def _without_parentheticals(words: Sequence[Word]) -> WordRun:
    kept: list[Word] = []
    closers: list[str] = []
    for word in words:
        if word.text in _BRACKETS:
            closers.append(_BRACKETS[word.text])
        elif closers:
            if word.text == closers[-1]:
                closers.pop()
        elif word.text not in _BRACKETS.values():
            kept.append(word)
    return tuple(kept)


def _before_aside(words: WordRun) -> WordRun:
    for index, word in enumerate(words[1:], 1):
        previous, rest = words[index - 1], [other.form for other in words[index : index + 2]]
        is_dash = word.text in english.DASHES and not (joins_compound(words, index) and word.start == previous.end)
        is_comma = word.text == "," and not is_list_comma(words, index)
        is_example = (
            word.form in _ASIDE_OPENERS
            or (word.form in REFLEXIVES and previous.is_noun)
            or rest in (["of", "mine"], ["of", "yours"], ["of", "ours"])
        )
        is_stop = word.text in (";", ":", "...", "…") or word.sentence != previous.sentence
        # "Popcorn salt which is finely ground" is named before its clause, though the writer set no comma.
        is_loose_clause = word.form == "which" and index == core_length(words) and has_modifier(words[:index])
        if is_loose_clause or is_dash or is_comma or is_example or is_stop:
            return words[:index]
    return words


def has_modifier(words: WordRun) -> bool:
    """Whether a core says more than one common noun does."""
    return sum(word.is_noun or word.tag == "JJ" for word in words) > 1 or any(word.is_name for word in words)


def _without_lone_quotes(words: WordRun) -> WordRun:
    for marks in (_QUOTES, "'‘’"):
        quotes = [index for index, word in enumerate(words) if word.text in marks and word.tag != "POS"]
        if len(quotes) % 2:
            # A mark that leans on the word before it closes a quotation that opened outside the span.
            closes = quotes[0] > 0 and words[quotes[0]].start == words[quotes[0] - 1].end
            lone = quotes[0 if closes else -1]
            words = words[:lone] + words[lone + 1 :]
    return words


def _without_loose_end(words: WordRun) -> WordRun:
    """Drop the comma, conjunction or article at the end of a span that ran a word too far."""
    while words and (
        words[-1].text in (",", ".", "!", "?", "/", "-") or words[-1].form in (*english.COORDINATORS, "the", "of")
    ):
        words = words[:-1]
    return words
