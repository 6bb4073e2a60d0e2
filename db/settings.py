"""What a team has chosen for its database."""

from __future__ import annotations

from sqlalchemy import Connection, delete, insert, select

from db.schema import settings

_SECOND_REVIEW = "second_review"


def needs_second(connection: Connection) -> bool:
    """Whether a glyph is verified only when two editors concur."""
    query = select(settings.c.value).where(settings.c.name == _SECOND_REVIEW)
    return bool(connection.scalar(query))


def require_second(connection: Connection, required: bool) -> None:
    connection.execute(delete(settings).where(settings.c.name == _SECOND_REVIEW))
    connection.execute(insert(settings).values(name=_SECOND_REVIEW, value=required))
