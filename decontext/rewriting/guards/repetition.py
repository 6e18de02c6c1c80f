"""Limits how often a sentence repeats a phrase: three times, or twice if the phrase is long."""

from collections.abc import Sequence
from itertools import takewhile

from decontext.rewriting.analysis.phrase import MentionType
from decontext.rewriting.analysis.word import NO_WORD, Word
from decontext.rewriting.fitting.paste import Paste

SHORT = 3  # words; a longer phrase is pasted only once in a sentence
_EARSHOT = 20  # words and marks either side; further off, or beyond a semicolon, a repeat does not grate
_DETERMINERS = ("the", "this", "that", "these", "those")


def repeats_too_often(paste: Paste, made: Sequence[Paste]) -> bool:
    """Whether the phrase already stands nearby as often as it may. `made` holds the sentence's earlier pastes."""
    passage, mention, antecedent = paste.choice.passage, paste.choice.mention, paste.choice.antecedent
    before, after = _in_earshot(passage.before(mention.first)), _in_earshot(passage.after(mention.first))
    edge = before[-1].start if before else paste.start
    nearby = [other for other in made if other.start >= edge]
    # Spans that are replaced or counted on their own are blanked, so that nothing counts twice.
    taken = [(other.start, other.end) for other in (*nearby, paste)] + [antecedent.span]
    standing = [
        "" if any(start <= word.start < end for start, end in taken) else word.form for word in (*before[::-1], *after)
    ]
    count = _occurrences(_stem(paste), standing) + sum(_same_phrase(paste, other) for other in nearby)
    if antecedent.span[1] > edge and paste.choice.in_one_sentence:
        count += 1
    return count >= (2 if paste.length > SHORT else 3)


def is_pasted_already(paste: Paste, made: Sequence[Paste]) -> bool:
    """Whether one of the sentence's earlier pastes holds the same phrase."""
    return any(_same_phrase(paste, other) for other in made)


def is_in_the_sentence(paste: Paste) -> bool:
    """Whether the sentence has the pasted words already. Then the edit is needless, or its link is wrong."""
    passage, mention = paste.choice.passage, paste.choice.mention
    others = (*passage.before(mention.first)[::-1], NO_WORD, *passage.after(mention.end - 1))
    forms = _forms(paste)
    # A bare noun may be part of any phrase, so only a name or a phrase with its determiner counts.
    is_telling = len(forms) > 1 or paste.choice.antecedent.type == MentionType.PROPER
    return is_telling and _occurrences(forms, [word.form for word in others]) > 0


def _in_earshot(words: Sequence[Word]) -> list[Word]:
    return list(takewhile(lambda word: word.text != ";", words[:_EARSHOT]))


def _same_phrase(paste: Paste, other: Paste) -> bool:
    return other.choice.antecedent is paste.choice.antecedent or _occurrences(_stem(paste), _forms(other)) > 0


def _stem(paste: Paste) -> list[str]:
    forms = _forms(paste)
    return forms[1:] if len(forms) > 1 and forms[0] in _DETERMINERS else forms


def _forms(paste: Paste) -> list[str]:
    return [fragment.text.lower().replace("’", "'") for fragment in paste.phrase]


def _occurrences(stem: list[str], forms: list[str]) -> int:
    return sum(forms[index : index + len(stem)] == stem for index in range(len(forms)))
