"""The grid view: dozens of glyphs beside their suggestions, approved in one action."""

from __future__ import annotations

from functools import partial

import streamlit as st
from markupsafe import Markup

from crosscheck.unicode import codepoints
from db import queue
from db.cards import Card, cards, occurrences_of
from db.records import EVERYWHERE, Answer, State, Status
from workbench.display.drawing import glyph_ink
from workbench.display.tags import tag
from workbench.review.desk import Desk
from workbench.review.fragments import answer_tile, glyph_tile, legible, status_line
from workbench.review.offers import offers_for, percent
from workbench.review.widgets import button, guarded

_SIZE = 128


def grid(desk: Desk) -> None:
    page, say = desk.grid(), desk.say
    st.html(status_line(desk))
    shared = _shared_answer(desk)
    answers = {card.id: shared or next(iter(_answers(desk, card)), None) for card in page}
    keys = {card.id: f"tick-{card.id}-{card.revision}-{desk.turn}" for card in page}

    def approve() -> None:
        wanted = []
        for card in page:
            if (answer := answers[card.id]) and st.session_state[keys[card.id]]:
                wanted.append((card, answer))
            elif not shared and card.state == State.AGREED:
                # An editor doubts it, so it must stop counting as agreed.
                wanted.append((card, Answer(Status.DEFERRED, comment=say("grid.unticked"))))
        if not wanted or desk.decide(wanted):
            desk.next_page()

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        count = queue.count(desk.services.database, desk.filter, desk.editor)
        button(desk, "next_page", "Right", desk.next_page, type="tertiary")
        button(desk, "undo", "Z", desk.undo, type="tertiary")
        st.html(
            tag(
                "span.hint",
                say("grid.hint" if page else "empty.filter", shown=len(page), count=f"{count:,}"),
            )
        )
    if not page:
        return
    with st.form(f"grid-{desk.turn}", border=False):
        with st.grid(min_column_width=135, gap="xsmall", key="cells"):
            for card in page:
                with st.container(gap=None):
                    st.html(_cell(desk, card, answers[card.id]))
                    ticked = bool(answers[card.id]) and _is_open(card)
                    st.checkbox(
                        say("key.approve"),
                        ticked,
                        keys[card.id],
                        disabled=not answers[card.id],
                        label_visibility="collapsed",
                    )
        st.form_submit_button(
            say("key.approve_ticked"), on_click=guarded(desk, approve), type="primary", shortcut="A"
        )
    desk.displayed()


def _is_open(card: Card) -> bool:
    """What an editor has settled or set aside is never changed by a tick that nobody made."""
    if card.doubts or card.is_contested:
        return False
    return not card.standing or card.standing.awaits_second


def _answers(desk: Desk, card: Card) -> list[Answer]:
    offers = offers_for(card, desk.services.dictionary, desk.say)
    return [offer.answer for offer in offers if offer.scope == EVERYWHERE]


def _shared_answer(desk: Desk) -> Answer | None:
    """Among a glyph's relatives, its own decision or one of its suggestions may be given to all."""
    if (anchor_id := desk.filter.similar_to or desk.filter.same_ids_as) is None:
        return None
    (anchor,) = cards(desk.services.database, [anchor_id])
    options = [None, *_answers(desk, anchor)]

    def name(answer: Answer | None) -> str:
        return (
            desk.say("grid.all_as", answer=legible(desk, desk.phrase(answer)))
            if answer
            else desk.say("grid.each_own")
        )

    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = st.selectbox(
            desk.say("grid.answer"),
            range(len(options)),
            format_func=lambda n: name(options[n]),
            label_visibility="collapsed",
            width=400,
        )
        st.button(
            desk.say("key.leave_group"),
            on_click=partial(st.session_state.update, relation={}, go_to="focus"),
            shortcut="Esc",
        )
    return options[chosen]


def _cell(desk: Desk, card: Card, answer: Answer | None) -> Markup:
    tiles = [glyph_tile(desk, glyph_ink(card.content), _SIZE)]
    caption = desk.say(f"verdict.{card.result.verdict}") + f" {percent(card.result.confidence)}"
    if answer:
        tiles.append(answer_tile(desk, answer, _SIZE))
    if card.standing:
        caption = legible(desk, desk.phrase(card.standing.decision.answer))
    files = [own.file for own in occurrences_of(desk.services.database, card.id, 1)]
    title = " ".join([*files, codepoints(answer.char) if answer else ""])
    return tag(
        "figure.cell",
        tag("div.pair", *tiles),
        tag("figcaption", caption),
        title=title,
        data_glyph=card.id,
    )
