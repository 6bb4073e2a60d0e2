"""The IDS model, with the model card's interface."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from crosscheck import Dictionary
from crosscheck.dictionary.locate import find_dictionary
from models.folder import WeightsFolder
from models.ids_model import IdsModel
from models.images.inputs import Ink, in_groups
from models.images.normalise import crop_ink


class Runner:
    """Predicts the structure of glyph images.

    `folder` holds one or more ``ids*.safetensors``; the default is the shipped weights.
    `dictionary` (a `Dictionary` or a path) serves only to respell and merge the candidates.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        device: str = "cpu",
        dictionary: Dictionary | str | os.PathLike[str] | None = None,
    ) -> None:
        if not isinstance(dictionary, Dictionary):
            dictionary = find_dictionary(dictionary)
        weights = WeightsFolder() if folder is None else WeightsFolder(Path(folder))
        self._model = IdsModel(weights, device, dictionary, exhaustive=True)

    def predict(self, images: Sequence[Image.Image]) -> list[list[dict[str, Any]]]:
        """Up to five candidates for each image, best first. A blank image raises `BadGlyph`.

        Each has ``ids``, ``canonical_log_mass``, ``mean_token_probability``,
        ``equivalent_raw_ids`` and ``valid``.
        """
        return [
            [asdict(c) | {"equivalent_raw_ids": list(c.equivalent_raw_ids)} for c in candidates]
            for group in in_groups(images)
            for candidates in self._model.read(
                [Ink(crop_ink(ImageOps.exif_transpose(i))) for i in group]
            )
        ]
