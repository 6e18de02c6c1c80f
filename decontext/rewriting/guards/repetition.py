"""A phrase stands at most three times in a sentence, or twice if it is over three words."""

from collections.abc import Sequence

from decontext.rewriting.analysis.passage import REACH
from decontext.rewriting.fitting.paste import Paste

_DETERMINERS = ("the", "this", "that", "these", "those")


def repeats_too_often(paste: Paste, made: Sequence[Paste]) -> bool:
    """Whether the sentence already has the phrase as often as it may. `made` holds the pastes before this one."""
    choice = paste.choice
    passage, mention, antecedent = choice.passage, choice.mention, choice.antecedent
    forms = _forms(paste)
    stem = forms[1:] if len(forms) > 1 and forms[0] in _DETERMINERS else forms
    neighbours = [
        other for other in made[-REACH:] if other.choice.mention.words[0].sentence == mention.words[0].sentence
    ]
    # Spans that are replaced or counted on their own are blanked, so that nothing counts twice.
    taken = [(other.start, other.end) for other in (*neighbours, paste)] + [antecedent.span]
    sentence = [*reversed(passage.before(mention.first)), *passage.after(mention.first)]
    standing = ["" if any(start <= word.start < end for start, end in taken) else word.form for word in sentence]
    count = (
        (antecedent.words[0].sentence == mention.words[0].sentence)
        + _occurrences(stem, standing)
        + sum(other.choice.antecedent is antecedent or _occurrences(stem, _forms(other)) > 0 for other in neighbours)
    )
    return count >= (2 if sum(fragment.spaced for fragment in paste.phrase) > 3 else 3)


def _forms(paste: Paste) -> list[str]:
    return [fragment.text.lower().replace("’", "'") for fragment in paste.phrase]


def _occurrences(stem: list[str], forms: list[str]) -> int:
    return sum(forms[index : index + len(stem)] == stem for index in range(len(forms)))
