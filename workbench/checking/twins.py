"""Sort the glyphs that have been read into shapes, so that a decision need be made only once."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache, partial

from PIL import Image

from crosscheck.verdicts.reading import Reading
from db.database import Database
from db.engine import chunks
from db.glyphs import results, shapes
from models.images.sameness import same_shape
from workbench.display.drawing import glyph_ink

_MARGIN = 0.06
"""Saving an image again can change its first character to one that scored this much less."""
_COMPARED = 50
"""The most glyphs of one character that a new glyph is compared with, the latest first."""


class Twins:
    """Each glyph is compared with the first of each shape, so a shape cannot drift from twin to twin."""

    def __init__(self, database: Database) -> None:
        self._database, self._originals = database, shapes.originals(database)
        self._ink = lru_cache(2000)(partial(_ink, database))

    def compare(self, readings: Mapping[int, Reading]) -> None:
        """Those that already have a shape keep it."""
        shape_of = {}
        for glyph_id in shapes.uncompared(self._database, readings):
            chars = _likely(readings[glyph_id])
            others = (g for char in chars for g in reversed(self._originals[char][-_COMPARED:]))
            shape_of[glyph_id] = next((g for g in others if self._same(glyph_id, g)), glyph_id)
            if chars and shape_of[glyph_id] == glyph_id:
                self._originals[chars[0]].append(glyph_id)
        if shape_of:
            shapes.store_shapes(self._database, shape_of)

    def _same(self, first: int, second: int) -> bool:
        one, other = self._ink(first), self._ink(second)
        return bool(one and other and same_shape(one, other))


def find_twins(database: Database) -> None:
    """For every glyph that has been read and not compared."""
    if new := shapes.uncompared(database):
        twins = Twins(database)
        for chunk in chunks(results.readings(database, new)):
            twins.compare({stored.glyph_id: stored.reading for stored in chunk})


def _ink(database: Database, glyph_id: int) -> Image.Image | None:
    if found := glyph_ink(results.contents(database, [glyph_id])[glyph_id][0]):
        found.thumbnail((128, 128))
    return found


def _likely(reading: Reading) -> list[str]:
    return [
        found.char for found in reading.unicode if found.score > reading.unicode[0].score - _MARGIN
    ]
