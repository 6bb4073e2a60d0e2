"""The IDS model, with the model card's interface."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from crosscheck import Dictionary
from crosscheck.locate import find_dictionary
from crosscheck.reading import IdsCandidate
from models.beam import beam_search
from models.checkpoint import IdsCheckpoint
from models.device import fast_precision, find_device, freeze, stack
from models.folder import WeightsError, WeightsFolder
from models.ids_network import DecoderState
from models.normalise import crop_ink
from models.policy import OutputPolicy

_CANDIDATES = 5
_BEAM, _WIDE_BEAM = 5, 12
_BATCH = 64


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
        self._device = find_device(device)
        weights = WeightsFolder() if folder is None else WeightsFolder(Path(folder))
        checkpoints = [IdsCheckpoint.load(path) for path in weights.ids]
        self._vocabulary = checkpoints[0].vocabulary
        if any(
            checkpoint.vocabulary.tokens != self._vocabulary.tokens for checkpoint in checkpoints
        ):
            raise WeightsError(f"the IDS checkpoints in {weights.path} have different vocabularies")
        self._networks = [checkpoint.network for checkpoint in checkpoints]
        for network in self._networks:
            freeze(network, self._device)
        if not isinstance(dictionary, Dictionary):
            dictionary = find_dictionary(dictionary)
        counts = dict(zip(self._vocabulary.tokens, self._vocabulary.counts, strict=True))
        self._policy = OutputPolicy(dictionary, counts)

    def predict(self, images: Sequence[Image.Image]) -> list[list[dict[str, Any]]]:
        """Up to five candidates for each image, best first. A blank image raises `BadGlyph`.

        Each has ``ids``, ``canonical_log_mass``, ``mean_token_probability``,
        ``equivalent_raw_ids`` and ``valid``.
        """
        return [
            [asdict(c) | {"equivalent_raw_ids": list(c.equivalent_raw_ids)} for c in candidates]
            for start in range(0, len(images), _BATCH)
            for candidates in self._read(
                [crop_ink(image) for image in images[start : start + _BATCH]]
            )
        ]

    @torch.inference_mode()
    def _read(self, inks: Sequence[Image.Image]) -> list[tuple[IdsCandidate, ...]]:
        with fast_precision(self._device):
            states = [
                network.encode(stack(inks, network.architecture, self._device))
                for network in self._networks
            ]
        found = self._search(states, _BEAM)
        if short := [n for n, candidates in enumerate(found) if len(candidates) < _CANDIDATES]:
            rows = torch.tensor(short, device=self._device)
            wider = self._search([state.select(rows) for state in states], _WIDE_BEAM)
            for n, candidates in zip(short, wider, strict=True):
                found[n] = candidates
        return [tuple(candidates[:_CANDIDATES]) for candidates in found]

    def _search(self, states: Sequence[DecoderState], width: int) -> list[list[IdsCandidate]]:
        with fast_precision(self._device):
            hypotheses = beam_search(self._networks, states, self._vocabulary, width)
        return [self._policy.apply(own) for own in hypotheses]
