"""Decode a tree of prefixes for each image, a token at a time, and no prefix twice."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models.decoding.vocabulary import BOS, Numbers, Vocabulary
from models.networks.eight_bit import EightBitDecoder
from models.networks.ids_network import DecoderState, IdsNetwork, Seating

Look = tuple[IdsNetwork | EightBitDecoder, DecoderState]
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
    device = states[0].memory[0][0].device
    images, decoded = list(range(states[0].images)), dict[_Row, int]()
    for room in range(min(network.architecture.max_length for network in networks), 0, -1):
        wanted = [(walker, [(n, prefix) for prefix in walker.prefixes]) for n, walker in walkers]
        if not (rows := list(dict.fromkeys(row for _, its in wanted for row in its))):
            return
        left = sorted({n for n, _ in rows})
        kept = (
            None if left == images else torch.tensor(list(map(images.index, left)), device=device)
        )
        seating = _seat(rows, images := left, device)
        last, parents, slots = torch.tensor(
            [
                ((BOS, *prefix)[-1], decoded.get((n, prefix[:-1]), 0), vocabulary.slots(prefix))
                for n, prefix in rows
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


def _seat(rows: Sequence[_Row], images: Sequence[int], device: torch.device) -> Seating:
    benches: dict[int, list[int]] = {n: [] for n in images}
    for place, (n, _) in enumerate(rows):
        benches[n].append(place)
    beams = max(map(len, benches.values()))
    grid = torch.tensor([bench + [len(rows)] * (beams - len(bench)) for bench in benches.values()])
    seats = grid.flatten().argsort()[: len(rows)]
    return Seating((grid % len(rows)).to(device), seats.to(device))


def _average(logits: Sequence[Tensor], allowed: Tensor) -> Tensor:
    """The log of each allowed token's mean probability."""
    barred = torch.where(allowed, 0, -torch.inf)
    each = [(looks.view(-1, *allowed.shape) + barred).softmax(-1) for looks in logits]
    return torch.cat(each).mean(0).log()
