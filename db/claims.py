"""Claims of an audited table that the models dispute. Each waits in the queue for a fresh decision."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict

from sqlalchemy import delete, insert, select, update

from db.database import Database
from db.engine import chunks
from db.records import Claim
from db.schema import claims, glyphs
from db.summary import refresh


def store_claims(database: Database, disputed: Mapping[int, Claim]) -> None:
    """A claim that is already stored is left alone, so a second audit reopens nothing."""
    with database.write() as connection:
        for chunk in chunks(list(disputed)):
            known = connection.execute(select(claims).where(claims.c.glyph_id.in_(chunk)))
            same = {
                r.glyph_id
                for r in known
                if (r.char, r.ids) == (disputed[r.glyph_id].char, disputed[r.glyph_id].ids)
            }
            if not (new := [glyph_id for glyph_id in chunk if glyph_id not in same]):
                continue
            revisions = connection.execute(
                select(glyphs.c.id, glyphs.c.revision).where(glyphs.c.id.in_(new))
            )
            rows = [
                {"glyph_id": g, "revision": revision, **asdict(disputed[g])}
                for g, revision in revisions
            ]
            connection.execute(delete(claims).where(claims.c.glyph_id.in_(new)))
            connection.execute(insert(claims), rows)
            connection.execute(update(glyphs).where(glyphs.c.id.in_(new)).values(disputed=True))
            refresh(connection, new)
