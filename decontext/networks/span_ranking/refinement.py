"""Higher-order inference: each span takes in its expected antecedent (Lee et al. 2018, section 3)."""

import torch
from torch import Tensor, nn

from decontext.networks.layers import pick, with_dummy


class SpanRefiner(nn.Module):
    """Mixes each span's vector with those of its likely antecedents."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.gate = nn.Linear(2 * size, size)

    def forward(self, vectors: Tensor, candidates: Tensor, scores: Tensor) -> Tensor:
        """Vectors [B, K, D], with candidates and scores [B, K, C], give new vectors [B, K, D]."""
        # The dummy antecedent stands for the span itself.
        options = torch.cat([vectors[:, :, None], pick(vectors, candidates)], dim=2)  # [B, K, 1 + C, D]
        expected = (with_dummy(scores).softmax(-1)[..., None] * options).sum(2)
        gate = self.gate(torch.cat([vectors, expected], dim=-1)).sigmoid()
        return gate * vectors + (1 - gate) * expected
