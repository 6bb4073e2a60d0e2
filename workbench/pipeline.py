"""The main job: take in a source's glyphs, have both models read them, and store the verdicts."""

from __future__ import annotations

import gc
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from crosscheck import Dictionary
from crosscheck.conventions import clean_char
from crosscheck.locate import find_dictionary
from crosscheck.reading import Reading
from crosscheck.verdict import AGREE_AT
from db import intake, results
from db.database import Database, chunks
from db.mappings import mappings
from db.records import Picture, Result, Status
from models.folder import ModelChoice
from workbench.sources.base import Source
from workbench.workers import cores, in_parallel, workers

if TYPE_CHECKING:
    from models.recogniser import Recogniser

T = TypeVar("T")
BATCH = 64
_BATCH_BYTES = 32_000_000


@dataclass
class Checker:
    """Both models and the dictionary, each loaded when it is first needed."""

    dictionary_path: Path | None = None
    models: ModelChoice = field(default_factory=ModelChoice)
    agree_at: float = AGREE_AT

    @cached_property
    def dictionary(self) -> Dictionary:
        return find_dictionary(self.dictionary_path)

    @cached_property
    def recogniser(self) -> Recogniser:
        import torch

        from models.device import keep_freed_memory
        from models.recogniser import Recogniser

        keep_freed_memory()
        torch.set_num_threads(max(1, cores() // workers()))
        recogniser = Recogniser(self.models, self.dictionary)
        gc.freeze()  # None of what was just loaded will be garbage, so it need not be scanned.
        gc.set_threshold(50_000)  # The matcher's caches are large, and make almost no cycles.
        return recogniser

    def judge(self, reading: Reading) -> Result:
        return Result.of(reading, self.dictionary, self.recogniser.calibration, self.agree_at)

    def check(self, batches: Iterable[dict[T, tuple[bytes, str]]]) -> Iterator[dict[T, Result]]:
        """Results for batches of images, each given as its bytes and any problem already known."""
        recogniser = self.recogniser

        def run(batch: dict[T, tuple[bytes, str]]) -> dict[T, Result]:
            readings = recogniser.read([content for content, _ in batch.values()])
            return {
                key: self.judge(Reading(problem=problem) if problem else reading)
                for (key, (_, problem)), reading in zip(batch.items(), readings, strict=True)
            }

        # A GPU cannot be used across a fork, and nothing is known of the published models' code.
        models = self.models
        own = models.device == "cpu" and not (models.ids_model or models.unicode_model)
        return in_parallel(run, batches, may_fork=own)


def take_in(database: Database, source: Source, advance: Callable[[int], object]) -> set[int]:
    """Store a source's pictures, and return their glyphs."""
    glyph_ids: set[int] = set()
    source_id = None
    for batch in picture_batches(source.pictures(), 4 * BATCH):
        source_id = source_id or intake.register_source(database, source.location, source.name)
        glyph_ids |= intake.store_pictures(database, source_id, batch)
        advance(len(batch))
    return glyph_ids


def recognise(
    database: Database,
    glyph_ids: Collection[int],
    checker: Checker,
    advance: Callable[[int], object],
) -> None:
    """Each batch is stored as it is done, so a run that is cut short loses seconds at most."""
    if not glyph_ids:
        return
    version = checker.recogniser.version
    results.register_models(database, version, checker.recogniser.calibration)
    batches = (
        results.contents(database, ids)
        for ids in results.batches(database, glyph_ids, BATCH, _BATCH_BYTES)
    )
    for found in checker.check(batches):
        results.store_results(database, found, version)
        advance(len(found))


def recheck(database: Database, dictionary: Dictionary, agree_at: float | None) -> Iterator[bool]:
    """Judge the stored readings again. Yields, for each glyph, whether its verdict changed."""
    for chunk in chunks(results.readings(database, results.read_glyphs(database))):
        found = {
            stored.glyph_id: Result.of(
                stored.reading, dictionary, stored.calibration, agree_at or stored.agree_at
            )
            for stored in chunk
        }
        results.store_results(database, found)
        yield from (found[stored.glyph_id].judgement.verdict != stored.verdict for stored in chunk)


def now_encoded(database: Database, dictionary: Dictionary) -> Iterator[tuple[str, str, str, str]]:
    """The source, file, IDS and characters of each glyph decided to have no code point that has one."""
    for mapping in mappings(database):
        standings = [mapping.standing, *mapping.exceptions.values()]
        for answer in dict.fromkeys(standing.decision.answer for standing in standings if standing):
            if answer.status not in (Status.UNENCODED, Status.VARIANT):
                continue
            if chars := dictionary.lookup(answer.ids_full) - {clean_char(answer.char)}:
                yield mapping.source, mapping.file, answer.ids, "".join(sorted(chars))


def picture_batches(pictures: Iterable[Picture], size: int) -> Iterator[list[Picture]]:
    batch: list[Picture] = []
    weight = 0
    for picture in pictures:
        batch.append(picture)
        weight += len(picture.content) + 2000 * len(picture.uses)
        if len(batch) == size or weight > _BATCH_BYTES:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch
