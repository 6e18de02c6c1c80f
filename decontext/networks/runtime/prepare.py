"""Readying a span model for inference, in the fastest number format that its device has."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import torch

from decontext.networks.encoders.bert import Bert, Layers
from decontext.networks.encoders.lora import merge_adapters
from decontext.networks.encoders.transformer import TransformerEncoder
from decontext.networks.runtime import int8
from decontext.networks.runtime.onednn import use_onednn
from decontext.networks.span_ranking.model import WindowModel

Precision = Literal["int8", "float16", "float32"]


def prepare_network(model: WindowModel[Any], device: str, *, full_precision: bool) -> tuple[Precision, str]:
    """Move the model to its device and convert it in place. It cannot be saved or trained afterwards.

    Also returns the number format's full name, which tells apart the kinds of int8, since their results differ.
    """
    model.eval().requires_grad_(False).move_to(device)
    transformers = [child for child in model.children() if isinstance(child, TransformerEncoder)]
    wanted = bool(transformers) and not full_precision
    on_cpu, levels = model.device.type == "cpu", 0
    if wanted and on_cpu:
        levels = min(_use_int8(encoder, partial(encoder, model.sample())) for encoder in transformers)
    merge_adapters(model)
    for layers in [module for module in model.modules() if isinstance(module, Layers)]:
        layers.fuse()
    model.requires_grad_(False)
    if on_cpu:
        use_onednn(model)
    if levels:
        return "int8", "int8" if levels == 127 else "int8 with 7-bit weights"
    # Not bfloat16: with three digits, scores would tie and confidences be coarse.
    precision: Precision = "float16" if wanted and model.device.type == "cuda" else "float32"
    return precision, precision


def _use_int8(encoder: TransformerEncoder, read_sample: Callable[[], object]) -> int:
    """Convert an encoder, and return the largest of its weights, or 0 if it has to stay in float32."""
    if isinstance(encoder.transformer, Bert):
        from decontext.networks.runtime.onnx_layers import use_onnx  # slow to import, and a GPU does without

        return use_onnx(encoder, encoder.transformer, read_sample)
    if int8.weight_levels():
        merge_adapters(encoder)
        int8.use_int8(encoder, read_sample, keep_weights=False)
    return int8.weight_levels()


def computing_in(precision: Precision, device: torch.device) -> torch.autocast:
    """Return the context in which a network of this precision runs."""
    half = precision == "float16"
    return torch.autocast(device.type if half else "cpu", torch.float16, enabled=half)
