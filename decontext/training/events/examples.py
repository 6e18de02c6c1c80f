"""Windows with the labels of event-coref's two rankers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from decontext.corpora.document import Document, Span
from decontext.errors import DecontextError
from decontext.networks.inputs.windows import Window
from decontext.resolvers.event_coref.manifest import Inventory
from decontext.resolvers.event_coref.network import EventModel
from decontext.resolvers.event_coref.rankers import UNKNOWN_TYPE
from decontext.training.recipe import CorpusSettings
from decontext.training.span.examples import Example, make_examples


@dataclass(frozen=True)
class Layer:
    """A window's labels for one ranker."""

    mentions: list[tuple[int, int, int, int]]  # first word, last word, type from 1, chain from 1 or 0
    typed: bool
    linked: bool
    complete: bool = True  # or else the labels are silent on every other span


@dataclass(frozen=True, eq=False)
class EventExample:
    """One window with the labels of both rankers."""

    words: Example
    entities: Layer
    events: Layer

    @property
    def size(self) -> int:
        return self.words.size


@dataclass(frozen=True)
class LayerLabels:
    """A batch's labels for one ranker, as tensors."""

    types: Tensor  # [B, W, M], 0 for no mention
    chains: Tensor  # [B, W, M]
    typed: Tensor  # [B]
    linked: Tensor  # [B]
    complete: Tensor  # [B]


def take_inventory(corpora: Sequence[Sequence[Document]]) -> Inventory:
    documents = [document for corpus in corpora for document in corpus]
    subtypes = {label for document in documents for _, label in document.triggers or () if label}
    if not subtypes:
        raise DecontextError("event-coref learns from triggers with subtypes, and the recipe's corpora have none.")
    entity_types = {label for document in documents for _, label in document.entity_types or ()}
    return Inventory(tuple(sorted(subtypes)), tuple(sorted(entity_types)))


def make_event_examples(document: Document, corpus: CorpusSettings, model: EventModel) -> Iterator[EventExample]:
    entity_types = {span: 1 + model.inventory.entity_types.index(label) for span, label in document.entity_types or ()}
    entity_chains = _numbered(document.chains or ())
    triggers = document.triggers or ()
    # Of two subtypes on one span, the first is learned.
    subtypes = {
        span: 1 + model.inventory.subtypes.index(label) if label else UNKNOWN_TYPE for span, label in triggers[::-1]
    }
    event_chains = _numbered([[triggers[index][0] for index in chain] for chain in document.event_chains or ()])
    has_events = document.triggers is not None

    # What follows the last label would cost time and teach nothing.
    end = max((high for _, high in document.labelled or ()), default=len(document.text))
    for example in make_examples(replace(document, text=document.text[:end], chains=()), corpus, model):
        window = example.window
        yield EventExample(
            example,
            Layer(
                _inside(window, entity_types, entity_chains),
                typed=document.entity_types is not None,
                linked=document.chains is not None,
            ),
            Layer(
                _inside(window, subtypes, event_chains),
                typed=has_events,
                linked=has_events and document.event_chains is not None,
                complete=document.has_subtypes,
            ),
        )


def _numbered(chains: Sequence[Sequence[Span]]) -> dict[Span, int]:
    return {span: number for number, chain in enumerate(chains, 1) for span in chain}


def _inside(window: Window, types: Mapping[Span, int], chains: Mapping[Span, int]) -> list[tuple[int, int, int, int]]:
    places = ((span, *window.text.words.locate(span)) for span in {**types, **chains})
    return [
        (first - window.first, last - window.first, types.get(span, UNKNOWN_TYPE), chains.get(span, 0))
        for span, first, last in places
        if window.first <= first <= last < window.end
    ]


def collate_layers(layers: Sequence[Layer], like: Tensor) -> LayerLabels:
    """`like` has the shape [B, W, M] and the device."""
    types, chains = np.zeros((2, *like.shape), dtype=np.int64)
    for row, layer in enumerate(layers):
        for first, last, label, chain in layer.mentions:
            if last - first < like.shape[2]:
                types[row, first, last - first], chains[row, first, last - first] = label, chain
    flags = np.array([(layer.typed, layer.linked, layer.complete) for layer in layers]).T
    return LayerLabels(*(torch.from_numpy(array).to(like.device) for array in (types, chains, *flags)))
