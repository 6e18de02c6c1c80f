"""event-coref's network: an event ranker, and an entity ranker that supplies its arguments."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from decontext.networks.encoders.transformer import TransformerEncoder
from decontext.networks.inputs.batch import Batch, SpecialIds
from decontext.networks.settings import RankerSettings
from decontext.networks.span_ranking.mention_scores import Spans
from decontext.networks.span_ranking.model import WindowModel
from decontext.networks.span_ranking.tagger import tag_head
from decontext.resolvers.event_coref.manifest import EventSettings, Inventory
from decontext.resolvers.event_coref.rankers import EntityRanker, EventRanker, TypedRanking
from decontext.syntax.arguments import WordSpan, compare_arguments
from decontext.syntax.tree import Parse

_STEM = 4  # letters: "killed" and "killing" are to match as an entity's repeated head does


class EventModel(WindowModel[TransformerEncoder]):
    """Holds the encoder, the tag head and both rankers."""

    def __init__(
        self,
        encoder: TransformerEncoder,
        tokenizer: Tokenizer,
        special: SpecialIds,
        ranker: RankerSettings,
        events: EventSettings,
        inventory: Inventory,
    ) -> None:
        super().__init__(encoder, tokenizer, special)
        self.inventory = inventory
        self.tagger = tag_head(encoder.size, ranker.dropout)
        self.ranker = (
            None if events.entities == "none" else EntityRanker(encoder.size, ranker, len(inventory.entity_types))
        )
        self.event_encoder = copy.deepcopy(encoder) if events.entities == "independent" else None
        self.event_ranker = EventRanker(encoder.size, ranker, len(inventory.subtypes), events)

    def rank_events(
        self,
        words: Tensor,
        batch: Batch,
        entities: TypedRanking | None,
        parses: Sequence[Parse],
        gold_types: Tensor | None = None,
        barred: Tensor | None = None,
    ) -> TypedRanking:
        """`words` are the event encoder's, where there is one. `parses` has each window's own."""
        arguments = None if entities is None else _argument_comparer(entities, parses)
        batch = replace(batch, forms=_stems(batch))
        return self.event_ranker.rank(words, batch, self._meanings(batch), arguments, gold_types, barred)

    @torch.no_grad()
    def _meanings(self, batch: Batch) -> Tensor:
        """Return [B, W, H]: each word's first piece as it was pretrained, without context and of length one."""
        pieces = self.encoder.transformer.get_input_embeddings()(batch.ids.flatten()[batch.first_piece])
        return functional.normalize(pieces, dim=-1)


def _stems(batch: Batch) -> Tensor:
    stems = np.zeros(tuple(batch.forms.shape), dtype=np.int64)
    for row, window in zip(stems, batch.windows, strict=True):
        numbers: dict[str, int] = {}
        found = [numbers.setdefault(word[:_STEM].lower(), len(numbers)) for word in window.words()]
        row[: len(found)] = found
    return torch.from_numpy(stems).to(batch.forms.device)


def _argument_comparer(entities: TypedRanking, parses: Sequence[Parse]) -> Callable[[Spans], Tensor]:
    def compare(triggers: Spans) -> Tensor:
        count = triggers.mask.shape[1]
        result = np.zeros((len(parses), count, count, 2), dtype=bool)
        for row, parse, spans, chains in zip(
            result, parses, _word_spans(triggers), _entity_chains(entities), strict=True
        ):
            if parse.nodes:  # training does not parse a window without event labels
                row[: len(spans), : len(spans)] = compare_arguments(parse.nodes, spans, chains)
        return torch.from_numpy(result).to(triggers.mask.device)

    return compare


def _word_spans(spans: Spans) -> list[list[WordSpan]]:
    rows = zip(spans.first.tolist(), spans.last.tolist(), spans.mask.sum(1).tolist(), strict=True)
    return [list(zip(first[:count], last[:count], strict=True)) for first, last, count in rows]


def _entity_chains(entities: TypedRanking) -> list[dict[WordSpan, WordSpan]]:
    """For each window, every span that has a type or a link, with the first span of its chain."""
    ranking = entities.ranking
    best, column = ranking.scores.max(-1)
    antecedents = ranking.candidates.gather(2, column[..., None])[..., 0].masked_fill(best <= 0, -1).tolist()
    windows = []
    for spans, links, types in zip(
        _word_spans(ranking.kept.spans), antecedents, entities.type_scores.argmax(-1).tolist(), strict=True
    ):
        roots: dict[WordSpan, WordSpan] = {}
        for span, link, label in zip(spans, links, types, strict=False):
            if link >= 0:
                roots[span] = roots.setdefault(spans[link], spans[link])
            elif label:
                roots[span] = span
        windows.append(roots)
    return windows
