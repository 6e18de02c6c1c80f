"""The span stages in order. They read word vectors, so any encoder can stand below them."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor, nn

from decontext.networks.inputs.batch import Batch
from decontext.networks.layers import MASKED
from decontext.networks.settings import RankerSettings
from decontext.networks.span_ranking.antecedents import CoarseScorer, FineScorer, PairFeatures, head_match
from decontext.networks.span_ranking.mention_scores import MentionScorer, Spans, prune
from decontext.networks.span_ranking.refinement import SpanRefiner
from decontext.networks.span_ranking.span_vectors import SpanRepresenter


@dataclass(frozen=True)
class Kept:
    """Every span's mention score, and the spans that survive pruning."""

    mention_scores: Tensor  # [B, W, M]
    mention_mask: Tensor  # [B, W, M]
    spans: Spans
    vectors: Tensor  # [B, K, D]
    match: Tensor  # [B, K, K]


@dataclass(frozen=True)
class Ranking:
    """Each stage's scores. Whatever is not a real candidate scores `MASKED`."""

    kept: Kept
    coarse_scores: Tensor  # [B, K, K]
    candidates: Tensor  # [B, K, C] indices of kept spans
    scores: Tensor  # [B, K, C]


class SpanRanker(nn.Module):
    """Keeps the likely mentions of each window, and scores their antecedents."""

    def __init__(self, size: int, settings: RankerSettings) -> None:
        super().__init__()
        self.settings = settings
        self.mentions = MentionScorer(size, settings)
        self.representer = SpanRepresenter(size, settings)
        self.coarse = CoarseScorer(settings)
        self.features = PairFeatures(settings)
        self.fine = FineScorer(settings)
        self.refiner = SpanRefiner(settings.span_size) if settings.order > 1 else None

    def forward(
        self, words: Tensor, batch: Batch, forced: Tensor | None = None, barred: Tensor | None = None
    ) -> Ranking:
        """Rank antecedents over `words` [B, W, H]. Training can force spans in or bar them, both [B, W, M]."""
        return self.link(self.keep(words, batch, forced, barred), batch)

    def keep(self, words: Tensor, batch: Batch, forced: Tensor | None, barred: Tensor | None) -> Kept:
        mention_scores, mention_mask = self.mentions(words, batch.word_mask, batch.sentences)
        if barred is not None:
            mention_mask = mention_mask & ~barred
        spans = prune(mention_scores, mention_mask, batch.word_mask, self.settings.spans_per_word, forced)
        vectors, heads = self.representer(words, spans)
        return Kept(mention_scores, mention_mask, spans, vectors, head_match(heads, batch.forms))

    def link(
        self,
        kept: Kept,
        batch: Batch,
        allowed: Tensor | None = None,
        more_features: Callable[[Tensor], Tensor] | None = None,
    ) -> Ranking:
        """`allowed` [B, K, K] rules pairs out. `more_features` maps the candidates to [B, K, C, pair size]."""
        spans, vectors = kept.spans, kept.vectors
        coarse_scores, valid = self.coarse(vectors, spans, kept.match)
        if allowed is not None:
            coarse_scores, valid = coarse_scores.masked_fill(~allowed, MASKED), valid & allowed
        coarse, candidates = coarse_scores.topk(min(self.settings.antecedents, coarse_scores.shape[2]))
        invalid = ~valid.gather(2, candidates)
        floor = self.settings.coarse_floor
        if floor is not None and not self.training and self.refiner is None and more_features is None:
            # Most kept spans plainly have no antecedent, and the fine stage is the dearest.
            unlikely = coarse[..., :1] < floor  # [B, K, 1]
            rows = (~unlikely).any(0)[:, 0].nonzero()[:, 0]
            features = self.features(spans, candidates, kept.match, batch, rows)
            scores = coarse.index_add(1, rows, self.fine(vectors, candidates, features, rows).to(coarse.dtype))
            return Ranking(kept, coarse_scores, candidates, scores.masked_fill(invalid | unlikely, MASKED))
        features = self.features(spans, candidates, kept.match, batch)
        if more_features is not None:
            features = features + more_features(candidates)

        def score(current: Tensor) -> Tensor:
            return (coarse + self.fine(current, candidates, features)).masked_fill(invalid, MASKED)

        scores = score(vectors)
        if self.refiner is not None:
            for _ in range(self.settings.order - 1):
                vectors = self.refiner(vectors, candidates, scores)
                scores = score(vectors)
        return Ranking(kept, coarse_scores, candidates, scores)
