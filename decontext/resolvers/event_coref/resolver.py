"""event-coref (Lu and Ng 2021): triggers, their subtypes and their chains, beside entity chains."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from torch import Tensor

from decontext.model_folder.transformer import fetch_parts, load_model, save_model
from decontext.networks.inputs.batch import Batch
from decontext.networks.inputs.windows import Window
from decontext.networks.layers import MASKED, pick
from decontext.networks.settings import EncoderSettings, RankerSettings
from decontext.resolvers.event_coref.manifest import EventManifest, EventSettings, Inventory
from decontext.resolvers.event_coref.network import EventModel
from decontext.resolvers.event_coref.rankers import TypedRanking
from decontext.resolvers.windowed.predictions import Links, Predictions
from decontext.resolvers.windowed.resolver import WindowResolver, add_links, locate
from decontext.syntax.parser import Parser
from decontext.syntax.tree import Parse


class EventResolver(WindowResolver[EventModel]):
    """Finds event chains and entity chains in one pass, with a parser for the events' arguments."""

    def __init__(self, model: EventModel, parser: Parser) -> None:
        super().__init__(model)
        self.parser = parser

    @classmethod
    def untrained(
        cls, encoder: EncoderSettings, ranker: RankerSettings, events: EventSettings, inventory: Inventory
    ) -> "EventResolver":
        return cls(EventModel(*fetch_parts(encoder), ranker, events, inventory), Parser())

    @classmethod
    def load(cls, folder: Path, manifest: EventManifest, parser: Parser) -> "EventResolver":
        build = partial(EventModel, ranker=manifest.ranker, events=manifest.events, inventory=manifest.inventory)
        return cls(load_model(folder, manifest, build), parser)

    def save(self, folder: Path, *, bundled: bool = False) -> EventManifest:
        model, ranker = self.model, self.model.event_ranker
        fields = save_model(model, folder, bundled=bundled)
        return EventManifest(ranker=ranker.settings, events=ranker.events, inventory=model.inventory, **fields)

    def parse(self, windows: Sequence[Window]) -> list[Parse]:
        """Only arguments need a parse, and only an entity model finds any."""
        if self.model.ranker is None:
            return [Parse("", []) for _ in windows]
        words = [window.text.words.between(window.first, window.end) for window in windows]
        return self.parser.parse([window.text.source for window in windows], words)

    def _rank(self, words: Tensor, batch: Batch, predictions: Sequence[Predictions]) -> None:
        model, windows = self.model, batch.windows
        entities = None if model.ranker is None else model.ranker.rank(words, batch)
        if entities is not None:
            links = [found.entities for found in predictions]
            add_links(entities.ranking, windows, links)
            _add_labels(entities, entities.type_scores.argmax(-1), model.inventory.entity_types, windows, links)

        words = words if model.event_encoder is None else model.event_encoder(batch)
        events = model.rank_events(words, batch, entities, self.parse(windows))
        subtypes, ranking, links = _subtypes(events), events.ranking, [found.events for found in predictions]
        between_triggers = (subtypes[..., None] > 0) & (pick(subtypes, ranking.candidates) > 0)  # [B, K, C]
        add_links(replace(ranking, scores=ranking.scores.masked_fill(~between_triggers, MASKED)), windows, links)
        _add_labels(events, subtypes, model.inventory.subtypes, windows, links)


def _subtypes(events: TypedRanking) -> Tensor:
    """Return [B, K], with None for a trigger that overlaps a surer one."""
    spans, (best, subtypes) = events.ranking.kept.spans, events.type_scores.max(-1)
    lead = (best - events.type_scores[..., 0]) * spans.mask
    overlaps = (spans.first[:, :, None] <= spans.last[:, None]) & (spans.last[:, :, None] >= spans.first[:, None])
    return subtypes * spans.mask * ~(overlaps & (lead[:, None] > lead[:, :, None])).any(-1)


def _add_labels(
    typed: TypedRanking, types: Tensor, names: Sequence[str], windows: Sequence[Window], links: Sequence[Links]
) -> None:
    for found, (spans, owned), row in zip(
        links, locate(typed.ranking.kept.spans, windows), types.tolist(), strict=True
    ):
        # An antecedent in an earlier window's stretch may have been no mention there.
        linked = {options[0][0] for options in found.options.values()}
        for span, is_owned, label in zip(spans, owned, row, strict=True):
            if label and is_owned:
                found.labels[span] = names[label - 1]
            elif label and span in linked:
                found.labels.setdefault(span, names[label - 1])
