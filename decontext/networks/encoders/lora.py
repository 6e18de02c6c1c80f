"""Low-rank adapters (Hu et al. 2022)."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


class LowRankLinear(nn.Module):
    """A frozen linear layer plus a learned update of low rank. The frozen weights keep their names."""

    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias
        self.down = nn.Linear(linear.in_features, rank, bias=False)
        self.up = nn.Linear(rank, linear.out_features, bias=False)
        nn.init.zeros_(self.up.weight)
        self.frozen: Callable[[Tensor], Tensor] | None = None  # a faster way to apply the frozen weights

    def forward(self, inputs: Tensor) -> Tensor:
        frozen = self.frozen(inputs) if self.frozen else nn.functional.linear(inputs, self.weight, self.bias)
        return frozen + self.up(self.down(inputs))

    @torch.no_grad()
    def merged(self) -> nn.Linear:
        linear = nn.Linear(self.down.in_features, self.up.out_features, device="meta")
        linear.weight = nn.Parameter(self.weight + self.up.weight @ self.down.weight, requires_grad=False)
        linear.bias = self.bias
        return linear


def add_adapters(module: nn.Module, rank: int) -> None:
    """Give every linear layer below `module` an adapter."""
    for name, child in list(module.named_modules()):
        if isinstance(child, nn.Linear):
            module.set_submodule(name, LowRankLinear(child, rank))


def merge_adapters(module: nn.Module) -> None:
    """Fold the adapters into their layers, so that they cost nothing at inference."""
    for name, child in list(module.named_modules()):
        if isinstance(child, LowRankLinear):
            module.set_submodule(name, child.merged())
