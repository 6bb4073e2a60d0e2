"""Outlines for the IDS operators. Few fonts have the newest five, and no IDS can be read without them."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

_Point = tuple[float, float]
_FRAME = [(0, 0), (6, 0), (6, 6), (0, 6), (0, 0)]
_WIDTH = 30

# Lines inside a frame of 6 by 6, with y upwards.
OPERATORS: dict[str, list[list[_Point]]] = {
    "⿰": [[(3, 0), (3, 6)]],
    "⿱": [[(0, 3), (6, 3)]],
    "⿲": [[(2, 0), (2, 6)], [(4, 0), (4, 6)]],
    "⿳": [[(0, 2), (6, 2)], [(0, 4), (6, 4)]],
    "⿴": [[(1.7, 1.7), (4.3, 1.7), (4.3, 4.3), (1.7, 4.3), (1.7, 1.7)]],
    "⿵": [[(1.7, 0), (1.7, 4), (4.3, 4), (4.3, 0)]],
    "⿶": [[(1.7, 6), (1.7, 2), (4.3, 2), (4.3, 6)]],
    "⿷": [[(6, 1.7), (2, 1.7), (2, 4.3), (6, 4.3)]],
    "⿸": [[(2, 0), (2, 4), (6, 4)]],
    "⿹": [[(4, 0), (4, 4), (0, 4)]],
    "⿺": [[(2, 6), (2, 2), (6, 2)]],
    "⿻": [[(0, 2), (4, 2), (4, 6), (0, 6), (0, 2)], [(2, 0), (6, 0), (6, 4), (2, 4), (2, 0)]],
    "⿼": [[(0, 1.7), (4, 1.7), (4, 4.3), (0, 4.3)]],
    "⿽": [[(4, 6), (4, 2), (0, 2)]],
    "⿾": [[(1, 3), (5, 3)], [(2, 4), (1, 3), (2, 2)], [(4, 4), (5, 3), (4, 2)]],
    "⿿": [
        [(2, 4.5), (4, 4.5), (4.8, 3), (4, 1.5), (1.5, 1.5)],
        [(2.5, 2.4), (1.5, 1.5), (2.5, 0.6)],
    ],
    "㇯": [[(1.5, 3), (4.5, 3)]],
}


def draw_operator(operator: str, pen: Any) -> None:
    """The frame is dashed, as in Unicode's charts, so that ⿰ and ⿱ are not taken for 囗 and 日."""
    for line in OPERATORS[operator]:
        for start, end in pairwise(line):
            _stroke(pen, complex(*start), complex(*end))
    for start, end in pairwise(_FRAME) if operator != "⿻" else ():
        step = (complex(*end) - complex(*start)) / 12
        for first, last in ((0, 2), (4.5, 7.5), (10, 12)):
            _stroke(pen, complex(*start) + step * first, complex(*start) + step * last)


def _stroke(pen: Any, start: complex, end: complex) -> None:
    start, end = (point * 130 + complex(110, -10) for point in (start, end))
    along = (end - start) / abs(end - start) * _WIDTH
    corners = (
        start - along * (1 + 1j),
        start - along * (1 - 1j),
        end + along * (1 + 1j),
        end + along * (1 - 1j),
    )
    first, *rest = ((round(corner.real), round(corner.imag)) for corner in corners)
    pen.moveTo(first)
    for corner in rest:
        pen.lineTo(corner)
    pen.closePath()
