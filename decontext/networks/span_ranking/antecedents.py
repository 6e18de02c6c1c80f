"""Coarse-to-fine antecedent scoring (Lee et al. 2018)."""

import torch
from torch import Tensor, nn

from decontext.networks.inputs.batch import Batch
from decontext.networks.layers import BUCKETS, MASKED, bucket, feature_embedding, pick
from decontext.networks.settings import RankerSettings
from decontext.networks.span_ranking.mention_scores import Spans

Rows = Tensor | slice  # picks among the kept spans, the same ones in each window
EVERY_ROW = slice(None)


def head_match(heads: Tensor, forms: Tensor) -> Tensor:
    """How far two spans attend to the same word: heads [B, K, W] and forms [B, W] give [B, K, K] in 0 to 1."""
    same = (forms[:, :, None] == forms[:, None, :]).to(heads.dtype)
    return heads @ same @ heads.transpose(1, 2)


class CoarseScorer(nn.Module):
    """Cheap scores for all pairs: both mention scores, a bilinear term, head match and a distance prior."""

    def __init__(self, settings: RankerSettings) -> None:
        super().__init__()
        self.bilinear = nn.Linear(settings.span_size, settings.span_size)
        self.distance = feature_embedding(BUCKETS, 1)
        self.match = nn.Parameter(torch.tensor(2.0))
        with torch.no_grad():
            self.distance.weight.copy_(-0.2 * torch.arange(BUCKETS)[:, None])

    def forward(self, vectors: Tensor, spans: Spans, match: Tensor) -> tuple[Tensor, Tensor]:
        """Return scores and validity, both [B, K, K], for span i taking span j as its antecedent."""
        order = torch.arange(vectors.shape[1], device=vectors.device)
        valid = (order[:, None] > order) & spans.mask[:, :, None] & spans.mask[:, None, :]
        mention = nn.functional.logsigmoid(spans.scores)
        scores = self.bilinear(vectors) @ vectors.transpose(1, 2) / vectors.shape[2] ** 0.5
        scores = scores + mention[:, :, None] + mention[:, None, :] + self.match * match
        scores = scores + self.distance(bucket(spans.first[:, :, None] - spans.last[:, None, :]))[..., 0]
        return scores.masked_fill(~valid, MASKED), valid


class PairFeatures(nn.Module):
    """Distances, nesting and string match of each span with its candidate antecedents."""

    _SIZE = 16

    def __init__(self, settings: RankerSettings) -> None:
        super().__init__()
        self.words, self.sentences, self.spans = (feature_embedding(BUCKETS, self._SIZE, 1.0) for _ in range(3))
        self.output = nn.Linear(3 * self._SIZE + 5, settings.pair_size)

    def forward(self, spans: Spans, candidates: Tensor, match: Tensor, batch: Batch, rows: Rows = EVERY_ROW) -> Tensor:
        """Return [B, K, C, pair size] for `candidates` [B, K, C], or only these `rows` of K."""
        sentences, forms, candidates = batch.sentences, batch.forms, candidates[:, rows]

        def difference(values: Tensor) -> Tensor:
            return values[:, rows, None] - pick(values, candidates)

        gap = spans.first[:, rows, None] - pick(spans.last, candidates)
        order = torch.arange(match.shape[1], device=candidates.device)[rows, None]
        flags = [
            match[:, rows].gather(2, candidates),
            difference(pick(forms, spans.first)) == 0,
            difference(pick(forms, spans.last)) == 0,
            difference(spans.last - spans.first) == 0,
            difference(spans.last) <= 0,
        ]
        parts = [
            self.words(bucket(gap)),
            self.sentences(bucket(difference(pick(sentences, spans.first)))),
            self.spans(bucket(order - candidates)),
            4 * torch.stack([flag.to(match.dtype) for flag in flags], dim=-1),  # on a par with the embeddings
        ]
        return self.output(torch.cat(parts, dim=-1))


class FineScorer(nn.Module):
    """A feed-forward network over [span, antecedent, their product, features], its first layer split by input."""

    def __init__(self, settings: RankerSettings) -> None:
        super().__init__()
        self.sides = nn.Linear(settings.span_size, 2 * settings.pair_size)
        self.product = nn.Linear(settings.span_size, settings.pair_size, bias=False)
        self.output = nn.Linear(settings.pair_size, 1)

    def forward(self, vectors: Tensor, candidates: Tensor, features: Tensor, rows: Rows = EVERY_ROW) -> Tensor:
        """Return [B, K, C], or only these `rows` of K, for which alone there are `features`."""
        anaphor, antecedent = self.sides(vectors).chunk(2, dim=-1)
        candidates = candidates[:, rows]
        product = self.product(vectors[:, rows, None] * pick(vectors, candidates))
        hidden = anaphor[:, rows, None] + pick(antecedent, candidates) + product + features
        return self.output(nn.functional.gelu(hidden))[..., 0]
