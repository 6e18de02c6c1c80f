"""BERT's layers as an int8 graph for ONNX Runtime.

Each row of an input has its own scale. The stock quantiser gives them all one, and a loud row then drowns the rest.
Converted graphs are cached, so raise `GRAPH_VERSION` in `onnx_layers.py` with any change here.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from decontext.networks.encoders.bert import Layers
from decontext.networks.runtime.smoothing import layer_inputs, smooth

_EXTENSIONS = "com.microsoft"  # the domain of ONNX Runtime's own operators
_GELU_DEPTH = 0.17  # GELU's outputs are never below minus this
_GELU_ZERO = 16  # so nearly all of their 256 levels can go to positive values


class _Rounded(NamedTuple):
    """Rows that stand for `(values - zero) * steps`."""

    values: str  # [1, L, K]
    steps: str  # [1, L, 1]
    zero: int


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

    def rounded(self, rows: str, peaks: str, zero: int) -> _Rounded:
        """Round rows [1, L, K] to bytes, each row so that its peak becomes the top level."""
        steps = self.add("Mul", peaks, np.float32(1 / (255 - zero)))
        flat = self.add("Reshape", steps, [-1])
        zeros = self.add("Expand", np.uint8(zero), self.add("Shape", flat))
        return _Rounded(self.add("QuantizeLinear", rows, flat, zeros, axis=1), steps, zero)

    def product(self, rows: _Rounded, weight: Tensor) -> str:
        """Multiply rounded rows by the transpose of `weight`, which gets a scale for each output."""
        scales = weight.abs().amax(1).clamp(min=1e-12) / self.levels
        whole = (weight / scales[:, None]).round().to(torch.int8).T
        inputs = rows.values, whole, np.float32(1), scales, np.uint8(rows.zero)
        return self.add("Mul", self.add("MatMulIntegerToFloat", *inputs, domain=_EXTENSIONS), rows.steps)

    def smoothed(self, rows: str, layer: nn.Linear, sample: Tensor) -> tuple[_Rounded, Tensor, Tensor]:
        """Round the input of a layer, for which `sample` is typical. Also return the weight and bias to use on it."""
        weight, bias, (offset, factor) = smooth(layer.weight, layer.bias, sample)
        rows = self.add("Add", self.add("Mul", rows, factor), offset)
        peaks = self.add("Max", self.add("ReduceMax", self.add("Abs", rows), [2]), np.float32(1e-12))
        return self.rounded(rows, peaks, 128), weight, bias

    def linear(self, rows: str, layer: nn.Linear, sample: Tensor) -> str:
        rounded, weight, bias = self.smoothed(rows, layer, sample)
        return self.add("Add", self.product(rounded, weight), bias)

    def linear_after_gelu(self, rows: str, layer: nn.Linear) -> str:
        least = np.float32(_GELU_DEPTH / _GELU_ZERO * (255 - _GELU_ZERO))
        peaks = self.add("Max", self.add("ReduceMax", rows, [2]), least)
        return self.add("Add", self.product(self.rounded(rows, peaks, _GELU_ZERO), layer.weight), layer.bias)

    def attention(self, rows: str, fused: nn.Linear, sample: Tensor, heads: int) -> str:
        rounded, weight, bias = self.smoothed(rows, fused, sample)
        parts = [self.product(rounded, part) for part in weight.chunk(3)]  # queries, keys and values
        return self.add("MultiHeadAttention", *parts, bias, num_heads=heads, domain=_EXTENSIONS)

    def normalised(self, rows: str, skipped: str, norm: nn.LayerNorm) -> str:
        return self.add("LayerNormalization", self.add("Add", rows, skipped), norm.weight, norm.bias, epsilon=norm.eps)

    def serialised(self, output: str, size: int) -> bytes:
        for ends, name in ((self.model.graph.input, "states"), (self.model.graph.output, output)):
            ends.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, "pieces", size]))
        return self.model.SerializeToString()


def probe(size: int, levels: int) -> bytes:
    """Return a graph of one product, in which every weight is as large as `levels` allows."""
    graph = _Graph(levels)
    rows = graph.rounded("states", graph.add("ReduceMax", "states", [2]), 128)
    return graph.serialised(graph.product(rows, torch.ones(size, size)), size)


def convert(layers: Layers, read_sample: Callable[[], object], levels: int) -> bytes:
    """Return the graph of fused layers, from "states" [1, L, H] to the same shape, with weights up to `levels`."""
    samples = layer_inputs([module for module in layers.modules() if isinstance(module, nn.Linear)], read_sample)
    graph, states = _Graph(levels), "states"
    for layer in layers.layer:
        fused, merge = layer.attention["self"]["fused"], layer.attention["output"]
        widen, narrow = layer.intermediate["dense"], layer.output
        attended = graph.attention(states, fused, samples[fused], layer.heads)
        states = graph.normalised(graph.linear(attended, merge.dense, samples[merge.dense]), states, merge.LayerNorm)
        wide = graph.add("Gelu", graph.linear(states, widen, samples[widen]))
        states = graph.normalised(graph.linear_after_gelu(wide, narrow.dense), states, narrow.LayerNorm)
    return graph.serialised(states, fused.in_features)
