"""Make one small web font of chosen characters, from whichever fonts have them."""

from __future__ import annotations

import io
import logging
import threading
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

from crosscheck.unicode import codepoints, without_selectors
from workbench.display.drawing import data_uri
from workbench.display.fonts import Fonts
from workbench.display.operator_glyphs import OPERATORS, draw_operator

log = logging.getLogger(__name__)
FAMILY = "gaiji"
_EM = 1000
_lock = threading.Lock()  # fontTools reads tables lazily, from one file position.


def web_font(fonts: Fonts, chars: Iterable[str]) -> bytes:
    """A WOFF of those of the characters that any font has. The same input gives the same bytes."""
    glyphs = {".notdef": TTGlyphPen(None).glyph()}
    advances, cmap = {".notdef": _EM}, {}
    for char in sorted(set(chars)):
        pen, advance = TTGlyphPen(None), _EM
        if char in OPERATORS:
            draw_operator(char, pen)
        elif file := fonts.file_of.get(char):
            advance = _copy_outline(file, char, pen)
        else:
            continue
        name = cmap[ord(char)] = f"u{ord(char):05X}"
        glyphs[name], advances[name] = pen.glyph(), advance
    builder = FontBuilder(_EM, isTTF=True)
    builder.updateHead(created=0x7C25B080, modified=0x7C25B080)
    builder.font.recalcTimestamp = False
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(cmap)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(
        {n: (advances[n], getattr(g, "xMin", 0)) for n, g in glyphs.items()}
    )
    builder.setupHorizontalHeader(ascent=880, descent=-120)
    builder.setupNameTable({"familyName": FAMILY, "styleName": "Regular"})
    builder.setupOS2(
        sTypoAscender=880, sTypoDescender=-120, usWinAscent=880, usWinDescent=120, fsType=0
    )
    builder.setupPost(keepGlyphNames=False)
    builder.font.flavor = "woff"
    builder.save(out := io.BytesIO())
    return out.getvalue()


def _copy_outline(file: Path, char: str, pen: Any) -> int:
    """Returns the glyph's advance."""
    with _lock:
        cmap, glyphs, scale = _outlines(file)
        glyph, outline = glyphs[cmap[ord(char)]], DecomposingRecordingPen(glyphs)
        glyph.draw(outline)
    outline.replay(TransformPen(Cu2QuPen(pen, 1.0), (scale, 0, 0, scale, 0, 0)))
    return int(glyph.width * scale)


@lru_cache(32)
def _outlines(file: Path) -> tuple[dict[int, str], Any, float]:
    font = TTFont(io.BytesIO(file.read_bytes()), fontNumber=0, lazy=True)
    return font.getBestCmap(), font.getGlyphSet(), _EM / font["head"].unitsPerEm


def font_face(
    fonts: Fonts, text: str, selector: str, warn: Callable[[str], object] = log.warning
) -> str:
    """Self-contained CSS that shows the rare characters of `text` in whatever `selector` selects."""
    rare = {char for char in without_selectors(text) if char >= "\u2e80"}
    if lacking := sorted(rare - fonts.file_of.keys() - OPERATORS.keys()):
        warn(f"no font to embed has {codepoints(''.join(lacking[:20]))}; name one with --font")
    if used := sorted({fonts.file_of[char].name for char in rare & fonts.file_of.keys()}):
        warn(f"embedding outlines from {', '.join(used[:5])}; their licences apply")
    source = data_uri(web_font(fonts, rare), "font/woff")
    return f'@font-face{{font-family:{FAMILY};src:url("{source}")}}{selector}{{font-family:{FAMILY},serif}}'
