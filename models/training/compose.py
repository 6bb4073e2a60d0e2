"""Characters that do not exist, put together from two that do.

They teach the IDS model to read a glyph rather than recall the encoded character nearest to it,
and they show it rare components far more often than real characters do.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from crosscheck.rows import Row
from models.normalise import crop_ink, fit
from models.training.bank import Bank
from models.training.repertoire import is_held_out
from models.training.targets import Tokens
from models.vocabulary import Vocabulary

_SHORT = 3
"""The most tokens of a whole character that serves as a part."""


class Composer:
    def __init__(
        self,
        bank: Bank,
        rows: Mapping[str, Row],
        targets: Mapping[str, list[Tokens]],
        vocabulary: Vocabulary,
    ) -> None:
        self.bank = bank
        usable = [char for char in bank.views if char in rows and not is_held_out(char)]
        self.spellings = {
            char: [(char,)] if char in vocabulary.numbers else targets[char][:2]
            for char in usable
            if char in vocabulary.numbers or len(targets[char][0]) <= _SHORT
        }
        self.components = [char for char in self.spellings if char in vocabulary.numbers]
        self.characters = list(self.spellings)
        self.held_out = {t for char in targets if is_held_out(char) for t in targets[char]}

        # Where real characters put their radicals: (operator, side, radical).
        trees = (rows[char].primary[0].tree for char in usable)
        uses = Counter(
            (tree.head, side, child.head)
            for tree in trees
            if tree.token in ("⿰", "⿱")
            for side, child in enumerate(tree.children)
            if child.token in self.spellings
        )
        self.places = list(uses)
        weights = np.array([uses[place] for place in self.places], float)
        weights = np.where(weights >= min(30, weights.max(initial=0)), weights**0.7, 0)
        self.chances = weights / weights.sum()

    def compose(self, random: np.random.Generator) -> tuple[NDArray[np.uint8], list[Tokens]] | None:
        """An image and its sequences, or None where the draw does not make a fair example."""
        if not self.places:
            return None
        operator, side, radical = self.places[random.choice(len(self.places), p=self.chances)]
        pool = self.components if random.random() < 0.8 else self.characters
        other = pool[random.integers(len(pool))]
        first, second = (other, radical) if side else (radical, other)
        sequences = [
            (operator, *a, *b) for a in self.spellings[first] for b in self.spellings[second]
        ]
        views = [dict(self.bank.views[char]) for char in (first, second)]
        faces = sorted(views[0].keys() & views[1].keys())
        if not faces or not self.held_out.isdisjoint(sequences):
            return None
        face = faces[random.integers(len(faces))]
        parts = [crop_ink(Image.fromarray(self.bank.image((face, rows[face])))) for rows in views]
        if operator == "⿱":
            parts = [part.transpose(Image.Transpose.TRANSPOSE) for part in parts]
        glyph = _side_by_side(parts, self.bank.box, random)
        if operator == "⿱":
            glyph = glyph.transpose(Image.Transpose.TRANSPOSE)
        return np.asarray(fit(crop_ink(glyph), self.bank.size, self.bank.box)), sequences


def _side_by_side(parts: list[Image.Image], box: int, random: np.random.Generator) -> Image.Image:
    """Squeeze two parts into a square, each as wide and as tall as its strokes need."""
    # Strokes crossed by a typical row, and by a typical column.
    across, down = zip(*(_crossings(np.asarray(part) < 160) for part in parts), strict=True)
    need = (np.array(across) + 0.4) * random.uniform(0.85, 1.15, 2)
    gap = round(random.uniform(-0.04, 0.04) * box)
    left = round((box - gap) * np.clip(need[0] / need.sum(), 0.22, 0.75))
    canvas = Image.new("L", (box, box), 255)
    for part, x, width, strokes in zip(
        parts, (0, left + gap), (left, box - gap - left), down, strict=True
    ):
        height = min(part.height, round(box * min(1, random.uniform(0.25, 0.55) + 0.22 * strokes)))
        # Squeezing thins the strokes that run along the seam, so thicken them first.
        wide = Image.new("L", (part.width + 2, part.height), 255)
        wide.paste(part)
        for _ in range(min(2, round(part.width / width - 0.8))):
            wide = ImageChops.darker(wide, ImageChops.offset(wide, 1, 0))
        layer = Image.new("L", canvas.size, 255)
        squeezed = wide.resize((min(width, wide.width), height), Image.Resampling.LANCZOS)
        layer.paste(
            squeezed,
            (x + (width - squeezed.width) // 2, round((box - height) * random.uniform(0.3, 0.6))),
        )
        canvas = ImageChops.darker(canvas, layer)
    return canvas


def _crossings(ink: NDArray[np.bool_]) -> tuple[float, float]:
    starts = np.diff(np.pad(ink, 1).astype(np.int8), axis=1) > 0
    tops = np.diff(np.pad(ink, 1).astype(np.int8), axis=0) > 0
    return float(np.quantile(starts.sum(1), 0.75)), float(np.quantile(tops.sum(0), 0.75))
