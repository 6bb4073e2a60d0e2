"""Read the outlines of characters and of variation sequences from font files."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from fontTools.pens.recordingPen import DecomposingRecordingPen, RecordingPen, replayRecording
from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.pens.transformPen import TransformPen
from fontTools.svgLib.path import parse_path
from fontTools.ttLib import TTFont

from workbench.display.faces import open_face

EM, ASCENT = 1000, 880
_lock = threading.RLock()  # fontTools reads tables lazily, from one file position.


@dataclass(frozen=True)
class Outline:
    """On a square of `EM`, with y upwards from a baseline that is `ASCENT` below its top."""

    path: str
    """As SVG writes it."""
    advance: int = EM

    @classmethod
    def of(cls, glyphs: Any, name: str, units_per_em: int) -> Outline:
        glyphs[name].draw(whole := DecomposingRecordingPen(glyphs))
        scale, pen = EM / units_per_em, path_pen()
        replayRecording(whole.value, TransformPen(pen, (scale, 0, 0, scale, 0, 0)))
        return cls(pen.getCommands(), int(glyphs[name].width * scale))

    def strokes(self) -> list[tuple[str, Any]]:
        """As a fontTools pen records them."""
        parse_path(self.path, pen := RecordingPen())
        return list(pen.value)


def path_pen() -> Any:
    return SVGPathPen(None, lambda number: f"{round(number, 1):g}")


def read_outline(file: Path, text: str) -> Outline:
    """Of a character or a variation sequence that the font has."""
    with _lock:
        font, glyphs = _font(file)
        name = sequences_in(file)[text] if text[1:] else None
        name = name or font.getBestCmap()[ord(text[0])]
        return Outline.of(glyphs, name, font["head"].unitsPerEm)


@cache
def sequences_in(file: Path) -> dict[str, str | None]:
    """From ``cmap`` format 14. A sequence with no glyph of its own has its character's."""
    with _lock:
        table = _font(file)[0]["cmap"].getcmap(0, 5)
        listed = table.uvsDict if table else {}
    return {
        chr(code) + chr(selector): name for selector in listed for code, name in listed[selector]
    }


@lru_cache(32)
def _font(file: Path) -> tuple[TTFont, Any]:
    font = open_face(file)
    return font, font.getGlyphSet()
