"""Each source's share of unencoded glyphs, and the glyphs that were judged under another."""

from __future__ import annotations

from collections import defaultdict

from sqlalchemy import select

from crosscheck.share import Evidence
from db.database import Database
from db.schema import LISTED, files, results, sources


def misjudged(database: Database) -> dict[int, float]:
    """By glyph, the share to judge it under. Of several sources the highest counts, being the wariest."""
    query = (
        select(files.c.source_id, *results.c["glyph_id", "evidence", "share"])
        .distinct()
        .select_from(files.join(sources).join(results, results.c.glyph_id == files.c.glyph_id))
        .where(LISTED, results.c.evidence.is_not(None))
    )
    with database.read() as connection:
        rows = connection.execute(query).all()
    evidence: dict[int, Evidence] = defaultdict(Evidence)
    for row in rows:
        evidence[row.source_id].add([row.evidence])
    share_of = {source_id: own.share for source_id, own in evidence.items()}
    wanted: dict[int, float] = defaultdict(float)
    for row in rows:
        wanted[row.glyph_id] = max(wanted[row.glyph_id], share_of[row.source_id])
    return {row.glyph_id: wanted[row.glyph_id] for row in rows if row.share != wanted[row.glyph_id]}
