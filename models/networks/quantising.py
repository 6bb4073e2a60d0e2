"""ONNX graphs that work on bytes.

No images are needed to set an encoder's ranges, since each batch norm says how its output is spread.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor

from models.networks.eight_bit import LARGEST_WEIGHT
from models.networks.encoder import ConvNorm, Residual, ResidualEncoder

_DEVIATIONS = 6
"""How far from its mean a value may lie before it is clipped."""
_LEAST_STEP = 1e-6
_DOMAINS = {"QLinearAdd": "com.microsoft"}


class _Bytes(NamedTuple):
    """A tensor in the graph."""

    names: tuple[str, str, str]
    """Of its bytes, its step, and the byte that stands for zero."""
    step: float


class _Spread(NamedTuple):
    """For each channel."""

    mean: Tensor
    deviation: Tensor

    @classmethod
    def of(cls, layer: ConvNorm) -> _Spread:
        return cls(layer.get_parameter("norm.bias"), layer.get_parameter("norm.weight").abs())

    @property
    def lowest(self) -> float:
        return min(0, float((self.mean - _DEVIATIONS * self.deviation).min()))

    @property
    def highest(self) -> float:
        return max(0, float((self.mean + _DEVIATIONS * self.deviation).max()))


@torch.no_grad()
def encoder_graph(encoder: ResidualEncoder) -> bytes:
    """From ``patches`` to ``features``. A range that starts at zero does the work of a ReLU."""
    graph = _Graph()
    x = graph.add("QuantizeLinear", ["patches"], 0, 1)
    for layer in encoder.layers:
        if isinstance(layer, ConvNorm):
            spread = _Spread.of(layer)
            x = graph.convolve(x, layer, 0, spread.highest)
        elif isinstance(layer, Residual):
            added = _Spread.of(layer.second)
            change = graph.convolve(x, layer.first, 0, _Spread.of(layer.first).highest)
            change = graph.convolve(change, layer.second, added.lowest, added.highest)
            spread = _Spread(
                spread.mean.relu() + added.mean, spread.deviation.hypot(added.deviation)
            )
            x = graph.add("QLinearAdd", [*x.names, *change.names], 0, spread.highest)
    return graph.ending_in(x)


def product_graph() -> bytes:
    """Unsigned ``rows`` times signed ``columns``."""
    kinds = {"rows": TensorProto.UINT8, "columns": TensorProto.INT8, "sums": TensorProto.INT32}
    *inputs, output = (helper.make_tensor_value_info(*pair, [None] * 2) for pair in kinds.items())
    node = helper.make_node("MatMulInteger", ["rows", "columns"], ["sums"])
    return _serialised(helper.make_graph([node], "product", inputs, [output]))


def _serialised(graph: GraphProto) -> bytes:
    versions = [helper.make_opsetid("", 13), helper.make_opsetid("com.microsoft", 1)]
    return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())


class _Graph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(
        self, operator: str, inputs: list[str], low: float, high: float, *rest: str, **settings: Any
    ) -> _Bytes:
        step = max((high - low) / 255, _LEAST_STEP)
        scale, zero = self._constant(np.float32(step)), self._constant(np.uint8(round(-low / step)))
        name, inputs = f"x{len(self._nodes)}", [*inputs, scale, zero, *rest]
        self._nodes.append(
            helper.make_node(operator, inputs, [name], domain=_DOMAINS.get(operator), **settings)
        )
        return _Bytes((name, scale, zero), step)

    def convolve(self, x: _Bytes, layer: ConvNorm, low: float, high: float) -> _Bytes:
        conv = layer.folded()
        steps = (conv.weight.abs().amax((1, 2, 3)) / LARGEST_WEIGHT).clamp(min=_LEAST_STEP)
        weight = (conv.weight / steps[:, None, None, None]).round().char()
        bias = self._constant((conv.get_parameter("bias") / (steps * x.step)).round().int())
        inputs = [*x.names, *map(self._constant, (weight, steps, torch.zeros_like(steps).char()))]
        return self.add(
            "QLinearConv", inputs, low, high, bias, strides=conv.stride, pads=conv.padding * 2
        )

    def ending_in(self, x: _Bytes) -> bytes:
        nodes = [*self._nodes, helper.make_node("DequantizeLinear", x.names, ["features"])]
        first, last = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 4)
            for name in ("patches", "features")
        )
        return _serialised(helper.make_graph(nodes, "encoder", [first], [last], self._constants))

    def _constant(self, value: ArrayLike) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
