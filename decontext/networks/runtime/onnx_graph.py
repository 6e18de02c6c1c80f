"""BERT's layers as an int8 graph for ONNX Runtime.

Each row of an input has its own scale. The stock quantiser gives them all one, and a loud row then drowns the rest.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from decontext.networks.encoders.bert import Layers
from decontext.networks.runtime.smoothing import layer_inputs, smooth

VERSION = 1  # raise it with any change to the graph, so that no stale copy is taken from the cache

_EXTENSIONS = "com.microsoft"  # the domain of ONNX Runtime's own operators
_GELU_DEPTH = 0.17  # GELU's outputs are never below minus this
_GELU_ZERO = 16  # so nearly all of their 256 levels can go to positive values


class _Graph:
    """Collects nodes and constants. Values are known by their names."""

    def __init__(self, levels: int) -> None:
        self.levels = levels
        self.model = onnx.helper.make_model(
            onnx.helper.make_graph([], "layers", [], []),
            opset_imports=[onnx.helper.make_opsetid("", 21), onnx.helper.make_opsetid(_EXTENSIONS, 1)],
            ir_version=10,
        )

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node over names and constants, and return the name of its output."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self.model.graph.node)}"
        self.model.graph.node.append(onnx.helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else np.asarray(value)
        name = f"constant{len(self.model.graph.initializer)}"
        self.model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
        return name

    def product(self, rows: str, peaks: str, zero: int, weight: Tensor) -> str:
        """Multiply rows [1, L, K] by `weight`'s transpose. Each row is scaled so that its peak is the top level."""
        steps = self.add("Mul", peaks, np.float32(1 / (255 - zero)))  # [1, L, 1]
        flat = self.add("Reshape", steps, [-1])
        zeros = self.add("Expand", np.uint8(zero), self.add("Shape", flat))
        rounded = self.add("QuantizeLinear", rows, flat, zeros, axis=1)
        scales = weight.abs().amax(1).clamp(min=1e-12) / self.levels
        whole = (weight / scales[:, None]).round().to(torch.int8).T
        sums = self.add(
            "MatMulIntegerToFloat", rounded, whole, np.float32(1), scales, np.uint8(zero), domain=_EXTENSIONS
        )
        return self.add("Mul", sums, steps)

    def linear(self, rows: str, layer: nn.Linear, sample: Tensor) -> str:
        """Apply a layer whose typical input is `sample`."""
        weight, bias, (offset, factor) = smooth(layer.weight, layer.bias, sample)
        rows = self.add("Add", self.add("Mul", rows, factor), offset)
        peaks = self.add("Max", self.add("ReduceMax", self.add("Abs", rows), [2]), np.float32(1e-12))
        return self.add("Add", self.product(rows, peaks, 128, weight), bias)

    def linear_after_gelu(self, rows: str, layer: nn.Linear) -> str:
        least = np.float32(_GELU_DEPTH / _GELU_ZERO * (255 - _GELU_ZERO))
        peaks = self.add("Max", self.add("ReduceMax", rows, [2]), least)
        return self.add("Add", self.product(rows, peaks, _GELU_ZERO, layer.weight), layer.bias)

    def normalised(self, rows: str, skipped: str, norm: nn.LayerNorm) -> str:
        return self.add("LayerNormalization", self.add("Add", rows, skipped), norm.weight, norm.bias, epsilon=norm.eps)

    def serialised(self, output: str, size: int) -> bytes:
        for ends, name in ((self.model.graph.input, "states"), (self.model.graph.output, output)):
            ends.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, "pieces", size]))
        return self.model.SerializeToString()


def probe(size: int, levels: int) -> bytes:
    """Return a graph of one product, in which every weight is as large as `levels` allows."""
    graph = _Graph(levels)
    output = graph.product("states", graph.add("ReduceMax", "states", [2]), 128, torch.ones(size, size))
    return graph.serialised(output, size)


def convert(layers: Layers, read_sample: Callable[[], object], levels: int) -> bytes:
    """Return the graph of fused layers, from "states" [1, L, H] to the same shape, with weights up to `levels`."""
    samples = layer_inputs([module for module in layers.modules() if isinstance(module, nn.Linear)], read_sample)
    graph, states = _Graph(levels), "states"
    for layer in layers.layer:
        fused, merge = layer.attention["self"]["fused"], layer.attention["output"]
        widen, narrow = layer.intermediate["dense"], layer.output
        projected, size = graph.linear(states, fused, samples[fused]), fused.in_features
        parts = [graph.add("Slice", projected, [start], [start + size], [2]) for start in range(0, 3 * size, size)]
        attended = graph.add("MultiHeadAttention", *parts, num_heads=layer.heads, domain=_EXTENSIONS)
        states = graph.normalised(graph.linear(attended, merge.dense, samples[merge.dense]), states, merge.LayerNorm)
        wide = graph.add("Gelu", graph.linear(states, widen, samples[widen]))
        states = graph.normalised(graph.linear_after_gelu(wide, narrow.dense), states, narrow.LayerNorm)
    return graph.serialised(states, size)
