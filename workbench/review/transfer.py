"""The views that take files in and hand exports out."""

from __future__ import annotations

import base64
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path

import streamlit as st
from markupsafe import Markup

from db.progress import progress
from db.sources import source_names
from workbench.checking.taking import Taken
from workbench.checking.uploads import Job
from workbench.display.tags import tag
from workbench.exports import FORMATS
from workbench.exports.artwork import Artwork
from workbench.exports.export import export
from workbench.review.desk import Desk
from workbench.review.fragments import status_line
from workbench.review.language import Words
from workbench.review.widgets import guarded

# `st.download_button` serves its file at a URL that no login guards. This sends it over the socket.
_DOWNLOAD = """
export default function ({ data }) {
  if (window.gaijiDownloaded === data.id) return;
  window.gaijiDownloaded = data.id;
  fetch("data:application/octet-stream;base64," + data.content).then(r => r.blob()).then(blob => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(blob);
    link.download = data.name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  });
}
"""


def add(desk: Desk) -> None:
    say, state, done = desk.say, st.session_state, progress(desk.services.database)
    st.html(status_line(desk))
    if not done.glyphs:
        st.html(tag("p.empty", say("empty.database")))
    files = st.file_uploader(
        say("add.files"), accept_multiple_files=True, key=f"upload-{desk.turn}"
    )
    known_as = st.selectbox(
        say("add.known_as"),
        list(source_names(desk.services.database).values()),
        None,
        key=f"known-as-{desk.turn}",
        placeholder=say("add.by_content"),
        accept_new_options=True,
        width=480,
    )

    def start() -> None:
        state.job = desk.services.uploads.start([(f.name, f) for f in files], known_as or "")
        desk.page = []
        desk.show(None)

    job: Job | None = state.get("job")
    busy = job is not None and not job.finished
    label = (
        say("add.resume", count=done.unread)
        if done.unread and not files and not busy
        else say("add.check")
    )
    st.button(
        label,
        on_click=guarded(desk, start),
        type="primary",
        disabled=busy or not (files or done.unread),
    )
    if job and busy:
        _watch(desk, job)
    elif job:
        lines = [tag("p.bad", error) for error in job.errors]
        for unclear in job.unclear:
            names = ", ".join(unclear.candidates)
            lines.append(tag("p.bad", say("add.unclear", book=unclear.name, sources=names)))
        lines += [line for taken in job.taken for line in _notes(say, taken)]
        st.html(
            tag("div", tag("p.good", say("add.finished", found=job.found, read=job.read)), *lines)
        )
        st.button(say("add.review"), on_click=lambda: state.update(go_to="focus"))


def _notes(say: Words, taken: Taken) -> Iterator[Markup]:
    source, arrival = taken.source, taken.arrival
    if arrival and not arrival.is_stored:
        yield tag("p.warn", say("add.not_current", book=source.name, source=arrival.name))
    elif arrival and arrival.kinship:
        counts = {kind: len(getattr(arrival, kind)) for kind in ("new", "changed", "gone")}
        yield tag("p", say("add.known", book=source.name, source=arrival.name, **counts))
    if skipped := sum(map(len, source.skipped.values())):
        yield tag("p", say("add.skipped", source=source.name, count=skipped))
    if missing := ", ".join([*source.missing][:20]):
        yield tag("p.warn", say("add.missing", source=source.name, files=missing))


@st.fragment(run_every=0.7)
def _watch(desk: Desk, job: Job) -> None:
    if job.finished:
        st.rerun()
    if job.to_read:
        st.progress(
            job.read / job.to_read, desk.say("add.recognising", read=job.read, count=job.to_read)
        )
    else:
        st.progress(0, desk.say("add.reading", found=job.found))


def download(desk: Desk) -> None:
    say, database = desk.say, desk.services.database
    sources = {0: say("filter.any"), **source_names(database)}
    with st.container(width=480):
        name = st.selectbox(
            say("export.format"), list(FORMATS), format_func=lambda key: say(f"format.{key}")
        )
        include = st.radio(
            say("export.include"),
            ["verified", "agreed", "all"],
            format_func=lambda key: say(f"export.{key}"),
        )
        source_id = st.selectbox(
            say("filter.source"), list(sources), format_func=sources.__getitem__
        )

        def send() -> None:
            with tempfile.TemporaryDirectory() as folder, st.spinner():
                path = Path(folder, "gaiji" + FORMATS[name].suffixes[0])
                count = export(
                    Artwork(database, lambda: desk.services.fonts),
                    path,
                    name,
                    include,
                    source_id or None,
                )
                data = {
                    "id": uuid.uuid4().hex,
                    "name": path.name,
                    "content": base64.b64encode(path.read_bytes()).decode(),
                }
            st.components.v2.component("download", js=_DOWNLOAD)(data=data)
            desk.notice = "good", say("export.done", count=f"{count:,}")

        if st.button(say("export.download"), type="primary"):
            guarded(desk, send)()
    st.html(status_line(desk))
