"""Streamlit's widgets, wrapped so that users' text stays text and failures become notices."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import streamlit as st

from crosscheck.errors import GaijiError
from workbench.review.desk import Desk


def literal(text: str) -> str:
    """For the labels of widgets, which Streamlit reads as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def guarded(desk: Desk, action: Callable[[], object]) -> Callable[[], None]:
    """A callback that reports a full disk or a malformed answer, and leaves the editor where they were."""

    def run() -> None:
        try:
            action()
        except (GaijiError, OSError) as error:
            desk.notice = "bad", desk.say("notice.failed", cause=desk.say.error(error))

    return run


def button(desk: Desk, name: str, shortcut: str, action: Callable[[], object], **more: Any) -> None:
    """A button for what is on display now: a press that arrives after it has gone does nothing."""
    label, key = desk.say(f"key.{name}"), f"{name}-{shortcut}-{desk.turn}"
    st.button(label, key, on_click=guarded(desk, action), shortcut=shortcut, **more)
