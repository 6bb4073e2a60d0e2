"""Twins are glyphs of one shape: an image that was saved again, resized, or used in another book."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping

from sqlalchemy import ColumnElement, Connection, and_, bindparam, func, select, update

from db.database import Database
from db.glyphs.facts import histories, refresh, with_twins
from db.rules.records import Decision, State
from db.schema import glyphs


def uncompared(database: Database, among: Collection[int] | None = None) -> list[int]:
    query = select(glyphs.c.id).where(glyphs.c.shape.is_(None), glyphs.c.verdict.is_not(None))
    if among is not None:
        query = query.where(glyphs.c.id.in_(among))
    with database.read() as connection:
        return list(connection.scalars(query.order_by(glyphs.c.id)))


def originals(database: Database) -> dict[str, list[int]]:
    """The first glyph of each shape, by the Unicode model's first character for it."""
    found = defaultdict(list)
    query = select(glyphs.c.id, glyphs.c.candidates).where(glyphs.c.shape == glyphs.c.id)
    with database.read() as connection:
        for glyph_id, candidates in connection.execute(query.order_by(glyphs.c.id)):
            found[candidates[:1]].append(glyph_id)
    return found


def store_shapes(database: Database, shapes: Mapping[int, int]) -> None:
    rows = [{"glyph": glyph_id, "shape": shape} for glyph_id, shape in shapes.items()]
    with database.write() as connection:
        connection.execute(update(glyphs).where(glyphs.c.id == bindparam("glyph")), rows)
        twinned = [glyph_id for glyph_id, shape in shapes.items() if shape != glyph_id]
        refresh(connection, with_twins(connection, twinned))


def decided_twins(connection: Connection, shapes: Collection[int]) -> dict[int, list[Decision]]:
    """By shape, one decision for each answer that stands verified for the whole of some glyph."""
    query = (
        select(func.max(glyphs.c.id), glyphs.c.shape)
        .where(glyphs.c.shape.in_(shapes), glyphs.c.state == State.VERIFIED)
        .group_by(*glyphs.c["shape", "status", "decided_terms"])
    )
    shape_of = dict(connection.execute(query).all())
    found: dict[int, dict[str, Decision]] = defaultdict(dict)
    for glyph_id, history in histories(connection, sorted(shape_of)).items():
        if (standing := history.standing) and standing.verified and not history.is_split:
            found[shape_of[glyph_id]][standing.decision.answer.key] = standing.decision
    return {shape: list(by_answer.values()) for shape, by_answer in found.items()}


def has_decided_twin() -> ColumnElement[bool]:
    """Which undecided glyphs have a verified twin."""
    other = glyphs.alias()
    settled = select(other.c.shape).where(other.c.state == State.VERIFIED)
    return and_(glyphs.c.status.is_(None), ~glyphs.c.contested, glyphs.c.shape.in_(settled))
