"""Write an export whole, or not at all."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterator
from pathlib import Path

from crosscheck.files import replacing
from db.sources import known_books
from workbench.exports import FORMATS
from workbench.exports.artwork import Artwork
from workbench.exports.row import ExportRow, rows
from workbench.sources.belongings import refuse_to_replace


def export(
    artwork: Artwork,
    path: Path,
    name: str,
    include: str | None = None,
    source_id: int | None = None,
) -> int:
    """Returns how many rows were written."""
    database = artwork.database
    database.refuse_to_replace(path)
    refuse_to_replace(
        path, (Path(book.location) for book in known_books(database) if book.location)
    )
    write = pkgutil.resolve_name(f"workbench.exports.{FORMATS[name].writer}")
    found, count = rows(database, include, source_id), 0
    if selector := FORMATS[name].selector:
        found = pkgutil.resolve_name(f"workbench.exports.{selector}")(found, database)

    def counted() -> Iterator[ExportRow]:
        nonlocal count
        for row in found:
            count += 1
            yield row

    with replacing(path) as partial:
        write(counted(), partial, artwork)
    return count
