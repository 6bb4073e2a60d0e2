"""Write an export whole, or not at all."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterator
from pathlib import Path

from crosscheck.files import replacing
from workbench.exports import FORMATS
from workbench.exports.artwork import Artwork
from workbench.exports.row import ExportRow, rows


def export(
    artwork: Artwork,
    path: Path,
    name: str,
    include: str | None = None,
    source_id: int | None = None,
) -> int:
    """Returns how many rows there were."""
    database = artwork.database
    database.refuse_to_replace(path)
    write = pkgutil.resolve_name(f"workbench.exports.{FORMATS[name].writer}")
    count = 0

    def counted() -> Iterator[ExportRow]:
        nonlocal count
        for row in rows(database, include, source_id):
            count += 1
            yield row

    with replacing(path) as partial:
        write(counted(), partial, artwork)
    return count
