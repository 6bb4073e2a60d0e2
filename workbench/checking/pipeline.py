"""The main job: have both models read the stored glyphs, and store the verdicts."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator

from crosscheck import Dictionary
from db import results
from db.database import Database
from db.engine import chunks
from db.mappings import mappings
from db.records import Checked
from workbench.answers import encoded_since
from workbench.checking.checker import BATCH, BATCH_BYTES, Checker
from workbench.checking.twins import find_twins


def recognise(
    database: Database,
    glyph_ids: Collection[int],
    checker: Checker,
    advance: Callable[[int], object],
) -> None:
    """Each batch is stored as it is done, so a run that is cut short loses seconds at most."""
    if glyph_ids:
        _read(database, glyph_ids, checker, advance)
    find_twins(database)


def _read(
    database: Database,
    glyph_ids: Collection[int],
    checker: Checker,
    advance: Callable[[int], object],
) -> None:
    version = checker.pair.version
    results.register_models(database, version, checker.pair.calibration)
    batches = (
        results.contents(database, ids)
        for ids in results.batches(database, glyph_ids, BATCH, BATCH_BYTES)
    )
    for found in checker.check(batches):
        results.store_results(database, found, version)
        advance(len(found))


def recheck(database: Database, dictionary: Dictionary, agree_at: float | None) -> Iterator[bool]:
    """Judge the stored readings again. Yields, for each glyph, whether its verdict changed."""
    for chunk in chunks(results.readings(database, results.read_glyphs(database))):
        found = {
            stored.glyph_id: Checked.of(
                stored.reading, dictionary, stored.calibration, agree_at or stored.agree_at
            )
            for stored in chunk
        }
        results.store_results(database, found)
        yield from (found[stored.glyph_id].result.verdict != stored.verdict for stored in chunk)
    find_twins(database)


def now_encoded(database: Database, dictionary: Dictionary) -> Iterator[tuple[str, str, str, str]]:
    """The source, file, IDS and characters of each glyph decided to have no code point that has one."""
    for mapping in mappings(database):
        standings = [mapping.standing, *mapping.exceptions.values()]
        for answer in dict.fromkeys(standing.decision.answer for standing in standings if standing):
            if chars := encoded_since(dictionary, answer):
                yield mapping.source, mapping.file, answer.ids, chars
