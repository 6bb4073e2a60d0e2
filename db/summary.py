"""The columns of `glyphs` that sum up other tables, and the setting that they depend on."""

from __future__ import annotations

from collections.abc import Collection

from sqlalchemy import Connection, and_, delete, exists, false, func, insert, or_, select, update

from crosscheck.result import Verdict
from db.database import Database
from db.engine import chunks
from db.schema import glyphs, occurrences, settings

_SECOND_REVIEW = "second_review"


def needs_second(connection: Connection) -> bool:
    """Whether a glyph is verified only when two editors concur."""
    return bool(
        connection.scalar(select(settings.c.value).where(settings.c.name == _SECOND_REVIEW))
    )


def set_second_review(database: Database, required: bool) -> None:
    with database.write() as connection:
        connection.execute(delete(settings).where(settings.c.name == _SECOND_REVIEW))
        connection.execute(insert(settings).values(name=_SECOND_REVIEW, value=required))
        refresh(connection, connection.scalars(select(glyphs.c.id)).all())


def refresh(connection: Connection, glyph_ids: Collection[int]) -> None:
    """Work out again how often each glyph is used, and whether it waits for an editor."""
    own = and_(occurrences.c.glyph_id == glyphs.c.id, occurrences.c.present)
    undecided = and_(
        glyphs.c.status == "pending",
        glyphs.c.verdict != Verdict.AGREE,
        exists().where(own, occurrences.c.decision_id.is_(None)),
    )
    unseconded = glyphs.c.unseconded_editor.is_not(None) if needs_second(connection) else false()
    values = {
        "uses": select(func.count()).where(own).scalar_subquery(),
        "waiting": and_(
            glyphs.c.verdict.is_not(None),
            exists().where(own),
            or_(undecided, glyphs.c.disputed, unseconded),
        ),
    }
    for chunk in chunks(list(glyph_ids)):
        connection.execute(update(glyphs).where(glyphs.c.id.in_(chunk)).values(values))
