"""The span stages with a type for each span: the layers of Lu and Ng (2021). Type 0 is None, and T counts it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from decontext.networks.inputs.batch import Batch
from decontext.networks.layers import MASKED, pick
from decontext.networks.settings import RankerSettings
from decontext.networks.span_ranking.mention_scores import Spans, of_kept
from decontext.networks.span_ranking.ranker import Ranking, SpanRanker
from decontext.resolvers.event_coref.manifest import EventSettings

UNKNOWN_TYPE = -1  # in labels: a mention, but of which type the corpus does not say


@dataclass(frozen=True)
class TypedRanking:
    """A ranking of antecedents, with each kept span's scores for its type."""

    ranking: Ranking
    type_scores: Tensor  # [B, K, T]


class TypedRanker(SpanRanker):
    """A span ranker that also gives each span a type."""

    def __init__(self, size: int, settings: RankerSettings, types: int) -> None:
        super().__init__(size, settings)
        hidden = nn.Linear(settings.span_size, settings.span_size)
        # Equations 3 and 4.
        self.types = nn.Sequential(
            hidden, nn.GELU(), nn.Dropout(settings.dropout), nn.Linear(settings.span_size, 1 + types)
        )


class EntityRanker(TypedRanker):
    """Links spans that carry their predicted type."""

    def __init__(self, size: int, settings: RankerSettings, types: int) -> None:
        super().__init__(size, settings, types)
        self.type_vectors = nn.Embedding(1 + types, settings.span_size)
        nn.init.zeros_(self.type_vectors.weight)

    def rank(
        self, words: Tensor, batch: Batch, forced: Tensor | None = None, barred: Tensor | None = None
    ) -> TypedRanking:
        kept = self.keep(words, batch, forced, barred)
        type_scores = self.types(kept.vectors)
        kept = replace(kept, vectors=kept.vectors + self.type_vectors(type_scores.argmax(-1)))
        return TypedRanking(self.link(kept, batch), type_scores)


class EventRanker(TypedRanker):
    """Links triggers, with what the settings draw from their subtypes and their arguments."""

    def __init__(self, size: int, settings: RankerSettings, types: int, events: EventSettings) -> None:
        super().__init__(size, settings, types)
        self.events = events
        flags = 1 if events.dependency.endswith("feature") else 0
        flags += 3 if events.entities != "none" and self._reads_arguments else 0
        self.flags = nn.Linear(flags, settings.pair_size, bias=False) if flags else None

    @property
    def _reads_arguments(self) -> bool:
        return self.events.entity_use == "features"

    def rank(
        self,
        words: Tensor,
        batch: Batch,
        meanings: Tensor,
        compare_arguments: Callable[[Spans], Tensor] | None,
        gold_types: Tensor | None = None,
        barred: Tensor | None = None,
    ) -> TypedRanking:
        """`compare_arguments` gives [B, K, K, 2], as in `syntax.arguments`. Training has `gold_types` [B, W, M]."""
        events = self.events
        wide = torch.arange(self.settings.max_width, device=words.device) >= events.trigger_width
        forced = None if gold_types is None else gold_types != 0
        kept = self.keep(words, batch, forced, wide if barred is None else wide | barred)
        # A few hundred chains cannot teach which words mean the same, so near words match in part.
        meanings = pick(meanings, kept.spans.first)  # [B, K, H]
        kept = replace(kept, match=torch.maximum(kept.match, meanings @ meanings.transpose(1, 2)))
        type_scores = self.types(kept.vectors)
        types = type_scores.argmax(-1)
        if gold_types is not None and events.dependency in ("gold-feature", "hard-constraint"):
            types = known_types(of_kept(gold_types, kept.spans), type_scores)
        same = types[:, :, None] == types[:, None, :]  # [B, K, K]

        allowed = same if events.dependency == "hard-constraint" else torch.ones_like(same)
        flags = [same] if events.dependency.endswith("feature") else []
        if compare_arguments is not None:
            share_role, clash = compare_arguments(kept.spans).unbind(-1)
            if self._reads_arguments:
                flags += [share_role, clash, ~clash]
            else:
                allowed = allowed & ~clash

        def features(candidates: Tensor) -> Tensor:
            assert self.flags is not None
            return self.flags(torch.stack([flag.gather(2, candidates) for flag in flags], dim=-1).to(words.dtype))

        ranking = self.link(kept, batch, allowed, features if flags else None)
        if events.dependency == "soft-constraint":
            ranking = replace(ranking, scores=penalised(ranking.scores, ranking.candidates, type_scores, events))
        if gold_types is None:
            stems = pick(batch.forms, kept.spans.first)  # [B, K]
            prior = torch.where(stems[..., None] == pick(stems, ranking.candidates), 1, -1) * events.stem_prior
            ranking = replace(ranking, scores=torch.where(ranking.scores > MASKED / 2, ranking.scores + prior, MASKED))
        return TypedRanking(ranking, type_scores)


def known_types(labels: Tensor, type_scores: Tensor) -> Tensor:
    """Labels [B, K], with the model's best type other than None where a mention's is unknown."""
    if type_scores.shape[-1] == 1:
        return torch.zeros_like(labels)
    return torch.where(labels == UNKNOWN_TYPE, 1 + type_scores[..., 1:].argmax(-1), labels)


def subtype_penalty(type_scores: Tensor, candidates: Tensor) -> Tensor:
    """Equation 9, [B, K, C]: the least change to one span's scores that gives both the same subtype."""
    best, types = type_scores.max(-1)  # [B, K]
    behind = best[..., None] - type_scores  # [B, K, T]
    own = behind.gather(2, pick(types, candidates))
    theirs = pick(behind, candidates).gather(3, types[:, :, None, None].expand(*candidates.shape, 1))[..., 0]
    return torch.minimum(own, theirs)


def none_penalty(type_scores: Tensor) -> Tensor:
    """Equation 10, [B, K]: the least change that gives a span a subtype."""
    return (type_scores[..., 0] - type_scores[..., 1:].amax(-1)).relu()


def penalised(scores: Tensor, candidates: Tensor, type_scores: Tensor, settings: EventSettings) -> Tensor:
    """Equation 11, [B, K, C]."""
    penalty = settings.subtype_penalty * subtype_penalty(type_scores, candidates)
    penalty = penalty + settings.none_penalty * none_penalty(type_scores)[..., None]
    return torch.where(scores > MASKED / 2, scores - penalty, scores)
