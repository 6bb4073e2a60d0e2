"""The settings of a training run. They are recorded in the weights that it makes."""

from __future__ import annotations

import sys
from dataclasses import dataclass

from crosscheck.messages import GaijiError, Message

_WARM_UP = 100


@dataclass(frozen=True)
class Recipe:
    steps: int
    batch: int = 128
    """Images in a step, for each process."""
    processes: int = 1
    rate: float = 2.5e-3
    decay: float = 0.8
    """The last share of the steps, over which the rate falls to zero."""
    seed: int = 0
    small: float = 0.14
    scanned: float = 0.3
    paged: float = 0.2
    """The shares of images that are shrunk, made to look like 1-bit scans, and like grey ones."""
    written: float = 0.25
    """The share of images that are drawn along the centre lines of strokes, and not from a font."""
    composed: float = 0.6
    """IDS model: the share of the fonts' images that show characters that do not exist."""
    prototype_faces: int = 6
    """Unicode model: the most typefaces that are averaged for one character."""

    def __post_init__(self) -> None:
        if self.processes > 1 and sys.platform != "linux":
            raise GaijiError(Message("training in several processes needs Linux"))

    @property
    def wear(self) -> tuple[float, float, float]:
        return self.small, self.scanned, self.paged

    def rate_at(self, step: int) -> float:
        warm = (step + 1) / min(_WARM_UP, self.steps / 4)
        return self.rate * min(1, warm, (self.steps - step) / (self.decay * self.steps))


IDS_RECIPE = Recipe(steps=8800)
ROUGH_RECIPE = Recipe(steps=2400, rate=8e-4, small=0.08, scanned=0.38, paged=0.3, written=0.45)
SIGN_RECIPE = Recipe(steps=5000, batch=64, rate=4e-3, small=0.17, scanned=0.28, paged=0.17)
UNICODE_RECIPE = Recipe(steps=7600, batch=192, written=0.5)
