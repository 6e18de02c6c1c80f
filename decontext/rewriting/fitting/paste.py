"""Fitting an antecedent into a mention's place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from decontext.lexicon import THIRD_PERSON
from decontext.rewriting.analysis import slot
from decontext.rewriting.analysis.passage import WordRun
from decontext.rewriting.analysis.phrase import MentionType, is_plural
from decontext.rewriting.antecedents import Choice
from decontext.rewriting.fitting import trimming
from decontext.rewriting.fitting.capitals import capitalise_for, has_positional_capital
from decontext.rewriting.fitting.determiners import make_definite
from decontext.rewriting.fitting.fragments import Fragment, copy_word, spell
from decontext.rewriting.fitting.verbs import Ending, verb_ending
from decontext.rewriting.guards.general import GUARDS
from decontext.rewriting.guards.misreadings import MISREADINGS
from decontext.rewriting.guards.noun_phrases import NOUN_PHRASE_GUARDS
from decontext.rewriting.guards.reasons import first_objection


@dataclass(frozen=True)
class Paste:
    """What takes the place of the visible span `start` to `end`."""

    choice: Choice
    start: int
    end: int
    phrase: tuple[Fragment, ...]  # as it would read in mid-sentence
    ending: str = ""  # an 's, or the verb that changes with it
    verbatim: bool = False

    @property
    def length(self) -> int:
        """The number of words in the phrase."""
        return len(spell(self.phrase)[0].split())

    @cached_property
    def spelled(self) -> tuple[str, str]:
        """The visible text and the source text."""
        text, source = spell(self.phrase if self.verbatim else capitalise_for(self.choice, list(self.phrase)))
        return text + self.ending, source + self.ending


def paste_verbatim(choice: Choice) -> Paste:
    """Paste the antecedent's words as they stand, which is the paper's method."""
    passage, mention = choice.passage, choice.mention
    words = passage.words[slice(*passage.locate(*choice.antecedent.span))]
    fragments = tuple(map(copy_word, [passage.view] * len(words), words, [None, *words]))
    end = passage.words[mention.end - 1 + mention.possessive].end
    return Paste(choice, mention.words[0].start, end, fragments, verbatim=True)


def paste_fitted(
    choice: Choice, earlier: Mapping[int, Sequence[Paste]], max_words: int, *, repeated: bool = False
) -> Paste | str:
    """Fit the antecedent in, or return None if the mention stays. `earlier` holds the pastes so far by start."""
    if reason := first_objection((*GUARDS, *MISREADINGS), choice):
        return reason
    if not (trimmed := trimming.trim(choice.antecedent.words)):
        return "empty antecedent"
    article, words = make_definite(trimmed, choice)
    for candidate in _lengths(choice, words):
        fragments = _copy(choice, candidate, earlier)
        if article:
            fragments.insert(0, Fragment.literal("the"))
        if choice.mention.type != MentionType.PRONOUN and any(part.text in THIRD_PERSON for part in fragments[1:]):
            continue  # a new pronoun would make the sentence lean on its context more, not less
        if candidate and len(spell(fragments)[0].split()) <= max_words:
            return _finish(choice, candidate, tuple(fragments))
    return "no short form of the antecedent fits"


def _lengths(choice: Choice, words: WordRun) -> list[WordRun]:
    """The forms of the antecedent that the slot can take, fullest first."""
    if slot.is_possessive(choice):
        return [trimming.core(words)]
    # After a clause, a particle or a complement would be read as part of that clause.
    is_followed = slot.next_word(choice).tag in ("RP", "JJ", "VB", "DT") and slot.previous_word(choice).is_verb
    if choice.mention.type != MentionType.PRONOUN or is_followed:
        words = trimming.before_clause(words)
    return [words, trimming.core(words)]


def _copy(choice: Choice, words: WordRun, earlier: Mapping[int, Sequence[Paste]]) -> list[Fragment]:
    """Copy the words, with the mentions among them resolved in turn."""
    passage = choice.passage
    fragments: list[Fragment] = []
    position = -1
    for previous, word in zip((None, *words), words, strict=False):
        if word.start < position:
            continue
        fragment, inner = (
            copy_word(passage.view, word, previous),
            next(
                (
                    paste
                    for paste in earlier.get(word.start, ())
                    if paste.end <= words[-1].end and paste.choice.mention.span != choice.antecedent.span
                ),
                None,
            ),
        )
        if inner:
            fragments += [replace(inner.phrase[0], spaced=fragment.spaced), *inner.phrase[1:]]
            fragments += [Fragment.literal(inner.ending, spaced=False)] if inner.ending else []
            position = inner.end
        elif word == choice.antecedent.words[0] and has_positional_capital(passage, choice.antecedent.first):
            fragments.append(fragment.with_initial(word.text[0].lower()))
        else:
            fragments.append(fragment)
    return fragments


def _finish(choice: Choice, words: WordRun, fragments: tuple[Fragment, ...]) -> Paste | str:
    """Add the 's or the verb that the new phrase needs. Return None if the mention stays after all."""
    mention = choice.mention
    if mention.type != MentionType.PRONOUN and (reason := first_objection(NOUN_PHRASE_GUARDS, choice, words)):
        return reason
    if slot.is_possessive(choice):
        ending: Ending | None = Ending(int(mention.type != MentionType.PRONOUN), possessive_ending(words))
    else:
        ending = verb_ending(choice, is_plural(words))
    if ending is None:
        return "the verbs cannot be made to agree"
    return Paste(
        choice,
        mention.words[0].start,
        choice.passage.words[mention.end - 1 + ending.words].end,
        fragments,
        ending.text,
    )


def possessive_ending(words: WordRun) -> str:
    if words[-1].form == "'s":
        return ""
    return "'" if words[-1].form.endswith("s") and is_plural(words) else "'s"
