"""Store what a source holds: its glyphs, their files and their occurrences."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import count

from sqlalchemy import Connection, bindparam, delete, exists, insert, select, update

from db.database import Database
from db.engine import chunks
from db.records import Picture
from db.schema import decisions, files, glyphs, images, occurrences, sources
from db.summary import refresh


def register_source(database: Database, location: str, name: str) -> int:
    """A source is known by its `location`. Its `name` is for people, and is made unique."""
    with database.write() as connection:
        if known := connection.scalar(select(sources.c.id).where(sources.c.location == location)):
            return int(known)
        taken = set(connection.scalars(select(sources.c.name)))
        names = (name if n == 1 else f"{name} ({n})" for n in count(1))
        values = {"location": location, "name": next(n for n in names if n not in taken)}
        return int(
            connection.execute(insert(sources).values(values).returning(sources.c.id)).scalar_one()
        )


def source_at(database: Database, location: str) -> int | None:
    with database.read() as connection:
        query = select(sources.c.id).where(sources.c.location == location)
        return connection.execute(query).scalar_one_or_none()


def store_pictures(database: Database, source_id: int, pictures: Sequence[Picture]) -> set[int]:
    """Add what is new and follow what has changed. Returns the pictures' glyphs."""
    with database.write() as connection:
        glyph_of = _store_glyphs(connection, pictures)
        file_of = _store_files(
            connection, source_id, {p.file: glyph_of[p.sha256] for p in pictures}
        )
        wanted = {
            (file_of[picture.file], glyph_of[picture.sha256], use.place): asdict(use)
            for picture in pictures
            for use in picture.uses
        }
        refresh(connection, _store_occurrences(connection, file_of.values(), wanted))
    return set(glyph_of.values())


def _store_glyphs(connection: Connection, pictures: Sequence[Picture]) -> dict[str, int]:
    distinct = {picture.sha256: picture for picture in pictures}
    query = select(glyphs.c.sha256, glyphs.c.id).where(glyphs.c.sha256.in_(distinct))
    known: dict[str, int] = dict(connection.execute(query).all())
    if new := [picture for sha256, picture in distinct.items() if sha256 not in known]:
        connection.execute(insert(glyphs), [{"sha256": picture.sha256} for picture in new])
        known = dict(connection.execute(query).all())
        rows = [
            {"glyph_id": known[p.sha256], "content": p.content, "problem": p.problem} for p in new
        ]
        connection.execute(insert(images), rows)
    return known


def _store_files(
    connection: Connection, source_id: int, glyph_of: dict[str, int]
) -> dict[str, int]:
    query = select(files).where(files.c.source_id == source_id, files.c.path.in_(glyph_of))
    known = {row.path: row for row in connection.execute(query)}
    for row in known.values():
        if row.glyph_id != glyph_of[row.path]:
            connection.execute(
                update(files).where(files.c.id == row.id).values(glyph_id=glyph_of[row.path])
            )
    if new := [path for path in glyph_of if path not in known]:
        rows = [{"source_id": source_id, "path": path, "glyph_id": glyph_of[path]} for path in new]
        connection.execute(insert(files), rows)
    return {row.path: row.id for row in connection.execute(query)}


def _store_occurrences(
    connection: Connection,
    file_ids: Iterable[int],
    wanted: dict[tuple[int, int, str], dict[str, str]],
) -> set[int]:
    """Make the files' occurrences the `wanted` ones. Returns the glyphs that this changed."""
    changed, flipped = set(), []
    for row in connection.execute(
        select(occurrences).where(occurrences.c.file_id.in_(file_ids))
    ).all():
        present = wanted.pop((row.file_id, row.glyph_id, row.place), None) is not None
        if present != row.present:
            flipped.append({"row": row.id, "present": present})
            changed.add(row.glyph_id)
    if flipped:
        connection.execute(update(occurrences).where(occurrences.c.id == bindparam("row")), flipped)
        history = exists().where(decisions.c.occurrence_id == occurrences.c.id)
        for gone in chunks([flip["row"] for flip in flipped if not flip["present"]]):
            connection.execute(delete(occurrences).where(occurrences.c.id.in_(gone), ~history))
    if wanted:
        rows = [
            {"file_id": file, "glyph_id": glyph, **use} for (file, glyph, _), use in wanted.items()
        ]
        connection.execute(insert(occurrences), rows)
    return changed | {glyph for _, glyph, _ in wanted}
