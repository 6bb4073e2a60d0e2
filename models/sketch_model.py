"""How like a glyph each of its candidate structures would look, without drawing any."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from crosscheck import Dictionary
from crosscheck.ids.notation import Node, parse
from crosscheck.verdicts.reading import Reading, Vector
from models.checkpoint import SketchCheckpoint


class SketchModel:
    """It is small, and always runs on the CPU."""

    def __init__(self, path: Path, dictionary: Dictionary) -> None:
        self._network, self._dictionary = SketchCheckpoint.load(path).network, dictionary

    @torch.inference_mode()
    def compare(self, readings: Sequence[Reading]) -> list[Reading]:
        """With their `sketches`. Their vectors must be those of the Unicode model that it imitates."""
        network = self._network
        trees = [parse(candidate.ids) for reading in readings for candidate in reading.ids]
        sketches = network([network.parts(tree, self._spelling) for tree in trees]).numpy()
        each = np.split(sketches, np.cumsum([len(reading.ids) for reading in readings[:-1]]))
        return [
            replace(reading, sketches=_cosines(its, reading.vector)) if reading.vector else reading
            for reading, its in zip(readings, each, strict=True)
        ]

    def _spelling(self, char: str) -> Node | None:
        sequence = char not in self._network.tokens and self._dictionary.sequence(char)
        return parse(sequence) if sequence else None


def _cosines(sketches: NDArray[np.float32], vector: Vector) -> tuple[float, ...]:
    glyph = np.frombuffer(vector.values, np.int8).astype(np.float32)
    return tuple(round(cosine, 4) for cosine in (sketches @ glyph / np.linalg.norm(glyph)).tolist())
