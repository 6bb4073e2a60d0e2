"""Pictures and fonts, for the formats that show glyphs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from db.database import Database
from db.results import content_of
from workbench.display.composing import Composer
from workbench.display.drawing import thumbnail
from workbench.exports.row import ExportRow


@dataclass(frozen=True)
class Artwork:
    database: Database
    load_composer: Callable[[], Composer]

    def glyph(self, row: ExportRow) -> bytes | None:
        """A small PNG, unless the image is unreadable."""
        return thumbnail(content_of(self.database, row.sha256))
