"""The answer that an editor is writing in the form. It lives in the widgets' own state."""

from __future__ import annotations

from contextlib import suppress

import streamlit as st

from crosscheck import IdsError, parse
from crosscheck.notation import Node
from db.cards import Card
from db.records import EVERYWHERE, Answer, Status
from workbench.answers import AnswerError, expand_codepoints, make_answer
from workbench.review.desk import Desk
from workbench.review.offers import first_ids


def begin(desk: Desk, card: Card, status: Status) -> None:
    """Open the form on the standing decision, or else on the suggestion that suits the status."""
    encoded = next((each for each in card.result.suggestions if each.char), None)
    ids = (
        encoded.ids
        if encoded and status == Status.EXACT
        else first_ids(card, desk.services.dictionary)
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
        scope=EVERYWHERE,
        find="",
    )
    # Every value that the form filled in, as a fast typist's browser may still send an earlier one.
    st.session_state.filled = {"char": {"", start.char}, "ids": {"", start.ids_full}}


def answer(desk: Desk, status: Status | None = None) -> Answer:
    typed = (st.session_state.get(name, "") for name in ("char", "ids", "text", "comment"))
    return make_answer(desk.services.dictionary, status or st.session_state.status, *typed)


def follow_char(desk: Desk) -> None:
    """An exact character brings its own IDS, unless the editor has written one."""
    st.session_state.filled["char"] = {""}  # From now on the character is the editor's.
    with suppress(AnswerError):
        _fill("ids", desk.services.dictionary.sequence(expand_codepoints(st.session_state.char)))


def follow_ids(desk: Desk) -> None:
    """An IDS that describes one character brings it, unless the editor has chosen one."""
    with suppress(AnswerError):
        if (
            len(chars := desk.services.dictionary.lookup(expand_codepoints(st.session_state.ids)))
            == 1
        ):
            _fill("char", chars.pop())


def _fill(field: str, value: str) -> None:
    state = st.session_state
    if state.status == Status.EXACT and state[field] in state.filled[field]:
        state[field] = value
        state.filled[field].add(value)


def set_ids(desk: Desk, ids: str) -> None:
    st.session_state.ids = ids
    follow_ids(desk)


def tree() -> Node | None:
    """The IDS, if it is complete."""
    with suppress(IdsError, AnswerError):
        return parse(expand_codepoints(st.session_state.ids))
    return None
