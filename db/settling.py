"""What each source is like, and the glyphs that were judged as if it were otherwise."""

from __future__ import annotations

from collections import defaultdict

from sqlalchemy import select

from crosscheck.collection import Evidence, Setting, setting_of
from db.database import Database
from db.schema import LISTED, files, results, sources


def misjudged(database: Database) -> dict[int, Setting]:
    """By glyph, the setting to judge it in. Of several sources, the wariest counts."""
    columns = results.c["glyph_id", "share", "rough", *Evidence._fields]
    query = (
        select(files.c.source_id, *columns)
        .distinct()
        .select_from(files.join(sources).join(results, results.c.glyph_id == files.c.glyph_id))
        .where(LISTED, results.c.if_clean.is_not(None))
    )
    evidence: dict[int, dict[int, Evidence]] = defaultdict(dict)
    judged, wanted = dict[int, Setting](), dict[int, Setting]()
    with database.read() as connection:
        for source_id, glyph_id, share, rough, *own in connection.execute(query):
            evidence[source_id][glyph_id], judged[glyph_id] = Evidence(*own), Setting(share, rough)
    for glyphs in evidence.values():
        setting = setting_of(glyphs.values())
        for glyph_id in glyphs:
            other = wanted.get(glyph_id, setting)
            wanted[glyph_id] = Setting(
                max(setting.share, other.share), setting.rough and other.rough
            )
    return {glyph_id: own for glyph_id, own in wanted.items() if own != judged[glyph_id]}
