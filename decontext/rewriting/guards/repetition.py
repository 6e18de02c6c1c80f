"""A phrase stands at most three times in a sentence, or twice if it is over three words."""

from collections.abc import Sequence

from decontext.rewriting.fitting.paste import Paste

SHORT = 3  # words; a longer phrase is pasted only once in a sentence
_DETERMINERS = ("the", "this", "that", "these", "those")


def repeats_too_often(paste: Paste, made: Sequence[Paste]) -> bool:
    """Whether the sentence already has the phrase as often as it may. `made` holds the sentence's earlier pastes."""
    choice = paste.choice
    passage, mention, antecedent = choice.passage, choice.mention, choice.antecedent
    # Spans that are replaced or counted on their own are blanked, so that nothing counts twice.
    taken = [(other.start, other.end) for other in (*made, paste)] + [antecedent.span]
    sentence = [*reversed(passage.before(mention.first)), *passage.after(mention.first)]
    standing = ["" if any(start <= word.start < end for start, end in taken) else word.form for word in sentence]
    count = (
        int(choice.in_one_sentence)
        + _occurrences(_stem(paste), standing)
        + sum(_same_phrase(paste, other) for other in made)
    )
    return count >= (2 if paste.length > SHORT else 3)


def is_pasted_already(paste: Paste, made: Sequence[Paste]) -> bool:
    """Whether one of the sentence's earlier pastes holds the same phrase."""
    return any(_same_phrase(paste, other) for other in made)


def _same_phrase(paste: Paste, other: Paste) -> bool:
    return other.choice.antecedent is paste.choice.antecedent or _occurrences(_stem(paste), _forms(other)) > 0


def _stem(paste: Paste) -> list[str]:
    forms = _forms(paste)
    return forms[1:] if len(forms) > 1 and forms[0] in _DETERMINERS else forms


def _forms(paste: Paste) -> list[str]:
    return [fragment.text.lower().replace("’", "'") for fragment in paste.phrase]


def _occurrences(stem: list[str], forms: list[str]) -> int:
    return sum(forms[index : index + len(stem)] == stem for index in range(len(forms)))
