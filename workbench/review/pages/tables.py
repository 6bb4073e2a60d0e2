"""Tables: import or audit a mapping table, after a preview of what would change."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import partial

import streamlit as st

from workbench.display.tags import tag
from workbench.jobs.running import Job
from workbench.jobs.tables import LISTED, Preview, confirm_job, preview_job
from workbench.review.desk import Desk
from workbench.review.fragments import legible, plain
from workbench.review.offers import percent
from workbench.review.pages import panels
from workbench.review.widgets import action
from workbench.tables.audit import Audit
from workbench.tables.importing import Import

_KINDS = ("import", "audit")


def view(desk: Desk) -> None:
    say, services = desk.say, desk.services
    left, right = st.columns([2, 3], gap="large")
    with left:
        file = st.file_uploader(say("table.file"), key="table")
        kinds = {kind: say(f"table.{kind}") for kind in _KINDS}
        kind = desk.choices.one("table_kind", say("table.purpose"), kinds, st.radio)
        override = kind == "import" and st.checkbox(say("table.override"), key="override")
        encoding = panels.encoding(desk, "table_encoding")

        def preview() -> None:
            if file:
                work = partial(
                    preview_job,
                    database=services.database,
                    dictionary=services.dictionary,
                    file=(file.name, io.BytesIO(file.getvalue())),
                    encoding=encoding,
                    override=override,
                )
                panels.start(desk, kind, file.name, work)

        action(desk, "table.preview", "preview", preview, type="primary", disabled=not file)
    with right:
        panels.jobs(desk, *_KINDS, outcome=partial(_outcome, desk))


def _outcome(desk: Desk, job: Job) -> None:
    if not isinstance(preview := job.result, Preview):
        return
    plan = preview.plan
    rows = list(_disputes(desk, plan) if isinstance(plan, Audit) else _changes(desk, plan))
    total = len(plan.disputes if isinstance(plan, Audit) else plan.granted)
    headings = (
        ("claim", "suggestion", "doubt") if isinstance(plan, Audit) else ("now", "after", "editor")
    )
    head = tag(
        "tr", *(tag("th", desk.say(f"column.{name}")) for name in ("line", "file", *headings))
    )
    body = (tag("tr", *(tag("td", legible(desk, str(cell))) for cell in row)) for row in rows)
    more = tag("p", desk.say("job.more", count=total - len(rows))) if total > len(rows) else ""
    if rows:
        st.html(tag("div.preview", tag("table", head, *body), more))

    def confirm() -> None:
        desk.services.jobs.dismiss(job)
        work = partial(confirm_job, database=desk.services.database, preview=preview)
        panels.start(desk, job.kind, job.subject, work)

    if total or isinstance(plan, Audit):
        action(desk, f"table.confirm_{job.kind}", f"confirm-{job.id}", confirm, type="primary")


def _changes(desk: Desk, plan: Import) -> Iterator[tuple[object, ...]]:
    """Those that replace a decision come first."""
    say = desk.say
    for wish, decisions in sorted(plan.granted, key=lambda pair: not pair[0].standing)[:LISTED]:
        now = "—"
        if old := wish.standing and wish.standing.decision:
            now = say("focus.decided", editor=old.editor, answer=say.phrase(old.answer))
        after = say.within(wish.scope, say.phrase(decisions[-1].answer))
        yield wish.row.line, wish.row.file, now, after, ", ".join(own.editor for own in decisions)


def _disputes(desk: Desk, found: Audit) -> Iterator[tuple[object, ...]]:
    for own in found.disputes[:LISTED]:
        best = own.suggestion.char or plain(desk, own.suggestion.ids)
        yield own.row.line, own.row.file, own.claim.char or own.claim.ids, best, percent(own.doubt)
