"""The focus view: one glyph, its suggestions, and a key for every decision."""

from __future__ import annotations

from functools import partial

import streamlit as st
from markupsafe import Markup
from PIL import Image

from crosscheck.unicode import codepoints
from db.cards import Card
from db.queue import Filter
from db.records import Answer, Status
from workbench.answers import make_answer
from workbench.display.drawing import glyph_ink, overlay
from workbench.display.tags import tag
from workbench.review import correction, draft
from workbench.review.desk import Desk
from workbench.review.evidence import evidence
from workbench.review.fragments import (
    answer_tile,
    glyph_tile,
    legible,
    links,
    picture,
    plain,
    status_line,
)
from workbench.review.offers import Offer, first_ids, offers_for
from workbench.review.widgets import button

_SIZE = 256


@st.fragment
def focus(desk: Desk) -> None:
    card = desk.card()
    st.html(status_line(desk))
    if card is None:
        st.html(
            tag("p.empty", desk.say("empty.done" if desk.filter == Filter() else "empty.filter"))
        )
        with st.container(horizontal=True):
            _moves(desk)
        return
    st.html(_headline(desk, card))
    _tiles(desk, card)
    if desk.correcting:
        correction.form(desk, card)
    else:
        _keys(desk, card)
    st.html(evidence(desk, card))
    desk.displayed()


def _tiles(desk: Desk, card: Card) -> None:
    ink, offers = glyph_ink(card.content), offers_for(card, desk.services.dictionary, desk.say)
    glyph = glyph_tile(desk, ink, _SIZE), tag("figcaption", desk.say("focus.glyph"))
    row = st.container(horizontal=True, wrap=False, key="tiles")
    row.container().html(tag("figure", *glyph, data_glyph=card.id))
    row.container().html(_comparison(desk, ink, offers))
    for number, offer in enumerate(offers, 1):
        with row.container(gap="xxsmall"):
            st.html(_figure(desk, ink, offer))
            if not desk.correcting:
                approve = partial(desk.settle, card, offer.answer, offer.scope)
                kind = "primary" if number == 1 else "secondary"
                button(desk, "approve", str(number), approve, type=kind, width="stretch")


def _headline(desk: Desk, card: Card) -> Markup:
    result, say = card.result, desk.say
    sentence = say(f"reason.{result.reason.code}", **result.reason.values)
    if card.claim:
        claim = card.claim.char or card.claim.ids
        sentence = f"{say('focus.disputed', origin=card.claim.origin, claim=claim)} {sentence}"
    parts = [
        tag(f"span.verdict.{result.verdict}", say(f"verdict.{result.verdict}")),
        legible(desk, sentence),
    ]
    if standing := card.standing:
        for decision in (standing.decision, *standing.rivals):
            said = say("focus.decided", editor=decision.editor, answer=desk.phrase(decision.answer))
            parts.append(tag("span.standing", legible(desk, said)))
    if card.is_contested:
        parts.append(tag("span.warn", say("focus.contested")))
    if card.doubts:
        parts.append(tag("span.warn", say("focus.doubted", count=card.doubts)))
    return tag("p.headline", *parts)


def _comparison(desk: Desk, ink: Image.Image | None, offers: list[Offer]) -> Markup:
    char = next((offer.answer.char for offer in offers if offer.answer.char), "")
    if ink is None or (drawn := desk.services.fonts.ink(char)) is None:
        return tag("figure", tag("figcaption", desk.say("focus.no_font") if char else ""))
    legend = (
        tag("span.only-glyph", desk.say("focus.only_glyph")),
        tag("span.only-char", desk.say("focus.only_char", char=char)),
    )
    return tag(
        "figure",
        picture(overlay(ink, drawn, _SIZE), desk.say("key.overlay")),
        tag("figcaption", *legend),
    )


def _figure(desk: Desk, ink: Image.Image | None, offer: Offer) -> Markup:
    answer = offer.answer
    if desk.overlay and ink and (drawn := desk.services.fonts.ink(answer.char)):
        tile = picture(overlay(ink, drawn, _SIZE), answer.char)
    else:
        tile = answer_tile(desk, answer, _SIZE)
    status = "" if answer.status == Status.EXACT else desk.say(f"status.{answer.status}")
    lines = (
        tag("span", tag("b", offer.note), f" {status} {codepoints(answer.char)}"),
        tag("span.ids", plain(desk, answer.ids) or "\xa0", title=answer.ids_full),
        links(answer.char) if answer.char else tag("span", "\xa0"),
    )
    return tag("figure", tile, tag("figcaption", *lines))


def _keys(desk: Desk, card: Card) -> None:
    def unencoded() -> None:
        """One key if the first IDS describes nothing. Otherwise the form, which warns."""
        ids = first_ids(card, desk.services.dictionary)
        if ids and not desk.services.dictionary.lookup(ids):
            desk.settle(card, make_answer(desk.services.dictionary, Status.UNENCODED, ids=ids))
        else:
            draft.begin(desk, card, Status.UNENCODED)

    def toggle_overlay() -> None:
        desk.overlay = not desk.overlay

    with st.container(horizontal=True, gap="xsmall", key="keys"):
        button(desk, "correct", "E", partial(draft.begin, desk, card, Status.EXACT))
        button(desk, "variant", "V", partial(draft.begin, desk, card, Status.VARIANT))
        button(desk, "unencoded", "U", unencoded)
        button(desk, "not_han", "H", partial(draft.begin, desk, card, Status.NOT_HAN))
        button(desk, "illegible", "I", partial(desk.settle, card, Answer(Status.ILLEGIBLE)))
        button(desk, "defer", "D", partial(desk.settle, card, Answer(Status.DEFERRED)))
        button(desk, "overlay", "O", toggle_overlay, type="tertiary")
        button(desk, "similar", "S", partial(_gather, desk, similar_to=card.id), type="tertiary")
        button(desk, "same_ids", "Q", partial(_gather, desk, same_ids_as=card.id), type="tertiary")
        _moves(desk)
    if st.session_state.get("go_to"):
        st.rerun()


def _moves(desk: Desk) -> None:
    button(desk, "back", "Left", desk.back, type="tertiary", disabled=not desk.trail)
    button(desk, "next", "Right", desk.forward, type="tertiary")
    button(desk, "undo", "Z", desk.undo, type="tertiary")


def _gather(desk: Desk, **relation: int) -> None:
    st.session_state.relation, st.session_state.go_to = relation, "grid"
