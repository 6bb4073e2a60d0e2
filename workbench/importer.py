"""Take a mapping table in as decisions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from db import decisions
from db.database import Database
from db.mappings import places
from db.records import Decision, Standing
from workbench.matching import MatchedRow, Statement, Table


@dataclass
class Imported:
    stored: int = 0
    unchanged: int = 0
    undecided: int = 0
    clashes: list[tuple[MatchedRow, str]] = field(default_factory=list)


@dataclass(frozen=True)
class _Wish:
    row: MatchedRow
    statement: Statement
    occurrence_id: int | None
    standing: Standing | None


def import_table(database: Database, table: Table, editor: str, override: bool) -> Imported:
    """One transaction: an import that is cut short stores nothing."""
    outcome, wanted, seen = Imported(), [], {}
    outcome.undecided = sum(
        not (row.exceptions or (row.statement and row.statement.is_decision)) for row in table.rows
    )
    by_target: dict[tuple[int, int | None], list[_Wish]] = defaultdict(list)
    for wish in _wishes(database, table, outcome):
        by_target[wish.row.mappings[0].glyph_id, wish.occurrence_id].append(wish)
    for (glyph_id, occurrence_id), (wish, *others) in by_target.items():
        said, standing = wish.statement, wish.standing
        if rival := next(
            (o for o in others if o.statement.answer.substance != said.answer.substance), None
        ):
            outcome.clashes.append(
                (wish.row, f"line {rival.row.line} says otherwise of the same file")
            )
        elif standing and standing.decision.answer.substance == said.answer.substance:
            outcome.unchanged += 1
        elif standing and not override:
            outcome.clashes.append((wish.row, _already(standing.decision)))
        else:
            seen[glyph_id] = wish.row.mappings[0].revision
            editors = filter(None, (said.seconded_by, said.editor or editor))
            wanted += [
                Decision(glyph_id, said.answer, name, occurrence_id, said.decided_at)
                for name in editors
            ]
    stored = decisions.decide(database, wanted, seen, decisions.IMPORT)
    row_of = {glyph_id: wishes[0].row for (glyph_id, _), wishes in by_target.items()}
    outcome.clashes += [
        (row_of[entry.decision.glyph_id], _already(entry.decision)) for entry in stored.clashes
    ]
    done = set(stored.done)
    outcome.stored = len({(d.glyph_id, d.occurrence_id) for d in wanted if d.glyph_id in done})
    return outcome


def _wishes(database: Database, table: Table, outcome: Imported) -> Iterator[_Wish]:
    """A row decides its glyph, unless the table gives identical images different answers."""
    answers = defaultdict(set)
    for row in table.rows:
        if row.statement and row.statement.is_decision and not row.for_file_only:
            answers[row.mappings[0].glyph_id].add(row.statement.answer.substance)
    narrow = [
        row for row in table.rows if row.for_file_only or len(answers[row.mappings[0].glyph_id]) > 1
    ]
    narrow_lines = {row.line for row in narrow}
    occurrences = places(
        database,
        [
            m.file_id
            for row in table.rows
            if row.exceptions or row.line in narrow_lines
            for m in row.mappings
        ],
    )
    for row in table.rows:
        usual = row.statement if row.statement and row.statement.is_decision else None
        if usual and row.line not in narrow_lines:
            yield _Wish(row, usual, None, row.mappings[0].standing)
            usual = None
        for mapping in row.mappings:
            for place, occurrence_id in occurrences.get(mapping.file_id, {}).items():
                if said := row.exceptions.get(place, usual):
                    # An export's own exceptions stood beside their glyph's decision, and may again.
                    beside = row.for_file_only or place in row.exceptions
                    yield _Wish(
                        row,
                        said,
                        occurrence_id,
                        mapping.exceptions.get(place)
                        or (
                            None
                            if beside and _agrees(mapping.standing, answers[mapping.glyph_id])
                            else mapping.standing
                        ),
                    )
        if row.exceptions.keys() - {
            place for m in row.mappings for place in occurrences.get(m.file_id, ())
        }:
            outcome.clashes.append((row, "it decides an occurrence that the source no longer has"))


def _agrees(standing: Standing | None, answers: set[tuple[str, ...]]) -> bool:
    return standing is None or standing.decision.answer.substance in answers


def _already(decision: Decision) -> str:
    answer = decision.answer
    return f"{decision.editor} has decided {answer.status} {answer.char or answer.ids or answer.text}".strip()
