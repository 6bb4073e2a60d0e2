"""Set figures beside, above and inside one another, giving the busier ones more room."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product

import numpy as np
from PIL import Image

from workbench.display.drawing import svg_picture
from workbench.display.figures import Figure, Floats, Piece

_GAP = (0.035, 0.045)
_COMPACT = (
    {"口": 0.55, "日": 0.7, "曰": 0.7, "目": 0.62, "田": 0.75, "白": 0.68, "自": 0.65, "厶": 0.7},
    {"口": 0.55, "日": 0.72, "田": 0.68, "山": 0.68, "土": 0.8, "工": 0.62, "白": 0.8, "目": 0.85}
    | {"石": 0.85, "𤣩": 0.8, "王": 0.8, "又": 0.8, "厶": 0.6, "冫": 0.75},
)
"""Components that keep to this share of the width when stacked, and of the height side by side."""
ROOMS = {
    "⿴": (0.18, 0.16, 0.82, 0.84),
    "⿵": (0.2, 0.22, 0.8, 1.0),
    "⿶": (0.18, 0.0, 0.82, 0.8),
    "⿷": (0.18, 0.14, 1.0, 0.86),
    "⿸": (0.24, 0.26, 1.0, 1.0),
    "⿹": (0.0, 0.28, 0.7, 1.0),
    "⿺": (0.32, 0.0, 1.0, 0.82),
    "⿼": (0.0, 0.14, 0.82, 0.86),
    "⿽": (0.0, 0.0, 0.72, 0.8),
}
"""The left, top, right and bottom of the room that an enclosure leaves, if it is a simple one."""
_CELLS = 40


def run(axis: int, parts: Sequence[Figure]) -> Figure:
    """Side by side along axis 0, or stacked along axis 1."""
    other = 1 - axis
    claims = np.array([_claim(part, axis) for part in parts])
    claims[0] *= 0.88  # A radical on the left, or on top, gives way.
    lengths = claims / claims.sum() * (1 - _GAP[axis] * (len(parts) - 1))
    breadths = [_COMPACT[other].get(part.char, min(part.extent[other] * 1.1, 1)) for part in parts]
    pieces: list[Piece] = []
    start, size = np.zeros(2), np.zeros(2)
    for part, length, breadth in zip(parts, lengths, breadths, strict=True):
        size[axis], size[other] = min(length, part.extent[axis] * 1.1), breadth / max(breadths)
        start[other] = (1 - size[other]) * (0.5 if axis else 0.35)
        pieces += part.within(start + np.eye(2)[axis] * (length - size[axis]) / 2, size)
        start[axis] += length + _GAP[axis]
    strokes, extent = np.max([part.strokes for part in parts], axis=0), np.ones(2)
    strokes[axis] = sum(part.strokes[axis] for part in parts) + 0.4 * (len(parts) - 1)
    extent[other] = max(breadths)
    return Figure(tuple(pieces), strokes, extent)


def enclose(operator: str, outer: Figure, inner: Figure) -> Figure:
    """The outer part's own hollow is found, and stretched to the room that the inner part needs."""
    usual = np.reshape(ROOMS[operator], (2, 2))
    hollow = _hollow(outer, usual)
    walls = np.array([hollow[0], 1 - hollow[1]])
    spare = walls.sum(0).clip(min=0.01)
    # A busy enclosure, such as 麻 or 鬼, keeps more of the square than 广 or 辶 does.
    kept = np.maximum(
        1 - np.ptp(usual, axis=0), 0.8 * outer.strokes / (outer.strokes + inner.strokes)
    )
    squeeze = np.minimum(kept / spare, 1)
    room = np.array([walls[0] * squeeze, 1 - walls[1] * squeeze])

    def stretch(points: Floats) -> Floats:
        return np.column_stack(
            [np.interp(points[:, n], [0, *hollow[:, n], 1], [0, *room[:, n], 1]) for n in (0, 1)]
        )

    margins = 0.04 * (np.array([room[0], 1 - room[1]]) > 0)
    start, size = room[0] + margins[0], (np.ptp(room, axis=0) - margins.sum(0)).clip(min=0.1)
    pieces = outer.moved(stretch, squeeze).pieces + _centred(inner, start, size)
    return Figure(pieces, outer.strokes * 0.7 + inner.strokes, np.ones(2))


def overlay(first: Figure, second: Figure) -> Figure:
    pieces = (piece for part in (first, second) for piece in whole(part).pieces)
    return Figure(tuple(pieces), np.maximum(first.strokes, second.strokes) + 1, np.ones(2))


def whole(figure: Figure) -> Figure:
    """At its own size, in the middle of the square."""
    return replace(figure, pieces=figure.within((1 - figure.extent) / 2, figure.extent))


def _claim(part: Figure, axis: int) -> float:
    busy = part.strokes[axis] + 0.2 * part.strokes[1 - axis] + 0.5
    return float(busy * min(part.extent[axis] * 1.4, 1) ** 0.7)


def _centred(figure: Figure, start: Floats, size: Floats) -> tuple[Piece, ...]:
    fitted = size * (figure.extent * 1.15).clip(max=1)
    return figure.within(start + (size - fitted) / 2, fitted)


def _hollow(outer: Figure, usual: Floats) -> Floats:
    """The best empty box that is open where the usual room is, as two corners."""
    picture = svg_picture(outer.svg(), 4 * _CELLS * 10 // 9 + 1)
    face = picture.crop((9, 9, 9 + 4 * _CELLS, 9 + 4 * _CELLS))
    solid = np.asarray(face.resize((_CELLS, _CELLS), Image.Resampling.BOX)) < 200
    sums = np.pad(solid.cumsum(0).cumsum(1), (1, 0))
    xs, ys = (np.array(_spans(*usual[:, axis])) for axis in (0, 1))
    inked = sum(
        sums[np.ix_(ys[:, a], xs[:, b])] * (-1) ** (a + b) for a, b in product((0, 1), repeat=2)
    )
    # The side that is usually the longer matters more, as the other can be stretched.
    powers = np.where(np.ptp(usual, axis=0) >= np.ptp(usual, axis=0).max(), 6, 1)
    worth = np.outer(np.ptp(ys, axis=1) ** powers[1], np.ptp(xs, axis=1) ** powers[0])
    row, column = np.unravel_index((worth * 0.3**inked).argmax(), worth.shape)
    return np.asarray(np.column_stack([xs[column], ys[row]]) / _CELLS)


def _spans(start: float, end: float) -> list[tuple[int, int]]:
    return [
        (a, b)
        for a, b in combinations(range(_CELLS + 1), 2)
        if (a == 0) == (start == 0) and (b == _CELLS) == (end == 1)
    ]
