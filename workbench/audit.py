"""Check a mapping table's claims against the models."""

from __future__ import annotations

from dataclasses import dataclass

from crosscheck import Dictionary
from crosscheck.conventions import clean_char
from crosscheck.fusion import Suggestion
from db.cards import cards
from db.claims import store_claims
from db.database import Database, chunks
from db.records import Answer, Claim, Status
from workbench.matching import MatchedRow, Table

_ODDS = 2
"""How many times likelier than the claim another answer must be, to be worth an editor's time."""


@dataclass(frozen=True)
class Dispute:
    row: MatchedRow
    claim: Answer
    suggestion: Suggestion
    doubt: float
    """The probability of the suggestion, less that of the claim."""


def audit(
    database: Database, dictionary: Dictionary, table: Table, origin: str
) -> tuple[list[Dispute], int]:
    """Queue the disputed claims. Returns them, most doubtful first, and how many claims were checked."""
    claims = [
        (row, row.statement.answer)
        for row in table.rows
        if row.statement and row.statement.answer.ids + row.statement.answer.char
    ]
    disputes, checked = [], 0
    for chunk in chunks(claims):
        judged = {
            card.id: card.judgement
            for card in cards(database, [row.glyph.glyph_id for row, _ in chunk])
        }
        for row, claim in chunk:
            judgement = judged.get(row.glyph.glyph_id)
            if not judgement or not judgement.suggestions:
                continue
            checked += 1
            best, fitting = (
                judgement.suggestions[0],
                [s for s in judgement.suggestions if _fits(dictionary, claim, s)],
            )
            support = sum(suggestion.probability for suggestion in fitting)
            if best not in fitting and best.probability > _ODDS * support:
                disputes.append(Dispute(row, claim, best, best.probability - support))
    disputes.sort(key=lambda dispute: (-dispute.doubt, dispute.row.line))
    store_claims(
        database, {d.row.glyph.glyph_id: _claim(d.claim, origin) for d in reversed(disputes)}
    )
    return disputes, checked


def _fits(dictionary: Dictionary, claim: Answer, suggestion: Suggestion) -> bool:
    if claim.status == Status.EXACT:
        return suggestion.char == clean_char(claim.char)
    return dictionary.equivalent(claim.ids_full, suggestion.char or suggestion.ids)


def _claim(answer: Answer, origin: str) -> Claim:
    return Claim(answer.char if answer.status == Status.EXACT else "", answer.ids_full, origin)
