"""The page: who is there, in what language, with which filter and view."""

from __future__ import annotations

import random
from pathlib import Path

import streamlit as st

from crosscheck.errors import GaijiError
from crosscheck.result import Verdict
from db import queue
from db.queue import Filter, Order
from db.records import Status
from db.sources import source_names
from workbench.answers import AnswerError, expand_codepoints
from workbench.display.tags import tag
from workbench.review import transfer
from workbench.review.desk import Desk
from workbench.review.focus import focus
from workbench.review.grid import grid
from workbench.review.language import LANGUAGES, Words, language_for
from workbench.review.services import Services

_VIEWS = {"focus": focus, "grid": grid, "add": transfer.add, "export": transfer.download}
_STATES = ("waiting", "contested", "agreed", "all", *Status)
_ORDERS: tuple[Order, ...] = ("confident", "doubtful", "frequent", "random")
_STYLE = Path(__file__).with_name("style.css").read_text("utf-8")
_SCRIPT = Path(__file__).with_name("keys.js").read_text("utf-8")


def show(services: Services) -> None:
    st.set_page_config("gaiji", "字", layout="wide")
    state = st.session_state
    say = Words(state.setdefault("language", language_for(st.context.locale)))
    st.html(f"<style>{_STYLE}@font-face{{font-family:gaiji-ui;src:{say('app.fonts')}}}</style>")
    if not (editor := _editor(services, say)):
        return
    st.html(f"<script>{_SCRIPT}</script>", unsafe_allow_javascript=True)
    try:
        sources = source_names(services.database)
        desk = state.setdefault("desk", Desk(services, editor, say))
        desk.editor, desk.say = editor, say
        state.view = (
            state.pop("go_to", None) or state.get("view") or ("focus" if sources else "add")
        )
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="top"):
            st.segmented_control(
                say("app.view"),
                list(_VIEWS),
                key="view",
                required=True,
                format_func=lambda view: say(f"view.{view}"),
                label_visibility="collapsed",
            )
            desk.set_filter(_filter(desk, sources))
            st.html(tag("span.editor", editor), width="content")
            st.selectbox(
                say("app.language"),
                list(LANGUAGES),
                key="language",
                format_func=LANGUAGES.__getitem__,
                label_visibility="collapsed",
                width=120,
            )
            if services.access.login:
                st.button(say("app.log_out"), on_click=st.logout, type="tertiary")
        _VIEWS[state.view](desk)
    except GaijiError as error:
        st.html(tag("p.bad", str(error)))


def _editor(services: Services, say: Words) -> str:
    """The editor's name, or nothing while they are still being asked for it."""
    access = services.access
    if access.user_header:
        # Headers reach Python as Latin-1, and proxies send names as UTF-8.
        return (
            st.context.headers[access.user_header]
            .encode("latin-1")
            .decode(errors="replace")
            .strip()
        )
    if access.login:
        if st.user.get("is_logged_in"):
            return str(st.user.get("email") or st.user.get("preferred_username") or st.user["sub"])
        st.button(say("app.log_in"), on_click=st.login, type="primary")
        return ""
    if access.open_to_all:
        if not st.session_state.get("name"):
            name = st.text_input(say("app.name"), max_chars=80, width=300).strip()
            if not (name and name.isprintable()):
                return ""
            st.session_state.name = name
            st.rerun()
        return str(st.session_state.name)
    return access.editor


def _filter(desk: Desk, sources: dict[int, str]) -> Filter:
    say, state = desk.say, st.session_state
    if state.view != "grid":
        state.relation = {}

    def name(kind: str) -> str:
        return say(f"status.{kind}" if isinstance(kind, Status) else f"filter.{kind}")

    shown = st.selectbox(
        say("filter.state"),
        _STATES,
        key="state",
        format_func=name,
        label_visibility="collapsed",
        width=190,
    )
    order = st.selectbox(
        say("filter.order"),
        _ORDERS,
        key="order",
        format_func=name,
        label_visibility="collapsed",
        width=180,
    )
    with st.popover(say("filter.more")):
        verdicts = st.pills(
            say("filter.verdict"),
            list(Verdict),
            key="verdicts",
            selection_mode="multi",
            format_func=lambda v: say(f"verdict.{v}"),
        )
        any_one = say("filter.any")
        source = st.selectbox(
            say("filter.source"),
            list(sources),
            None,
            sources.__getitem__,
            "source",
            placeholder=any_one,
        )
        editor = st.selectbox(
            say("filter.editor"),
            queue.editors(desk.services.database),
            None,
            key="editor",
            placeholder=any_one,
        )
    search = st.text_input(
        say("filter.search"),
        key="search",
        max_chars=200,
        type="search",
        placeholder=say("filter.search"),
        label_visibility="collapsed",
    )
    try:
        search = expand_codepoints(search)
    except AnswerError as error:
        desk.notice, search = ("bad", say.error(error)), ""
    if relation := state.get("relation"):
        return Filter("all", **relation)
    seed = state.setdefault("seed", random.randrange(1000)) if order == "random" else 0
    return Filter(str(shown), tuple(verdicts), source, editor or "", search, order=order, seed=seed)
