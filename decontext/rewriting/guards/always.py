"""Mentions that are never replaced, with `--verbatim` either. A rule returns True where the mention stays."""

from decontext.lexicon import REPLACEABLE
from decontext.rewriting.analysis.phrase import MentionType
from decontext.rewriting.antecedents import ChainMention, Choice
from decontext.rewriting.kinds import KINDS
from decontext.settings import Mode


def why_never_replaced(mention: ChainMention, mode: Mode) -> str | None:
    """Return the reason for which no antecedent can replace the mention, or None."""
    phrase, spec = mention.phrase, KINDS[mention.kind]
    if mention.passage.view.is_context(phrase.words[0].start):
        return "is in a title or a heading"
    if phrase.type != MentionType.PRONOUN:
        return None if mode in spec.noun_phrases_in else f"{mode} mode leaves noun phrases alone"
    if mode in spec.pronouns_in and len(phrase.words) == 1 and phrase.words[0].form in REPLACEABLE:
        return None
    return "only plain third-person pronouns are replaced"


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
