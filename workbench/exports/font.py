"""The font of the private-use glyphs, traced from their images."""

from __future__ import annotations

import json
import logging
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from crosscheck.unicode import private_char
from db.database import Database
from db.private import every_private, give
from db.records import Answer, Status
from db.results import content_of
from workbench.display.fontfile import Flavour, font_file
from workbench.display.outlines import Outline
from workbench.display.tracing import FAMILY, trace
from workbench.exports.artwork import Artwork
from workbench.exports.row import ExportRow

log = logging.getLogger(__name__)


def lacking_text(rows: Iterable[ExportRow], _: Database) -> Iterator[ExportRow]:
    def lacks(cells: dict[str, str]) -> bool:
        status = cells["status"]
        return status in list(Status) and Answer(Status(status), text=cells["text"]).lacks_text

    for row in rows:
        if any(map(lacks, (vars(row), *json.loads(row.exceptions or "{}").values()))):
            yield row


def write_ttf(rows: Iterable[ExportRow], path: Path, artwork: Artwork) -> None:
    _write(rows, path, artwork.database, None)


def write_woff2(rows: Iterable[ExportRow], path: Path, artwork: Artwork) -> None:
    _write(rows, path, artwork.database, "woff2")


def _write(rows: Iterable[ExportRow], path: Path, database: Database, flavour: Flavour) -> None:
    """It has every character that was ever given, since published text may hold any of them."""

    @cache
    def traced(sha256: str) -> Outline | None:
        return trace(content_of(database, sha256))

    files = {row.sha256: row.file for row in rows}
    for file in (file for sha256, file in files.items() if not traced(sha256)):
        log.warning("%s is left out, as it cannot be traced", file)
    give(database, {sha256: private_char(file) for sha256, file in files.items() if traced(sha256)})
    given = every_private(database)
    outlines = {char: own for char, sha256 in given.items() if (own := traced(sha256))}
    path.write_bytes(font_file(outlines, FAMILY, flavour))
