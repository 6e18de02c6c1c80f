"""PyTorch's int8 matrix products on a CPU, for weights that do not learn.

They serve training, and inference with encoders other than BERT and RoBERTa.
Each row of an input has its own scale, and sums of integers are exact, so no result depends on other rows.
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import torch
from torch import Tensor, nn

from decontext.networks.encoders.lora import LowRankLinear
from decontext.networks.runtime.smoothing import layer_inputs, one_thread, smooth

_ROW_STEP = 32  # oneDNN compiles and keeps a kernel for each shape that it meets, so only a few may reach it
_ZERO = 128  # inputs are unsigned


class _Product:
    """Multiplies rows by the transpose of a fixed matrix."""

    def __init__(self, weight: Tensor, levels: int) -> None:
        self.scales = weight.abs().amax(1).clamp(min=1e-12) / levels
        self.zeros = torch.zeros(len(weight), dtype=torch.int64)
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round().to(torch.int8), None)

    def __call__(self, inputs: Tensor, bias: Tensor | None = None) -> Tensor:
        rows = inputs.flatten(0, -2)
        scales = torch.maximum(rows.amax(1), -rows.amin(1)).clamp_(min=1e-20).div_(127)[:, None]
        padded = torch.empty(len(rows) + -len(rows) % _ROW_STEP, rows.shape[1], dtype=torch.uint8)
        padded[: len(rows)] = (rows * scales.reciprocal()).add_(_ZERO + 0.5)  # the copy rounds down
        outputs = torch.ops.onednn.qlinear_pointwise(
            padded, 1.0, _ZERO, self.packed, self.scales, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )[: len(rows)]
        outputs = outputs.mul_(scales) if bias is None else torch.addcmul(bias, outputs, scales, out=outputs)
        return outputs.unflatten(0, inputs.shape[:-1])


@cache
def weight_levels() -> int:
    """The largest weight that this processor multiplies exactly, or 0. Without VNNI, large products saturate."""
    ones = torch.ones(64, 64)
    try:
        return next((top for top in (127, 63) if torch.allclose(_Product(ones, top)(ones), 64 * ones)), 0)
    except (AttributeError, RuntimeError):  # a build of PyTorch without these kernels
        return 0


class Int8Affine:
    """A frozen linear layer. While it keeps its weights, gradients pass through it to its input."""

    def __init__(self, weight: Tensor, bias: Tensor | None, sample: Tensor, *, keep_weights: bool = True) -> None:
        weight = weight.detach()
        self.weight = weight if keep_weights else torch.empty(0)
        self.bias = torch.zeros(len(weight)) if bias is None else bias.detach()
        self.shift: tuple[Tensor, Tensor] | None = None
        if weight.shape[1] <= weight.shape[0]:  # a feed-forward block's wide side has no such channels
            weight, self.bias, self.shift = smooth(weight, self.bias, sample)
        self._forward = _Product(weight, weight_levels())

    def __call__(self, inputs: Tensor) -> Tensor:
        return _Passing.apply(inputs, self) if inputs.requires_grad else self.forward(inputs)

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs.float()
        if self.shift is not None:
            inputs = torch.addcmul(self.shift[0], inputs, self.shift[1])
        return self._forward(inputs, self.bias)

    @cached_property
    def backward(self) -> _Product:
        return _Product(self.weight.T.contiguous(), weight_levels())


class _Passing(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: Int8Affine) -> Tensor:
        context.layer = layer
        return layer.forward(inputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        return context.layer.backward(gradient), None


class Int8Linear(nn.Module):
    """Takes the place of a frozen linear layer, and multiplies in int8."""

    def __init__(self, linear: nn.Linear, sample: Tensor, *, keep_weights: bool) -> None:
        super().__init__()
        if keep_weights:  # under their names, so that the model can still be saved
            self.weight, self.bias = linear.weight, linear.bias
        self.frozen = Int8Affine(linear.weight, linear.bias, sample, keep_weights=keep_weights)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.frozen(inputs)


@torch.no_grad()
@one_thread()
def use_int8(module: nn.Module, read_sample: Callable[[], object], *, keep_weights: bool = True) -> None:
    """Swap the frozen linear layers below `module`. `read_sample` runs it on typical input without padding."""
    layers = {
        name: layer
        for name, layer in module.named_modules()
        if isinstance(layer, nn.Linear | LowRankLinear) and not layer.weight.requires_grad
    }
    samples = layer_inputs(layers.values(), read_sample)
    while layers:  # each layer's floats are freed before the next is converted
        name, layer = layers.popitem()
        if isinstance(layer, LowRankLinear):
            layer.frozen = Int8Affine(layer.weight, layer.bias, samples.pop(layer))
        elif layer in samples:
            module.set_submodule(name, Int8Linear(layer, samples.pop(layer), keep_weights=keep_weights))
