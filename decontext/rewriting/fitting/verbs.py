"""The verb after a replaced pronoun: contractions are expanded, and it agrees with its new subject."""

from collections.abc import Sequence
from dataclasses import dataclass

from decontext.rewriting.analysis import english, slot
from decontext.rewriting.analysis.passage import Word
from decontext.rewriting.antecedents import Choice

_EXPANSIONS = {"'re": "are", "'ve": "have", "'ll": "will"}
_SAME_IN_THE_PAST = frozenset("put set let cut hit read cost hurt quit shut split spread".split())
_MODALS = frozenset("can cannot ca could may might must ought shall sha should will wo would 'll 'd".split())
_PLURAL_AUXILIARIES = frozenset({"are", "were", "do", "have"})


@dataclass(frozen=True)
class Ending:
    """The words after a mention that change with it, and what they become."""

    words: int = 0
    text: str = ""  # with its leading space


def verb_ending(choice: Choice, plural: bool | None) -> Ending | None:
    """Expand a contraction and make the verb agree. Return None where that cannot be done with certainty."""
    clitic, rest = slot.contraction(choice), slot.following(choice)
    if slot.pronoun(choice) == "they" and not plural:
        return _make_singular(choice, rest, certain=plural is False)
    return Ending(1, " " + expand(clitic, rest[1:])) if clitic else Ending()


def expand(clitic: Word, rest: Sequence[Word]) -> str:
    """Return the full verb that a contraction stands for."""
    if clitic.form == "'s":
        return "has" if _is_perfect(slot.past_adverbs(rest)) else "is"
    if clitic.form == "'d":
        verb = slot.past_adverbs(rest)[0]
        is_participle = verb.tag in ("VBN", "VBD") and verb.form not in _SAME_IN_THE_PAST
        return (
            "had" if is_participle or verb.form == "been" or (rest and rest[0].form in ("better", "best")) else "would"
        )
    return _EXPANSIONS[clitic.form]


def _is_perfect(words: Sequence[Word]) -> bool:
    """Whether 's stands for "has": "it's taken a week", but not the passive "it's taken by mouth"."""
    verb = words[0]
    if verb.form in english.PERFECTS:
        return True
    if verb.tag not in ("VBN", "VBD") or verb.form in english.PASSIVES_WITH_OBJECT or len(words) < 2:
        return False
    is_adverbial = len(words) > 2 and words[2].form in ("way", "time", "day", "year", "week", "bit", "little")
    is_duration = verb.form in ("taken", "spent")
    return words[1].tag in ("DT", "PRP", "PRP$", "CD", "NNS") and (is_duration or not is_adverbial)


def _make_singular(choice: Choice, rest: Sequence[Word], *, certain: bool) -> Ending | None:
    before = [word.form for word in choice.passage.before(choice.mention.first)[:2] if word.form != "n't"]
    if (before and before[0] in _PLURAL_AUXILIARIES) or slot.next_word(choice).form in ("all", "both", "each"):
        return None
    if before and before[0] in english.AUXILIARIES and slot.past_adverbs(rest)[0].tag == "VB":
        return Ending()  # "will they pay?"
    verb = slot.past_adverbs(rest)[0]
    position = rest.index(verb) if verb in rest else len(rest)
    if _more_must_agree(rest[position + 1 :], present=verb.form not in _MODALS):
        return None
    if verb.form in ("'ll", "'d"):
        return Ending(1, " " + expand(verb, rest[1:]))
    # Where the form tells, it outweighs the tag: "do" is easily tagged as a modal or as past.
    is_plural_verb = verb.tag in ("VBP", "VB") or verb.form in (*_PLURAL_AUXILIARIES, "'re", "'ve")
    is_singular_verb = verb.tag == "VBZ" and verb.form.endswith("s")
    if verb.form in _MODALS or (not is_plural_verb and (verb.tag == "VBD" or is_singular_verb)):
        return Ending()
    if (
        not (certain and is_plural_verb)
        or verb.form in ("be", "ai", *_SAME_IN_THE_PAST)
        or verb.text != verb.text.lower()
    ):
        return None
    gap = choice.passage.text[choice.mention.words[-1].end : verb.start]
    negation = [word.text for word in rest[position + 1 : position + 2] if word.form == "n't"]
    return Ending(
        position + 1 + len(negation), "".join([gap or " ", english.third_person_singular(verb.form), *negation])
    )


def _more_must_agree(words: Sequence[Word], *, present: bool) -> bool:
    """Whether a second verb or a reflexive shares the subject: "they check it and stamp it"."""
    for index, word in enumerate(words):
        if word.form == "themselves":
            return True
        if word.form in english.COORDINATORS or word.text in (",", "/"):
            verb = slot.past_adverbs(words[index + 1 :])[0]
            if verb.tag == "VBP" or verb.form in _PLURAL_AUXILIARIES or (present and verb.tag == "VB"):
                return True
    return False
