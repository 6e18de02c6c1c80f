"""A group of texts to their results, as plain data. One text's failure costs no other its result."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from decontext.engine import Engine, OpenedItem, Prepared, ResolvedText
from decontext.errors import DecontextError
from decontext.markup.parse import parse
from decontext.markup.view import Markup, View
from decontext.resolvers.given import parse_clusters
from decontext.rewriting.kinds import may_apply
from decontext.rewriting.plan import Rules

Row = tuple[str, Any]  # a text, and its clusters for the resolver `given`


@dataclass
class Outcome:
    """One text's result, as plain data."""

    original: str | None = None  # where it differs from the input: a dump's HTML made plain
    edits: list[dict[str, Any]] = field(default_factory=list)
    chains: list[dict[str, Any]] = field(default_factory=list)
    words: int = 0
    mentions: int = 0
    pronouns: int = 0
    failure: str | None = None


Pending = tuple[View, Any, Outcome]


@dataclass(frozen=True)
class Treatment:
    """What a run does to each text."""

    rules: Rules
    markup: Markup | None
    flatten: bool  # write the visible text in the source's place
    keep_chains: bool

    def rewrite(self, engine: Engine, rows: Sequence[Row]) -> list[Outcome]:
        outcomes, pending = self.begin(rows)
        if pending:
            self._rewrite_batch(engine, pending)
        return outcomes

    def begin(self, rows: Sequence[Row]) -> tuple[list[Outcome], list[Pending]]:
        """An outcome for each row, and those that still need a resolver."""
        outcomes, pending = [Outcome() for _ in rows], []
        for (text, given), outcome in zip(rows, outcomes, strict=True):
            try:
                view = parse(text, self.markup)
            except Exception as error:  # whatever goes wrong with one text must not end a run of hours
                outcome.failure = _reason(error)
                continue
            if self.flatten and text:
                view, outcome.original = view.flattened(), view.text
            outcome.words = len(view.text.split())
            if outcome.words and (given is not None or self._may_change(view)):
                pending.append((view, given, outcome))
        return outcomes, pending

    def finish(self, pending: Sequence[Pending], readings: Sequence[ResolvedText]) -> None:
        results = [reading.rewrite(self.rules) for reading in readings]
        for (_, _, outcome), reading, result in zip(pending, readings, results, strict=True):
            outcome.edits = [asdict(edit) for edit in result.edits]
            outcome.chains = [asdict(chain) for chain in result.chains] if self.keep_chains else []
            outcome.mentions, outcome.pronouns = reading.resolved_mentions()

    def _may_change(self, view: View) -> bool:
        return self.keep_chains or may_apply(view.prose(), self.rules.mode)

    def _rewrite_batch(self, engine: Engine, pending: Sequence[Pending]) -> None:
        """A batch that fails is halved until the texts at fault stand alone."""
        try:
            items = [
                OpenedItem(view, (view.prose(),), given and parse_clusters(given, view.source))
                for view, given, _ in pending
            ]
            inputs = [engine.steps.stages.encode(item.readings[0]) for item in items]
            parts = zip(items, inputs, engine.predict(inputs), strict=True)
            self.finish(pending, [engine.finish(Prepared(item, [one]), [found]) for item, one, found in parts])
        except Exception as error:
            failure = _reason(error)
        else:
            return
        # Outside the handler, whose traceback would keep the failed batch's tensors alive.
        if len(pending) == 1:
            pending[0][2].failure = failure
        else:
            self._rewrite_batch(engine, pending[: len(pending) // 2])
            self._rewrite_batch(engine, pending[len(pending) // 2 :])


def _reason(error: Exception) -> str:
    return (str(error) if isinstance(error, DecontextError) else f"{type(error).__name__}: {error}")[:500]
