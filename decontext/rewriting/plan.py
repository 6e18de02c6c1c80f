"""Plans the edits of one text from its resolution."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from decontext.lexicon import REPLACEABLE
from decontext.markup.view import Span, View
from decontext.resolution import Resolution
from decontext.rewriting.analysis.passage import REACH, Passage
from decontext.rewriting.analysis.phrase import MentionType
from decontext.rewriting.antecedents import ChainMention, Choice, read_chain
from decontext.rewriting.edits import Edit
from decontext.rewriting.fitting.paste import Paste, paste_fitted, paste_verbatim
from decontext.rewriting.guards.always import ALWAYS, why_never_replaced
from decontext.rewriting.guards.markup import keeping_markup
from decontext.rewriting.guards.reasons import first_objection
from decontext.rewriting.guards.repetition import SHORT, is_in_the_sentence, is_pasted_already, repeats_too_often
from decontext.rewriting.kinds import KINDS, EditKind
from decontext.settings import Mode, Scope, Settings


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The options that decide which edits are made from a resolution."""

    mode: Mode = Settings.mode
    verbatim: bool = False
    min_confidence: Mapping[str, float] = field(default_factory=dict)  # by kind of edit
    max_words: int = Settings.max_words
    scope: Scope = Settings.scope

    def threshold(self, kind: EditKind) -> float:
        """The minimum confidence for a kind of edit: the one that was given, or else the kind's default."""
        return self.min_confidence.get(kind, KINDS[kind].default_confidence)


@dataclass(frozen=True)
class Decision:
    """What becomes of a mention: a paste, or the reason for which it stays."""

    mention: ChainMention
    outcome: Paste | str


def plan_edits(view: View, resolution: Resolution, rules: Rules) -> tuple[Edit, ...]:
    """Return the edits in order. The resolution's offsets are into the visible text, the edits' into the source."""
    return Planner(view, resolution, rules).edits()


class Planner:
    """Finds once what each mention of a text could become, and then picks the edits for all of it or for parts."""

    def __init__(self, view: View, resolution: Resolution, rules: Rules) -> None:
        self._view, self._rules = view, rules
        self._chains = [chain for chain in resolution.chains if len(chain.mentions) > 1]
        passage = Passage(view, (resolution.tokens or ()) if self._chains else ())
        mentions = [
            mention for number, chain in enumerate(self._chains) for mention in read_chain(passage, chain, number)
        ]
        self._resolved: dict[int, list[Paste]] = defaultdict(list)  # by start, for mentions inside an antecedent
        self._possible: list[Decision] = []
        for mention in sorted(mentions, key=lambda mention: (mention.phrase.first, -mention.phrase.end)):
            outcome = self._fit_best(mention)
            self._possible.append(Decision(mention, outcome))
            if isinstance(outcome, Paste):
                self._resolved[outcome.start].append(outcome)
        self._possible.sort(key=_outer_and_surer_first)

    def edits(self) -> tuple[Edit, ...]:
        """Return the edits of the whole text, within the rules' scope."""
        return tuple(map(self._edit, _pastes(self._decisions)))

    def left_alone(self) -> list[tuple[Span, str]]:
        """Return the visible span of each mention that `edits` leaves, but for its chain's first, and the reason."""
        outcomes = {(item.mention.chain, item.mention.index): item.outcome for item in self._decisions}
        return sorted(
            ((mention.start, mention.end), outcome)
            for number, chain in enumerate(self._chains)
            for index, mention in enumerate(chain.mentions[1:], 1)
            if isinstance(outcome := outcomes.get((number, index), "is no noun phrase"), str)
        )

    @cached_property
    def _decisions(self) -> list[Decision]:
        """The decision on every mention of the whole text, in order."""
        decisions = list(self._pick(self._possible, _sentence if self._rules.scope == "sentence" else None))
        safe = set(map(id, keeping_markup(self._view, _pastes(decisions))))
        return [_unless_unsafe(decision, safe) for decision in decisions]

    def edits_within(self, shown: Sequence[Span]) -> tuple[Edit, ...]:
        """Return the edits for a reader who sees only these visible spans, which are in order.

        A mention is edited only where the spans have not yet named its entity, by their own words or by an edit.
        """
        inside: list[Decision] = []
        for start, end in shown:
            first, last = (bisect_left(self._possible, offset, key=_start) for offset in (start, end))
            for decision in self._possible[first:last]:
                if isinstance(decision.outcome, Paste) and decision.outcome.end > end:
                    inside.append(Decision(decision.mention, "reaches beyond what is shown"))
                else:
                    inside.append(_unless_unsafe(decision, self._safe))
        return tuple(map(self._edit, _pastes(self._pick(inside, part_of=lambda mention: 0))))

    @cached_property
    def _safe(self) -> set[int]:
        """The ids of the possible pastes that leave the markup as it is. Parsing anew for every part would be slow."""
        return set(map(id, keeping_markup(self._view, _pastes(self._possible))))

    def _fit_best(self, mention: ChainMention) -> Paste | str:
        """Paste the best antecedent that is sure enough and fits. If none does, say what is wrong with the best."""
        if reason := why_never_replaced(mention, self._rules.mode):
            return reason
        threshold, surest = self._rules.threshold(mention.kind), None
        objections: list[str] = []
        for choice in mention.choices(verbatim=self._rules.verbatim):
            if round(choice.confidence, 3) < threshold:
                surest = max(surest or 0.0, choice.confidence)
                continue
            outcome = self._fit(choice, self._rules.max_words)
            if isinstance(outcome, Paste) or self._rules.verbatim or mention.phrase.type != MentionType.PRONOUN:
                return outcome
            objections.append(outcome)
        if objections:
            return objections[0]
        return "no earlier mention says more" if surest is None else f"confidence {surest:.3f} is below {threshold:g}"

    def _fit(self, choice: Choice, max_words: int, *, repeated: bool = False) -> Paste | str:
        if reason := first_objection(ALWAYS, choice):
            return reason
        if self._rules.verbatim:
            paste: Paste | str = paste_verbatim(choice)
        else:
            paste = paste_fitted(choice, self._resolved, max_words, repeated=repeated)
        if isinstance(paste, str):
            return paste
        if paste.spelled[0] == self._view.text[paste.start : paste.end]:
            return "gains nothing"
        return paste if self._view.is_unbroken(paste.start, paste.end) else "would change the markup"

    def _pick(self, possible: Sequence[Decision], part_of: Callable[[ChainMention], int] | None) -> Iterator[Decision]:
        """Decide on each mention in turn.

        `part_of` numbers the parts that are read on their own. Within one, an entity that has been named is left
        alone. Without it every mention is replaced, as far as the sentence bears the repetition.
        """
        named: set[tuple[int, int]] = set()
        # After a pronoun that stays, or before the name itself, a pasted name would read as someone else.
        staying = {_entity_in_sentence(item.mention): item.mention for item in possible[::-1] if _names(item.mention)}
        made: list[Paste] = []
        for decision in possible:
            mention, outcome = decision.mention, decision.outcome
            entity_in_part = mention.chain, part_of(mention) if part_of else 0
            if isinstance(outcome, Paste):
                if made and outcome.start < made[-1].end:
                    outcome = "is inside another edit"
                elif part_of is None:
                    outcome = outcome if self._rules.verbatim else self._without_repeating(outcome, made)
                elif entity_in_part in named:
                    outcome = "the entity has just been named"
                elif staying.get(_entity_in_sentence(mention), mention) is not mention:
                    outcome = "another mention of the entity stays in the sentence"
                elif is_in_the_sentence(outcome):
                    outcome = "the sentence has these words already"
            if isinstance(outcome, Paste):
                made.append(outcome)
            elif mention.phrase.words[0].form in REPLACEABLE:
                staying.setdefault(_entity_in_sentence(mention), mention)
            if isinstance(outcome, Paste) or _names(mention):
                named.add(entity_in_part)
            yield Decision(mention, outcome)

    def _without_repeating(self, paste: Paste, made: Sequence[Paste]) -> Paste | str:
        neighbours = [
            other for other in made[-REACH:] if other.choice.mention.sentence == paste.choice.mention.sentence
        ]
        if paste.length > SHORT and is_pasted_already(paste, neighbours):
            shorter = self._fit(paste.choice, min(SHORT, self._rules.max_words), repeated=True)
            # With its antecedent in the sentence too, the long phrase has had its two turns.
            if isinstance(shorter, str) or (paste.choice.in_one_sentence and repeats_too_often(paste, neighbours)):
                return "repeats too often"
            paste = shorter
        return "repeats too often" if repeats_too_often(paste, neighbours) else paste

    def _edit(self, paste: Paste) -> Edit:
        view, choice = self._view, paste.choice
        start, end = view.to_source(paste.start, paste.end)
        antecedent_start, antecedent_end = view.to_source(*choice.antecedent.span)
        return Edit(
            start=start,
            end=end,
            text=paste.spelled[1],
            kind=choice.kind,
            antecedent_start=antecedent_start,
            antecedent_end=antecedent_end,
            confidence=round(choice.confidence, 3),
            antecedent_in="context" if view.in_title(choice.antecedent.span[0]) else "text",
        )


def _pastes(decisions: Iterable[Decision]) -> list[Paste]:
    return [decision.outcome for decision in decisions if isinstance(decision.outcome, Paste)]


def _unless_unsafe(decision: Decision, safe: set[int]) -> Decision:
    """Withdraw a paste whose id is not among those that leave the markup as it is."""
    is_unsafe = isinstance(decision.outcome, Paste) and id(decision.outcome) not in safe
    return Decision(decision.mention, "would change the markup") if is_unsafe else decision


def _outer_and_surer_first(decision: Decision) -> tuple[int, int, float]:
    """An outer mention wins over those inside it, and a mention in two chains follows the surer one."""
    confidence = decision.outcome.choice.confidence if isinstance(decision.outcome, Paste) else 0
    return decision.mention.phrase.first, -decision.mention.phrase.end, -confidence


def _start(decision: Decision) -> int:
    return decision.mention.phrase.words[0].start


def _sentence(mention: ChainMention) -> int:
    return mention.phrase.sentence


def _names(mention: ChainMention) -> bool:
    return mention.phrase.type != MentionType.PRONOUN


def _entity_in_sentence(mention: ChainMention) -> tuple[int, int]:
    return mention.chain, mention.phrase.sentence
