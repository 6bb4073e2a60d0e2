"""The main job: have both models read the stored glyphs, and store the verdicts."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import asdict

from crosscheck import Dictionary
from crosscheck.messages import GaijiError, Message, stored
from crosscheck.verdicts.collection import Setting
from db.database import Database
from db.engine import chunks
from db.glyphs import cleanings, results, vectors
from db.glyphs.results import misjudged
from db.queries.mappings import mappings
from db.rules.records import Checked
from models.images.normalise import BadGlyph
from workbench.answers import encoded_since
from workbench.checking.checker import BATCH, BATCH_BYTES, Checker
from workbench.checking.cleaning import Cleaning
from workbench.checking.twins import Twins, find_twins
from workbench.workers import Progress, in_parallel


def recognise(
    database: Database,
    glyph_ids: Collection[int],
    checker: Checker,
    advance: Callable[[int], object],
) -> None:
    """Each batch is stored as it is done, so a run that is cut short loses seconds at most."""
    if glyph_ids:
        _read(database, glyph_ids, checker, advance)
    if settings := misjudged(database):
        _judge_again(database, checker.dictionary, settings)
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
    twins = Twins(database)
    for found in checker.check(batches):
        results.store_results(database, found, version)
        # Here, and not at the end, so that it runs beside the workers.
        twins.compare({glyph_id: checked.reading for glyph_id, checked in found.items()})
        advance(len(found))


def add_vectors(database: Database, checker: Checker, progress: Progress) -> None:
    """For the glyphs that an earlier release read, or another Unicode model. Their results stay."""
    weights = checker.models.vector_weights()
    if not (wanted := weights and vectors.lacking(database, weights)):
        return
    with progress(Message("Finding look-alikes"), len(wanted)) as advance:
        for ids in results.batches(database, wanted, BATCH, BATCH_BYTES):
            contents = results.contents(database, ids)
            found = checker.pair.vectors([content for content, _ in contents.values()])
            vectors.store_vectors(database, dict(zip(contents, found, strict=True)))
            advance(len(ids))


def clean(database: Database, checker: Checker, glyph_id: int, cleaning: Cleaning) -> None:
    """Store a cleaning with its new reading. An empty one brings the original back."""
    content, is_cleaned = cleanings.original(database, glyph_id), cleaning != Cleaning()
    try:
        content = cleaning.applied(content) if is_cleaned else content
    except BadGlyph as error:
        raise GaijiError(stored(str(error))) from None
    (before,) = results.readings(database, [glyph_id])
    (reading,) = checker.pair.read([content])
    results.register_models(database, checker.pair.version, checker.pair.calibration)
    cleanings.store(
        database,
        glyph_id,
        (asdict(cleaning), content) if is_cleaned else None,
        checker.judge(reading, before.setting),
        checker.pair.version,
    )


def recheck(
    database: Database,
    dictionary: Dictionary,
    agree_at: float | None,
    advance: Callable[[int], object],
) -> list[bool]:
    """Judge the stored readings again. Returns, for each glyph, whether its verdict changed."""
    everything = dict.fromkeys(results.read_glyphs(database))
    first = _judge_again(database, dictionary, everything, agree_at, advance)
    second = _judge_again(database, dictionary, misjudged(database))
    find_twins(database)
    return [old != second.get(glyph_id, (old, new))[1] for glyph_id, (old, new) in first.items()]


def _judge_again(
    database: Database,
    dictionary: Dictionary,
    settings: Mapping[int, Setting | None],
    agree_at: float | None = None,
    advance: Callable[[int], object] = lambda _: None,
) -> dict[int, tuple[str, str]]:
    """By glyph, its old and new verdicts. Without a setting or a threshold, each keeps its own."""

    def run(chunk: list[results.StoredReading]) -> dict[int, tuple[str, Checked]]:
        return {
            stored.glyph_id: (
                stored.verdict,
                Checked.of(
                    stored.reading,
                    dictionary,
                    stored.calibration,
                    agree_at or stored.agree_at,
                    settings[stored.glyph_id] or stored.setting,
                ),
            )
            for stored in chunk
        }

    verdicts: dict[int, tuple[str, str]] = {}
    for found in in_parallel(
        run, chunks(results.readings(database, settings), BATCH), may_fork=True
    ):
        results.store_results(database, {glyph_id: new for glyph_id, (_, new) in found.items()})
        verdicts |= {glyph_id: (old, new.result.verdict) for glyph_id, (old, new) in found.items()}
        advance(len(found))
    return verdicts


def now_encoded(database: Database, dictionary: Dictionary) -> Iterator[tuple[str, str, str, str]]:
    """The source, file, IDS and characters of each glyph decided to have no code point that has one."""
    for mapping in mappings(database):
        standings = [mapping.standing, *mapping.exceptions.values()]
        for answer in dict.fromkeys(standing.decision.answer for standing in standings if standing):
            if chars := encoded_since(dictionary, answer):
                yield mapping.source, mapping.file, answer.ids, chars
