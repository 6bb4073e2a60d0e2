"""The heaviest work in eight bits, run by ONNX Runtime. PyTorch's own quantised tensors are deprecated."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.resources import files
from itertools import chain

import onnxruntime
import torch
from torch import Tensor, nn

from crosscheck.files import cache_folder, keep_in_cache
from models.networks.encoder import ResidualEncoder, patches
from models.networks.ids_network import DecoderState, IdsNetwork, Seating

LARGEST_WEIGHT = 63
"""With 127, the sum of two products would overflow on x86 processors that lack VNNI."""


class EightBitEncoder(nn.Module):
    """Made from an encoder whose batch norms are not yet folded."""

    def __init__(self, encoder: ResidualEncoder) -> None:
        super().__init__()
        self._session = _cached("encoder", encoder)

    def forward(self, pixels: Tensor) -> Tensor:
        """As `ResidualEncoder.forward`."""
        (features,) = self._session.run(None, {"patches": patches(pixels).contiguous().numpy()})
        return torch.from_numpy(features)


class EightBitDecoder:
    """Made from a network that is not yet frozen. It decodes a token at a time."""

    def __init__(self, network: IdsNetwork) -> None:
        self.architecture, self._embed = network.architecture, network.embed
        self._session = _cached("decoder", network)
        self._names = [each.name for each in self._session.get_inputs()]

    def decode(
        self, tokens: Tensor, state: DecoderState, seating: Seating
    ) -> tuple[Tensor, DecoderState]:
        """As `IdsNetwork.decode`, with a dimension for the looks even if there is only one."""
        memory = [t.view(-1, *t.shape[-4:]) for t in chain(*state.memory)]
        looks, _, heads, _, size = memory[0].shape
        nothing = [torch.empty(looks, len(tokens), heads, 0, size)] * 2 * self.architecture.layers
        x = self._embed(tokens, state)[:, 0].repeat(looks, 1, 1)
        inputs = x, *seating, *memory, *(chain(*state.past) if state.past else nothing)
        given = {name: t.numpy() for name, t in zip(self._names, inputs, strict=True)}
        logits, *past = map(torch.from_numpy, self._session.run(None, given))
        return logits, DecoderState(state.memory, list(zip(past[::2], past[1::2], strict=True)))


class EightBitRows:
    """Pieces of a table of unit vectors, for finding roughly which lie nearest to others."""

    def __init__(self, pieces: Iterable[Tensor]) -> None:
        self._session = _cached("product")
        # Scaled so that six deviations fit, and then moved to be positive.
        self._pieces = [
            (rows * (21 * rows.shape[1] ** 0.5)).add_(128.5).clamp_(0, 255).byte().numpy()
            for rows in pieces
        ]

    def products(self, vectors: Tensor) -> Iterator[Tensor]:
        """(rows, vectors) for each piece. A column rises with the cosine, on a scale of its own."""
        scaled = vectors * LARGEST_WEIGHT / vectors.abs().amax(1, keepdim=True)
        columns = scaled.round().char().T.contiguous().numpy()
        for rows in self._pieces:
            yield torch.from_numpy(self._session.run(None, {"rows": rows, "columns": columns})[0])


def _cached(kind: str, *modules: nn.Module) -> onnxruntime.InferenceSession:
    """For that kind of graph in `quantising`. They are kept, as importing onnx can take a second."""
    digest = hashlib.sha256((files("models.networks") / "quantising.py").read_bytes())
    digest.update(bytes([LARGEST_WEIGHT]))
    for module in modules:
        for tensor in module.state_dict().values():
            digest.update(tensor.contiguous().numpy())
    cache = cache_folder() / f"{kind}-{digest.hexdigest()[:16]}"
    with suppress(Exception):  # Its exceptions share no base class.
        return _session(cache.read_bytes())
    from models.networks import quantising

    keep_in_cache(cache, graph := getattr(quantising, f"{kind}_graph")(*modules))
    return _session(graph)


def _session(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Batches run side by side, and threads survive no fork.
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
