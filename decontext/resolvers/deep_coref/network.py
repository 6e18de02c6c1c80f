"""The mention-ranking network of Clark and Manning (2016)."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from decontext.networks.base import Network
from decontext.networks.encoders.word_vectors import WordVectors
from decontext.networks.layers import MASKED
from decontext.resolvers.deep_coref.features import MENTION_SIZES, PAIR_SIZES, SLOTS, PairInput
from decontext.resolvers.deep_coref.manifest import PairSettings

_PAIRS_AT_ONCE = 32_768


def _upper_layers(settings: PairSettings) -> nn.Sequential:
    """All that follows the first layer's sum."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise((*settings.layers, 1)):
        layers += [nn.ReLU(), nn.Linear(inputs, outputs)]
    return nn.Sequential(*layers)


class MentionRanker(Network):
    """The mention-pair encoder, and a network of the same shape that scores the dummy antecedent.

    The first layer is a sum over its inputs, so each mention's share of it is computed once, not once per pair.
    """

    def __init__(self, settings: PairSettings, vectors: WordVectors) -> None:
        super().__init__()
        self.settings, self.vectors = settings, vectors
        self.words = nn.Linear(vectors.size, settings.word_size, bias=False)
        self.dropout = nn.Dropout(settings.dropout)
        self.mention = nn.Linear(SLOTS * settings.word_size + sum(MENTION_SIZES), 3 * settings.layers[0])
        self.pair = nn.Linear(sum(PAIR_SIZES), settings.layers[0], bias=False)
        self.link_score, self.dummy_score = _upper_layers(settings), _upper_layers(settings)
        # Margins are no probabilities. This scale is fitted to make them so, and changes no ranking.
        self.log_sharpness = nn.Parameter(torch.zeros(()))

    def forward(self, texts: Sequence[PairInput]) -> Tensor:
        """Return [K, 1 + C] for the mentions of all texts in a row, with the dummy antecedent in column 0."""
        features = self._one_hot(np.concatenate([text.mention_features for text in texts]), MENTION_SIZES)
        mentions = torch.cat([self.dropout(self._embeddings(texts)), features], dim=-1)
        as_anaphor, as_antecedent, alone = self.mention(mentions).chunk(3, dim=-1)
        offsets = np.cumsum([0, *(len(text.slots) for text in texts)])
        pairs = np.concatenate([text.pairs + np.array([at, at, 0]) for text, at in zip(texts, offsets, strict=False)])
        codes = np.concatenate([text.pair_features for text in texts])
        scores = alone.new_full((len(alone), pairs[:, 2].max(initial=0) + 1), MASKED)
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            own, other, rank = self._tensor(pairs[start : start + _PAIRS_AT_ONCE]).T
            hidden = self.pair(self._one_hot(codes[start : start + _PAIRS_AT_ONCE], PAIR_SIZES))
            hidden = hidden + as_anaphor.index_select(0, own) + as_antecedent.index_select(0, other)
            scores[own, rank] = self.link_score(hidden)[:, 0]
        return torch.cat([self.dummy_score(alone), scores], dim=1)

    def log_probabilities(self, scores: Tensor) -> Tensor:
        return (scores * self.log_sharpness.exp()).masked_fill(scores <= MASKED, MASKED).log_softmax(-1)

    def _embeddings(self, texts: Sequence[PairInput]) -> Tensor:
        """Return [K, SLOTS * word size]."""
        spellings: dict[str, int] = {}
        members, sizes, slots, bags = [], [], [], 0
        for text in texts:
            ids = np.array([spellings.setdefault(word, len(spellings)) for word in text.words], dtype=np.int64)
            low, size = text.ranges[:, 0], text.ranges[:, 1] - text.ranges[:, 0]
            members.append(ids[np.arange(size.sum()) + np.repeat(low - np.cumsum(size) + size, size)])
            sizes.append(size)
            slots.append(text.slots + bags)
            bags += len(size)
        ends = np.concatenate(sizes).cumsum()
        words = self.words(self.vectors(list(spellings)))
        starts = self._tensor(np.concatenate([[0], ends[:-1]]))
        means = nn.functional.embedding_bag(self._tensor(np.concatenate(members)), words, starts, mode="mean")
        return nn.functional.embedding(self._tensor(np.concatenate(slots)), means).flatten(1)

    def _one_hot(self, codes: np.ndarray, sizes: Sequence[int]) -> Tensor:
        places = self._tensor(codes + np.cumsum([0, *sizes[:-1]]))
        # Above 1, so that a few features weigh as much as the many dimensions of the word vectors.
        return torch.zeros(len(places), sum(sizes), device=self.device).scatter_(1, places, 3.0)

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values.astype(np.int64)).to(self.device)
