"""The form for any decision that is not a suggestion, with help for writing an IDS without an IME."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

import streamlit as st

from crosscheck import IdsError, parse
from crosscheck.conventions import clean_char
from crosscheck.notation import ARITY, Node
from crosscheck.search import WILDCARD, search
from db.cards import Card, occurrences_of
from db.records import HERE, Answer, Status
from workbench.answers import AnswerError, expand_codepoints, make_answer
from workbench.review.desk import Desk
from workbench.review.markup import answer_tile, legible, plain
from workbench.review.widgets import button, guarded, literal
from workbench.safe_html import Html, tag

_LOOKALIKES, _FOUND, _OCCURRENCES = 10, 24, 500
_HAS_CHAR = (Status.EXACT, Status.VARIANT)
_HAS_IDS = (*_HAS_CHAR, Status.UNENCODED)


def begin(desk: Desk, card: Card, status: Status) -> None:
    """Open the form on the standing decision, or else on the suggestion that suits the status."""
    suggestions, first_ids = card.judgement.suggestions, next((c.ids for c in card.reading.ids), "")
    encoded = next((suggestion for suggestion in suggestions if suggestion.char), None)
    ids = encoded.ids if encoded and status == Status.EXACT else first_ids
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
            if status in _HAS_CHAR:
                label = say("form.char" if status == Status.EXACT else "form.standard")
                field(
                    label,
                    key="char",
                    width=150,
                    placeholder="U+XXXX",
                    on_change=partial(_follow_char, desk),
                )
            if status in _HAS_IDS:
                field(say("form.ids"), key="ids", on_change=partial(_follow_ids, desk))
            if status == Status.NOT_HAN:
                field(say("form.text"), key="text")
            field(say("form.comment"), key="comment")
            _scope(desk, card)
            button(
                desk,
                "save",
                "Ctrl+Enter",
                lambda: desk.settle(card, _answer(desk), st.session_state.get("scope")),
                type="primary",
            )
            button(desk, "cancel", "Esc", partial(desk.show, card.id))
        st.html(_feedback(desk))
        if status in _HAS_IDS:
            _helpers(desk, card)


def _answer(desk: Desk) -> Answer:
    typed = (st.session_state.get(name, "") for name in ("char", "ids", "text", "comment"))
    return make_answer(desk.bench.dictionary, st.session_state.status, *typed)


def _follow_char(desk: Desk) -> None:
    """An exact character brings its own IDS, unless the editor has written one."""
    state = st.session_state
    with suppress(AnswerError):
        if state.status == Status.EXACT and state.ids in ("", state.opened_with[1]):
            state.ids = desk.bench.dictionary.sequence(expand_codepoints(state.char))
            state.opened_with = None, state.ids


def _follow_ids(desk: Desk) -> None:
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


def _scope(desk: Desk, card: Card) -> None:
    if card.uses > 1:
        names: dict[int | None, str] = {None: desk.say("form.everywhere")}
        for number, own in enumerate(occurrences_of(desk.bench.database, card.id, _OCCURRENCES), 1):
            names[own.id] = (
                f"{number}. {own.use.headword or own.file} {own.use.context.replace(HERE, '〓')}"
            )
        st.selectbox(
            desk.say("form.scope"),
            list(names),
            key="scope",
            format_func=names.__getitem__,
            placeholder=names[None],
            width=230,
        )


def _feedback(desk: Desk) -> Html:
    say = desk.say
    try:
        answer = _answer(desk)
    except (AnswerError, IdsError) as error:
        return tag("p.feedback.bad", say.error(error))
    if not answer.ids_full:
        return tag("p.feedback", "\xa0")
    chars = desk.bench.dictionary.lookup(answer.ids_full)
    listed = " ".join(sorted(chars))
    tone, sentence = "good", say("form.describes" if chars else "form.describes_none", chars=listed)
    if answer.status == Status.EXACT and clean_char(answer.char) not in chars:
        tone, sentence = "warn", f"{sentence} {say('form.disagrees', char=answer.char)}"
    elif answer.status != Status.EXACT and chars:
        tone, sentence = "warn", say("form.is_encoded", chars=listed)
    preview = answer_tile(desk, answer, 96) if desk.bench.fonts.ink(answer.char) else ""
    return tag(f"p.feedback.{tone}", preview, legible(desk, sentence))


def _helpers(desk: Desk, card: Card) -> None:
    say, dictionary, state = desk.say, desk.bench.dictionary, st.session_state

    def set_ids(ids: str) -> None:
        state.ids = ids
        _follow_ids(desk)

    def use_found(char: str) -> None:
        """Into an unfinished IDS, as its next component; otherwise as the character."""
        if state.status == Status.UNENCODED or (state.ids and _tree(state.ids) is None):
            set_ids(state.ids + char)
        else:
            state.char = char
            _follow_char(desk)

    starts = [candidate.ids for candidate in card.reading.ids]
    starts += [dictionary.sequence(candidate.char) for candidate in card.reading.unicode]
    _choices(desk, "start", starts, set_ids)
    _choices(desk, "operators", ARITY, lambda operator: set_ids(state.ids + operator))
    if (tree := _tree(state.ids)) and (
        parts := [n for n, node in enumerate(tree.walk()) if node.is_character]
    ):
        tokens = list(tree.tokens())
        with st.container(horizontal=True):
            place = st.pills(
                say("form.swap"),
                parts,
                format_func=lambda n: literal(legible(desk, tokens[n])),
                key=f"part-{tree}",
            )
            if place is not None:
                own = [
                    str(sequence.tree)
                    for sequence in dictionary.graph.decompositions(clean_char(tokens[place]))
                ]
                options = [
                    *desk.bench.lookalikes.of(tokens[place], _LOOKALIKES),
                    *(ids for ids in own if ids[0] in ARITY),
                ]
                _choices(
                    desk,
                    "swap_for",
                    options,
                    lambda new: set_ids("".join([*tokens[:place], new, *tokens[place + 1 :]])),
                )
    with st.container(horizontal=True, vertical_alignment="center"):
        query = st.text_input(
            say("form.find"),
            key="find",
            placeholder=say("form.find"),
            label_visibility="collapsed",
            live=True,
            width=300,
            persist_state="session",
        )
        with suppress(IdsError, AnswerError), st.spinner(say("form.searching")):
            found = search(dictionary, expand_codepoints(query).replace("?", WILDCARD), _FOUND)
            if query and not found:
                st.html(tag("small", say("form.not_found")))
            _choices(desk, "found", found, use_found)


def _tree(typed: str) -> Node | None:
    with suppress(IdsError, AnswerError):
        return parse(expand_codepoints(typed))
    return None


def _choices(
    desk: Desk, name: str, options: Iterable[str], action: Callable[[str], object]
) -> None:
    """A row of pills that act like buttons."""

    def chosen() -> None:
        choice, st.session_state[name] = st.session_state[name], None
        if choice:
            action(choice)

    labels = {plain(desk, option): option for option in reversed(list(options)) if option}
    if shown := {option: literal(label) for label, option in reversed(labels.items())}:
        st.pills(
            desk.say(f"form.{name}"),
            list(shown),
            format_func=shown.__getitem__,
            key=name,
            on_change=guarded(desk, chosen),
        )
