"""Training event-coref."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from decontext.corpora.document import Document
from decontext.networks.inputs.batch import Batch
from decontext.networks.settings import EncoderSettings, RankerSettings
from decontext.resolvers.event_coref.manifest import EventSettings
from decontext.resolvers.event_coref.rankers import TypedRanking
from decontext.resolvers.event_coref.resolver import EventResolver
from decontext.syntax.tree import Parse
from decontext.training.card import span_differences
from decontext.training.events.examples import EventExample, collate_layers, make_event_examples, take_inventory
from decontext.training.events.losses import EventLossSettings, layer_loss
from decontext.training.recipe import CorpusSettings, Recipe, SpanTrainingSettings
from decontext.training.span.examples import collate_labels
from decontext.training.span.losses import encode, silent_spans, tag_loss
from decontext.training.span.task import speed_up
from decontext.training.start import start_from


@dataclass(frozen=True, kw_only=True)
class EventRecipe(Recipe):
    """Trains an event ranker and an entity ranker over a transformer."""

    resolver: str = "event-coref"
    encoder: EncoderSettings
    events: EventSettings = field(default_factory=EventSettings)
    loss: EventLossSettings = field(default_factory=EventLossSettings)
    ranker: RankerSettings = field(default_factory=RankerSettings)
    training: SpanTrainingSettings = field(default_factory=SpanTrainingSettings)

    def set_up(self, corpora: Sequence[Sequence[Document]]) -> tuple[EventResolver, "EventTask"]:
        resolver = EventResolver.untrained(self.encoder, self.ranker, self.events, take_inventory(corpora))
        start_from(resolver.model, self.start_folder())
        return resolver, EventTask(resolver, self)

    def pretrained_encoder(self) -> str:
        return self.encoder.name

    def differences(self) -> str:
        events = self.events
        return (
            "This is a reimplementation of Lu and Ng (2021), not their weights.\n\n"
            f"- Its variant: dependency {events.dependency}, entity model {events.entities}, "
            f"used as {events.entity_use}.\n"
            "- Arguments come from the bundled spaCy parser. Triggers match by their first four letters,\n"
            f"  and outside training a match, or its lack, moves a link's score by {events.stem_prior}.\n"
        ) + span_differences(self.ranker)


class EventTask:
    """Turns documents into windows, and windows into the losses of both rankers."""

    def __init__(self, resolver: EventResolver, recipe: EventRecipe) -> None:
        self.resolver, self.model, self.settings, self.costs = resolver, resolver.model, recipe.training, recipe.loss
        self._parses: dict[EventExample, Parse] = {}

    def begin(self) -> None:
        speed_up(self.model, self.settings)

    def examples(self, documents: Sequence[Document], corpus: CorpusSettings) -> Iterator[EventExample]:
        for document in documents:
            yield from make_event_examples(document, corpus, self.model)

    def loss(self, examples: Sequence[EventExample], progress: float) -> Tensor:
        model, settings, costs = self.model, self.settings, self.costs
        batch = model.collate([example.words.window for example in examples])
        labels = collate_labels(
            [example.words for example in examples], model.event_ranker.settings.max_width, model.device
        )
        words = encode(model.encoder, batch, settings)
        tag_scores = model.tagger(words)
        loss = settings.tag_weight * tag_loss(tag_scores, labels)

        entities = collate_layers([example.entities for example in examples], labels.chains)
        if model.ranker is not None and (entities.typed | entities.linked).any():
            gold = entities.types != 0
            ranking = model.ranker.rank(words, batch, gold, silent_spans(labels, tag_scores) & ~gold)
            margin = costs.entity_links == "margin"
            loss = loss + costs.entity_weight * layer_loss(ranking, entities, costs, settings, margin=margin)

        events = collate_layers([example.events for example in examples], labels.chains)
        if events.typed.any():
            barred = (labels.outside[..., None] | ~events.complete[:, None, None]) & (events.types == 0)
            own_words = words if model.event_encoder is None else encode(model.event_encoder, batch, settings)
            found = self._predicted_entities(words, batch)
            ranking = model.rank_events(own_words, batch, found, self._parsed(examples), events.types, barred)
            loss = loss + layer_loss(ranking, events, costs, settings)
        return loss

    @torch.no_grad()
    def _predicted_entities(self, words: Tensor, batch: Batch) -> TypedRanking | None:
        """Without help from the labels, so that arguments are as noisy as they will be in use."""
        return None if self.model.ranker is None else self.model.ranker.rank(words, batch)

    def _parsed(self, examples: Sequence[EventExample]) -> list[Parse]:
        if new := [example for example in examples if example.events.typed and example not in self._parses]:
            self._parses |= zip(new, self.resolver.parse([example.words.window for example in new]), strict=True)
        return [self._parses.get(example, Parse("", [])) for example in examples]
