"""Score every candidate span and keep the best."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from decontext.networks.layers import MASKED, pick, projection
from decontext.networks.settings import RankerSettings

_RANK = 64
_FEWEST_KEPT = 8  # a share of a five-word text would not hold both a pronoun and its antecedent


@dataclass(frozen=True)
class Spans:
    """The kept spans in text order, then padding. All are [B, K]."""

    index: Tensor  # into the flattened [W * M] candidates
    first: Tensor
    last: Tensor  # inclusive
    scores: Tensor
    mask: Tensor


class MentionScorer(nn.Module):
    """A span's score is a sum of terms computed once per word, so no candidate ever gets a vector of its own."""

    def __init__(self, size: int, settings: RankerSettings) -> None:
        super().__init__()
        self.hidden = projection(size, 2 * settings.span_size, settings.dropout)
        self.terms = nn.Linear(2 * settings.span_size, 3 + 2 * _RANK)
        # Few candidates are mentions; starting near that prior saves the first few hundred steps.
        self.width = nn.Parameter(-3 - torch.arange(1, settings.max_width + 1).log() * 2)

    def forward(self, words: Tensor, word_mask: Tensor, sentences: Tensor) -> tuple[Tensor, Tensor]:
        """Return scores and validity, both [B, W, M], for the span of m + 1 words that starts at word w."""
        count = words.shape[1]
        first = torch.arange(count, device=words.device)[:, None]
        reach = first + torch.arange(len(self.width), device=words.device)  # [W, M]
        last = reach.clamp(max=count - 1)
        valid = (reach < count) & word_mask[:, last] & (sentences[:, last] == sentences[:, :, None])

        start, end, inside, left, right = self.terms(self.hidden(words)).split([1, 1, 1, _RANK, _RANK], dim=-1)
        pair = (left @ right.transpose(1, 2)).gather(2, last.expand(len(words), -1, -1)) / _RANK**0.5
        scores = start + end[:, last, 0] + inside[:, last, 0].cumsum(-1) / 4 + pair + self.width
        return scores.masked_fill(~valid, MASKED), valid


def prune(scores: Tensor, valid: Tensor, word_mask: Tensor, ratio: float, forced: Tensor | None = None) -> Spans:
    """Keep `ratio` spans per word. Each window's quota follows its own length, not its batch's."""
    widths = scores.shape[2]
    scores, valid = scores.flatten(1), valid.flatten(1)  # [B, W * M]
    priority = scores.detach() if forced is None else scores.detach() - MASKED / 2 * forced.flatten(1)
    lengths = torch.arange(word_mask.shape[1] + 1, dtype=torch.float64)
    quotas = (lengths * ratio).ceil().long().clamp(min=_FEWEST_KEPT)  # on the host: the shape needs no device sync
    kept = min(int(quotas[-1]), scores.shape[1])
    index = priority.masked_fill(~valid, MASKED).topk(kept).indices
    quota = quotas.to(scores.device)[word_mask.sum(1)]
    mask = valid.gather(1, index) & (torch.arange(kept, device=scores.device) < quota[:, None])
    index = index.masked_fill(~mask, scores.shape[1]).sort().values
    mask = index < scores.shape[1]
    index = index * mask
    first = index // widths
    return Spans(index, first, first + index % widths, pick(scores, index), mask)


def of_kept(values: Tensor, spans: Spans) -> Tensor:
    """A number per candidate [B, W, M] gives one per kept span [B, K], and 0 for padding."""
    return pick(values.flatten(1), spans.index) * spans.mask
