"""The form for any decision that is not one of the suggestions."""

from __future__ import annotations

from collections import Counter
from functools import partial

import streamlit as st
from markupsafe import Markup

from crosscheck import IdsError
from crosscheck.conventions import clean_char
from db.cards import Card, occurrences_of
from db.records import EVERYWHERE, HERE, WITH_CHAR, WITH_IDS, Scope, Status
from workbench.answers import AnswerError
from workbench.display.tags import tag
from workbench.review import draft
from workbench.review.desk import Desk
from workbench.review.fragments import answer_tile, legible
from workbench.review.palette import palette
from workbench.review.widgets import button

_OCCURRENCES = 500


def form(desk: Desk, card: Card) -> None:
    say, status = desk.say, st.session_state.setdefault("status", desk.correcting)
    with st.container(key="form", border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            st.selectbox(
                say("form.status"),
                list(Status),
                key="status",
                format_func=lambda s: say(f"status.{s}"),
                width=140,
            )
            # Every change is sent at once, so that saving can never store what the field held before.
            field = partial(st.text_input, live="0ms", autocomplete="off", persist_state="session")
            if status in WITH_CHAR:
                label = say("form.char" if status == Status.EXACT else "form.standard")
                field(
                    label,
                    key="char",
                    width=150,
                    placeholder="U+XXXX",
                    on_change=partial(draft.follow_char, desk),
                )
            if status in WITH_IDS:
                field(say("form.ids"), key="ids", on_change=partial(draft.follow_ids, desk))
            if status == Status.NOT_HAN:
                field(say("form.text"), key="text")
            field(say("form.comment"), key="comment")
            _scope(desk, card)
            button(
                desk,
                "save",
                "Ctrl+Enter",
                lambda: desk.settle(
                    card, draft.answer(desk), st.session_state.get("scope", EVERYWHERE)
                ),
                type="primary",
            )
            button(desk, "cancel", "Esc", partial(desk.show, card.id))
        st.html(_feedback(desk))
        if status in WITH_IDS:
            palette(desk, card)


def _scope(desk: Desk, card: Card) -> None:
    if card.uses < 2 and not card.narrower:
        return
    found = occurrences_of(desk.services.database, card.id, _OCCURRENCES)
    decided = {standing.decision.scope for standing in card.narrower}
    names, files = {EVERYWHERE: desk.say("form.everywhere")}, Counter(own.file_id for own in found)
    for own in found:
        is_distinct = len(files) > 1 and (files[own.file_id] > 1 or not own.use.place)
        if is_distinct or Scope(own.file_id) in decided:
            names[Scope(own.file_id)] = desk.say("form.in_file", file=own.file, source=own.source)
    for number, own in enumerate(sorted(found, key=lambda own: own.id), 1):
        if own.use.place or Scope(occurrence_id=own.id) in decided:
            where = f"{own.use.headword or own.file} {own.use.context.replace(HERE, '〓')}"
            names[Scope(occurrence_id=own.id)] = f"{number}. {where}"
    st.selectbox(
        desk.say("form.scope"),
        list(names),
        key="scope",
        format_func=names.__getitem__,
        width=230,
    )


def _feedback(desk: Desk) -> Markup:
    say = desk.say
    try:
        answer = draft.answer(desk)
    except (AnswerError, IdsError) as error:
        fault = say.error(error)
        return tag(
            "p.feedback.bad",
            legible(desk, f"{_ids_alone(desk)} {fault}" if error.code == "needs_char" else fault),
        )
    if not answer.ids_full:
        return tag("p.feedback", "\xa0")
    chars = desk.services.dictionary.lookup(answer.ids_full)
    listed = " ".join(sorted(chars))
    tone, sentence = "good", _described(desk, chars)
    if answer.status == Status.EXACT and clean_char(answer.char) not in chars:
        tone, sentence = "warn", f"{sentence} {say('form.disagrees', char=answer.char)}"
    elif answer.status != Status.EXACT and chars:
        tone, sentence = "warn", say("form.is_encoded", chars=listed)
    preview = answer_tile(desk, answer, 96) if desk.services.fonts.ink(answer.char) else ""
    return tag(f"p.feedback.{tone}", preview, legible(desk, sentence))


def _ids_alone(desk: Desk) -> str:
    """Whether the IDS is complete, and what it describes."""
    try:
        ids = draft.answer(desk, Status.UNENCODED).ids_full
    except IdsError as error:
        return f"{desk.say.error(error)};"
    except AnswerError:
        return ""
    return _described(desk, desk.services.dictionary.lookup(ids))


def _described(desk: Desk, chars: set[str]) -> str:
    return desk.say(
        "form.describes" if chars else "form.describes_none", chars=" ".join(sorted(chars))
    )
