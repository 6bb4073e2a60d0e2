"""The Unicode model: the characters whose prototypes are nearest to a glyph. It uses no dictionary."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import torch
from PIL import Image

from crosscheck.reading import CharCandidate
from crosscheck.unicode import is_unified
from models.checkpoint import UnicodeCheckpoint
from models.device import fast_precision, find_device, freeze, stack

UnicodeResult = tuple[tuple[CharCandidate, ...], CharCandidate | None]
"""The best ideographs, and the best sign that is not one."""


class UnicodeModel:
    def __init__(self, path: Path, device: str = "cpu") -> None:
        self._device = find_device(device)
        checkpoint = UnicodeCheckpoint.load(path)
        self._network = checkpoint.network
        freeze(self._network, self._device)
        han = torch.tensor([is_unified(label) for label in checkpoint.labels])
        self._tables = [
            (
                [checkpoint.labels[n] for n in rows.nonzero()[:, 0].tolist()],
                checkpoint.prototypes[rows].to(self._device),
            )
            for rows in (han, ~han)
        ]

    @torch.inference_mode()
    def read(self, inks: Sequence[Image.Image], count: int = 5) -> list[UnicodeResult]:
        with fast_precision(self._device):
            vectors = self._network(stack(inks, self._network.architecture, self._device))
        han, signs = (_nearest(vectors, *table, count) for table in self._tables)
        return [(own, next(iter(sign), None)) for own, sign in zip(han, signs, strict=True)]


def _nearest(
    vectors: torch.Tensor, labels: list[str], prototypes: torch.Tensor, count: int
) -> list[tuple[CharCandidate, ...]]:
    scores, numbers = (vectors @ prototypes.T).topk(min(count, len(labels)))
    return [
        tuple(CharCandidate(labels[n], round(score, 5)) for score, n in zip(*row, strict=True))
        for row in zip(scores.tolist(), numbers.tolist(), strict=True)
    ]
