"""Both models on a batch of image files: bytes in, readings out."""

from __future__ import annotations

import logging
from collections.abc import Sequence

from crosscheck import Dictionary
from crosscheck.ids.notation import Node
from crosscheck.verdicts.fusion import Calibration
from crosscheck.verdicts.reading import Reading, Vector
from models.folder import ModelChoice, digest
from models.ids_model import IdsModel
from models.images.files import open_image
from models.images.inputs import Ink, in_groups
from models.images.normalise import BadGlyph, crop_ink
from models.published import PublishedIdsModel, PublishedUnicodeModel
from models.sign_model import SignModel
from models.sketch_model import SketchModel
from models.unicode_model import UnicodeModel, UnicodeResult

log = logging.getLogger(__name__)
_LARGEST_INK = 512
"""Larger ink is shrunk at once, so that a batch of large scans fits in memory."""


class ModelPair:
    def __init__(self, choice: ModelChoice, dictionary: Dictionary) -> None:
        weights, device = choice.weights, choice.device
        self._ids: IdsModel | PublishedIdsModel
        self._unicode: UnicodeModel | PublishedUnicodeModel
        if folder := choice.ids_model:
            self._ids = PublishedIdsModel(folder, device, choice.trust_code)
            files = sorted([*folder.glob("*.pt"), *folder.glob("*.json")])
        else:
            self._ids, files = IdsModel(weights, device, dictionary), weights.ids
        if folder := choice.unicode_model:
            self._unicode, sketches = PublishedUnicodeModel(folder), []
            files += [folder / "model.onnx"]
        else:
            self._unicode, sketches = UnicodeModel(weights.unicode, device), weights.sketches
            files += [weights.unicode, *sketches]
        self._sketches = SketchModel(sketches[0], dictionary) if sketches else None
        self._signs = SignModel(weights.signs, device, self._unicode.read)
        self._vector_weights = choice.vector_weights()
        self.version = models = digest(files)
        self.calibration: Calibration | None = None
        if choice.ids_model or choice.unicode_model:
            log.warning("confidences are not calibrated for the published checkpoints")
        if not choice.unicode_model:
            # Scores are cosines, which only the weights' own calibration can interpret.
            self.calibration = weights.calibration(
                weights.version() if choice.ids_model else models
            )
            # A database keeps one calibration for each version, and old readings need their own.
            self.version = digest([*files, weights.signs, weights.calibration_file])

    def read(self, files: Sequence[bytes]) -> list[Reading]:
        """A reading for each file. One that is no usable image gets a reading that says why."""
        prepared = [_ink(content) for content in files]
        readings = iter(self._read_inks([ink for ink in prepared if not isinstance(ink, Reading)]))
        return [ink if isinstance(ink, Reading) else next(readings) for ink in prepared]

    def vectors(self, files: Sequence[bytes]) -> list[Vector]:
        """Those of `read`, at a fraction of its cost. One that is no usable image has no values."""
        prepared = [_ink(content) for content in files]
        groups = in_groups([ink for ink in prepared if not isinstance(ink, Reading)])
        found = (vector for group in groups for vector in self._nearest(group)[1])
        empty = Vector(self._vector_weights, b"")
        return [empty if isinstance(ink, Reading) else next(found) or empty for ink in prepared]

    def alternatives(
        self, content: bytes, tree: Node, place: int, rivals: Sequence[Node]
    ) -> list[Node]:
        """As `IdsModel.alternatives`. The published model cannot be asked, and gives none."""
        if isinstance(ink := _ink(content), Reading) or isinstance(self._ids, PublishedIdsModel):
            return []
        return self._ids.alternatives(ink, tree, place, rivals)

    def _read_inks(self, inks: Sequence[Ink]) -> list[Reading]:
        if not inks:
            return []
        nearest, others, vectors = [], [], []
        for group in in_groups(inks):
            results, placed = self._nearest(group)
            nearest += results
            vectors += placed
            others += self._signs.read(group, results)
        offered, signs = zip(*nearest, strict=True)
        if isinstance(self._ids, PublishedIdsModel):
            structures = (beam for group in in_groups(inks) for beam in self._ids.read(group))
            found = list(zip(structures, offered, strict=True))
        else:
            found = self._ids.read_beside(inks, offered)
        readings = [
            Reading(*both, sign, text=other.text, picture=other.picture, vector=vector)
            for both, sign, other, vector in zip(found, signs, others, vectors, strict=True)
        ]
        return self._sketches.compare(readings) if self._sketches else readings

    def _nearest(self, inks: Sequence[Ink]) -> tuple[list[UnicodeResult], list[Vector | None]]:
        if isinstance(self._unicode, PublishedUnicodeModel):
            return self._unicode.read(inks), [None] * len(inks)
        results, vectors = self._unicode.read_with_vectors(inks)
        return results, [Vector(self._vector_weights, values) for values in vectors]


def _ink(content: bytes) -> Ink | Reading:
    try:
        ink = crop_ink(open_image(content))
    except BadGlyph as error:
        return Reading(problem=str(error))
    ink.thumbnail((_LARGEST_INK, _LARGEST_INK))
    return Ink(ink)
