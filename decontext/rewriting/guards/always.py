"""Mentions that are never replaced, with `--verbatim` either. A rule returns True where the mention stays."""

from decontext.lexicon import REPLACEABLE
from decontext.rewriting.analysis.phrase import MentionType
from decontext.rewriting.antecedents import Choice
from decontext.rewriting.kinds import KINDS
from decontext.settings import Mode


def is_in_mode(choice: Choice, mode: Mode) -> bool:
    """Whether the mode replaces mentions of this sort."""
    mention, spec = choice.mention, KINDS[choice.kind]
    if mention.type != MentionType.PRONOUN:
        return mode in spec.noun_phrases_in
    return mode in spec.pronouns_in and len(mention.words) == 1 and mention.words[0].form in REPLACEABLE


def touches_protected_text(choice: Choice) -> bool:
    """The mention holds code, a formula or an address, or the antecedent holds a code block."""
    pastes_block = any(word.protected and word.protected.kind == "block" for word in choice.antecedent.words)
    return pastes_block or any(word.protected for word in choice.mention.words)


def is_inside_its_antecedent(choice: Choice) -> bool:
    return choice.mention.first < choice.antecedent.end


def cuts_a_word(choice: Choice) -> bool:
    """The span starts or ends inside a word, so the labels and our words disagree on what the mention is."""
    start, end = choice.mention.span
    return start > choice.mention.words[0].start or end < choice.mention.words[-1].end


ALWAYS = (touches_protected_text, is_inside_its_antecedent, cuts_a_word)
