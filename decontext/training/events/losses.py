"""The cost-sensitive max-margin losses of Lu and Ng (2021)."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import torch
from torch import Tensor

from decontext.networks.layers import with_dummy
from decontext.networks.span_ranking.mention_scores import of_kept
from decontext.resolvers.event_coref.rankers import TypedRanking, known_types
from decontext.training.events.examples import LayerLabels
from decontext.training.recipe import SpanTrainingSettings, Weight
from decontext.training.span.losses import antecedent_loss, ranking_loss, right_antecedents
from decontext.training.tasks.margins import margin_loss, slack_costs


@dataclass(frozen=True)
class EventLossSettings:
    """The weights of event-coref's tasks (equation 6) and the costs of its mistakes (equations 7 and 8)."""

    link_weight: Weight = 1.0
    type_weight: Weight = 1.0
    entity_weight: Weight = 1.0
    wrong_link: Weight = 1.0
    false_new: Weight = 1.0
    false_anaphor: Weight = 0.5
    false_mention: Weight = 0.5
    missed_mention: Weight = 1.0
    wrong_type: Weight = 0.2
    entity_links: Literal["margin", "likelihood"] = "margin"  # the second is bert-coref's, and gives probabilities


def link_loss(scores: Tensor, same_chain: Tensor, costs: EventLossSettings) -> Tensor:
    """Equation 7, over scores [B, K, C] without the dummy."""
    right = right_antecedents(scores, same_chain).flatten(0, 1)
    prices = slack_costs(right, costs.false_new, costs.false_anaphor, costs.wrong_link)
    return margin_loss(with_dummy(scores).flatten(0, 1), right, prices)


def type_loss(scores: Tensor, gold: Tensor, costs: EventLossSettings) -> Tensor:
    """Equation 8, over scores [N, T] and gold types [N]."""
    prices = torch.where(gold[:, None] == 0, costs.false_mention, costs.wrong_type).expand_as(scores).clone()
    prices[:, 0] = costs.missed_mention
    breaches = (1 + scores - scores.gather(1, gold[:, None])).relu()
    return (prices.scatter(1, gold[:, None], 0) * breaches).sum()


def layer_loss(
    typed: TypedRanking,
    labels: LayerLabels,
    costs: EventLossSettings,
    settings: SpanTrainingSettings,
    *,
    margin: bool = True,
) -> Tensor:
    """Equation 6, with the losses that train the shared pruning stages."""
    spans = typed.ranking.kept.spans
    gold, counted = known_types(of_kept(labels.types, spans), typed.type_scores), spans.mask & labels.typed[:, None]
    of_links = partial(link_loss, costs=costs) if margin else antecedent_loss
    return costs.type_weight * type_loss(typed.type_scores[counted], gold[counted], costs) + ranking_loss(
        typed.ranking,
        labels.types != 0,
        labels.chains,
        settings,
        lambda scores, same: costs.link_weight * of_links(scores, same),
        labels.linked,
    )
