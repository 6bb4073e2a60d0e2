"""A text is opened as it was when it was checked: with the same glyphs, and the same pattern."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from crosscheck.errors import GaijiError
from db.database import Database
from db.inventory import Inventory
from db.shelf import Book, called
from db.sources import known_books
from workbench.sources import open_source
from workbench.sources.base import Opening, printable


def remembered(database: Database, path: Path, given: Opening, known_as: str = "") -> Opening:
    """What is `given`, with what it leaves out filled in."""
    books, location = known_books(database), printable(path.resolve())
    here = next((book for book in books if book.location == location), None)
    if book := called(books, known_as) if known_as else here:
        return next(_ways(book, path, given), given)
    # Two books may use the same codes for other glyphs, so only its content shows that one has moved.
    for book in books if not given.glyphs else ():
        for way in _ways(book, path, given) if Path(book.location).suffix == path.suffix else ():
            with suppress(GaijiError, OSError):
                inventory = Inventory()
                for picture in open_source(path, way).pictures():
                    inventory.add(picture.file, picture.sha256, picture.uses)
                if inventory.digest in book.digests:
                    return way
    return given


def _ways(book: Book, path: Path, given: Opening) -> Iterator[Opening]:
    """Its glyphs may be where they were, or may have moved with it."""
    if not book.glyphs:
        return
    places = [Path(book.glyphs)]
    with suppress(ValueError):  # The two were on different drives.
        places.append(
            Path(os.path.normpath(path.resolve() / os.path.relpath(book.glyphs, book.location)))
        )
    for glyphs in dict.fromkeys([place for place in places if place.exists()] or places[:1]):
        yield replace(
            given, glyphs=given.glyphs or glyphs, pattern=given.pattern or book.pattern or None
        )
