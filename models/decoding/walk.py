"""Decode a tree of prefixes for each image, a token at a time, and no prefix twice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models.decoding.vocabulary import BOS, Numbers, Vocabulary
from models.networks.ids_network import DecoderState, IdsNetwork, Seating

Look = tuple[IdsNetwork, DecoderState]
_Row = tuple[int, Numbers]
"""An image, and a prefix that is decoded for it."""


class Hypothesis(NamedTuple):
    tokens: tuple[str, ...]
    log_probability: float


class Walker(Protocol):
    """Chooses the prefixes to follow for one image."""

    @property
    def prefixes(self) -> Sequence[Numbers]:
        """At first the empty one, and after each `advance` some that are a token longer."""

    def advance(self, following: NDArray[np.float32]) -> None:
        """Given, for each of its prefixes, the log-probability of every token that could follow."""


def walk(
    looks: Sequence[Look], vocabulary: Vocabulary, walkers: Sequence[tuple[int, Walker]]
) -> None:
    """Advance each image's walkers to their ends, by the mean probability over the looks."""
    networks, states = zip(*looks, strict=True)
    device = networks[0].token_bias.device
    images, decoded = list(range(states[0].images)), dict[_Row, int]()
    for room in range(min(network.architecture.max_length for network in networks), 0, -1):
        wanted = [(walker, [(n, prefix) for prefix in walker.prefixes]) for n, walker in walkers]
        if not (rows := list(dict.fromkeys(row for _, its in wanted for row in its))):
            return
        left = sorted({n for n, _ in rows})
        kept = (
            None if left == images else torch.tensor(list(map(images.index, left)), device=device)
        )
        seating, padded = _seat(rows, images := left, device)
        last, parents, slots = torch.tensor(
            [
                ((BOS, *prefix)[-1], decoded.get((n, prefix[:-1]), 0), vocabulary.slots(prefix))
                for n, prefix in padded
            ],
            device=device,
        ).T
        logits, states = zip(
            *(
                network.decode(last[:, None], state.select(kept, parents), seating)
                for network, state in zip(networks, states, strict=True)
            ),
            strict=True,
        )
        following = _average(logits, vocabulary.allowed(slots, room)).cpu().numpy()
        decoded = {row: place for place, row in enumerate(rows)}
        for walker, its in wanted:
            if its:
                walker.advance(following[[decoded[row] for row in its]])


def _seat(
    rows: list[_Row], images: Sequence[int], device: torch.device
) -> tuple[Seating, list[_Row]]:
    """Each new shape compiles a kernel, so the count is rounded up with copies of the first row."""
    taken, places = Counter[int](), {n: place for place, n in enumerate(images)}
    beams, seats = max(Counter(n for n, _ in rows).values()), []
    for n, _ in rows:
        seats.append(places[n] * beams + taken[n])
        taken[n] += 1
    spare = -len(rows) % (8 if len(rows) < 64 else 32)
    seats += seats[:1] * spare
    return Seating(torch.tensor(seats, device=device), beams), rows + rows[:1] * spare


def _average(logits: Sequence[Tensor], allowed: Tensor) -> Tensor:
    """The log of each allowed token's mean probability."""
    barred = torch.where(allowed, 0, -torch.inf)
    each = [(looks.view(-1, *allowed.shape) + barred).softmax(-1) for looks in logits]
    return torch.cat(each).mean(0).log()
