"""Joshi et al.'s network at full width, as AllenNLP's checkpoints need it. It reads one window at a time.

Unlike our own stages, it gives every candidate span a vector, and averages all of a word's pieces.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from decontext.networks.base import Network
from decontext.networks.layers import MASKED, with_dummy

_DISTANCE_EDGES = (0, 1, 2, 3, 4, 7, 15, 31, 63)
_SPANS_AT_ONCE = 2048  # which bounds memory


@dataclass(frozen=True)
class Shape:
    """The sizes that a checkpoint's configuration names."""

    segment_pieces: int
    max_width: int
    spans_per_word: float
    antecedents: int
    order: int
    feature_size: int
    mention_layers: tuple[int, ...]
    pair_layers: tuple[int, ...]


class _Scorer(nn.Module):
    def __init__(self, *sizes: int) -> None:
        super().__init__()
        self.hidden = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.output = nn.Linear(sizes[-1], 1)

    def forward(self, inputs: Tensor) -> Tensor:
        for layer in self.hidden:
            inputs = layer(inputs).relu()
        return self.output(inputs)[..., 0]


class FullSpanModel(Network):
    """Scores the spans of one window and their antecedents."""

    def __init__(self, transformer: Any, shape: Shape, opening: int, closing: int) -> None:
        super().__init__()
        self.transformer, self.shape, self.edges = transformer, shape, (opening, closing)
        hidden = transformer.config.hidden_size
        size = 3 * hidden + shape.feature_size
        self.attention = nn.Linear(hidden, 1)
        self.widths = nn.Embedding(shape.max_width, shape.feature_size)
        self.distances = nn.Embedding(1 + len(_DISTANCE_EDGES), shape.feature_size)
        self.mentions = _Scorer(size, *shape.mention_layers)
        self.bilinear = nn.Linear(size, size)
        self.pairs = _Scorer(3 * size + shape.feature_size, *shape.pair_layers)
        self.gate = nn.Linear(2 * size, 1) if shape.order > 1 else None

    def forward(self, ids: Tensor, owners: Tensor, sentences: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Pieces with the word of each, and each word's sentence, give spans [K, 2], candidates and scores [K, C]."""
        words, shape = self._words(ids, owners, len(sentences)), self.shape
        order = torch.arange(len(words), device=self.device)
        reach = order - order[:, None]  # [W, W]
        spans = ((reach >= 0) & (reach < shape.max_width) & (sentences == sentences[:, None])).nonzero()
        mentions = torch.cat([self.mentions(self._vectors(words, part)) for part in spans.split(_SPANS_AT_ONCE)])
        kept = mentions.topk(min(int(shape.spans_per_word * len(words)), len(spans))).indices.sort().values
        spans, mentions, order = spans[kept], mentions[kept], order.new_tensor(range(len(kept)))
        vectors = self._vectors(words, spans)  # [K, D]

        coarse = mentions + mentions[:, None] + vectors @ self.bilinear(vectors).T
        earlier = order < order[:, None]
        candidates = coarse.masked_fill(~earlier, -torch.inf).topk(min(shape.antecedents, len(kept))).indices
        coarse, valid = coarse.gather(1, candidates), earlier.gather(1, candidates)
        distances = self.distances(torch.bucketize(order[:, None] - candidates, order.new_tensor(_DISTANCE_EDGES)))

        def score(vectors: Tensor) -> Tensor:
            others = vectors[candidates]
            own = vectors[:, None].expand_as(others)
            fine = self.pairs(torch.cat([own, others, own * others, distances], dim=-1))
            return (coarse + fine).masked_fill(~valid, MASKED)

        scores = score(vectors)
        for _ in range(shape.order - 1):
            assert self.gate is not None
            options = torch.cat([vectors[:, None], vectors[candidates]], dim=1)
            expected = (with_dummy(scores).softmax(-1)[..., None] * options).sum(1)
            gate = self.gate(torch.cat([vectors, expected], dim=-1)).sigmoid()
            vectors = gate * vectors + (1 - gate) * expected
            scores = score(vectors)
        return spans, candidates, scores

    def _words(self, ids: Tensor, owners: Tensor, count: int) -> Tensor:
        """Return [W, H], with zeros for a word that has no piece."""
        pieces = []
        for segment in ids.split(self.shape.segment_pieces - 2):
            framed = functional.pad(functional.pad(segment, (1, 0), value=self.edges[0]), (0, 1), value=self.edges[1])
            embedded = self.transformer.get_input_embeddings()(framed[None])
            states = self.transformer(embedded, torch.ones_like(framed[None], dtype=torch.bool)).last_hidden_state
            pieces.append(states[0, 1:-1])
        states = torch.cat(pieces)
        totals = states.new_zeros(count, states.shape[1]).index_add_(0, owners, states)
        return totals / owners.bincount(minlength=count).clamp(min=1)[:, None]

    def _vectors(self, words: Tensor, spans: Tensor) -> Tensor:
        first, last = spans.T
        position = torch.arange(len(words), device=self.device)
        outside = (position < first[:, None]) | (position > last[:, None])
        heads = self.attention(words).T.expand_as(outside).masked_fill(outside, -torch.inf).softmax(-1)
        return torch.cat([words[first], words[last], self.widths(last - first), heads @ words], dim=-1)
