"""Fits an antecedent into a mention's place."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from decontext.lexicon import DEMONSTRATIVES, FIRST_AND_SECOND_PERSON, THIRD_PERSON
from decontext.rewriting.analysis import slot
from decontext.rewriting.analysis.phrase import MentionType, core_length, is_plural, starts_noun_phrase
from decontext.rewriting.analysis.word import Word, WordRun
from decontext.rewriting.antecedents import Choice
from decontext.rewriting.fitting import trimming
from decontext.rewriting.fitting.capitals import capitalise_for, has_positional_capital, is_never_capitalised
from decontext.rewriting.fitting.determiners import choose_determiner, has_another_speaker, is_later_article
from decontext.rewriting.fitting.fragments import Fragment, copy_word, spell
from decontext.rewriting.fitting.verbs import Ending, verb_ending
from decontext.rewriting.guards.antecedent import ANTECEDENT_GUARDS
from decontext.rewriting.guards.noun_phrases import NOUN_PHRASE_GUARDS
from decontext.rewriting.guards.place import PLACE_GUARDS
from decontext.rewriting.guards.reasons import first_objection

_MOST_WITH_ANY_CLAUSE = 5  # words
_MOST_BESIDE_ITSELF = 5  # words, where the antecedent stands in the same sentence


@dataclass(frozen=True)
class Paste:
    """What takes the place of the visible span `start` to `end`."""

    choice: Choice
    start: int
    end: int
    phrase: tuple[Fragment, ...]  # as it would read in mid-sentence
    ending: Ending  # an 's, or the verbs that change with it
    verbatim: bool = False

    @property
    def length(self) -> int:
        """The number of words in the phrase."""
        return _count(self.phrase)

    @cached_property
    def spelled(self) -> tuple[str, str]:
        """The visible text and the source text."""
        text, source = spell(self.phrase if self.verbatim else capitalise_for(self.choice, list(self.phrase)))
        text, source = text + self.ending.text, source + self.ending.source
        shares_stop = (
            text.endswith(".") and source.endswith(".") and self.choice.passage.text.startswith(".", self.end)
        )
        return (text[:-1], source[:-1]) if shares_stop and not self.verbatim else (text, source)


Resolved = Mapping[int, Sequence[Paste]]  # the pastes that are possible so far, by their start


def paste_verbatim(choice: Choice) -> Paste:
    """Paste the antecedent's words as they stand, which is the paper's method."""
    passage, mention = choice.passage, choice.mention
    words = passage.words[slice(*passage.locate(*choice.antecedent.span))]
    fragments = tuple(map(copy_word, [passage.view] * len(words), words, [None, *words]))
    end = passage.words[mention.end - 1 + mention.possessive].end
    return Paste(choice, mention.words[0].start, end, fragments, Ending(), verbatim=True)


def paste_fitted(choice: Choice, resolved: Resolved, max_words: int, *, repeated: bool = False) -> Paste | str:
    """Fit the antecedent in, or return the reason for which the mention stays.

    `repeated` says that an earlier paste has put the phrase in this sentence, so that its nouns alone will do.
    """
    if reason := first_objection((*PLACE_GUARDS, *ANTECEDENT_GUARDS), choice):
        return reason
    if not (trimmed := trimming.trim(choice.antecedent.words)):
        return "empty antecedent"
    if choice.in_one_sentence:
        max_words, repeated = min(max_words, _MOST_BESIDE_ITSELF), True
    reason = "the antecedent has no short form"
    for form in _forms(choice, trimming.without_stale_state(trimmed, choice), repeated=repeated):
        owner_is_known = form[0].form not in THIRD_PERSON or _inner_paste(choice, form, form[0], resolved) is not None
        determiner, words = choose_determiner(
            form, choice, is_cut=len(form) < len(trimmed), owner_is_known=owner_is_known
        )
        if _brings_unresolved_word(choice, words, resolved):
            reason = "would bring an unresolved word"
            continue
        fragments = [Fragment.literal(determiner)] if determiner else []
        fragments += _copy(choice, words, resolved)
        if _count(fragments) <= max_words:
            return _finish(choice, words, tuple(fragments))
    return reason


def _count(fragments: Sequence[Fragment]) -> int:
    return len(spell(fragments)[0].split())


def _forms(choice: Choice, words: WordRun, *, repeated: bool) -> list[WordRun]:
    """Return the forms of the antecedent that the slot can take, fullest first."""
    # After a clause, a particle or a complement would be read as part of that clause.
    is_followed = slot.next_word(choice).tag in ("RP", "JJ", "VB", "DT") and slot.previous_word(choice).is_verb
    if choice.mention.type != MentionType.PRONOUN or is_followed:
        words = trimming.before_clause(words)
    elif len(words) > _MOST_WITH_ANY_CLAUSE:
        # A long clause is in the way where the core says enough, or where its verb would run into the sentence's.
        runs_on = (words[-1].is_verb or words[-1].tag in ("IN", "TO", "RP")) and slot.next_word(choice).is_verb
        if runs_on or trimming.has_modifier(trimming.core(words)):
            words = trimming.before_clause(words) or words
    forms = [] if slot.is_possessive(choice) else [words, trimming.with_complement(words)]
    forms += [trimming.core(words), trimming.nouns_alone(words) if repeated else ()]
    return [form for form in dict.fromkeys(forms) if form]


def _inner_paste(choice: Choice, words: WordRun, word: Word, resolved: Resolved) -> Paste | None:
    """Return the paste for a mention that starts at this word of the antecedent, if there is one."""
    inside = (paste for paste in resolved.get(word.start, ()) if paste.end <= words[-1].end)
    inner = next((paste for paste in inside if paste.choice.mention.span != choice.antecedent.span), None)
    has_speaker_word = inner and any(part.text.lower() in FIRST_AND_SECOND_PERSON for part in inner.phrase)
    return None if has_speaker_word and has_another_speaker(choice) else inner


def _brings_unresolved_word(choice: Choice, words: WordRun, resolved: Resolved) -> bool:
    """Whether the phrase holds a word that leans on its old place, as in "the chart for that"."""
    bound_inside = {phrase.words[0] for phrase in choice.previous}  # "people who lost their keys"
    for index, word in enumerate(words):
        if word.form in FIRST_AND_SECOND_PERSON and word.text != "US":
            leans = has_another_speaker(choice)
        elif word.form in DEMONSTRATIVES:
            leans = index > 0 and word.tag not in ("IN", "WDT", "WP") and not starts_noun_phrase(words[index + 1 :])
            leans |= word.form == "that" and word is words[-1]
        else:
            leans = word.text in THIRD_PERSON or (word.form in THIRD_PERSON and index == 0 and not word.text.isupper())
            leans |= word.text in ("here", "there", "above", "below") and word.tag == "RB"
            leans |= word.protected is not None and word.protected.kind == "url"  # it would be noise
        is_bound = index > 0 and word in bound_inside and choice.mention.type == MentionType.PRONOUN
        if leans and not is_bound and _inner_paste(choice, words, word, resolved) is None:
            return True
    return False


def _copy(choice: Choice, words: WordRun, resolved: Resolved) -> Iterator[Fragment]:
    """Copy the words, with the mentions among them resolved in turn."""
    passage, position, core_end = choice.passage, -1, core_length(words)
    for index, word in enumerate(words):
        if word.start < position:
            continue
        fragment = copy_word(passage.view, word, words[index - 1] if index else None)
        if inner := _inner_paste(choice, words, word, resolved):
            yield from (replace(inner.phrase[0], spaced=fragment.spaced), *inner.phrase[1:])
            if inner.ending.text:
                yield Fragment(inner.ending.text, inner.ending.source, spaced=False)
            position = inner.end
        elif index < core_end and is_later_article(words, index, choice):
            yield Fragment.literal("the")
        elif word.has_heading_capital:
            yield fragment.in_small_letters()
        elif word == choice.antecedent.words[0] and has_positional_capital(choice):
            yield fragment.with_initial(word.text[0].lower())
        else:
            yield replace(fragment, keeps_case=True) if is_never_capitalised(choice) else fragment


def _finish(choice: Choice, words: WordRun, fragments: tuple[Fragment, ...]) -> Paste | str:
    """Add the 's or the verbs that the new phrase needs, or return the reason for which the mention stays."""
    mention = choice.mention
    is_pronoun = mention.type == MentionType.PRONOUN
    if not is_pronoun and (reason := first_objection(NOUN_PHRASE_GUARDS, choice, words)):
        return reason
    if slot.is_possessive(choice):
        ending: Ending | None = Ending.literal(0 if is_pronoun else 1, _possessive_ending(words))
    else:
        ending = verb_ending(choice, is_plural(words))
    if ending is None:
        return "the verbs cannot be made to agree"
    end = choice.passage.words[mention.end - 1 + ending.words].end
    return Paste(choice, mention.words[0].start, end, fragments, ending)


def _possessive_ending(words: WordRun) -> str:
    if words[-1].form == "'s":
        return ""
    return "'" if words[-1].form.endswith("s") and is_plural(words) else "'s"
