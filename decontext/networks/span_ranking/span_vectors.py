"""A vector for each kept span, from its start, end, attended head and width."""

import torch
from torch import Tensor, nn

from decontext.networks.layers import MASKED, feature_embedding, pick
from decontext.networks.settings import RankerSettings
from decontext.networks.span_ranking.mention_scores import Spans


class SpanRepresenter(nn.Module):
    """Projects the four parts to one size, which keeps the pair stage cheap."""

    def __init__(self, size: int, settings: RankerSettings) -> None:
        super().__init__()
        self.attention = nn.Linear(size, 1)
        self.parts = nn.Linear(3 * size, settings.span_size)
        self.width = feature_embedding(settings.max_width, settings.span_size)
        self.output = nn.Sequential(nn.GELU(), nn.LayerNorm(settings.span_size), nn.Dropout(settings.dropout))

    def forward(self, words: Tensor, spans: Spans) -> tuple[Tensor, Tensor]:
        """Return the vectors [B, K, D] and each span's attention over the words [B, K, W]."""
        position = torch.arange(words.shape[1], device=words.device)
        outside = (position < spans.first[..., None]) | (position > spans.last[..., None])
        heads = self.attention(words).transpose(1, 2).expand_as(outside).masked_fill(outside, MASKED).softmax(-1)
        parts = torch.cat([pick(words, spans.first), pick(words, spans.last), heads @ words], dim=-1)
        return self.output(self.parts(parts) + self.width(spans.last - spans.first)), heads
