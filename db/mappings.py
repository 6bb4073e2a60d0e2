"""What is known of each file of each source: the stuff of exports, imports and rewriting."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import select

from crosscheck.fusion import Suggestion
from crosscheck.result import Verdict
from db.cards import Standings
from db.database import Database
from db.engine import chunks
from db.records import Standing
from db.schema import files, glyphs, occurrences, results, sources


@dataclass(frozen=True, slots=True)
class Mapping:
    source: str
    file: str
    file_id: int
    glyph_id: int
    sha256: str
    revision: int
    verdict: str
    agreed: bool
    """The models agree, and no audit disputes it."""
    suggestion: Suggestion | None
    plain_ids: str
    dictionary: str
    weights: str
    standing: Standing | None
    """The glyph's decision."""
    exceptions: dict[str, Standing]
    """By place, the decisions for single occurrences of this file."""
    covered: bool
    """Whether the exceptions leave no occurrence to the glyph's decision."""


def mappings(database: Database, source_id: int | None = None) -> Iterator[Mapping]:
    """In order of source and file, from one consistent view."""
    listing = select(sources.c.name, files.c.path, files.c.id).select_from(files.join(sources))
    if source_id is not None:
        listing = listing.where(files.c.source_id == source_id)
    details = select(
        files.c.id.label("file_id"),
        glyphs,
        *results.c["suggestions", "plain_ids", "dictionary", "weights"],
    ).select_from(files.join(glyphs).outerjoin(results))
    with database.read() as connection:
        # Sorted here, since each database has its own idea of the order of text.
        for chunk in chunks(sorted(map(tuple, connection.execute(listing)))):
            file_ids = [file_id for _, _, file_id in chunk]
            rows = {
                row.file_id: row
                for row in connection.execute(details.where(files.c.id.in_(file_ids)))
            }
            here = (occurrences.c.file_id.in_(file_ids), occurrences.c.present)
            has_own = occurrences.c.decision_id.is_not(None)
            decided = connection.execute(
                select(occurrences).where(*here, has_own).order_by("id")
            ).all()
            loose = set(
                connection.scalars(select(occurrences.c.file_id).distinct().where(*here, ~has_own))
            )
            standings = Standings(
                connection, [row.decision_id for row in (*rows.values(), *decided)]
            )
            exceptions: dict[int, dict[str, Standing]] = defaultdict(dict)
            for own in decided:
                if standing := standings.get(own.decision_id, own.seconded_by):
                    exceptions[own.file_id][own.place] = standing
            for source, path, file_id in chunk:
                row = rows[file_id]
                yield Mapping(
                    source=source,
                    file=path,
                    file_id=file_id,
                    glyph_id=row.id,
                    sha256=row.sha256,
                    revision=row.revision,
                    verdict=row.verdict or "",
                    agreed=row.verdict == Verdict.AGREE and not row.disputed,
                    suggestion=Suggestion(**row.suggestions[0]) if row.suggestions else None,
                    plain_ids=row.plain_ids or "",
                    dictionary=row.dictionary or "",
                    weights=row.weights or "",
                    standing=standings.get(row.decision_id, row.seconded_by),
                    exceptions=exceptions[file_id],
                    covered=file_id not in loose,
                )


def places(database: Database, file_ids: Sequence[int]) -> dict[int, dict[str, int]]:
    """For each file, its occurrences by place."""
    found: dict[int, dict[str, int]] = {file_id: {} for file_id in file_ids}
    with database.read() as connection:
        for chunk in chunks(file_ids):
            query = select(occurrences).where(
                occurrences.c.file_id.in_(chunk), occurrences.c.present
            )
            for row in connection.execute(query):
                found[row.file_id][row.place] = row.id
    return found


def stranded(database: Database, source_id: int) -> list[tuple[str, str]]:
    """The file and headword of each decided occurrence that the source no longer has."""
    query = (
        select(files.c.path, occurrences.c.headword)
        .select_from(occurrences.join(files))
        .where(files.c.source_id == source_id, files.c.glyph_id == occurrences.c.glyph_id)
        .where(~occurrences.c.present, occurrences.c.decision_id.is_not(None))
    )
    with database.read() as connection:
        return [(path, headword) for path, headword in connection.execute(query)]
