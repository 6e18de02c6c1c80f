"""Items in, resolved texts out: the one path of the Python API, the commands, the scorer and every kind of worker."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from decontext.chunking.chunk import Chunk
from decontext.chunking.chunker import Chunker
from decontext.errors import DecontextError, RunError
from decontext.lexicon import THIRD_PERSON
from decontext.markup.parse import parse, with_title
from decontext.markup.view import Markup, Span, View
from decontext.readings import Reading, join_resolutions, move_chains, plan_readings
from decontext.resolution import Chain, Resolution, Tagger
from decontext.resolvers.given import parse_clusters
from decontext.resolvers.registry import LoadedResolver, load_resolver, load_tagger
from decontext.resolvers.stages import HostStages, StagedResolver
from decontext.resolvers.table import PARSING
from decontext.resolvers.whole import WholeResolver
from decontext.rewriting.edits import Edit, apply_edits
from decontext.rewriting.kinds import same_for_all
from decontext.rewriting.plan import Rules, plan_edits
from decontext.settings import Settings
from decontext.support.records import JsonRecord


@dataclass(frozen=True)
class Item:
    """A text and what comes with it."""

    text: str
    title: str | None = None
    clusters: Any = None  # for the resolver `given`: [[[start, end], ...], ...], or the JSON for that
    markup: Markup | None = None  # where the source knows it; the settings' choice wins
    flatten: bool = False  # take the visible text for the original, as a run does with a dump's HTML


@dataclass(frozen=True)
class OpenedItem:
    """An item whose markup has been read."""

    view: View
    sections: tuple[Reading, ...]
    given: tuple[Chain, ...] | None  # the item's own chains, in offsets of its text
    title: str | None

    @property
    def readings(self) -> tuple[str, ...]:
        """The exact strings that the resolver reads: one for the whole text, or in context one for each section."""
        return tuple(section.text for section in self.sections)


@dataclass(frozen=True)
class Prepared:
    """An item that is ready for the model. Only `inputs` has to reach the process that holds the model."""

    item: OpenedItem
    inputs: list[Any]  # one for each reading


@dataclass(frozen=True)
class Result(JsonRecord):
    """A rewritten text. The offsets of `edits` and `chains` are into the original, so no chain lists the title."""

    text: str
    edits: tuple[Edit, ...]
    chains: tuple[Chain, ...]


@dataclass(frozen=True)
class ResolvedText:
    """A text with its chains and tokens, in visible offsets. It can be rewritten under any rules."""

    view: View
    resolution: Resolution
    given: tuple[Chain, ...] | None = None
    title: str | None = None

    def rewrite(self, rules: Rules) -> Result:
        edits = plan_edits(self.view, self.resolution, rules)
        chains = self.given or move_chains(self.resolution.chains, self._in_source)
        return Result(apply_edits(self.view.source, edits), edits, chains)

    def chunks(self, rules: Rules, chunk_words: int) -> list[Chunk]:
        """Cut the text into chunks with at most that many words of their own."""
        return Chunker(self.view, self.resolution, rules, self.title).chunks(chunk_words)

    def resolved_mentions(self) -> tuple[int, int]:
        """Count the mentions that have an antecedent, and the third-person pronouns among them."""
        linked = [mention for chain in self.resolution.chains for mention in chain.mentions[1:]]
        own = [mention for mention in linked if not self.view.is_context(mention.start)]
        forms = [self.view.text[mention.start : mention.end].lower() for mention in own]
        return len(forms), sum(form in THIRD_PERSON for form in forms)

    def _in_source(self, start: int, end: int) -> Span | None:
        return None if self.view.in_title(start) else self.view.to_source(start, end)


@dataclass(frozen=True)
class Steps:
    """The steps before and after the model. They can be sent to a process that never imports PyTorch."""

    settings: Settings
    stages: HostStages

    def prepare(self, item: Item) -> Prepared:
        opened = self.open(item)
        return Prepared(opened, list(map(self.stages.encode, opened.readings)))

    def finish(self, prepared: Prepared, predictions: Iterable[Any]) -> ResolvedText:
        """Take one of `predictions` for each input, and turn them into chains and tokens."""
        return self.assemble(prepared.item, list(map(self.stages.decode, prepared.inputs, predictions)))

    def open(self, item: Item) -> OpenedItem:
        """Find the visible text, and what the resolver is to read of it."""
        view = parse(item.text, item.markup if self.settings.markup == "auto" else self.settings.markup)
        view = view.flattened() if item.flatten else view
        given = None if item.clusters is None else parse_clusters(item.clusters, view.source)
        view = with_title(view, item.title) if self.settings.context == "title" else view
        return OpenedItem(view, plan_readings(view), given, item.title)

    def assemble(self, item: OpenedItem, resolutions: Sequence[Resolution]) -> ResolvedText:
        """Join an item with the resolution of each of its readings. Its own chains take the place of theirs."""
        resolution = join_resolutions(item.sections, resolutions)
        if item.given is not None:
            resolution = replace(resolution, chains=move_chains(item.given, item.view.to_visible))
        return ResolvedText(item.view, resolution, item.given, item.title)


class Engine:
    """A loaded resolver with the rules to rewrite by. Resolving is `prepare`, `predict` and `finish`."""

    def __init__(self, settings: Settings, device: str = "auto", loaded: LoadedResolver | None = None) -> None:
        self.settings, self.device = settings, device
        self.loaded = loaded or load_resolver(settings, device)
        self.device_name, self.number_format = self.loaded.runtime.device, self.loaded.runtime.number_format
        fixed = settings.min_confidence
        thresholds = self.loaded.min_confidence if fixed is None else same_for_all(fixed)
        self.rules = Rules(
            mode=settings.mode,
            verbatim=settings.verbatim,
            min_confidence=thresholds,
            max_words=settings.max_words,
            scope=settings.scope,
        )
        resolver: Any = self.loaded.resolver
        # Whether `prepare` and `finish` do work that other processes could take off the model's.
        self.can_be_fed = self.loaded.folder is not None and settings.resolver not in PARSING
        wants_needs = settings.chunk_words is not None
        if self.can_be_fed and wants_needs and getattr(resolver.model, "needs", None) is None:
            self.can_be_fed = False  # the tagger must read each text too
        whole = WholeResolver(resolver, self._tagger, wants_needs)
        self._staged: StagedResolver = resolver if self.can_be_fed else whole
        self.steps = Steps(settings, self._staged.stages)
        self.prepare, self.finish = self.steps.prepare, self.steps.finish

    def predict(self, inputs: Sequence[Any]) -> list[Any]:
        """Run the model on a batch of `Prepared.inputs`, and return a prediction for each."""
        return self._staged.predict(inputs)

    def resolve(self, items: Sequence[Item]) -> list[ResolvedText]:
        prepared = list(map(self.prepare, items))
        predictions = iter(self.predict([model_input for text in prepared for model_input in text.inputs]))
        return [self.finish(text, predictions) for text in prepared]

    def _tagger(self) -> Tagger:
        try:
            return cast(Tagger, load_tagger(self.device, self.settings.full_precision).resolver)
        except DecontextError as error:  # a fault of the set-up, not of the text that first needs tags
            raise RunError(str(error)) from error
