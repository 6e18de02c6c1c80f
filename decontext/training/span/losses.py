"""The span models' objective: antecedents, mentions, tags and needs."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from decontext.networks.inputs.batch import Batch
from decontext.networks.layers import MASKED, with_dummy
from decontext.networks.span_ranking.mention_scores import of_kept
from decontext.networks.span_ranking.model import SpanModel
from decontext.networks.span_ranking.ranker import Ranking
from decontext.networks.span_ranking.tagger import TAGS
from decontext.training.recipe import SpanTrainingSettings
from decontext.training.span.examples import NO_TAG, Example, Labels, collate_labels
from decontext.training.span.needs import needs_loss

_IS_VERB = torch.tensor([tag.startswith("VB") for tag in TAGS])


def total_loss(model: SpanModel[Any], examples: Sequence[Example], settings: SpanTrainingSettings) -> Tensor:
    batch = model.collate([example.window for example in examples])
    labels = collate_labels(examples, model.ranker.settings.max_width, model.device)
    words = encode(model.encoder, batch, settings)
    tag_scores = model.tagger(words)  # [B, W, tags]
    loss = settings.tag_weight * tag_loss(tag_scores, labels)
    needs = [example.needs for example in examples]
    if model.needs is not None and any(needs):
        loss = loss + settings.needs_weight * needs_loss(model.needs(words, batch), needs, batch.word_mask)
    if not labels.has_chains:
        return loss
    gold = labels.chains > 0
    ranking = model.ranker(words, batch, forced=gold, barred=silent_spans(labels, tag_scores) & ~gold)
    return loss + ranking_loss(ranking, gold, labels.chains, settings)


def encode(encoder: nn.Module, batch: Batch, settings: SpanTrainingSettings) -> Tensor:
    with torch.autocast(batch.ids.device.type, torch.bfloat16, enabled=settings.bfloat16):
        return encoder(batch).float()


def tag_loss(scores: Tensor, labels: Labels) -> Tensor:
    return functional.cross_entropy(scores.flatten(0, 1), labels.tags.flatten(), ignore_index=NO_TAG, reduction="sum")


def ranking_loss(
    ranking: Ranking,
    gold: Tensor,
    chains: Tensor,
    settings: SpanTrainingSettings,
    link_loss: Callable[[Tensor, Tensor], Tensor] | None = None,
    rows: Tensor | slice = slice(None),
) -> Tensor:
    """The losses of all span stages, over the windows `rows`. `gold` and `chains` are [B, W, M]."""
    kept = ranking.kept
    mask = kept.mention_mask[rows]
    mentions = functional.binary_cross_entropy_with_logits(
        kept.mention_scores[rows][mask], gold[rows][mask].float(), reduction="sum"
    )
    chains = of_kept(chains, kept.spans)[rows]  # [B, K]
    same = (chains[:, :, None] == chains[:, None, :]) & (chains[:, :, None] > 0)  # [B, K, K]
    return (
        (link_loss or antecedent_loss)(ranking.scores[rows], same.gather(2, ranking.candidates[rows]))
        + settings.coarse_weight * antecedent_loss(ranking.coarse_scores[rows], same)
        + settings.mention_weight * mentions
    )


def right_antecedents(scores: Tensor, same_chain: Tensor) -> Tensor:
    """Both [B, K, C] give [B, K, 1 + C]: the candidates in a span's chain, or else the dummy."""
    right = same_chain & (scores > MASKED / 2)
    return torch.cat([~right.any(-1, keepdim=True), right], dim=-1)


def antecedent_loss(scores: Tensor, same_chain: Tensor) -> Tensor:
    """Negative marginal log-likelihood of the right antecedents."""
    right, scores = right_antecedents(scores, same_chain), with_dummy(scores)
    return (scores.logsumexp(-1) - scores.masked_fill(~right, MASKED).logsumexp(-1)).sum()


def silent_spans(labels: Labels, tag_scores: Tensor) -> Tensor:
    """A corpus that leaves verbs out may have no tags either, so the model's own say which words are verbs."""
    barred = labels.barred.clone()
    barred[:, :, 0] |= _IS_VERB.to(barred.device)[tag_scores.argmax(-1)] & labels.verbs_unlabelled[:, None]
    return barred
