"""The IDS model: from ink to at most five structures, by the model card's decoding."""

from __future__ import annotations

from collections.abc import Sequence
from math import exp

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
_SETTLED = 0.99
"""Candidates that hold this much of the probability leave little for a wider beam to find."""


class IdsModel:
    """Unless `exhaustive`, a short list that is settled is left short, which halves the time."""

    def __init__(
        self, weights: WeightsFolder, device: str, dictionary: Dictionary, exhaustive: bool = False
    ) -> None:
        self._exhaustive = exhaustive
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
        if short := [n for n, candidates in enumerate(found) if self._is_short(candidates)]:
            rows = torch.tensor(short, device=self._device)
            wider = self._search([state.select(rows) for state in states], _WIDE_BEAM)
            for n, candidates in zip(short, wider, strict=True):
                found[n] = candidates
        return [tuple(candidates[:_CANDIDATES]) for candidates in found]

    def _is_short(self, candidates: Sequence[IdsCandidate]) -> bool:
        mass = sum(exp(candidate.canonical_log_mass) for candidate in candidates)
        return len(candidates) < _CANDIDATES and (self._exhaustive or mass < _SETTLED)

    def _search(self, states: Sequence[DecoderState], width: int) -> list[list[IdsCandidate]]:
        with fast_precision(self._device):
            hypotheses = beam_search(self._networks, states, self._vocabulary, width)
        return [self._policy.apply(own) for own in hypotheses]
