"""Which mentions a mode may replace at all. These rules hold with `--verbatim` too."""

from typing import Literal

from decontext.lexicon import DEMONSTRATIVES, THIRD_PERSON
from decontext.rewriting.analysis.phrase import Kind
from decontext.rewriting.antecedents import Choice

Mode = Literal["pronoun", "coreference"]


def in_scope(choice: Choice, mode: Mode) -> bool:
    if touches_protected_text(choice) or is_inside_its_antecedent(choice) or cuts_a_word(choice):
        return False
    if choice.mention.kind != Kind.PRONOUN:
        return mode == "coreference"
    return len(choice.mention.words) == 1 and choice.mention.words[0].form in THIRD_PERSON | DEMONSTRATIVES


def touches_protected_text(choice: Choice) -> bool:
    pastes_block = any(word.protected and word.protected.kind == "block" for word in choice.antecedent.words)
    return pastes_block or any(word.protected for word in choice.mention.words)


def is_inside_its_antecedent(choice: Choice) -> bool:
    return choice.mention.first < choice.antecedent.end


def cuts_a_word(choice: Choice) -> bool:
    """The span starts or ends inside a word, so the labels and our words disagree on what the mention is."""
    start, end = choice.mention.span
    return start > choice.mention.words[0].start or end < choice.mention.words[-1].end
