"""Cutting an antecedent down to what identifies it."""

from collections.abc import Sequence

from decontext.lexicon import REFLEXIVES
from decontext.rewriting.analysis import english
from decontext.rewriting.analysis.passage import FINITE_TAGS, Word, WordRun
from decontext.rewriting.analysis.phrase import core_length, is_list_comma

_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_QUOTES = frozenset('"“”')
_ASIDE_OPENERS = frozenset(("e.g.", "i.e.", "including", "aka", "especially", "etc", "namely"))


def trim(words: WordRun) -> WordRun:
    """Drop parentheticals, appositives, non-restrictive clauses and stray punctuation."""
    whole = _without_parentheticals(words)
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


def before_clause(words: WordRun) -> WordRun:
    """The phrase without its relative clause, if it has one."""
    length = core_length(words)
    has_clause = any(word.tag in FINITE_TAGS or word.form in english.RELATIVES for word in words[length:])
    return core(words) if has_clause else words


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
        is_dash = word.text in english.DASHES and (word.text != "-" or word.start != previous.end)
        is_comma = word.text == "," and not is_list_comma(words, index)
        is_example = (
            word.form in _ASIDE_OPENERS
            or (word.form in REFLEXIVES and previous.is_noun)
            or rest in (["of", "mine"], ["of", "yours"], ["of", "ours"])
        )
        is_stop = word.text in (";", ":", "...", "…") or word.sentence != previous.sentence
        if is_dash or is_comma or is_example or is_stop:
            return words[:index]
    return words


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
