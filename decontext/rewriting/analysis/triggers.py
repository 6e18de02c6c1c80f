"""Widening an event's trigger to its noun phrase: "protest" to "the protest outside the Delhi hospital"."""

from decontext.rewriting.analysis.passage import Passage
from decontext.rewriting.analysis.phrase import MentionType, TaggedPhrase, read_phrase

_MODIFIERS = frozenset("JJ JJR JJS CD NN NNS NNP NNPS HYPH AFX $".split())
_DETERMINERS = frozenset({"DT", "PRP$"})
# These place an event whether they hang on its noun or on the verb. "to", "for" and "with" mostly serve the verb.
_PLACING = frozenset("at in on outside inside near across against between".split())
_MOST_MODIFIERS = 8


def read_trigger(passage: Passage, start: int, end: int) -> TaggedPhrase | None:
    """Analyse an event's noun phrase. Return None if the trigger is a verb or an adjective, or modifies a noun."""
    trigger = read_phrase(passage, start, end)
    if trigger is None or trigger.type == MentionType.PRONOUN:
        return trigger
    first, last = trigger.first, trigger.end - 1
    is_nominal = trigger.type != MentionType.VERB and trigger.head.is_noun and not trigger.words[0].is_verb
    if not is_nominal or passage.word_at(last, 1).is_noun or passage.word_at(last, 1).tag == "HYPH":
        return None
    if trigger.words[0].tag not in _DETERMINERS:
        first = _left_edge(passage, first)
    last = _past_complements(passage, last)
    if passage.word_at(last, 1).form in _PLACING and (further := _object_end(passage, last + 1)):
        last = _past_complements(passage, further)
    return read_phrase(passage, passage.words[first].start, passage.words[last].end)


def _left_edge(passage: Passage, first: int) -> int:
    edge = first
    while first - edge < _MOST_MODIFIERS:
        word, earlier = passage.word_at(edge, -1), passage.word_at(edge, -2)
        is_participle = word.tag in ("VBN", "VBG") and earlier.tag in (*_DETERMINERS, "JJ", "HYPH", "POS")
        is_degree = word.tag in ("RB", "RBS", "RBR") and passage.words[edge].tag in ("JJ", "VBN")
        if word.tag in _DETERMINERS:
            return edge - 1
        if not (word.tag in (*_MODIFIERS, "POS") or is_participle or (is_degree and earlier.tag in _DETERMINERS)):
            break
        edge -= 1
    return edge


def _past_complements(passage: Passage, last: int) -> int:
    while passage.word_at(last, 1).form == "of" and (further := _object_end(passage, last + 1)):
        last = further
    return last


def _object_end(passage: Passage, preposition: int) -> int | None:
    """The last noun of the plain noun phrase after a preposition."""
    end = None
    for offset in range(1, 2 + _MOST_MODIFIERS):
        word = passage.word_at(preposition, offset)
        is_participle = word.tag in ("VBN", "VBG") and end is None and offset > 1
        if not (word.tag in (*_MODIFIERS, "POS") or is_participle or (offset == 1 and word.tag in _DETERMINERS)):
            break
        end = preposition + offset if word.is_noun or word.tag == "CD" else end
    # Pasting drops a last 's, which would make a year of "the 1960's".
    return None if end is None or "'s" in (passage.words[end].form, passage.word_at(end, 1).form) else end
