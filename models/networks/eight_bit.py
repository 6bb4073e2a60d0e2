"""The heaviest work in eight bits, run by ONNX Runtime. PyTorch's own quantised tensors are deprecated."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.resources import files

import onnxruntime
import torch
from torch import Tensor, nn

from crosscheck.files import cache_folder, keep_in_cache
from models.networks.encoder import ResidualEncoder, patches

LARGEST_WEIGHT = 63
"""With 127, the sum of two products would overflow on x86 processors that lack VNNI."""


class EightBitEncoder(nn.Module):
    """Made from an encoder whose batch norms are not yet folded."""

    def __init__(self, encoder: ResidualEncoder) -> None:
        super().__init__()
        self._session = _cached(encoder)

    def forward(self, pixels: Tensor) -> Tensor:
        """As `ResidualEncoder.forward`."""
        (features,) = self._session.run(None, {"patches": patches(pixels).contiguous().numpy()})
        return torch.from_numpy(features)


class EightBitRows:
    """Pieces of a table of unit vectors, for finding roughly which lie nearest to others."""

    def __init__(self, pieces: Iterable[Tensor]) -> None:
        self._session = _cached(None)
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


def _cached(encoder: ResidualEncoder | None) -> onnxruntime.InferenceSession:
    """For an encoder, or else for a product. Graphs are kept, as importing onnx can take a second."""
    digest = hashlib.sha256((files("models.networks") / "quantising.py").read_bytes())
    digest.update(bytes([LARGEST_WEIGHT]))
    for tensor in encoder.state_dict().values() if encoder else ():
        digest.update(tensor.numpy().tobytes())
    cache = cache_folder() / f"{'encoder' if encoder else 'product'}-{digest.hexdigest()[:16]}"
    with suppress(Exception):  # Its exceptions share no base class.
        return _session(cache.read_bytes())
    from models.networks.quantising import encoder_graph, product_graph

    keep_in_cache(cache, graph := encoder_graph(encoder) if encoder else product_graph())
    return _session(graph)


def _session(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Batches run side by side, and threads survive no fork.
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
