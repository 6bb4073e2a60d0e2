"""Estimate, without labels, what share of a collection has no code point.

Each glyph gives evidence: the log of how much likelier its reading is if it is unencoded than if
it is encoded. The share is the one under which all of that evidence is likeliest.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable

SHARES = (0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9)
"""Only these are used, so that adding a few glyphs seldom changes the others' verdicts."""
USUAL = 0.2
"""For a glyph on its own."""
_PRIOR_GLYPHS = 20
"""A collection counts as having this many more, of the usual share."""
_STRONGEST = 8.0


class Evidence:
    def __init__(self, each: Iterable[float | None] = ()) -> None:
        self._counts: Counter[float] = Counter()
        self.add(each)

    def add(self, each: Iterable[float | None]) -> None:
        found = (own for own in each if own is not None)
        self._counts.update(round(max(-_STRONGEST, min(own, _STRONGEST)), 1) for own in found)

    @property
    def share(self) -> float:
        return max(SHARES, key=self._fit)

    def _fit(self, share: float) -> float:
        prior = USUAL * math.log(share) + (1 - USUAL) * math.log(1 - share)
        return _PRIOR_GLYPHS * prior + sum(
            count * math.log(share * math.exp(evidence) + 1 - share)
            for evidence, count in self._counts.items()
        )


def log_odds(share: float) -> float:
    return math.log(share / (1 - share))
