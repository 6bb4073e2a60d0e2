"""Both models and the dictionary, from batches of images to verdicts. It needs no database."""

from __future__ import annotations

import gc
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from crosscheck import Dictionary
from crosscheck.dictionary.locate import find_dictionary
from crosscheck.verdicts.collection import USUAL, Evidence, Setting, setting_of
from crosscheck.verdicts.reading import Reading
from crosscheck.verdicts.verdict import AGREE_AT
from db.rules.records import Checked, Picture
from models.folder import ModelChoice
from workbench.workers import cores, in_parallel, workers

if TYPE_CHECKING:
    from models.pair import ModelPair

T = TypeVar("T")
BATCH = 192
BATCH_BYTES = 32_000_000
_RECENT = 1000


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
    def pair(self) -> ModelPair:
        import torch

        from models.device import keep_few_kernels, keep_freed_memory
        from models.pair import ModelPair

        keep_freed_memory()
        keep_few_kernels()
        torch.set_num_threads(max(1, cores() // workers()))
        pair = ModelPair(self.models, self.dictionary)
        gc.freeze()  # None of what was just loaded will be garbage, so it need not be scanned.
        return pair

    def judge(self, reading: Reading, setting: Setting = USUAL) -> Checked:
        return Checked.of(reading, self.dictionary, self.pair.calibration, self.agree_at, setting)

    def check_together(self, batches: Iterable[dict[T, tuple[bytes, str]]]) -> dict[T, Checked]:
        """As `check`, for one collection, all of which is judged in its own setting."""
        found = {
            key: checked for results in self.check(batches) for key, checked in results.items()
        }
        return self._in_own_setting(found)

    def _in_own_setting(
        self, found: dict[T, Checked], beside: Iterable[Evidence | None] = ()
    ) -> dict[T, Checked]:
        setting = setting_of([*beside, *(checked.result.evidence for checked in found.values())])
        return {
            key: checked
            if checked.setting == setting or checked.result.evidence is None
            else self.judge(checked.reading, setting)
            for key, checked in found.items()
        }

    def check(self, batches: Iterable[dict[T, tuple[bytes, str]]]) -> Iterator[dict[T, Checked]]:
        """Results for batches of images, each given as its bytes and any problem already known.

        Each is judged in the setting of its batch and those just before it. That is only a guess at
        its collection's setting, which saves judging most of them again.
        """
        pair, recent = self.pair, deque[Evidence | None](maxlen=_RECENT)

        def run(work: tuple[dict[T, tuple[bytes, str]], list[Evidence | None]]) -> dict[T, Checked]:
            batch, before = work
            setting = setting_of(before)
            readings = pair.read([content for content, _ in batch.values()])
            found = {
                key: self.judge(Reading(problem=problem) if problem else reading, setting)
                for (key, (_, problem)), reading in zip(batch.items(), readings, strict=True)
            }
            return self._in_own_setting(found, before)

        # A GPU cannot be used across a fork, and nothing is known of the published models' code.
        models = self.models
        may_fork = models.device == "cpu" and not (models.ids_model or models.unicode_model)
        for results in in_parallel(run, ((b, list(recent)) for b in batches), may_fork):
            recent.extend(checked.result.evidence for checked in results.values())
            yield results


def picture_batches(pictures: Iterable[Picture], size: int) -> Iterator[list[Picture]]:
    batch: list[Picture] = []
    weight = 0
    for picture in pictures:
        batch.append(picture)
        weight += len(picture.content) + 2000 * len(picture.uses)
        if len(batch) == size or weight > BATCH_BYTES:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch
