"""The Unicode model: the characters whose prototypes are nearest to a glyph. It uses no dictionary."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from crosscheck.ids.unicode import is_unified
from crosscheck.verdicts.reading import CharCandidate
from models.checkpoint import UnicodeCheckpoint
from models.device import fast_precision, find_device, freeze
from models.images.inputs import Ink, positions, stack
from models.networks.eight_bit import EightBitRows

_BLOCK, _SPARE_BLOCKS = 16, 5
_PIECE = 256 * _BLOCK
"""Prototypes whose scores stay in the processor's cache."""
_CLOSE = 0.05
"""A glyph whose nearest character leads by less is read again, as the mean of five positions."""
_FULL_SIZE = str.maketrans(
    "ぁぃぅぇぉっゃゅょゎゕゖァィゥェォッャュョヮヵヶ",
    "あいうえおつやゆよわかけアイウエオツヤユヨワカケ",
)
"""Cropped, a small kana is the same as its commoner large one."""

UnicodeResult = tuple[tuple[CharCandidate, ...], CharCandidate | None]
"""The best ideographs, and the best sign that is not one."""


class UnicodeModel:
    def __init__(self, path: Path, device: str = "cpu") -> None:
        self._device = find_device(device)
        checkpoint = UnicodeCheckpoint.load(path)
        self._network = checkpoint.network
        freeze(self._network, self._device)
        han = torch.tensor([is_unified(label) for label in checkpoint.labels])
        self._han, self._signs = (
            _Table(
                list(compress(checkpoint.labels, rows.tolist())),
                checkpoint.prototypes[rows],
                self._device,
            )
            for rows in (han, ~han)
        )

    def read(self, inks: Sequence[Ink], count: int = 5) -> list[UnicodeResult]:
        return self.read_with_vectors(inks, count)[0]

    @torch.inference_mode()
    def read_with_vectors(
        self, inks: Sequence[Ink], count: int = 5
    ) -> tuple[list[UnicodeResult], list[bytes]]:
        """Each vector is scaled to fill signed bytes, as the prototypes are."""
        pixels = stack(inks, self._network.architecture, self._device)
        found = self._nearest(vectors := self._vectors([pixels]), count)
        if close := [n for n, (chars, _) in enumerate(found) if _is_close(chars)]:
            vectors[close] = self._vectors(positions(pixels[close], self._network.architecture))
            for n, result in zip(close, self._nearest(vectors[close], count), strict=True):
                found[n] = result
        scaled = (vectors * 127 / vectors.abs().amax(1, keepdim=True)).round().to(torch.int8)
        return found, [row.tobytes() for row in scaled.cpu().numpy()]

    def _vectors(self, looks: Sequence[Tensor]) -> Tensor:
        with fast_precision(self._device):
            each = torch.stack(list(map(self._network, looks)))
        return F.normalize(each.sum(0))

    def _nearest(self, vectors: Tensor, count: int) -> list[UnicodeResult]:
        han, signs = self._han.nearest(vectors, count), self._signs.nearest(vectors, 1)
        firsts = (
            replace(best[0], char=best[0].char.translate(_FULL_SIZE)) if best else None
            for best in signs
        )
        return list(zip(han, firsts, strict=True))


def _is_close(chars: Sequence[CharCandidate]) -> bool:
    return len(chars) > 1 and chars[0].score - chars[1].score < _CLOSE


class _Rows:
    """As `EightBitRows`, for a GPU."""

    def __init__(self, pieces: Iterable[Tensor]) -> None:
        self._pieces = list(pieces)

    def products(self, vectors: Tensor) -> Iterator[Tensor]:
        return (rows @ vectors.T for rows in self._pieces)


class _Table:
    """Searched in two passes: roughly for the best few blocks of prototypes, then exactly in those."""

    def __init__(self, labels: list[str], prototypes: Tensor, device: torch.device) -> None:
        self._labels = labels
        padded = F.pad(prototypes, (0, 0, 0, -len(labels) % _BLOCK)).to(device)
        self._blocks = padded.unflatten(0, (-1, _BLOCK))
        pieces = (F.normalize(piece.float()) for piece in padded.split(_PIECE))
        self._rough = EightBitRows(pieces) if device.type == "cpu" else _Rows(pieces)

    def nearest(self, vectors: Tensor, count: int) -> list[tuple[CharCandidate, ...]]:
        if not self._labels:
            return [()] * len(vectors)
        products = self._rough.products(vectors)
        peaks = torch.cat([piece.unflatten(0, (-1, _BLOCK)).amax(1) for piece in products])
        blocks = peaks.T.float().topk(min(count + _SPARE_BLOCKS, len(peaks))).indices
        within = torch.arange(_BLOCK, device=blocks.device)
        numbers = (blocks[..., None] * _BLOCK + within).flatten(1)
        near = self._blocks[blocks].flatten(1, 2).float()
        exact = (vectors[:, None] @ near.mT)[:, 0] / torch.linalg.vector_norm(near, dim=2)
        scores, places = exact.where(numbers < len(self._labels), -1).topk(
            min(count, len(self._labels))
        )
        return [
            tuple(
                CharCandidate(self._labels[n], round(score, 5))
                for score, n in zip(*row, strict=True)
            )
            for row in zip(scores.tolist(), numbers.gather(1, places).tolist(), strict=True)
        ]
