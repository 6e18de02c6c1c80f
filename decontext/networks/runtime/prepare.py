"""Readying a span model for inference, in the fastest number format that its device has."""

from functools import partial
from typing import Any, Literal

import torch

from decontext.networks.encoders.bert import Bert
from decontext.networks.encoders.lora import merge_adapters
from decontext.networks.encoders.transformer import TransformerEncoder
from decontext.networks.runtime.int8 import use_int8, weight_levels
from decontext.networks.runtime.onednn import use_onednn
from decontext.networks.span_ranking.model import WindowModel

Precision = Literal["int8", "float16", "float32"]


def prepare_network(model: WindowModel[Any], device: str, *, full_precision: bool) -> Precision:
    """Move the model to its device and convert it in place. It cannot be saved or trained afterwards."""
    merge_adapters(model)
    for module in list(model.modules()):
        if isinstance(module, Bert):
            module.fuse()
    model.eval().requires_grad_(False).move_to(device)
    transformers = [child for child in model.children() if isinstance(child, TransformerEncoder)]
    wanted = bool(transformers) and not full_precision
    if model.device.type != "cpu":
        # Not bfloat16: with three digits, scores would tie and confidences be coarse.
        return "float16" if wanted and model.device.type == "cuda" else "float32"
    if wanted and weight_levels():
        for encoder in transformers:
            use_int8(encoder, partial(encoder, model.sample()), keep_weights=False)
    use_onednn(model)
    return "int8" if wanted and weight_levels() else "float32"


def describe_precision(precision: Precision) -> str:
    """Name the number format, telling apart the two kinds of int8, whose results differ."""
    return "int8 with 7-bit weights" if precision == "int8" and weight_levels() < 127 else precision


def computing_in(precision: Precision, device: torch.device) -> torch.autocast:
    """Return the context in which a network of this precision runs."""
    half = precision == "float16"
    return torch.autocast(device.type if half else "cpu", torch.float16, enabled=half)
