"""The sketch network: from an IDS alone, to where the Unicode model would place its glyph."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from crosscheck.ids.notation import ARITY, Node

Parts = NDArray[np.int64]
"""A row for each component: its token, and at each depth which operand of which operator it is in."""
_DEPTH = 5
_OPERATORS = {operator: number for number, operator in enumerate(ARITY)}
_PLACES = 3 * len(_OPERATORS)
_TOKEN_WIDTH, _WIDTH = 128, 256


class SketchNetwork(nn.Module):
    """Each component is moved to its place, and their sum is finished as a whole."""

    def __init__(self, tokens: Sequence[str], width: int) -> None:
        super().__init__()
        self.tokens, self.width = {token: number for number, token in enumerate(tokens)}, width
        self.token_embedding = nn.Parameter(torch.randn(len(tokens), _TOKEN_WIDTH) * 0.1)
        self.place_embedding = nn.Parameter(torch.randn(1 + _DEPTH * _PLACES, 2 * _WIDTH) * 0.05)
        self.widen = nn.Linear(_TOKEN_WIDTH, _WIDTH)
        self.part, self.whole = _feedforward(_WIDTH), _feedforward(2 * _WIDTH)
        self.project = nn.Linear(_WIDTH, width)

    def parts(self, tree: Node, spell: Callable[[str], Node | None]) -> Parts:
        """`spell` is asked about each component, and may give a tree to stand in its place."""

        def rows(node: Node, place: tuple[int, ...], spelled: int) -> Iterator[tuple[int, ...]]:
            if node.is_character and spelled < _DEPTH and (spelling := spell(node.head)):
                yield from rows(spelling, place, spelled + 1)
                return
            if node.token not in ARITY:
                yield (self.tokens.get(node.token, 0), *place, *[0] * _DEPTH)[: 1 + _DEPTH]
            for side, child in enumerate(node.children):
                operand = 1 + len(place) * _PLACES + 3 * _OPERATORS[node.head[0]] + side
                yield from rows(child, (*place, operand), spelled)

        return np.array(list(rows(tree, (), 0)))

    def forward(self, trees: Sequence[Parts]) -> Tensor:
        """A unit vector for each."""
        parts = torch.from_numpy(np.concatenate(trees))
        owners = torch.from_numpy(np.repeat(np.arange(len(trees)), list(map(len, trees))))
        place = F.embedding_bag(parts[:, 1:], self.place_embedding, mode="sum", padding_idx=0)
        scale, shift = place.chunk(2, 1)
        x = self.widen(F.embedding(parts[:, 0], self.token_embedding)) * (1 + scale) + shift
        x = x.new_zeros(len(trees), _WIDTH).index_add(0, owners, x + self.part(x))
        return F.normalize(self.project(x + self.whole(F.layer_norm(x, [_WIDTH]))))


def _feedforward(inner: int) -> nn.Module:
    return nn.Sequential(nn.Linear(_WIDTH, inner), nn.GELU(), nn.Linear(inner, _WIDTH))
