"""Take a mapping table in as decisions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from db import decisions
from db.database import Database
from db.mappings import places
from db.records import Decision, Standing
from workbench.tables.locating import MatchedRow, Statement, Table


@dataclass
class Imported:
    stored: int = 0
    unchanged: int = 0
    undecided: int = 0
    clashes: list[tuple[MatchedRow, str]] = field(default_factory=list)


@dataclass(frozen=True)
class _Wish:
    """What a row wants for its glyph or for one occurrence, and the decision that is in the way."""

    row: MatchedRow
    said: Statement
    occurrence_id: int | None
    standing: Standing | None


def import_table(database: Database, table: Table, editor: str, override: bool) -> Imported:
    """One transaction: an import that is cut short stores nothing."""
    outcome = Imported(undecided=sum(not (row.decision or row.exceptions) for row in table.rows))
    by_target: dict[tuple[int, int | None], list[_Wish]] = defaultdict(list)
    for wish in _wishes(database, table, outcome):
        by_target[wish.row.glyph.glyph_id, wish.occurrence_id].append(wish)

    wanted, rows = [], {}
    for (glyph_id, occurrence_id), (wish, *others) in by_target.items():
        row, said, standing = wish.row, wish.said, wish.standing
        rivals = [
            other.row for other in others if other.said.answer.substance != said.answer.substance
        ]
        if rivals:
            outcome.clashes.append((row, f"line {rivals[0].line} says otherwise of the same file"))
        elif standing and said.repeats(standing.decision.answer):
            outcome.unchanged += 1
        elif standing and not override:
            outcome.clashes.append((row, _already(standing.decision)))
        else:
            rows[glyph_id] = row
            for name in filter(None, (said.seconded_by, said.editor or editor)):
                wanted.append(Decision(glyph_id, said.answer, name, occurrence_id, said.decided_at))

    seen = {glyph_id: row.glyph.revision for glyph_id, row in rows.items()}
    for entry in decisions.decide(database, wanted, seen, decisions.IMPORT).clashes:
        outcome.clashes.append((rows.pop(entry.decision.glyph_id), _already(entry.decision)))
    outcome.stored = len({(d.glyph_id, d.occurrence_id) for d in wanted if d.glyph_id in rows})
    return outcome


def _wishes(database: Database, table: Table, outcome: Imported) -> Iterator[_Wish]:
    """A row decides its glyph, unless the table or an editor has told identical images apart."""
    answers = defaultdict(set)
    for row in table.rows:
        if row.decision and not row.for_file_only:
            answers[row.glyph.glyph_id].add(row.decision.answer.substance)

    def is_narrow(row: MatchedRow) -> bool:
        set_apart = not row.exceptions and any(mapping.covered for mapping in row.mappings)
        return row.for_file_only or set_apart or len(answers[row.glyph.glyph_id]) > 1

    detailed = (row for row in table.rows if row.exceptions or is_narrow(row))
    occurrences = places(
        database, [mapping.file_id for row in detailed for mapping in row.mappings]
    )
    for row in table.rows:
        usual, for_glyph = row.decision, row.glyph.standing
        if usual and not is_narrow(row):
            yield _Wish(row, usual, None, for_glyph)
            usual = None
        # An exception does not clash with a decision for the glyph that the table itself gives.
        if for_glyph and answers[row.glyph.glyph_id] == {for_glyph.decision.answer.substance}:
            for_glyph = None
        unplaced = set(row.exceptions)
        for mapping in row.mappings:
            for place, occurrence_id in occurrences.get(mapping.file_id, {}).items():
                unplaced.discard(place)
                if said := row.exceptions.get(place, usual):
                    yield _Wish(row, said, occurrence_id, mapping.exceptions.get(place, for_glyph))
        if unplaced:
            outcome.clashes.append((row, "it decides an occurrence that the source no longer has"))


def _already(decision: Decision) -> str:
    answer = decision.answer
    said = filter(None, (answer.status, answer.char, answer.ids, answer.text))
    return f"{decision.editor} has decided {' '.join(said)}"
