"""Take a book in: read it once, settle which source it is, and only then store it."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile

from db import intake
from db.arrival import Arrival, arrive, take_stock
from db.database import Database
from db.inventory import Inventory
from db.sources import remember_codes
from workbench.checking.checker import BATCH, picture_batches
from workbench.sources.base import Source, printable

_IN_MEMORY = 8_000_000
"""Bytes of pictures beyond which they wait on disk."""


@dataclass(frozen=True)
class Taken:
    source: Source
    arrival: Arrival | None = None
    """None if it holds no glyph."""
    glyph_ids: set[int] = field(default_factory=set)


def take_in(
    database: Database,
    source: Source,
    advance: Callable[[int], object] = lambda _: None,
    known_as: str = "",
) -> Taken:
    known, inventory, batches = intake.known_glyphs(database), Inventory(), 0
    with SpooledTemporaryFile(_IN_MEMORY) as spool:
        for batch in picture_batches(source.pictures(known), BATCH):
            for picture in batch:
                inventory.add(picture.file, picture.sha256, picture.uses)
            pickle.dump(batch, spool)
            batches += 1
            advance(len(batch))
        if not batches:
            return Taken(source)
        arrival = arrive(
            database, inventory, source.name, source.location, known_as, source.is_partial
        )
        if not arrival.is_stored:
            held = {known[sha256] for sha256 in inventory.files.values() if sha256 in known}
            return Taken(source, arrival, held)
        if "--glyphs" in source.options:
            glyphs, pattern = source.opening.glyphs, source.opening.pattern or ""
            where = printable(glyphs.resolve()) if glyphs else ""
            remember_codes(database, arrival.source_id, where, pattern)
        spool.seek(0)
        glyph_ids: set[int] = set()
        edition = None if source.is_partial else inventory.files
        for _ in range(batches):
            glyph_ids |= intake.store_pictures(
                database, arrival.source_id, pickle.load(spool), edition
            )
    if source.is_partial:
        take_stock(database, arrival.source_id, source.location)
    elif arrival.retires:
        intake.retire_others(database, arrival.source_id, inventory.files)
    return Taken(source, arrival, glyph_ids)
