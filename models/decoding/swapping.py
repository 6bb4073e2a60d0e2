"""What the IDS model would write in one place of an IDS, given all that comes before it."""

from __future__ import annotations

from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

from models.decoding.vocabulary import SPECIALS, Numbers, Vocabulary

_TRIED = 40
"""Components that are proposed for a place. Half as many compounds are."""
_WIDTH, _LONGEST = 10, 5
"""Of the beam that proposes compounds."""


class Proposing:
    """Follows `before`, and then searches for the parts that could stand next."""

    def __init__(self, vocabulary: Vocabulary, before: Numbers) -> None:
        self._vocabulary, self._before, self._depth = vocabulary, before, 0
        self._open: dict[Numbers, float] = {(): 0.0}
        self._whole: dict[Numbers, float] = {}

    @property
    def prefixes(self) -> list[Numbers]:
        return [self._before[: self._depth] + part for part in self._open]

    @property
    def found(self) -> list[Numbers]:
        compounds = (part for part in self._whole if part[1:])
        components = [part for part in self._whole if not part[1:]]
        return components + nlargest(_TRIED // 2, compounds, self._whole.__getitem__)

    def advance(self, following: NDArray[np.float32]) -> None:
        if self._depth < len(self._before):
            self._depth += 1
            return
        grown = {
            (*part, token): score + float(gains[token])
            for (part, score), gains in zip(self._open.items(), following, strict=True)
            for token in np.argsort(-gains)[:_TRIED].tolist()
            if token >= len(SPECIALS)
        }
        slots = {part: self._vocabulary.slots(part) for part in grown}
        self._whole |= {part: score for part, score in grown.items() if not slots[part]}
        going = (part for part in grown if 0 < slots[part] <= _LONGEST - len(part))
        self._open = {part: grown[part] for part in nlargest(_WIDTH, going, grown.__getitem__)}
