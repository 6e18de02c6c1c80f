"""Max-margin objectives (Clark and Manning 2016). Scores and labels are [K, 1 + C], with the dummy in column 0."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import logsigmoid

from decontext.networks.layers import MASKED

Ints = NDArray[np.int64]


def all_pairs_loss(scores: Tensor, right: Tensor) -> Tensor:
    """The first pretraining objective: each pair is classified on its own."""
    return -logsigmoid(torch.where(right, scores, -scores)).sum()


def top_pairs_loss(scores: Tensor, right: Tensor) -> Tensor:
    """The second: only each mention's best right and best wrong antecedent count."""
    best_right, best_wrong = (scores.masked_fill(others, MASKED).amax(-1) for others in (~right, right))
    return -(logsigmoid(best_right) + logsigmoid(-best_wrong)).sum()


def margin_loss(scores: Tensor, right: Tensor, costs: Tensor) -> Tensor:
    """Each mention's worst breach of a margin of 1 behind its best right antecedent, times the mistake's cost."""
    best_right = scores.masked_fill(~right, MASKED).amax(-1, keepdim=True)
    return (costs * (1 + scores - best_right).relu()).amax(-1).sum()


def slack_costs(right: Tensor, false_new: float, false_anaphor: float, wrong_link: float = 1.0) -> Tensor:
    """A cost per kind of mistake."""
    costs = torch.where(right[:, :1], false_anaphor, wrong_link).expand_as(right).clone()
    costs[:, 0] = false_new
    return costs.masked_fill(right, 0)


def rewards(antecedents: Ints, chosen: Ints, chains: Ints) -> NDArray[np.float64]:
    """For one text, the B³ F1 after each action, while every other mention keeps its choice.

    `antecedents` [K, 1 + C] holds mention numbers, with -1 for the dummy and padding. `chosen` [K] is each mention's
    current antecedent. `chains` [K] numbers the labelled chains from 1, with 0 for a mention that stands alone.
    """
    count, own = len(chains), np.arange(len(chains))
    _, entities, sizes = np.unique(np.where(chains > 0, chains, -1 - own), return_inverse=True, return_counts=True)
    below, roots = np.eye(len(sizes))[entities], own.copy()  # by entity, the mentions in each one's subtree
    for mention in np.flatnonzero(chosen >= 0):
        roots[mention] = roots[chosen[mention]]
    for mention in np.flatnonzero(chosen >= 0)[::-1]:
        below[chosen[mention]] += below[mention]
    shared, weighted, size = below @ below.T, (below / sizes) @ below.T, below.sum(1)
    square = shared.diagonal()

    def gains(mention: Ints, root: Ints) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """What the sums of precision and recall gain when a loose subtree joins the chain at `root`."""
        inside = root == roots[mention]  # then the chain is counted without the subtree
        cross = shared[mention, root] - inside * square[mention]
        rest = square[root] - inside * (2 * shared[mention, root] - square[mention])
        rest_size = size[root] - inside * size[mention]
        joined = (square[mention] + 2 * cross + rest) / (size[mention] + rest_size)
        precision = joined - square[mention] / size[mention] - rest / np.maximum(rest_size, 1)
        return precision, 2 * (weighted[mention, root] - inside * weighted[mention, mention])

    is_root = roots == own
    now = ((square / size)[is_root].sum(), weighted.diagonal()[is_root].sum())
    precision, recall = (
        (total - lost[:, None] + (antecedents >= 0) * won) / count
        for total, lost, won in zip(now, gains(own, roots), gains(own[:, None], roots[antecedents]), strict=True)
    )
    return 2 * precision * recall / (precision + recall)
