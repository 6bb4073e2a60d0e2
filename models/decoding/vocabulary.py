"""The IDS model's tokens, and the grammar that says which may come next."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from crosscheck.ids.notation import arity

SPECIALS = ("<PAD>", "<BOS>", "<EOS>")
PAD, BOS = range(2)
Numbers = tuple[int, ...]
"""Tokens, by their places in a vocabulary."""


@dataclass(frozen=True)
class Vocabulary:
    tokens: tuple[str, ...]
    counts: tuple[int, ...]
    """How often each token is written in the training characters' sequences."""

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens)}

    @cached_property
    def arities(self) -> Tensor:
        return torch.tensor([arity(token) for token in self.tokens])

    def encode(self, tokens: Sequence[str]) -> Numbers:
        return tuple(self.numbers[token] for token in tokens)

    def decode(self, numbers: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.tokens[number] for number in numbers)

    def slots(self, prefix: Sequence[int]) -> int:
        """How many operands it still lacks. A whole tree lacks none."""
        return 1 + sum(map(self._opened.__getitem__, prefix))

    @cached_property
    def _opened(self) -> list[int]:
        return [arity(token) - 1 for token in self.tokens]

    def allowed(self, slots: Tensor, room: int) -> Tensor:
        """Which tokens may follow, as (..., vocabulary), given the unfilled `slots`.

        Every slot needs at least one of the `room` tokens that are left.
        """
        kinds, places = slots.unique(return_inverse=True)  # A batch has only a few.
        kinds = kinds[:, None]
        allowed = self.arities.to(slots.device) <= room - kinds
        allowed[:, : len(SPECIALS)] = False
        each: Tensor = allowed[places]
        return each
