"""From fonts and a dictionary to a folder of weights."""

from __future__ import annotations

import gc
import logging
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from crosscheck import Dictionary
from crosscheck.dictionary.rows import Row, parse_row
from crosscheck.files import cache_folder
from crosscheck.ids.notation import ARITY
from crosscheck.ids.unicode import unified_ideographs
from crosscheck.messages import GaijiError, Message, Remedy
from models.checkpoint import IdsCheckpoint, SignCheckpoint, Stage, UnicodeCheckpoint
from models.device import find_device, place
from models.folder import SIGNS_FILE, WeightsFolder
from models.networks.architecture import COMPACT, SIGNS, WIDE, Architecture
from models.networks.ids_network import IdsNetwork
from models.networks.sign_network import SignNetwork
from models.networks.unicode_network import UnicodeNetwork
from models.training import loop
from models.training.calibrate import calibrate
from models.training.data import fonts, repertoire
from models.training.data.bank import Bank
from models.training.data.repertoire import build_vocabulary
from models.training.data.skeletons import MEDIANS, Skeletons, read_medians
from models.training.ids_task import IdsTask
from models.training.recipe import IDS_RECIPE, ROUGH_RECIPE, SIGN_RECIPE, UNICODE_RECIPE
from models.training.sign_task import Banks, SignTask
from models.training.sketching import train_sketches
from models.training.unicode_task import UnicodeTask
from models.training.widening import widen

log = logging.getLogger(__name__)


@dataclass
class Trainer:
    """Each method makes one file of `output`, and returns its path."""

    output: WeightsFolder
    start: Architecture | WeightsFolder
    dictionary: Dictionary
    font_folders: Sequence[Path]
    changes: Mapping[str, Any]
    """Where the recipes depart from the defaults."""
    sample: int | None = None
    device: str = "cpu"
    examples: int = 30_000
    """How many glyphs the calibration is fitted to."""
    wide: bool = False
    """Whether weights to start from are first widened."""
    rough: bool = False
    """Whether the IDS weights to start from go on with mostly handwriting and scans."""

    def ids(self) -> Path:
        recipe = replace(ROUGH_RECIPE if self.rough else IDS_RECIPE, **self.changes)
        torch.manual_seed(recipe.seed)
        if isinstance(self.start, WeightsFolder):
            kept = self.start.ids if self.rough else self.start.ids[:1]
            start = max(map(IdsCheckpoint.load, kept), key=lambda each: each.network.size)
            if self.wide:
                start.network = widen(start.network, IdsNetwork(WIDE, len(start.vocabulary)))
        else:
            vocabulary = build_vocabulary(self._rows)
            start = IdsCheckpoint(IdsNetwork(self.start, len(vocabulary)), vocabulary, [])
        bank = self._bank(fonts.TRAINING, start.network.architecture)
        task = IdsTask(start.network, start.vocabulary, bank, self._rows, recipe, self._skeletons)
        path = self._run(task, self.output.path / "ids.safetensors", start.stages)
        if self.rough and isinstance(self.start, WeightsFolder):
            _make_second(path, IdsCheckpoint.load(self.start.ids[0]))
        return path

    def unicode(self) -> Path:
        recipe = replace(UNICODE_RECIPE, **self.changes)
        torch.manual_seed(recipe.seed)
        if isinstance(self.start, WeightsFolder):
            start = UnicodeCheckpoint.load(self.start.unicode)
            if self.wide:
                start.network = widen(start.network, UnicodeNetwork(WIDE))
        else:
            start = UnicodeCheckpoint(UnicodeNetwork(self.start), [], torch.empty(0), [])
        bank = self._bank(fonts.TRAINING, start.network.architecture)
        if not self.sample and (lacking := len(set(unified_ideographs()) - bank.views.keys())):
            log.warning(
                "no font has %d of the ideographs, so the model will not know them", lacking
            )
        task = UnicodeTask(start.network, bank, self._rows, recipe, self._skeletons)
        task.remember(start)
        return self._run(task, self.output.unicode, start.stages)

    def signs(self) -> Path:
        recipe = replace(SIGN_RECIPE, **self.changes)
        torch.manual_seed(recipe.seed)
        if isinstance(self.start, WeightsFolder):
            start = SignCheckpoint.load(self.start.signs)
        else:
            start = SignCheckpoint(SignNetwork(SIGNS), [])
        bank = self._bank(fonts.TRAINING, SIGNS)
        # Unifont has numbered boxes for the newest operators.
        operators = self._drawn([face for face in bank.faces if face.exemplary], list(ARITY), SIGNS)
        pictorial = [chr(code) for codes in fonts.PICTORIAL.values() for code in codes]
        drawings = self._drawn(list(fonts.PICTORIAL), pictorial[: self.sample], SIGNS)
        banks, lines = Banks(bank, operators, drawings), self.dictionary.graph.lines
        task = SignTask(start.network, banks, lines, recipe, self._skeletons)
        return self._run(task, self.output.path / SIGNS_FILE, start.stages)

    def calibration(self) -> Path:
        """The sketch network is made first, as it too belongs to one pair of models."""
        output, recipe = self.output, replace(IDS_RECIPE, **self.changes)
        # A typeface that the models never saw keeps them from looking surer than they are.
        banks = [self._bank(faces, COMPACT) for faces in (fonts.TRAINING, [fonts.CALIBRATION])]
        count = min(self.examples, self.sample or self.examples)
        tokens = IdsCheckpoint.load(output.ids[0]).vocabulary.tokens
        unicode = UnicodeCheckpoint.load(output.unicode)
        train_sketches(unicode, tokens, self._rows, recipe.seed).save(output.sketch_file)
        calibrate(output, banks, self.dictionary, count, recipe, self.device)
        return output.calibration_file

    @cached_property
    def _rows(self) -> dict[str, Row]:
        return {char: parse_row(line) for char, line in self.dictionary.graph.lines.items()}

    @cached_property
    def _skeletons(self) -> Skeletons | None:
        if medians := read_medians(self.font_folders):
            return Skeletons(medians, self._rows)
        log.warning("%s is in no --font folder; going on without handwriting", MEDIANS)
        return None

    def _bank(self, faces: Sequence[fonts.Face], architecture: Architecture) -> Bank:
        labels = repertoire.labels()
        if self.sample:
            labels = random.Random(0).sample(labels, min(self.sample, len(labels)))
        bank = self._drawn(faces, labels, architecture)
        if not bank.views:
            remedy = Remedy(f"install {faces[-1].package}, or name a folder with --font")
            raise GaijiError(Message("no font to draw from", remedy))
        return bank

    def _drawn(
        self, faces: Sequence[fonts.Face], labels: Sequence[str], architecture: Architecture
    ) -> Bank:
        size, box = architecture.size, architecture.box
        return Bank(faces, self.font_folders, labels, size, box, cache_folder() / "bank")

    def _run(self, task: loop.Task, path: Path, earlier: list[Stage]) -> Path:
        """The run's state is kept beside the weights, so that the same call resumes it."""
        place(task.network, find_device(self.device))
        gc.freeze()  # Millions of rows and views live to the end, and need not be scanned.
        task.save(path, loop.run(task, path.with_suffix(".state"), earlier))
        return path


def _make_second(path: Path, first: IdsCheckpoint) -> None:
    """The IDS weights at `path` become the second network, and `first` takes their place.

    If the two have one shape, the first will do the searching, so it moves halfway to the second.
    That mean has most of what was learnt, and is still as sure of clean glyphs as it was.
    """
    second = IdsCheckpoint.load(path)
    second.save(path.with_stem("ids2"))
    if first.network.architecture == second.network.architecture:
        before, after = first.network.state_dict(), second.network.state_dict()
        first.network.load_state_dict({name: (before[name] + after[name]) / 2 for name in after})
        first.stages = second.stages
    first.save(path)
