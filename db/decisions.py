"""Decisions are appended, never changed. What stands is worked out from a glyph's history."""

from __future__ import annotations

import uuid
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, exists, insert, select, update

from crosscheck.conventions import clean_char
from db.database import Database
from db.engine import chunks
from db.records import VERIFIED, Answer, Decision, Entry, Status
from db.schema import claims, decisions, glyphs, occurrences
from db.summary import refresh

REVIEW, IMPORT = "review", "import"


@dataclass(frozen=True)
class Outcome:
    done: list[int]
    """The glyphs that were changed."""
    clashes: list[Entry]
    """For each glyph that was left alone, what had been done to it in the meantime."""


def decide(
    database: Database, wanted: Sequence[Decision], seen: Mapping[int, int], origin: str = REVIEW
) -> Outcome:
    """Record decisions as one action.

    `seen` is the revision of each glyph that its editor had before them. A glyph that has moved on
    since then is a clash, and is left as it is.
    """
    with database.write() as connection:
        histories = _histories(connection, {decision.glyph_id for decision in wanted})
        stale = {glyph for glyph, history in histories.items() if len(history) != seen[glyph]}
        fresh = [(decision, None) for decision in wanted if decision.glyph_id not in stale]
        return Outcome(
            _append(connection, fresh, origin), [histories[g][-1] for g in sorted(stale)]
        )


def undo(database: Database, editor: str) -> Outcome:
    """Take back an editor's latest action in the review pages.

    Where another editor has decided since, the decision is withdrawn and theirs still stands.
    """
    undoing = decisions.alias()
    live = (decisions.c.undoes.is_(None), ~exists().where(undoing.c.undoes == decisions.c.id))
    own = (decisions.c.editor == editor, decisions.c.origin == REVIEW)
    latest = select(decisions.c.action).where(*own, *live).order_by(decisions.c.id.desc()).limit(1)
    with database.write() as connection:
        action = connection.scalar(latest)
        rows = connection.execute(select(decisions).where(decisions.c.action == action, *live))
        entries = [entry_of(row) for row in rows]
        histories = _histories(connection, {entry.decision.glyph_id for entry in entries})
        last = (_in_force(history)[-1] for history in histories.values())
        clashes = [entry for entry in last if entry.decision.editor != editor]
        reversals = [(replace(entry.decision, decided_at=""), entry.id) for entry in entries]
        return Outcome(_append(connection, reversals, REVIEW), clashes)


def history(database: Database, glyph_id: int) -> list[Entry]:
    with database.read() as connection:
        return _histories(connection, [glyph_id])[glyph_id]


def entry_of(row: Row[Any]) -> Entry:
    answer = Answer(Status(row.status), row.char, row.ids, row.ids_full, row.text, row.comment)
    decision = Decision(row.glyph_id, answer, row.editor, row.occurrence_id, row.decided_at)
    return Entry(row.id, row.action, decision, row.undoes)


def _histories(connection: Connection, glyph_ids: Collection[int]) -> dict[int, list[Entry]]:
    found: dict[int, list[Entry]] = {glyph_id: [] for glyph_id in glyph_ids}
    for chunk in chunks(list(glyph_ids)):
        query = select(decisions).where(decisions.c.glyph_id.in_(chunk)).order_by(decisions.c.id)
        for row in connection.execute(query):
            found[row.glyph_id].append(entry_of(row))
    return found


def _append(
    connection: Connection, new: Sequence[tuple[Decision, int | None]], origin: str
) -> list[int]:
    if not new:
        return []
    action, now = uuid.uuid4().hex, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    rows = [
        {
            **asdict(decision.answer),
            "status": decision.answer.status.value,
            "glyph_id": decision.glyph_id,
            "occurrence_id": decision.occurrence_id,
            "editor": decision.editor,
            "decided_at": decision.decided_at or now,
            "undoes": undoes,
            "action": action,
            "origin": origin,
        }
        for decision, undoes in new
    ]
    connection.execute(insert(decisions), rows)
    glyph_ids = list(dict.fromkeys(decision.glyph_id for decision, _ in new))
    _settle(connection, _histories(connection, glyph_ids))
    return glyph_ids


def _in_force(history: list[Entry]) -> list[Entry]:
    undone = {entry.undoes for entry in history}
    return [entry for entry in history if entry.undoes is None and entry.id not in undone]


def _settle(connection: Connection, histories: Mapping[int, list[Entry]]) -> None:
    """Write what stands for each glyph, and for each occurrence that has a history."""
    glyph_rows, occurrence_rows = [], []
    claimed_at = {
        row.glyph_id: row.revision
        for chunk in chunks(list(histories))
        for row in connection.execute(select(claims).where(claims.c.glyph_id.in_(chunk)))
    }
    for glyph_id, history in histories.items():
        in_force = _in_force(history)
        scopes: dict[int | None, list[Entry]] = defaultdict(list)
        for entry in in_force:
            scopes[entry.decision.occurrence_id].append(entry)
        standing = {scope: (own[-1], _seconder(own)) for scope, own in scopes.items()}
        for scope in {entry.decision.occurrence_id for entry in history} - {None}:
            last, seconder = standing.get(scope, (None, ""))
            occurrence_rows.append(
                {"row": scope, "decision_id": last and last.id, "seconded_by": seconder}
            )
        alone = [
            e
            for e, seconder in standing.values()
            if not seconder and e.decision.answer.status in VERIFIED
        ]
        typed = "".join(
            e.decision.answer.char + e.decision.answer.ids for e, _ in standing.values()
        )
        last, seconder = standing.get(None, (None, ""))
        since_claim = history[claimed_at.get(glyph_id, 0) :]
        glyph_rows.append(
            {
                "row": glyph_id,
                "status": last.decision.answer.status.value if last else "pending",
                "decision_id": last and last.id,
                "seconded_by": seconder,
                "unseconded_editor": max(alone, key=lambda e: e.id).decision.editor
                if alone
                else None,
                "decided_terms": "".join(map(clean_char, typed)),
                "revision": len(history),
                "disputed": glyph_id in claimed_at and not _in_force(since_claim),
            }
        )
    for table, rows in ((glyphs, glyph_rows), (occurrences, occurrence_rows)):
        if rows:
            connection.execute(update(table).where(table.c.id == bindparam("row")), rows)
    refresh(connection, histories)


def _seconder(entries: list[Entry]) -> str:
    """Another editor whose own latest word is the same as the last."""
    last = entries[-1].decision
    latest = {entry.decision.editor: entry.decision.answer.substance for entry in entries}
    return next(
        (e for e, said in latest.items() if e != last.editor and said == last.answer.substance), ""
    )
