"""Fit the fusion of the two models, so that its probabilities mean what they say.

The examples are drawn from fonts. None is an image that any reported figure is measured on.
"""

from __future__ import annotations

import json
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

import numpy as np
import torch
from PIL import Image
from torch.nn.utils.rnn import pad_sequence

from crosscheck import Dictionary
from crosscheck.files import replacing
from crosscheck.ids.unicode import is_unified
from crosscheck.verdicts.features import Option, options
from crosscheck.verdicts.fusion import FITTED_SHARE, ROUGH
from crosscheck.verdicts.reading import Reading, Vector
from models.folder import WeightsFolder
from models.ids_model import IdsModel
from models.images.inputs import Ink
from models.images.normalise import crop_ink
from models.sketch_model import SketchModel
from models.training.data.augment import Look, augment, restyle
from models.training.data.bank import Bank
from models.training.data.repertoire import is_for_evaluation, is_held_out
from models.training.distributed import forked
from models.training.recipe import Recipe
from models.unicode_model import UnicodeModel

log = logging.getLogger(__name__)
_UNENCODED, _SIGNS = 0.35, 0.02
"""The shares of examples whose character is hidden from the Unicode model and the dictionary,
and of those that are not Han."""
_LOOKS = (0.5, 0.3, 0.2)
"""In a clean collection, the shares of images that are clean, small and scanned."""
_RESTYLINGS = 2
"""A rough one is all scans, bent until the models find them about as hard as real ones."""
_PAGES = 0.3
"""The share of those scans that are grey."""
_BATCH = 64


@dataclass(frozen=True)
class _Example:
    options: list[Option]
    right: list[bool]


def calibrate(
    folder: WeightsFolder,
    banks: Sequence[Bank],
    dictionary: Dictionary,
    count: int,
    recipe: Recipe,
    device: str,
) -> None:
    """Write the folder's ``calibration.json`` from `count` examples, drawn evenly from the banks.

    Half are for clean collections, and half for rough ones. The recipe gives the seed, and the
    number of processes, which does not change the result.
    """
    structure, unicode = IdsModel(folder, device, dictionary), UnicodeModel(folder.unicode, device)
    sketches = SketchModel(folder.sketch_file, dictionary)
    parts = list(product((False, True), banks))

    def examples(part: int) -> Iterator[_Example]:
        (is_rough, bank), random = parts[part], np.random.default_rng([recipe.seed, part])
        torch.manual_seed(random.integers(2**62))
        for labels, hidden, inks in _batches(bank, count // len(parts), is_rough, random):
            results, vectors = unicode.read_with_vectors(inks, 6)
            nearest, signs = zip(*results, strict=True)
            offered = [
                tuple(c for c in chars if not (hide and c.char == label))[:5]
                for label, hide, chars in zip(labels, hidden, nearest, strict=True)
            ]
            found = structure.read_beside(inks, offered)
            readings = sketches.compare(
                [
                    Reading(*both, sign, vector=Vector("", values))
                    for both, sign, values in zip(found, signs, vectors, strict=True)
                ]
            )
            for reading, label, hide in zip(readings, labels, hidden, strict=True):
                yield _example(reading, label, hide, dictionary)

    forks = recipe.processes if recipe.processes > 1 and device == "cpu" else 0
    lists = forked(lambda part: list(examples(part)), range(len(parts)), forks)
    weights, read = {FITTED_SHARE: _UNENCODED}, 0
    for prefix in ("", ROUGH):
        made = [example for each in islice(lists, len(banks)) for example in each]
        weights |= {prefix + name: weight for name, weight in fit(made).items()}
        log.info("read %d of %d examples", read := read + len(made), count)
    stored = {"models": folder.version(), "examples": read, "seed": recipe.seed, "weights": weights}
    with replacing(folder.calibration_file) as partial:
        partial.write_text(json.dumps(stored, indent=2) + "\n")


def _batches(
    bank: Bank, count: int, is_rough: bool, random: np.random.Generator
) -> Iterator[tuple[list[str], list[bool], list[Ink]]]:
    han = [label for label in bank.views if is_unified(label) and not is_for_evaluation(label)]
    # To the IDS model, a character that it was never taught is just like an unencoded one.
    untaught = [char for char in han if is_held_out(char)] or han
    signs = [label for label in bank.views if not is_unified(label)] or han
    pools = (untaught, signs, untaught, han)
    rest = (1 - _UNENCODED - _SIGNS) / 2
    for start in range(0, count, _BATCH):
        kinds = random.choice(4, min(_BATCH, count - start), p=(_UNENCODED, _SIGNS, rest, rest))
        labels = [pools[kind][random.integers(len(pools[kind]))] for kind in kinds]
        views = [bank.views[label][random.integers(len(bank.views[label]))] for label in labels]
        grey = torch.from_numpy(np.stack([bank.image(view) for view in views]))
        looks = torch.from_numpy(random.choice(3, len(labels), p=_LOOKS))
        if is_rough:
            grey = restyle(grey, _RESTYLINGS)
            looks = torch.where(torch.rand(len(looks)) < _PAGES, Look.PAGE, Look.SCAN)
        worn = ((augment(grey, looks)[:, 0] + 1) * 127.5).byte()
        # Most gaiji are plain renderings, which no augmentation has touched.
        grey = torch.where(
            ((looks > 0) | (torch.rand(len(looks)) < 0.4))[:, None, None], worn, grey
        )
        yield (
            labels,
            (kinds == 0).tolist(),
            [Ink(crop_ink(Image.fromarray(g.numpy()))) for g in grey],
        )


def _example(reading: Reading, label: str, hidden: bool, dictionary: Dictionary) -> _Example:
    found = options(reading, dictionary, {label} if hidden else ())
    right = [
        not option.char and dictionary.describes(option.ids, label)
        if hidden
        else option.char == label
        for option in found[:-2]
    ]
    return _Example(found, [*right, hidden and not any(right), not (hidden or any(right))])


def fit(examples: Sequence[_Example]) -> dict[str, float]:
    """Maximum likelihood, with a slight pull towards zero."""
    names = sorted({name for e in examples for option in e.options for name in option.features})
    names.remove("log_score")  # It is for models whose scores are probabilities.
    rows = [
        torch.tensor([[o.features.get(n, 0.0) for n in names] for o in e.options]) for e in examples
    ]
    features = pad_sequence(rows, True).double()
    present = pad_sequence([torch.ones(len(row), dtype=torch.bool) for row in rows], True)
    right = pad_sequence([torch.tensor(example.right) for example in examples], True)
    spread = features[present].std(0).clamp(min=1e-3)
    weights = torch.zeros(len(names), dtype=torch.double, requires_grad=True)
    solver = torch.optim.LBFGS([weights], max_iter=500, line_search_fn="strong_wolfe")

    def loss() -> float:
        solver.zero_grad()
        logits = features @ (weights / spread)
        every, wanted = (logits.where(mask, -torch.inf).logsumexp(1) for mask in (present, right))
        total = (every - wanted).mean() + 0.1 / len(examples) * weights.square().sum()
        total.backward()
        return total.item()

    solver.step(loss)
    return {name: round(w, 4) for name, w in zip(names, (weights / spread).tolist(), strict=True)}
