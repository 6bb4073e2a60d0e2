"""From cropped ink to the tensors that the networks take."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import product
from typing import TypeVar

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from models.images.normalise import fit
from models.networks.architecture import Architecture

T = TypeVar("T")
_GROUP = 48


class Ink:
    """A glyph as `crop_ink` leaves it. Networks that take one size share the fitting."""

    def __init__(self, image: Image.Image) -> None:
        self.image, self.fitted = image, cache(partial(fit, image))


def in_groups(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """As many as a network takes at once. More would need more memory, and be no faster."""
    return (items[start : start + _GROUP] for start in range(0, len(items), _GROUP))


def to_input(grey: Tensor) -> Tensor:
    """(N, size, size) bytes to (N, 1, size, size) in [-1, 1]."""
    return grey[:, None].float() / 127.5 - 1


def stack(inks: Sequence[Ink], architecture: Architecture, device: torch.device) -> Tensor:
    """Cropped ink to a network's input."""
    grey = np.stack([np.asarray(ink.fitted(architecture.size, architecture.box)) for ink in inks])
    return to_input(torch.from_numpy(grey).to(device))


def positions(pixels: Tensor, architecture: Architecture) -> list[Tensor]:
    """The images as they are, and with their ink moved through the margin into each corner.

    An encoder's strides make it miss in one position what it sees in another.
    """
    margin = (architecture.size - architecture.box) // 2
    return [pixels, *(pixels.roll(way, (2, 3)) for way in product((-margin, margin), repeat=2))]
