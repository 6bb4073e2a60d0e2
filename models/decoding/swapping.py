"""What the IDS model would write in one place of an IDS, with the rest held fixed."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from models.decoding.vocabulary import BOS, PAD, SPECIALS, Numbers, Vocabulary
from models.networks.ids_network import DecoderState, IdsNetwork

_TRIED = 40
"""Components that are proposed for a place, each of which is then scored in the whole IDS."""
_WIDTH, _LONGEST = 10, 5
"""Of the beam that proposes compounds."""


class Swapper:
    """For one image. The likeliest start is not the likeliest whole, so proposals are scored again."""

    def __init__(self, network: IdsNetwork, state: DecoderState, vocabulary: Vocabulary) -> None:
        self._network, self._state, self._vocabulary = network, state, vocabulary

    def proposals(self, before: Numbers) -> list[Numbers]:
        arities = self._vocabulary.arities
        found: list[tuple[float, Numbers]] = []
        beam: list[tuple[float, Numbers, int]] = [(0.0, (), 1)]
        while beam:
            steps = self._log_probabilities([before + part for _, part, _ in beam])[:, -1]
            steps[:, : len(SPECIALS)] = -torch.inf
            best = steps.topk(min(_TRIED, len(arities) - len(SPECIALS)))
            grown = [
                (score + gain, (*part, token), slots + int(arities[token]) - 1)
                for (score, part, slots), gains, tokens in zip(
                    beam, best.values.tolist(), best.indices.tolist(), strict=True
                )
                for gain, token in zip(gains, tokens, strict=True)
            ]
            found += [(score, part) for score, part, slots in grown if not slots]
            going = [
                (score, part, slots)
                for score, part, slots in grown
                if 0 < slots <= _LONGEST - len(part)
            ]
            beam = sorted(going, reverse=True)[:_WIDTH]
        parts = [part for _, part in sorted(found, reverse=True)]
        compounds = [part for part in parts if part[1:]]
        return [part for part in parts if not part[1:]] + compounds[: _TRIED // 2]

    def scores(self, sequences: Sequence[Numbers]) -> list[float]:
        """The log-probability of each whole sequence."""
        longest = max(map(len, sequences))
        padded = [tokens + (PAD,) * (longest - len(tokens)) for tokens in sequences]
        steps = self._log_probabilities([row[:-1] for row in padded])
        tokens = torch.tensor(padded)
        gains = steps.gather(2, tokens[..., None])[..., 0]
        return list(gains.where(tokens != PAD, 0).sum(1).tolist())

    def _log_probabilities(self, sequences: Sequence[Numbers]) -> Tensor:
        device = self._state.memory[0][0].device
        tokens = torch.tensor([(BOS, *sequence) for sequence in sequences], device=device)
        logits, _ = self._network.decode(tokens, self._state)  # The one image's keys are broadcast.
        return F.log_softmax(logits.float(), -1).cpu()
