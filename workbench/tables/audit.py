"""Check a mapping table's claims against the models."""

from __future__ import annotations

from dataclasses import dataclass

from crosscheck import Dictionary
from crosscheck.conventions import clean_char
from crosscheck.fusion import Suggestion
from db.cards import Card, cards
from db.claims import store_claims, withdraw_claims
from db.database import Database
from db.engine import chunks
from db.records import Answer, Claim, Status
from workbench.tables.matching import MatchedRow, Table


@dataclass(frozen=True)
class Dispute:
    row: MatchedRow
    claim: Answer
    suggestion: Suggestion
    doubt: float
    """The probability that the claim is wrong."""


@dataclass(frozen=True)
class Audit:
    disputes: list[Dispute]
    """The most doubtful first."""
    checked: int
    origin: str
    """The table's name."""
    source_ids: set[int]


def audit(database: Database, dictionary: Dictionary, table: Table, origin: str) -> Audit:
    claims = [
        (row, row.statement.answer)
        for row in table.rows
        if row.statement
        and (row.statement.answer.ids or row.statement.answer.status == Status.EXACT)
    ]
    disputes: list[Dispute] = []
    checked = 0
    for chunk in chunks(claims):
        judged = {
            card.id: card for card in cards(database, [row.glyph.glyph_id for row, _ in chunk])
        }
        for row, claim in chunk:
            if (card := judged.get(row.glyph.glyph_id)) and card.result.suggestions:
                checked += 1
                disputes += filter(None, [_dispute(dictionary, row, claim, card)])
    disputes.sort(key=lambda dispute: (-dispute.doubt, dispute.row.line))
    return Audit(disputes, checked, origin, {row.glyph.source_id for row in table.rows})


def queue_disputes(database: Database, found: Audit) -> int:
    """Returns how many disputes from an earlier audit of the table have lost their cause."""
    claims = {d.row.glyph.glyph_id: _claim(d.claim, found.origin) for d in reversed(found.disputes)}
    store_claims(database, claims)
    return withdraw_claims(database, found.origin, found.source_ids, claims)


def _dispute(dictionary: Dictionary, row: MatchedRow, claim: Answer, card: Card) -> Dispute | None:
    """The likeliest answer counts against a claim, and so does the Unicode model's own first choice.

    The second matters among near twins, where the IDS model leans to the commoner one.
    """
    suggestions = card.result.suggestions
    fitting = [each for each in suggestions if _fits(dictionary, claim, each)]
    first_char = card.reading.unicode[0].char if claim.status == Status.EXACT else None
    witnesses = [suggestions[0], *(each for each in suggestions if each.char == first_char)]
    if rival := next((each for each in witnesses if each not in fitting), None):
        return Dispute(row, claim, rival, 1 - sum(each.probability for each in fitting))
    return None


def _fits(dictionary: Dictionary, claim: Answer, suggestion: Suggestion) -> bool:
    if claim.status == Status.EXACT:
        return suggestion.char == clean_char(claim.char)
    return dictionary.equivalent(claim.ids_full, suggestion.char or suggestion.ids)


def _claim(answer: Answer, origin: str) -> Claim:
    return Claim(answer.char if answer.status == Status.EXACT else "", answer.ids_full, origin)
