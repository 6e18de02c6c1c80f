"""Plans the edits of one text from its resolution."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from decontext.markup.parse import visible_text
from decontext.markup.view import View
from decontext.resolution import Resolution
from decontext.rewriting.analysis.passage import Passage
from decontext.rewriting.antecedents import Choice, choose_antecedents
from decontext.rewriting.edits import Edit, splice
from decontext.rewriting.fitting.paste import Paste, paste_fitted, paste_verbatim
from decontext.rewriting.guards.always import ALWAYS, is_in_mode
from decontext.rewriting.guards.repetition import repeats_too_often
from decontext.rewriting.kinds import KINDS, EditKind
from decontext.settings import Mode, Settings

_MAX_CHECKS = 64  # re-parses of one text, which keeps the cost linear however many pastes disturb its markup


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The options that decide which edits are made from a resolution."""

    mode: Mode = "pronoun"
    verbatim: bool = False
    min_confidence: Mapping[str, float] = field(default_factory=dict)  # by kind of edit
    max_words: int = Settings.max_words

    def threshold(self, kind: EditKind) -> float:
        """The minimum confidence for a kind of edit: the one that was given, or else the kind's default."""
        return self.min_confidence.get(kind, KINDS[kind].default_confidence)


def plan_edits(view: View, resolution: Resolution, rules: Rules) -> tuple[Edit, ...]:
    """Return the edits in order. The resolution's offsets are into the visible text, the edits' into the source."""
    passage = Passage(view, resolution.tokens or ())

    def is_sure(choice: Choice) -> bool:
        return round(choice.confidence, 3) >= rules.threshold(choice.kind)

    linked = (chain for chain in resolution.chains if len(chain.mentions) > 1)
    choices = [
        choice
        for chain in linked
        for choice in choose_antecedents(passage, chain, is_sure)
        if is_in_mode(choice, rules.mode) and not any(rule(choice) for rule in ALWAYS)
    ]
    # An outer mention sorts before those inside it, so it wins. A mention in two chains follows the surer one.
    choices.sort(key=lambda choice: (choice.mention.first, -choice.mention.end, -choice.confidence))
    return tuple(_edit(view, paste) for paste in _keeping_markup(view, list(_pastes(view, choices, rules))))


def _pastes(view: View, choices: Sequence[Choice], rules: Rules) -> Iterator[Paste]:
    """Yield the pastes that are made, in order and without overlaps."""
    resolved: dict[int, Paste] = {}
    made: list[Paste] = []
    for choice in choices:
        paste = paste_verbatim(choice) if rules.verbatim else paste_fitted(choice, resolved, rules.max_words)
        if paste is None or (made and paste.start < made[-1].end):
            continue
        resolved.setdefault(paste.start, paste)
        changes = paste.spelled()[0] != view.text[paste.start : paste.end]
        if (
            changes
            and view.is_unbroken(paste.start, paste.end)
            and (rules.verbatim or not repeats_too_often(paste, made))
        ):
            made.append(paste)
            yield paste


def _keeping_markup(view: View, pastes: list[Paste]) -> list[Paste]:
    """Drop pastes after which the source would parse differently, such as a "*" that pairs with a later one."""
    if view.markup == "text" or not pastes:
        return pastes
    kept: list[Paste] = []
    groups = [pastes]
    for _ in range(_MAX_CHECKS):
        if not groups:
            break
        group = groups.pop()
        spelled = [(paste.start, paste.end, *paste.spelled()) for paste in kept + group]
        source = splice(view.source, ((*view.to_source(start, end), new) for start, end, _, new in spelled))
        expected = splice(view.text, ((start, end, new) for start, end, new, _ in spelled))
        if visible_text(source, view.markup).split() == expected.split():
            kept += group
        elif len(group) > 1:
            groups += [group[len(group) // 2 :], group[: len(group) // 2]]
    return kept


def _edit(view: View, paste: Paste) -> Edit:
    choice, confidence = paste.choice, round(paste.choice.confidence, 3)
    start, end = view.to_source(paste.start, paste.end)
    return Edit(start, end, paste.spelled()[1], choice.kind, *view.to_source(*choice.antecedent.span), confidence)
