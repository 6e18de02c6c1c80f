"""Rewriting a group of rows, in steps between which the store and the model are asked. It needs no PyTorch."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from decontext.dataset.packing import pack, unpack
from decontext.dataset.resolutions import text_key
from decontext.engine import Item, OpenedItem, Steps
from decontext.pipeline.failures import Failure, attempt
from decontext.resolution import Resolution
from decontext.rewriting.kinds import may_apply
from decontext.rewriting.plan import Rules


@dataclass
class RowResult:
    """What a run writes and counts for one row, as plain data."""

    original: str | None = None  # where it differs from the input: a dump's HTML made plain
    rewritten: str | None = None  # where there are edits
    edits: list[dict[str, Any]] = field(default_factory=list)
    chains: list[dict[str, Any]] = field(default_factory=list)
    chunks: list[dict[str, Any]] = field(default_factory=list)
    words: int = 0
    mentions: int = 0
    pronouns: int = 0
    failure: str | None = None
    reused: bool = False  # all that it needed was stored


@dataclass(frozen=True)
class GroupResult:
    """The result for each row of a group, and the packed resolutions that the model made for it, by `text_key`."""

    rows: list[RowResult]
    resolutions: dict[bytes, bytes]


@dataclass
class RowRewriter:
    """Takes one group at a time through `open`, `encode` and `finish`. A text that fails costs no other its result."""

    steps: Steps
    rules: Rules
    keep_chains: bool

    def open(self, items: Sequence[Item]) -> list[bytes]:
        """Read the items' markup, and return the keys of the strings that must be resolved."""
        self._results = [RowResult() for _ in items]
        self._waiting: list[tuple[OpenedItem, RowResult]] = []
        for item, result in zip(items, self._results, strict=True):
            opened = attempt(self.steps.open, item)
            if isinstance(opened, Failure):
                result.failure = opened.reason
                continue
            result.original = opened.view.source if item.flatten and item.text else None
            result.words = len(opened.view.text[opened.view.context_end :].split())
            if result.words and self._needs_resolving(opened):
                self._waiting.append((opened, result))
        self._keys = {text: text_key(text) for opened, _ in self._waiting for text in opened.readings}
        return list(self._keys.values())

    def encode(self, stored: Mapping[bytes, bytes]) -> list[Any]:
        """Take the resolutions that the store has, and return the model's input for each other string."""
        self._resolutions: dict[str, Resolution | Failure] = {}
        self._inputs: dict[str, Any] = {}
        for text, key in self._keys.items():
            resolution = unpack(stored[key]) if key in stored else None
            # Where another model supplies the needs, a run without chunks has stored none.
            if resolution and (resolution.needs is not None or self.steps.settings.chunk_words is None):
                self._resolutions[text] = resolution
            elif isinstance(encoded := attempt(self.steps.stages.encode, text), Failure):
                self._resolutions[text] = encoded
            else:
                self._inputs[text] = encoded
        return list(self._inputs.values())

    def finish(self, predictions: Sequence[Any]) -> GroupResult:
        """Take a prediction or a `Failure` for each input, and rewrite the group."""
        packed = {}
        for (text, encoded), found in zip(self._inputs.items(), predictions, strict=True):
            resolution = found if isinstance(found, Failure) else attempt(self.steps.stages.decode, encoded, found)
            self._resolutions[text] = resolution
            if not isinstance(resolution, Failure):
                packed[self._keys[text]] = pack(resolution)
        for opened, result in self._waiting:
            if failure := attempt(self._rewrite, opened, result):
                result.failure = failure.reason
        return GroupResult(self._results, packed)

    def _needs_resolving(self, opened: OpenedItem) -> bool:
        if self.keep_chains or opened.given is not None or self.steps.settings.chunk_words is not None:
            return True
        return may_apply(opened.view.prose()[opened.view.context_end :], self.rules.mode)

    def _rewrite(self, opened: OpenedItem, result: RowResult) -> Failure | None:
        resolutions = []
        for text in opened.readings:
            if isinstance(resolution := self._resolutions[text], Failure):
                return resolution
            resolutions.append(resolution)
        resolved = self.steps.assemble(opened, resolutions)
        rewritten = resolved.rewrite(self.rules)
        if chunk_words := self.steps.settings.chunk_words:
            result.chunks = [chunk.to_dict() for chunk in resolved.chunks(self.rules, chunk_words)]
        result.reused = self._inputs.keys().isdisjoint(opened.readings)
        result.rewritten = rewritten.text if rewritten.edits else None
        result.edits = [edit.to_dict() for edit in rewritten.edits]
        result.chains = [asdict(chain) for chain in rewritten.chains] if self.keep_chains else []
        result.mentions, result.pronouns = resolved.resolved_mentions()
        return None
