"""Readying a linear layer for int8, in the same way on every run."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums that are split between threads differ in their last bit, and so, at times, does what is rounded."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def layer_inputs(layers: Iterable[nn.Module], read_sample: Callable[[], object]) -> dict[nn.Module, Tensor]:
    """Return the rows that each layer is given while `read_sample` runs."""
    samples: dict[nn.Module, Tensor] = {}

    def keep(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        samples[layer] = inputs[0].flatten(0, -2)

    hooks = [layer.register_forward_pre_hook(keep) for layer in layers]
    read_sample()
    for hook in hooks:
        hook.remove()
    return samples


def smooth(weight: Tensor, bias: Tensor, sample: Tensor) -> tuple[Tensor, Tensor, tuple[Tensor, Tensor]]:
    """Return a weight and a bias that give the same outputs for inputs `offset + factor * x`, and that pair.

    A few of a transformer's channels are far larger than the rest, and would leave them only a few levels. So the
    input is centred, and part of each channel's spread moves into the weights (Xiao et al. 2023).
    """
    centre = sample.mean(0)
    spread = (sample - centre).square().mean(0).sqrt()
    factors = (spread.clamp(min=spread.median() + 1e-6) / weight.abs().amax(0).clamp(min=1e-6)).sqrt()
    return weight * factors, bias + weight @ centre, (-centre / factors, 1 / factors)
