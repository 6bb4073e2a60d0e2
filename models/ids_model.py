"""The IDS model: from ink to at most five structures, by the model card's decoding."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from PIL import Image

from crosscheck import Dictionary
from crosscheck.reading import IdsCandidate
from models.beam import beam_search
from models.checkpoint import IdsCheckpoint
from models.device import fast_precision, find_device, freeze, stack
from models.folder import WeightsError, WeightsFolder
from models.ids_network import DecoderState
from models.policy import OutputPolicy

_CANDIDATES = 5
_BEAM, _WIDE_BEAM = 5, 12


class IdsModel:
    def __init__(self, weights: WeightsFolder, device: str, dictionary: Dictionary) -> None:
        self._device = find_device(device)
        checkpoints = [IdsCheckpoint.load(path) for path in weights.ids]
        self._vocabulary = checkpoints[0].vocabulary
        if any(
            checkpoint.vocabulary.tokens != self._vocabulary.tokens for checkpoint in checkpoints
        ):
            raise WeightsError(f"the IDS checkpoints in {weights.path} have different vocabularies")
        self._networks = [checkpoint.network for checkpoint in checkpoints]
        for network in self._networks:
            freeze(network, self._device)
        counts = dict(zip(self._vocabulary.tokens, self._vocabulary.counts, strict=True))
        self._policy = OutputPolicy(dictionary, counts)

    @torch.inference_mode()
    def read(self, inks: Sequence[Image.Image]) -> list[tuple[IdsCandidate, ...]]:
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
