"""The row that every export format writes: one for each source and file."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields

from crosscheck.unicode import codepoints
from db.database import Database
from db.mappings import Mapping, mappings
from db.records import VERIFIED, Standing

AGREED, PENDING = "agreed", "pending"


@dataclass(frozen=True)
class ExportRow:
    source: str
    file: str
    char: str = ""
    codepoint: str = ""
    ids: str = ""
    status: str = PENDING
    verdict: str = ""
    ids_full: str = ""
    text: str = ""
    comment: str = ""
    editor: str = ""
    decided_at: str = ""
    seconded_by: str = ""
    confidence: str = ""
    dictionary: str = ""
    weights: str = ""
    sha256: str = ""
    unseconded: str = ""
    """Of a row that is ``pending`` only for want of a second editor, the first one's decision."""
    scope: str = ""
    """``file`` where the decision was made for this file's occurrences, and not for its glyph."""
    exceptions: str = ""
    """JSON: by place, the decisions for single occurrences that the row does not show."""


COLUMNS = tuple(column.name for column in fields(ExportRow))


def rows(
    database: Database, include: str | None = None, source_id: int | None = None
) -> Iterator[ExportRow]:
    """The verified rows; with `include` ``agreed``, those too; with ``all``, every row."""
    wanted = VERIFIED | {AGREED} if include == AGREED else VERIFIED
    found = map(row_of, mappings(database, source_id))
    return (row for row in found if include == "all" or row.status in wanted)


def row_of(mapping: Mapping) -> ExportRow:
    standing, exceptions, scope = mapping.standing, mapping.exceptions, ""
    if mapping.covered and len({tuple(_decided(own).values()) for own in exceptions.values()}) == 1:
        standing, exceptions, scope = next(iter(exceptions.values())), {}, "file"
    best = mapping.suggestion
    if standing:
        said = _decided(standing)
    elif best:
        status = AGREED if mapping.agreed else PENDING
        said = {"char": best.char, "ids": mapping.plain_ids, "ids_full": best.ids, "status": status}
    else:
        said = {}
    own = {place: _decided(exception) for place, exception in sorted(exceptions.items())}
    return ExportRow(
        mapping.source,
        mapping.file,
        **said,
        codepoint=codepoints(said.get("char", "")),
        verdict=mapping.verdict,
        confidence=f"{best.probability:.4f}" if best else "",
        dictionary=mapping.dictionary,
        weights=mapping.weights,
        sha256=mapping.sha256,
        scope=scope,
        exceptions=json.dumps(own, ensure_ascii=False) if own else "",
    )


def _decided(standing: Standing) -> dict[str, str]:
    decision, unseconded = standing.decision, standing.awaits_second
    return asdict(decision.answer) | {
        "status": PENDING if unseconded else decision.answer.status.value,
        "unseconded": decision.answer.status.value if unseconded else "",
        "editor": decision.editor,
        "decided_at": decision.decided_at,
        "seconded_by": standing.seconded_by,
    }
