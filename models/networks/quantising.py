"""ONNX graphs that work on bytes.

No images are needed to set their ranges, since each batch norm or layer norm says how its output is spread.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from torch import Tensor, nn

from models.networks.eight_bit import LARGEST_WEIGHT
from models.networks.encoder import ConvNorm, Residual, ResidualEncoder
from models.networks.ids_network import DecoderLayer, IdsNetwork

_DEVIATIONS = 6
"""How far from its mean a value may lie before it is clipped."""
_LEAST_STEP = 1e-6
_DOMAINS = dict.fromkeys(
    ("FusedMatMul", "Gelu", "MatMulIntegerToFloat", "QLinearAdd"), "com.microsoft"
)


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
    """From ``patches`` to features. A range that starts at zero does the work of a ReLU."""
    graph = _Graph()
    x = graph.to_bytes("QuantizeLinear", [graph.input("patches", 4)], 0, 1)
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
            x = graph.to_bytes("QLinearAdd", [*x.names, *change.names], 0, spread.highest)
    return graph.ending_in(graph.add("DequantizeLinear", *x.names))


@torch.no_grad()
def decoder_graph(network: IdsNetwork) -> bytes:
    """One step of `IdsNetwork.decode`, from embedded tokens to logits and each layer's new past.

    All but the seating have looks as their first dimension. Only the products that follow a layer
    norm are in bytes, since no range is known for the others.
    """
    graph = _Graph(network.architecture.width)
    x, heads = graph.input("tokens", 3), network.architecture.heads
    occupants = graph.input("occupants", 2, TensorProto.INT64)
    seats = graph.input("seats", 1, TensorProto.INT64)
    memory = [
        [graph.input(f"memory{n}{kind}", 5) for kind in "kv"] for n in range(len(network.memory_in))
    ]
    scale, pasts = (network.architecture.width / heads) ** -0.5, []

    def attend(queries: str, keys: str, values: str) -> str:
        scores = graph.add("FusedMatMul", queries, keys, transB=1, alpha=scale)
        return graph.add("MatMul", graph.add("Softmax", scores), values)

    def swap_heads(x: str) -> str:
        return graph.add("Transpose", x, perm=[0, 1, 3, 2, 4])

    for n, layer in enumerate(network.layers):
        assert isinstance(layer, DecoderLayer)
        each = zip(layer.self_in.weight.chunk(3), layer.self_in.bias.chunk(3), strict=True)
        normed = graph.normalise(x)
        q, *new = (graph.project(normed, layer.norms[0], *part) for part in each)
        past = [
            graph.add(
                "Concat",
                graph.input(f"past{n}{kind}", 5),
                graph.reshape(t, 0, 0, heads, 1, -1),
                axis=3,
            )
            for kind, t in zip("kv", new, strict=True)
        ]
        seen = attend(graph.reshape(q, 0, 0, heads, 1, -1), *past)
        x = graph.add("Add", x, graph.linear(graph.reshape(seen, 0, 0, -1), layer.self_out))

        q = graph.project(graph.normalise(x), layer.norms[1], *layer.cross_in.parameters())
        q = graph.add("Gather", graph.reshape(q, 0, 0, heads, -1), occupants, axis=1)
        seen = swap_heads(attend(swap_heads(q), *memory[n % len(memory)]))
        seen = graph.reshape(seen, 0, -1, network.architecture.width)
        x = graph.add(
            "Add", x, graph.linear(graph.add("Gather", seen, seats, axis=1), layer.cross_out)
        )

        wide = graph.project(graph.normalise(x), layer.norms[2], *layer.expand.parameters())
        x = graph.add("Add", x, graph.linear(graph.add("Gelu", wide), layer.compress))
        pasts += past
    logits = graph.project(
        graph.normalise(x), network.norm, network.token_embedding, network.token_bias
    )
    return graph.ending_in(logits, *pasts)


def product_graph() -> bytes:
    """Unsigned ``rows`` times signed ``columns``."""
    graph = _Graph()
    rows = graph.input("rows", 2, TensorProto.UINT8)
    columns = graph.input("columns", 2, TensorProto.INT8)
    return graph.ending_in(graph.add("MatMulInteger", rows, columns), kind=TensorProto.INT32)


class _Graph:
    """Each method returns the name of the tensor that it makes."""

    def __init__(self, width: int = 0) -> None:
        self._inputs: list[ValueInfoProto] = []
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._width = width

    def input(self, name: str, dimensions: int, kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, [None] * dimensions))
        return name

    def add(self, operator: str, *inputs: str | ArrayLike, **settings: Any) -> str:
        name = f"x{len(self._nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(
            helper.make_node(operator, names, [name], domain=_DOMAINS.get(operator), **settings)
        )
        return name

    def reshape(self, x: str, *shape: int) -> str:
        """A zero keeps that dimension's size."""
        return self.add("Reshape", x, np.array(shape, np.int64))

    def linear(self, x: str, layer: nn.Linear) -> str:
        return self.add("Add", self.add("MatMul", x, layer.weight.detach().T), layer.bias.detach())

    def to_bytes(
        self,
        operator: str,
        inputs: Sequence[str | ArrayLike],
        low: float,
        high: float,
        *rest: ArrayLike,
        **settings: Any,
    ) -> _Bytes:
        step = max((high - low) / 255, _LEAST_STEP)
        scale, zero = self._constant(np.float32(step)), self._constant(np.uint8(round(-low / step)))
        return _Bytes(
            (self.add(operator, *inputs, scale, zero, *rest, **settings), scale, zero), step
        )

    def convolve(self, x: _Bytes, layer: ConvNorm, low: float, high: float) -> _Bytes:
        conv = layer.folded()
        weight, steps = _rounded(conv.weight)
        bias = (conv.get_parameter("bias") / (steps * x.step)).round().int()
        inputs: list[ArrayLike] = [*x.names, weight, steps, torch.zeros_like(steps).char()]
        return self.to_bytes(
            "QLinearConv", inputs, low, high, bias, strides=conv.stride, pads=conv.padding * 2
        )

    def normalise(self, x: str) -> _Bytes:
        """A layer norm without its weights, which `project` takes into its own."""
        normed = self.add("LayerNormalization", x, np.ones(self._width, np.float32))
        return self.to_bytes("QuantizeLinear", [normed], -_DEVIATIONS, _DEVIATIONS)

    def project(self, x: _Bytes, norm: nn.Module, weight: Tensor, bias: Tensor) -> str:
        rounded, steps = _rounded(weight * norm.get_parameter("weight"))
        (values, step, zero), bias = x.names, bias + weight @ norm.get_parameter("bias")
        return self.add("MatMulIntegerToFloat", values, rounded.T, step, steps, zero, "", bias)

    def ending_in(self, *names: str, kind: int = TensorProto.FLOAT) -> bytes:
        outputs = [helper.make_tensor_value_info(name, kind, None) for name in names]
        graph = helper.make_graph(self._nodes, "gaiji", self._inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return bytes(
            helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()
        )

    def _constant(self, value: ArrayLike) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def _rounded(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Signed bytes, and the step of each output channel."""
    steps = (weight.flatten(1).abs().amax(1) / LARGEST_WEIGHT).clamp(min=_LEAST_STEP)
    return (weight / steps.view(-1, *[1] * (weight.dim() - 1))).round().char(), steps
