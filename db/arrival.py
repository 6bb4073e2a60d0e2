"""A book arrives: settle which source it is, and say how it differs from what was stored."""

from __future__ import annotations

from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from db import shelf
from db.database import Database
from db.grafting import fold
from db.identity import Kinship, Match, identify, identify_as
from db.inventory import Inventory
from db.schema import aliases, files, glyphs, sources


@dataclass(frozen=True)
class Arrival:
    source_id: int
    name: str
    kinship: Kinship | None
    """None for a new source."""
    moved: bool = False
    new: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)
    retires: bool = False
    """Whether the files that are gone leave the source."""

    @property
    def is_stored(self) -> bool:
        return self.kinship not in (Kinship.EARLIER, Kinship.PART)


def arrive(
    database: Database,
    inventory: Inventory,
    name: str,
    location: str,
    known_as: str = "",
    partial: bool = False,
) -> Arrival:
    """`known_as` is the user's word on which source it is. A `partial` inventory lacks some files."""
    with database.write() as connection:
        known = shelf.books(connection)
        holder = next((book for book in known if book.location == location), None)
        if known_as:
            match = identify_as(connection, inventory, name, known_as)
        elif partial and holder:
            match = Match(holder, Kinship.EDITION)
        else:
            match = identify(connection, inventory, name, location)
        if match is None:
            source_id = shelf.add_book(connection, known_as or name, inventory.digest)
            shelf.shelve(connection, source_id, inventory.digest, location)
            return Arrival(source_id, _name(connection, source_id), None)

        book = match.book
        if not (arrival := Arrival(book.id, book.name, match.kinship)).is_stored:
            return arrival
        had = _files(connection, book.id)
        if book.removed:
            shelf.set_removed(connection, book, False)
        for other in known:
            if other.removed and other.digest == inventory.digest and other.id != book.id:
                fold(connection, other, book.id)
        if name != book.name:
            shelf.remember(connection, aliases, source_id=book.id, name=name)
        if not partial:
            shelf.shelve(connection, book.id, inventory.digest, location)
        now = inventory.files
        return Arrival(
            book.id,
            _name(connection, book.id),
            match.kinship,
            moved=location != book.location,
            new=sorted(now.keys() - had.keys()),
            changed=sorted(file for file in now if had.get(file, now[file]) != now[file]),
            gone=[] if partial else sorted(had.keys() - now.keys()),
            retires=bool(known_as) or book.removed,
        )


def take_stock(database: Database, source_id: int, location: str) -> None:
    """After some files were added alone, the edition is all that is stored."""
    with database.write() as connection:
        shelf.shelve(
            connection, source_id, Inventory.stored(connection, source_id).digest, location
        )


def _name(connection: Connection, source_id: int) -> str:
    return str(connection.scalar(select(sources.c.name).where(sources.c.id == source_id)))


def _files(connection: Connection, source_id: int) -> dict[str, str]:
    query = select(files.c.path, glyphs.c.sha256).select_from(files.join(glyphs))
    rows = connection.execute(query.where(files.c.source_id == source_id, files.c.present))
    return dict(rows.all())
