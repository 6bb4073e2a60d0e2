"""How far the work has come."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import func, select

from crosscheck.result import Verdict
from db.database import Database
from db.engine import chunks
from db.schema import glyphs, results
from db.summary import needs_second


@dataclass(frozen=True)
class Progress:
    verdicts: Counter[str]
    statuses: Counter[str]
    """Of glyphs that have a decision."""
    waiting: int
    agreed: int
    """Accepted by the models, and seen by no editor."""
    unread: int
    second_review: bool

    @property
    def glyphs(self) -> int:
        return self.verdicts.total() + self.unread


def progress(database: Database) -> Progress:
    kinds = (glyphs.c.verdict, glyphs.c.status, glyphs.c.waiting)
    query = select(*kinds, func.count()).where(glyphs.c.uses > 0).group_by(*kinds)
    verdicts, statuses = Counter[str](), Counter[str]()
    waiting = agreed = unread = 0
    with database.read() as connection:
        for verdict, status, waits, number in connection.execute(query):
            if verdict:
                verdicts[verdict] += number
            if status != "pending":
                statuses[status] += number
            unread += number * (verdict is None)
            waiting += number * waits
            agreed += number * (verdict == Verdict.AGREE and status == "pending" and not waits)
        return Progress(verdicts, statuses, waiting, agreed, unread, needs_second(connection))


def verdicts_of(database: Database, glyph_ids: Collection[int]) -> Counter[str]:
    with database.read() as connection:
        return Counter(
            verdict
            for chunk in chunks(list(glyph_ids))
            for verdict in connection.scalars(
                select(glyphs.c.verdict).where(glyphs.c.id.in_(chunk))
            )
        )


def provenance(database: Database) -> list[tuple[str, str, int]]:
    """Each dictionary and weights that stored results were made with, and how many."""
    made = results.c["dictionary", "weights"]
    with database.read() as connection:
        return sorted(map(tuple, connection.execute(select(*made, func.count()).group_by(*made))))
