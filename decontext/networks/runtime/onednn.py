"""Inference through oneDNN's matrix products. PyTorch's default, MKL, leaves AVX-512 unused on AMD processors."""

import torch
from torch import Tensor, nn

_SMALLEST = 65_536  # weights; below that, setting the kernel up costs more than it saves
_ROW_STEP = 64


class OneDnnLinear(nn.Module):
    """The same float32 arithmetic and the same weights as the layer that it replaces, without gradients."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.device.type != "cpu" or torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"):
            return nn.functional.linear(inputs, self.weight, self.bias)
        # oneDNN compiles and keeps a kernel for each shape that it meets, so only a few shapes may reach it.
        rows = inputs.flatten(0, -2)
        padded = nn.functional.pad(rows, (0, 0, 0, -len(rows) % _ROW_STEP))
        outputs = torch.ops.mkldnn._linear_pointwise(padded, self.weight, self.bias, "none", [], "")
        return outputs[: len(rows)].unflatten(0, inputs.shape[:-1])


def use_onednn(module: nn.Module) -> None:
    """Swap the large linear layers below `module`, where the processor and the build of PyTorch allow it."""
    if torch.backends.cpu.get_cpu_capability() != "AVX512" or not hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        return
    for name, child in list(module.named_modules()):
        if isinstance(child, nn.Linear) and child.weight.numel() >= _SMALLEST:
            module.set_submodule(name, OneDnnLinear(child))
