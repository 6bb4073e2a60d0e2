"""The answers that one key can give for a glyph, likeliest first."""

from __future__ import annotations

from dataclasses import dataclass, replace

from crosscheck import Dictionary
from crosscheck.spelling import respell
from db.cards import Card
from db.records import EVERYWHERE, VERIFIED, Answer, Scope, Status
from workbench.answers import make_answer
from workbench.review.language import Words

_MOST = 5


@dataclass(frozen=True)
class Offer:
    answer: Answer
    note: str
    scope: Scope = EVERYWHERE


def offers_for(card: Card, dictionary: Dictionary, say: Words) -> list[Offer]:
    def answer(char: str, ids: str) -> Answer:
        return make_answer(dictionary, Status.EXACT if char else Status.UNENCODED, char, ids)

    def put(place: int, offer: Offer) -> None:
        same = offer.answer.substance, offer.scope
        offers[:] = [other for other in offers if (other.answer.substance, other.scope) != same]
        offers.insert(place, offer)

    result = card.result
    offers = [Offer(answer(s.char, s.ids), percent(s.probability)) for s in result.suggestions]
    if result.reason.code in ("not_han", "like_sign"):
        sign = Answer(Status.NOT_HAN, text=result.reason.values["sign"])
        put(0 if result.reason.code == "not_han" else 1, Offer(sign, ""))
    if card.claim:
        put(1, Offer(answer(card.claim.char, card.claim.ids), say("focus.claim")))
    # One disagreement at a time, and the widest first.
    contested = (own for own in (card.standing, *card.narrower) if own and own.rivals)
    if standing := next(contested, None if card.claim else card.standing):
        for decision in (*standing.rivals, standing.decision):
            if decision.answer.status in VERIFIED:
                note = say.within(decision.scope, decision.editor)
                put(0, Offer(replace(decision.answer, comment=""), note, decision.scope))
    return offers[:_MOST]


def first_ids(card: Card, dictionary: Dictionary) -> str:
    """The IDS model's own best reading, in familiar components."""
    return respell(dictionary, card.reading.ids[0].ids, "") if card.reading.ids else ""


def percent(probability: float) -> str:
    """Never rounded to a certainty."""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"
