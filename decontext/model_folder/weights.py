"""Weight files: safetensors, with matrices optionally stored as int8 and a scale per row."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from decontext.errors import DecontextError
from decontext.support.files import atomic

_SCALE = ":scale"
_SMALLEST_QUANTISED = 16_384  # smaller tensors save little, and output layers are sensitive


def save_weights(path: Path, weights: Mapping[str, Tensor], *, int8: bool = False) -> None:
    stored = {}
    for name, weight in weights.items():
        weight = weight.detach().cpu().contiguous()
        if int8 and weight.dim() == 2 and weight.numel() >= _SMALLEST_QUANTISED:
            scale = weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            stored[name], stored[name + _SCALE] = (weight / scale).round().to(torch.int8), scale
        else:
            stored[name] = weight
    with atomic(path) as partial:
        partial.write_bytes(save(stored))  # save_file would make the file private to its owner


def load_weights(path: Path) -> dict[str, Tensor]:
    try:
        stored = load_file(path)
    except (OSError, SafetensorError) as error:
        raise DecontextError(
            f"Cannot read the weights in {path}: {error}. Copy or install the model again."
        ) from error
    return {
        name: weight * stored[name + _SCALE] if name + _SCALE in stored else weight
        for name, weight in stored.items()
        if not name.endswith(_SCALE)
    }
