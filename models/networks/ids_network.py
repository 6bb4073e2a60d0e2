"""The IDS model: an encoder's 2-D map, read by a transformer decoder with a tied head."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.networks.architecture import Architecture
from models.networks.encoder import build_encoder

KeysValues = tuple[Tensor, Tensor]
"""Two tensors of (batch, heads, positions, width / heads).

For several looks at each image, they and all that is decoded from them have a dimension before those.
"""


@dataclass
class DecoderState:
    """What decoding keeps between steps."""

    memory: list[KeysValues]
    """For each layer, or once for all of them: one row an image."""
    past: list[KeysValues] = field(default_factory=list)
    """For each layer: one row a hypothesis."""

    @property
    def images(self) -> int:
        return self.memory[0][0].shape[-4]

    @classmethod
    def stacked(cls, states: Sequence[DecoderState]) -> DecoderState:
        """Several looks at the same images, to be decoded in one call."""
        layers = (
            zip(*layer, strict=True) for layer in zip(*(s.memory for s in states), strict=True)
        )
        return cls([(torch.stack(keys), torch.stack(values)) for keys, values in layers])

    def select(self, images: Tensor | None, hypotheses: Tensor | None = None) -> DecoderState:
        """Keep the given images (None for all), and reorder the hypotheses."""
        return DecoderState(_rows(self.memory, images), _rows(self.past, hypotheses))


def _rows(pairs: list[KeysValues], rows: Tensor | None) -> list[KeysValues]:
    if rows is None:
        return pairs
    return [(k.index_select(-4, rows), v.index_select(-4, rows)) for k, v in pairs]


class Seating(NamedTuple):
    """A grid of images by beams, so that an image's keys serve all of its hypotheses at once."""

    occupants: Tensor
    """The hypothesis in each seat. Any one stands in for an empty seat."""
    seats: Tensor
    """For each hypothesis, its place in the flattened grid."""


def _split_heads(x: Tensor, heads: int) -> Tensor:
    return torch.unflatten(x, -1, (heads, -1)).transpose(-3, -2).contiguous().float()


def _attend(q: Tensor, k: Tensor, v: Tensor, causal: bool = False) -> Tensor:
    """Written out, in full precision: at these sizes a CPU's bfloat16 kernels are far slower."""
    with torch.autocast(q.device.type, enabled=False):
        scores: Tensor = q * q.shape[-1] ** -0.5 @ k.transpose(-1, -2)
        if causal:
            scores = scores + scores.new_full(scores.shape[-2:], -torch.inf).triu(1)
        return (scores.softmax(-1) @ v).transpose(-3, -2).flatten(-2)


class DecoderLayer(nn.Module):
    """A pre-norm layer that is handed the image's keys and values, and returns its own."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width, self.heads = architecture.width, architecture.heads
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.self_in = nn.Linear(width, 3 * width)
        self.self_out = nn.Linear(width, width)
        self.cross_in = nn.Linear(width, width)
        self.cross_out = nn.Linear(width, width)
        self.expand = nn.Linear(width, architecture.feedforward)
        self.compress = nn.Linear(architecture.feedforward, width)

    def forward(
        self, x: Tensor, memory: KeysValues, past: KeysValues | None, seating: Seating | None
    ) -> tuple[Tensor, KeysValues]:
        q, k, v = (_split_heads(t, self.heads) for t in self.self_in(self.norms[0](x)).chunk(3, -1))
        if past is not None:
            k, v = torch.cat([past[0], k], -2), torch.cat([past[1], v], -2)
        x = x + self.self_out(_attend(q, k, v, causal=past is None))

        q = self.cross_in(self.norms[1](x))
        if seating:
            q = q[..., seating.occupants, 0, :]
        seen = _attend(_split_heads(q, self.heads), *memory)
        if seating:
            seen = seen.flatten(-3, -2).index_select(-2, seating.seats)[..., None, :]
        x = x + self.cross_out(seen)
        return x + self.compress(F.gelu(self.expand(self.norms[2](x)))), (k, v)


class IdsNetwork(nn.Module):
    def __init__(self, architecture: Architecture, vocabulary_size: int) -> None:
        super().__init__()
        self.architecture = architecture
        width = architecture.width
        self.encoder = build_encoder(architecture)
        self.projection = nn.Conv2d(self.encoder.channels, width, 1)
        self.row_embedding = nn.Parameter(torch.randn(architecture.rows, width // 2) * 0.5)
        self.column_embedding = nn.Parameter(torch.randn(architecture.columns, width // 2) * 0.5)
        self.memory_norm = nn.LayerNorm(width)
        self.memory_in = nn.ModuleList(
            nn.Linear(width, 2 * width)
            for _ in range(1 if architecture.shared_memory else architecture.layers)
        )
        self.token_embedding = nn.Parameter(torch.randn(vocabulary_size, width) * 0.04)
        self.position_embedding = nn.Parameter(
            torch.randn(architecture.max_length + 1, width) * 0.2
        )
        self.layers = nn.ModuleList(DecoderLayer(architecture) for _ in range(architecture.layers))
        self.norm = nn.LayerNorm(width)
        self.token_bias = nn.Parameter(torch.zeros(vocabulary_size))

    @property
    def size(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())

    def encode(self, pixels: Tensor) -> DecoderState:
        """Read images of (N, 1, size, size) in [-1, 1]."""
        cells = self.projection(self.encoder(pixels)).permute(0, 2, 3, 1)
        rows, columns = torch.broadcast_tensors(
            self.row_embedding[: cells.shape[1], None],
            self.column_embedding[None, : cells.shape[2]],
        )
        cells = self.memory_norm(cells + torch.cat([rows, columns], -1)).flatten(1, 2)
        heads = self.architecture.heads
        pairs = (project(cells).chunk(2, -1) for project in self.memory_in)
        return DecoderState([(_split_heads(k, heads), _split_heads(v, heads)) for k, v in pairs])

    def embed(self, tokens: Tensor, state: DecoderState) -> Tensor:
        start = state.past[0][0].shape[-2] if state.past else 0
        positions = self.position_embedding[start : start + tokens.shape[1]]
        return F.embedding(tokens, self.token_embedding) * 4 + positions

    def decode(
        self, tokens: Tensor, state: DecoderState, seating: Seating | None = None
    ) -> tuple[Tensor, DecoderState]:
        """The logits that follow each token: (H, T) to (H, T, vocabulary).

        Each image has one hypothesis, or else `seating` says whose each is. With a seating or a
        past, T is 1.
        """
        x, past = self.embed(tokens, state), []
        for n, layer in enumerate(self.layers):
            x, seen = layer(
                x,
                state.memory[n % len(state.memory)],
                state.past[n] if state.past else None,
                seating,
            )
            past.append(seen)
        logits = F.linear(self.norm(x), self.token_embedding, self.token_bias)
        return logits, DecoderState(state.memory, past)
