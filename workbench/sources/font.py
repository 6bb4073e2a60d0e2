"""The private-use glyphs of a font, and the text files that are set in it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Container, Iterator
from pathlib import Path

from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.ttLib import TTFont
from PIL import ImageFont

from crosscheck.errors import GaijiError
from crosscheck.unicode import PRIVATE, codepoints
from db.records import Picture, Use
from models.render import draw
from workbench.display.drawing import png
from workbench.rewrite.plan import Options, Plan
from workbench.rewrite.report import Report
from workbench.sources.base import Source, SourceError, failed_picture

_PIXELS = 128


class Font(Source):
    """Each glyph's file is its code point, ``U+E000``."""

    options = ("--text", "--encoding")

    def pictures(self, known: Container[str] = ()) -> Iterator[Picture]:
        try:
            tables = TTFont(self.path, fontNumber=0)
            cmap, glyphs = (
                tables.getBestCmap() or tables["cmap"].tables[0].cmap,
                tables.getGlyphSet(),
            )
            face = ImageFont.truetype(self.path, _PIXELS, layout_engine=ImageFont.Layout.BASIC)
        except Exception:  # fontTools raises whatever its parsers meet.
            raise SourceError(self.path, "it is truncated, damaged or not a font") from None
        for char in filter(PRIVATE.match, map(chr, sorted(cmap))):
            file, outline = codepoints(char), DecomposingRecordingPen(glyphs)
            try:
                glyphs[cmap[ord(char)]].draw(outline)
                content = png(draw(face, char))
            except Exception as error:
                yield failed_picture(file, f"its outline is damaged ({error})")
                continue
            if outline.value:
                yield Picture(
                    file, hashlib.sha256(_canonical(outline.value).encode()).hexdigest(), content
                )
            else:
                self.skipped["an empty glyph"].append(file)

    def texts(self, options: Options) -> Iterator[str]:
        yield self._text(options)

    def rewrite(self, output: Path, plan: Plan) -> Report:
        report, encoding = Report(), self.encoding or "utf-8"

        def replacement(private: re.Match[str]) -> str:
            change = plan.changes.get((file := codepoints(private[0]), ""))
            if change and change.keeps_image:  # Plain text has no alt.
                change = None
            report.add(file, Use(), change)
            return change.text if change else private[0]

        try:
            output.write_bytes(PRIVATE.sub(replacement, self._text(plan.options)).encode(encoding))
        except UnicodeEncodeError as error:
            lacking, text = error.object[error.start], plan.options.text
            raise GaijiError(f"{encoding} has no {lacking}; save {text} as UTF-8 first") from None
        return report

    def _text(self, options: Options) -> str:
        if options.text is None:
            raise GaijiError(f"{self.name} is a font; name the text file to rewrite with --text")
        try:
            return options.text.read_bytes().decode(encoding := self.encoding or "utf-8")
        except UnicodeDecodeError:
            raise SourceError(
                options.text, f"it is not {encoding}; name its encoding with --encoding"
            ) from None


def _canonical(outline: list[tuple[str, tuple[tuple[float, float] | None, ...]]]) -> str:
    """A glyph's identity, so this form must never change."""
    return " ".join(
        verb + "".join(f" {point[0]:g},{point[1]:g}" for point in points if point)
        for verb, points in outline
    )
