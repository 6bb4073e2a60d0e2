"""All that an editor is shown about a glyph."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from crosscheck.fusion import Suggestion
from crosscheck.reading import Reading
from crosscheck.result import Reason, Result, Verdict
from db.database import Database
from db.decisions import entry_of
from db.engine import chunks
from db.records import VERIFIED, Claim, Decision, Standing, Use
from db.schema import claims, decisions, files, glyphs, images, occurrences, results, sources
from db.summary import needs_second


@dataclass(frozen=True)
class Card:
    id: int
    revision: int
    content: bytes
    reading: Reading
    result: Result
    uses: int
    standing: Standing | None
    claim: Claim | None


@dataclass(frozen=True)
class Occurrence:
    id: int
    source: str
    file: str
    use: Use
    standing: Standing | None


class Standings:
    """The decisions that a set of glyph or occurrence rows point to."""

    def __init__(self, connection: Connection, decision_ids: Collection[int | None]) -> None:
        self._needs_second = needs_second(connection)
        self._decisions: dict[int | None, Decision] = {
            row.id: entry_of(row).decision
            for chunk in chunks([n for n in decision_ids if n is not None])
            for row in connection.execute(select(decisions).where(decisions.c.id.in_(chunk)))
        }

    def get(self, decision_id: int | None, seconded_by: str) -> Standing | None:
        if (decision := self._decisions.get(decision_id)) is None:
            return None
        verified = decision.answer.status in VERIFIED and bool(
            seconded_by or not self._needs_second
        )
        return Standing(decision, seconded_by, verified)


def cards(database: Database, glyph_ids: Sequence[int]) -> list[Card]:
    query = (
        select(glyphs, results, images.c.content, claims.c.char, claims.c.ids, claims.c.origin)
        .select_from(glyphs.join(results).join(images).outerjoin(claims))
        .where(glyphs.c.id.in_(glyph_ids))
    )
    with database.read() as connection:
        rows = {row.id: row for row in connection.execute(query)}
        standings = Standings(connection, [row.decision_id for row in rows.values()])
    return [
        Card(
            row.id,
            row.revision,
            row.content,
            Reading.from_dict(row.reading),
            Result(
                Verdict(row.verdict),
                Reason(**row.reason),
                tuple(Suggestion(**s) for s in row.suggestions),
            ),
            row.uses,
            standings.get(row.decision_id, row.seconded_by),
            Claim(row.char, row.ids, row.origin) if row.disputed else None,
        )
        for row in (rows[glyph_id] for glyph_id in glyph_ids if glyph_id in rows)
    ]


def occurrences_of(database: Database, glyph_id: int, limit: int) -> list[Occurrence]:
    """Those with a decision of their own come first."""
    query = (
        select(occurrences, files.c.path, sources.c.name)
        .select_from(occurrences.join(files).join(sources))
        .where(occurrences.c.glyph_id == glyph_id, occurrences.c.present)
        .order_by(occurrences.c.decision_id.is_(None), occurrences.c.id)
    )
    with database.read() as connection:
        rows = connection.execute(query.limit(limit)).all()
        standings = Standings(connection, [row.decision_id for row in rows])
    return [
        Occurrence(
            row.id,
            row.name,
            row.path,
            Use(row.place, row.headword, row.context, row.alt),
            standings.get(row.decision_id, row.seconded_by),
        )
        for row in rows
    ]
