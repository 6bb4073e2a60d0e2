"""Ways to write an IDS, and to find a character, without an IME for either."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial

import streamlit as st

from crosscheck import IdsError
from crosscheck.conventions import clean_char
from crosscheck.notation import ARITY, Node
from crosscheck.search import WILDCARD, search
from db.cards import Card
from db.records import Status
from workbench.answers import AnswerError, expand_codepoints
from workbench.display.tags import tag
from workbench.review import draft
from workbench.review.desk import Desk
from workbench.review.fragments import legible, plain
from workbench.review.widgets import guarded, literal

_LOOKALIKES, _FOUND = 10, 24
_search = lru_cache(64)(search)  # The form is drawn again at every keystroke in any of its fields.


def palette(desk: Desk, card: Card) -> None:
    state, set_ids = st.session_state, partial(draft.set_ids, desk)
    starts = [candidate.ids for candidate in card.reading.ids]
    starts += [
        desk.services.dictionary.sequence(candidate.char) for candidate in card.reading.unicode
    ]
    _choices(desk, "start", starts, set_ids)
    _choices(desk, "operators", ARITY, lambda operator: set_ids(state.ids + operator))
    swap = _swapper(desk, tree) if (tree := draft.tree()) else None

    def use(char: str) -> None:
        if swap:
            swap(char)
        elif state.status == Status.UNENCODED or (state.ids and not tree):
            set_ids(char if tree else state.ids + char)
        else:
            state.char = char
            draft.follow_char(desk)

    _finder(desk, use)


def _swapper(desk: Desk, tree: Node) -> Callable[[str], None] | None:
    """Offers the IDS's components. Once one is chosen, returns the way to replace it."""
    tokens = tree.tokens()
    places = [place for place, node in enumerate(tree.walk()) if node.is_character]
    labels = {place: literal(legible(desk, tokens[place])) for place in places}
    with st.container(horizontal=True):
        place = st.pills(
            desk.say("form.swap"), places, format_func=labels.__getitem__, key=f"part-{tree}"
        )
        if place is None:
            return None

        def swap(new: str) -> None:
            draft.set_ids(desk, "".join([*tokens[:place], new, *tokens[place + 1 :]]))

        char = clean_char(tokens[place])
        own = desk.services.dictionary.graph.decompositions(char)
        parts = [str(sequence.tree) for sequence in own if sequence.tree.token in ARITY]
        _choices(desk, "swap_for", [*desk.services.lookalikes.of(char, _LOOKALIKES), *parts], swap)
    return swap


def _finder(desk: Desk, use: Callable[[str], None]) -> None:
    label = desk.say("form.find")
    with st.container(horizontal=True, vertical_alignment="center"):
        query = st.text_input(
            label,
            key="find",
            placeholder=label,
            label_visibility="collapsed",
            live=True,
            width=300,
            persist_state="session",
        )
        with suppress(IdsError, AnswerError), st.spinner(desk.say("form.searching")):
            found = _search(
                desk.services.dictionary, expand_codepoints(query).replace("?", WILDCARD), _FOUND
            )
            if query and not found:
                st.html(tag("small", desk.say("form.not_found")))
            _choices(desk, "found", found, use)


def _choices(
    desk: Desk, name: str, options: Iterable[str], action: Callable[[str], object]
) -> None:
    """A row of pills that act like buttons."""

    def chosen() -> None:
        choice, st.session_state[name] = st.session_state[name], None
        if choice:
            action(choice)

    by_label: dict[str, str] = {}
    for option in filter(None, options):
        by_label.setdefault(plain(desk, option), option)
    if shown := {option: literal(label) for label, option in by_label.items()}:
        st.pills(
            desk.say(f"form.{name}"),
            list(shown),
            format_func=shown.__getitem__,
            key=name,
            on_change=guarded(desk, chosen),
        )
