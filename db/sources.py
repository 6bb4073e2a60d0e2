"""List, rename and remove sources."""

from __future__ import annotations

from dataclasses import dataclass

from sqlalchemy import distinct, func, select

from crosscheck.errors import GaijiError
from db import shelf
from db.database import Database
from db.schema import LISTED, aliases, files, glyphs, occurrences, sources


@dataclass(frozen=True)
class Holdings:
    name: str
    location: str
    files: int
    glyphs: int
    waiting: int


def known_books(database: Database) -> list[shelf.Book]:
    with database.read() as connection:
        return [book for book in shelf.books(connection) if not book.removed]


def source_names(database: Database) -> dict[int, str]:
    return {book.id: book.name for book in sorted(known_books(database), key=lambda b: b.name)}


def holdings(database: Database) -> list[Holdings]:
    number = func.count(distinct(glyphs.c.id))
    query = (
        select(
            *sources.c["name", "location"], func.count(), number, number.filter(glyphs.c.waiting)
        )
        .select_from(files.join(sources).join(glyphs))
        .where(LISTED)
        .group_by(sources.c.id)
    )
    with database.read() as connection:
        return [Holdings(*row) for row in sorted(map(tuple, connection.execute(query)))]


def has_text(database: Database, source_id: int) -> bool:
    query = select(occurrences.c.place).select_from(occurrences.join(files))
    with database.read() as connection:
        return bool(connection.scalar(query.where(files.c.source_id == source_id).limit(1)))


def valid_name(name: str) -> str:
    if not (name.strip() and name.strip().replace("\u3000", " ").isprintable()):
        raise GaijiError("a source's name must be one line of text")
    return name.strip()


def rename(database: Database, old: str, new: str) -> None:
    """Tables that were exported under the old name can still be imported."""
    new = valid_name(new)
    with database.write() as connection:
        book = shelf.in_use(connection, old)
        if new != book.name and shelf.free_name(connection, new) != new:
            raise GaijiError(f"there is already a source named {new}")
        shelf.remember(connection, aliases, source_id=book.id, name=book.name)
        shelf.change(connection, book.id, name=new)


def remember_codes(database: Database, source_id: int, glyphs: str, pattern: str) -> None:
    with database.write() as connection:
        shelf.change(connection, source_id, glyphs=glyphs, pattern=pattern)


def remove(database: Database, name: str) -> None:
    """Nothing is deleted, so checking the book again brings it back with all its decisions."""
    with database.write() as connection:
        shelf.set_removed(connection, shelf.in_use(connection, name), True)
