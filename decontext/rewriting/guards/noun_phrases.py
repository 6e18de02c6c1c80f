"""When a noun phrase stays, in coreference mode. It already says something, so a replacement must say more."""

from collections.abc import Callable, Sequence

from decontext.rewriting.analysis import english, slot
from decontext.rewriting.analysis.phrase import MentionType, is_coordination, is_plural
from decontext.rewriting.analysis.word import Word
from decontext.rewriting.antecedents import Choice

_GRAMMATICAL = frozenset("the a an this that these those his her its their 's ' such said".split())


def _content(words: Sequence[Word]) -> set[str]:
    return {word.form for word in words if not word.is_punctuation} - _GRAMMATICAL


def has_its_own_modifier(choice: Choice, pasted: Sequence[Word]) -> bool:
    return bool(_content(choice.mention.words) - {choice.mention.head.form} - _content(pasted))


def loses_its_owner(choice: Choice, pasted: Sequence[Word]) -> bool:
    """An event has an owner, as in "their launch". Triggers are linked as bare words, which says nothing of owners."""
    return choice.kind == "event" and choice.mention.words[0].tag == "PRP$"


def differs_in_number(choice: Choice, pasted: Sequence[Word]) -> bool:
    return is_plural(choice.mention.words) != is_plural(pasted)


def gains_nothing(choice: Choice, pasted: Sequence[Word]) -> bool:
    return _content(pasted) <= _content(choice.mention.words)


def is_not_definite(choice: Choice, pasted: Sequence[Word]) -> bool:
    """The mention does not point back: "a visa" and "beer" introduce something or speak in general."""
    mention = choice.mention
    is_definite = mention.words[0].form in _GRAMMATICAL - {"a", "an", "such"} or mention.words[0].tag == "PRP$"
    return not (is_definite or mention.type == MentionType.PROPER or any(word.tag == "POS" for word in mention.core))


def is_part_of_a_larger_phrase(choice: Choice, pasted: Sequence[Word]) -> bool:
    """The mention is only a part, like "Cardano" in "the Cardano network" or "driver" in "the driver"."""
    before, after = slot.previous_word(choice), slot.next_word(choice)
    is_bare = choice.mention.words[0].tag not in ("DT", "PRP$")
    modified = is_bare and (before.is_noun or before.tag in ("DT", "PRP$", "POS", "JJ", "CD"))
    return modified or (not slot.is_possessive(choice) and (after.is_noun or after.tag == "CD" or after.form == "of"))


def defines_its_antecedent(choice: Choice, pasted: Sequence[Word]) -> bool:
    """The mention explains its antecedent: "Heathrow is the airport", "Heathrow (the airport)"."""
    between = choice.passage.words[choice.antecedent.end : choice.mention.first][:4]
    joining = (",", "(", ":", "or", "aka", "i.e.", "is", "are", "was", "were", "'s", *english.DASHES)
    is_predicate = slot.previous_word(choice).form in (
        "is",
        "are",
        "was",
        "were",
        "be",
        "been",
    ) and not slot.is_possessive(choice)
    return is_predicate or (len(between) < 4 and all(word.form in joining for word in between))


def renames(choice: Choice, pasted: Sequence[Word]) -> bool:
    """A name would turn into another. It may only grow, as from "Ames" to "Ruth Ames"."""
    return choice.mention.type == MentionType.PROPER and choice.mention.head.form not in _content(pasted)


def loses_its_head(choice: Choice, pasted: Sequence[Word]) -> bool:
    """The antecedent was cut before its head: "the Agency for Food Safety committee" to "the Agency"."""
    return choice.mention.head.form in _content(choice.antecedent.words[-1:]) - _content(pasted)


def pastes_a_list(choice: Choice, pasted: Sequence[Word]) -> bool:
    """The mention sums a list up, like "the fields". The list in its place is longer and no clearer."""
    return is_coordination(pasted) and choice.antecedent.type != MentionType.PROPER


NOUN_PHRASE_GUARDS: tuple[Callable[[Choice, Sequence[Word]], bool], ...] = (
    has_its_own_modifier,
    loses_its_owner,
    differs_in_number,
    gains_nothing,
    is_not_definite,
    is_part_of_a_larger_phrase,
    defines_its_antecedent,
    renames,
    loses_its_head,
    pastes_a_list,
)
