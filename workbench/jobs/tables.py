"""Jobs on an uploaded mapping table: a preview first, and then the import or audit that it showed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from crosscheck import Dictionary
from db.database import Database
from workbench.jobs.running import Job, Note
from workbench.jobs.uploads import Upload, keep
from workbench.tables.audit import Audit, audit, queue_disputes
from workbench.tables.importing import Import, carry_out, plan_import
from workbench.tables.matching import FaultyRowsError, match_table
from workbench.tables.reading import TableFile

LISTED = 200
"""Rows that a page lists of any one kind."""


@dataclass(frozen=True)
class Preview:
    plan: Import | Audit


def preview_job(
    job: Job,
    database: Database,
    dictionary: Dictionary,
    file: Upload,
    described: Callable[[Path], TableFile],
    override: bool,
) -> Preview | None:
    job.homes.append(job.folder)
    path = next(iter(keep(job.folder, [file])), job.folder / "file")
    try:
        table = match_table(database, dictionary, described(path))
    except FaultyRowsError as error:
        job.failed = True
        job.notes.append(Note("table.faulty", "bad", count=len(error.faults)))
        _list(job, [Note("table.line", "bad", line=n, cause=why) for n, why in error.faults])
        return None
    plan: Import | Audit
    if job.kind == "audit":
        plan = audit(database, dictionary, table, path.name)
        job.notes.append(Note("table.audited", disputed=len(plan.disputes), checked=plan.checked))
        _list(job, [Note("table.encoded", **vars(own)) for own in plan.now_encoded])
    else:
        plan = plan_import(database, table, job.editor, override)
        _report(job, "table.planned", "", plan)
    if table.kept_compositions:
        job.notes.append(Note("table.compositions", count=table.kept_compositions))
    if table.unmatched:
        job.notes.append(Note("table.unknown", "warn", count=len(table.unmatched)))
    _list(job, [_row(record.line, record["file"], why) for record, why in table.unmatched])
    return Preview(plan)


def confirm_job(job: Job, database: Database, preview: Preview) -> None:
    if isinstance(plan := preview.plan, Audit):
        withdrawn = queue_disputes(database, plan)
        job.notes.append(
            Note("table.queued", "good", count=len(plan.disputes), withdrawn=withdrawn)
        )
    else:
        _report(job, "table.imported", "good", carry_out(database, plan))


def _report(job: Job, key: str, tone: str, plan: Import) -> None:
    counts = {"same": plan.unchanged, "undecided": plan.undecided, "clashes": len(plan.clashes)}
    job.notes.append(Note(key, tone, count=len(plan.granted), **counts))
    _list(job, [_row(row.line, row.file, why) for row, why in plan.clashes + plan.notes])


def _row(line: int, file: str, cause: str) -> Note:
    return Note("table.row", "warn", line=line, file=file, cause=cause)


def _list(job: Job, notes: list[Note]) -> None:
    job.notes += notes[:LISTED]
    if len(notes) > LISTED:
        job.notes.append(Note("job.more", count=len(notes) - LISTED))
