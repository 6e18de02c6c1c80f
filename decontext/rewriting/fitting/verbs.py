"""The verb after a replaced pronoun: contractions are expanded, and it agrees with its new subject."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from decontext.rewriting.analysis import english, slot
from decontext.rewriting.analysis.word import FINITE_TAGS, NO_WORD, Word
from decontext.rewriting.antecedents import Choice

_EXPANSIONS = {"'re": "are", "'ve": "have", "'ll": "will"}
_SAME_IN_THE_PAST = frozenset("put set let cut hit read cost hurt quit shut split spread".split())
_MODALS = frozenset("can cannot ca could may might must ought shall sha should will wo would 'll 'd".split())
_OBJECT_TAGS = ("DT", "PRP", "PRP$")
_FLOATING = ("all", "both", "each")
_PLURAL_AUXILIARIES = frozenset({"are", "were", "do", "have"})


@dataclass(frozen=True)
class Ending:
    """The words after a mention that change with it, and what they become."""

    words: int = 0
    text: str = ""  # with its leading space
    source: str = ""  # the same, as the markup writes it

    @classmethod
    def literal(cls, words: int, text: str) -> "Ending":
        return cls(words, text, text)


def verb_ending(choice: Choice, plural: bool | None) -> Ending | None:
    """Expand a contraction and make the verb agree. Return None where that cannot be done with certainty."""
    clitic, rest = slot.contraction(choice), slot.following(choice)
    if slot.pronoun(choice) == "they" and not plural:
        return _make_singular(choice, rest, certain=plural is False)
    return Ending.literal(1, " " + expand(clitic, rest[1:])) if clitic else Ending()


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
    """Make every verb of a "they" agree with a singular subject, which is `certain` or only possible."""
    before = [word.form for word in choice.passage.before(choice.mention.first)[:2] if word.form != "n't"]
    if (before and before[0] in _PLURAL_AUXILIARIES) or any(word.form in _FLOATING for word in rest[:2]):
        return None
    if before and before[0] in english.AUXILIARIES and slot.past_adverbs(rest)[0].tag == "VB":
        return Ending()  # "will they pay?"
    verb = slot.past_adverbs(rest)[0]
    others = _later_verbs(verb, rest[rest.index(verb) + 1 :]) if verb in rest else None
    if others is None:
        return None
    # Where the form tells, it outweighs the tag: "do" is easily tagged as a modal or as past.
    is_plural_verb = verb.tag in ("VBP", "VB") or verb.form in (*_PLURAL_AUXILIARIES, "'re", "'ve")
    is_singular_verb = verb.tag == "VBZ" and verb.form.endswith("s")
    agrees = verb.form in _MODALS or (not is_plural_verb and (verb.tag == "VBD" or is_singular_verb))
    changing = others if agrees else [verb, *others]
    if changing and not (certain and (agrees or is_plural_verb) and all(map(_can_inflect, changing))):
        return None
    forms = {word: english.third_person_singular(word.form) for word in changing}
    if verb.form in ("'ll", "'d"):
        forms[verb] = expand(verb, rest[1:])
    return _respelled(choice, rest, forms)


def _can_inflect(verb: Word) -> bool:
    return verb.form not in ("be", "ai", *_SAME_IN_THE_PAST) and verb.text == verb.text.lower()


def _respelled(choice: Choice, rest: Sequence[Word], forms: Mapping[Word, str]) -> Ending | None:
    """Rewrite the sentence from the mention to the last word that has a new form."""
    count = max((rest.index(word) + 1 for word in forms), default=0)
    if count and count < len(rest) and rest[count].form == "n't":
        count += 1
    if any(word.protected for word in rest[:count]):
        return None
    view, position = choice.passage.view, choice.mention.words[-1].end
    text = source = ""
    for word in rest[:count]:
        if word in forms:
            new = " " + forms[word] if word.start == position else forms[word]
            text += view.text[position : word.start] + new
            source += view.written(position, word.start) + new
        else:
            text += view.text[position : word.end]
            source += view.written(position, word.end)
        position = word.end
    return Ending(count, text, source)


def _later_verbs(first: Word, words: Sequence[Word]) -> list[Word] | None:
    """Return the plural verbs that share the first one's subject: "they ship on Mondays and charge no fee".

    Return None where that cannot be told, or where a plural noun or "each other" would clash with the subject.
    """
    if first.form in ("are", "were", "'re") and _is_plural_predicate(words):
        return None
    verbs: list[Word] = []
    has_rival = False  # another verb has come, which a later one may be joined to
    for index, word in enumerate(words):
        if word.form in ("themselves", "together") or (word.form == "other" and words[index - 1].form == "each"):
            return None
        if word.form in english.COORDINATORS or word.text in (",", "/"):
            verb, following, *_ = (*slot.past_adverbs(words[index + 1 :]), NO_WORD)
            is_plural_verb = verb.tag == "VBP" or verb.form in _PLURAL_AUXILIARIES
            if is_plural_verb or (verb.tag == "VB" and first.form not in _MODALS):
                if has_rival or (first.tag == "VBD" and not is_plural_verb):
                    return None
                verbs.append(verb)
            elif verb.tag == "NN" and first.form not in _MODALS and (index == 0 or following.tag in _OBJECT_TAGS):
                return None  # probably a verb with a wrong tag
        elif (word.tag in FINITE_TAGS or word.tag == "VB") and word not in verbs:
            has_rival = True
    return list(dict.fromkeys(verbs))


def _is_plural_predicate(words: Sequence[Word]) -> bool:
    """Whether "are" is followed by a plural noun phrase, as in "they are real experts"."""
    predicate = list(takewhile(lambda word: word.is_noun or word.tag[:2] in ("JJ", "RB", "DT"), words))
    return bool(predicate) and predicate[-1].tag == "NNS" and not any(word.form in ("a", "an") for word in predicate)
