"""The answer that an editor is writing in the form. It lives in the widgets' own state."""

from __future__ import annotations

from contextlib import suppress

import streamlit as st

from crosscheck import IdsError, parse
from crosscheck.notation import Node
from db.cards import Card
from db.records import Answer, Status
from workbench.answers import AnswerError, expand_codepoints, make_answer
from workbench.review.desk import Desk
from workbench.review.offers import first_ids


def begin(desk: Desk, card: Card, status: Status) -> None:
    """Open the form on the standing decision, or else on the suggestion that suits the status."""
    encoded = next((each for each in card.judgement.suggestions if each.char), None)
    ids = (
        encoded.ids
        if encoded and status == Status.EXACT
        else first_ids(card, desk.bench.dictionary)
    )
    start = Answer(status, encoded.char if encoded else "", ids_full=ids)
    if card.standing and card.standing.decision.answer.status == status:
        start = card.standing.decision.answer
    desk.correcting = status
    st.session_state.update(
        status=status,
        char=start.char,
        ids=start.ids_full,
        text=start.text,
        comment="",
        scope=None,
        find="",
    )
    st.session_state.opened_with = start.char, start.ids_full


def answer(desk: Desk, status: Status | None = None) -> Answer:
    typed = (st.session_state.get(name, "") for name in ("char", "ids", "text", "comment"))
    return make_answer(desk.bench.dictionary, status or st.session_state.status, *typed)


def follow_char(desk: Desk) -> None:
    """An exact character brings its own IDS, unless the editor has written one."""
    state = st.session_state
    with suppress(AnswerError):
        if state.status == Status.EXACT and state.ids in ("", state.opened_with[1]):
            state.ids = desk.bench.dictionary.sequence(expand_codepoints(state.char))
            state.opened_with = None, state.ids


def follow_ids(desk: Desk) -> None:
    """An IDS that describes one character brings it, unless the editor has chosen one."""
    state = st.session_state
    with suppress(AnswerError):
        chars = desk.bench.dictionary.lookup(expand_codepoints(state.ids))
        if (
            state.status == Status.EXACT
            and len(chars) == 1
            and state.char in ("", state.opened_with[0])
        ):
            state.char = chars.pop()
            state.opened_with = state.char, None


def set_ids(desk: Desk, ids: str) -> None:
    st.session_state.ids = ids
    follow_ids(desk)


def tree() -> Node | None:
    """The IDS, if it is complete."""
    with suppress(IdsError, AnswerError):
        return parse(expand_codepoints(st.session_state.ids))
    return None
