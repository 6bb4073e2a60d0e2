"""Beam search for whole trees. The grammar ends each, so lengths need no normalising."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from models.decoding.vocabulary import Numbers, Vocabulary
from models.decoding.walk import Hypothesis


class Beam:
    """A hypothesis is dropped once its probability is under `floor` times that of the best."""

    def __init__(self, vocabulary: Vocabulary, width: int, floor: float = 0.0) -> None:
        self._vocabulary, self._width = vocabulary, width
        self._behind = math.log(floor) if floor else -1000.0
        self._open: dict[Numbers, float] = {(): 0.0}
        self._whole: dict[Numbers, float] = {}

    @property
    def prefixes(self) -> list[Numbers]:
        return list(self._open)

    @property
    def found(self) -> list[Hypothesis]:
        """Up to `width`, by falling probability."""
        return [Hypothesis(self._vocabulary.decode(tree), p) for tree, p in self._whole.items()]

    def advance(self, following: NDArray[np.float32]) -> None:
        prefixes, size = self.prefixes, following.shape[1]
        totals = (following + np.array(list(self._open.values()), np.float32)[:, None]).ravel()
        least = max([float(totals.max()), *self._whole.values()]) + self._behind
        near = np.flatnonzero(totals >= least)
        best = near[np.argsort(-totals[near])[: self._width]].tolist()
        grown = {(*prefixes[n // size], n % size): float(totals[n]) for n in best}
        ranked = sorted((self._whole | grown).items(), key=lambda pair: -pair[1])
        self._open, self._whole = {}, {}
        for numbers, score in ranked[: self._width]:
            if score >= least:
                (self._open if self._vocabulary.slots(numbers) else self._whole)[numbers] = score
