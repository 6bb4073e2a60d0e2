"""Training the IDS model with the marginal loss."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from crosscheck.rows import Row
from models.checkpoint import IdsCheckpoint, Stage
from models.device import fast_precision
from models.ids_network import DecoderState, IdsNetwork
from models.training.augment import augment
from models.training.bank import Bank
from models.training.compose import Composer
from models.training.recipe import Recipe
from models.training.repertoire import is_held_out
from models.training.targets import accepted
from models.vocabulary import BOS, PAD, SPECIALS, Vocabulary

_LENGTH_GROUPS = (3, 5, 9)
_EASY, _HARD = 0.35, 1.5
"""A character is drawn in proportion to `_EASY` plus its recent loss, up to `_HARD`."""


class IdsTask:
    def __init__(
        self,
        network: IdsNetwork,
        vocabulary: Vocabulary,
        bank: Bank,
        rows: Mapping[str, Row],
        recipe: Recipe,
    ) -> None:
        self.network, self.vocabulary, self.bank, self.recipe = network, vocabulary, bank, recipe
        known = vocabulary.numbers
        targets = {char: accepted(row, rows, known.__contains__) for char, row in rows.items()}
        self.composer = Composer(bank, rows, targets, vocabulary)
        self.targets = {
            char: writable
            for char in bank.views
            if not is_held_out(char)
            if (writable := [t for t in targets.get(char, ()) if self._can_write(t)])
        }
        self.chars = list(self.targets)
        # Characters that many typefaces have are the only source of most styles.
        self.variety = torch.tensor([len(bank.views[char]) for char in self.chars]).sqrt()
        self.memory = torch.full((len(self.chars),), _HARD / 2)

    def _can_write(self, tokens: Sequence[str]) -> bool:
        fits = len(tokens) <= self.network.architecture.max_length
        return fits and all(token in self.vocabulary.numbers for token in tokens)

    def loss(self, random: np.random.Generator) -> Tensor:
        recipe, device = self.recipe, self.network.token_bias.device
        drawn = (
            self.composer.compose(random) for _ in range(round(recipe.batch * recipe.composed))
        )
        composed = [pair for pair in drawn if pair and all(map(self._can_write, pair[1]))]
        chances = self.variety * (_EASY + self.memory)
        chosen = torch.multinomial(chances, recipe.batch - len(composed), replacement=True)
        real = []
        for char in map(self.chars.__getitem__, chosen.tolist()):
            views = self.bank.views[char]
            real.append((self.bank.image(views[random.integers(len(views))]), self.targets[char]))
        images, targets = zip(*real, *composed, strict=True)

        shares = torch.tensor([1 - recipe.small - recipe.scanned, recipe.small, recipe.scanned])
        looks = torch.multinomial(shares, recipe.batch, replacement=True)
        pixels = augment(torch.from_numpy(np.stack(images)).to(device), looks.to(device))
        with fast_precision(device):
            numbered = [list(map(self.vocabulary.encode, sequences)) for sequences in targets]
            losses = marginal_loss(self.network, self.network.encode(pixels), numbered)
        recent = losses[: len(chosen)].detach().cpu().clamp(0, _HARD)
        self.memory[chosen] = self.memory[chosen].lerp(recent, 0.5)
        return losses.mean()

    def save(self, path: Path, stages: list[Stage]) -> None:
        IdsCheckpoint(self.network, self.vocabulary, stages).save(path)


def marginal_loss(
    network: IdsNetwork, state: DecoderState, targets: Sequence[Sequence[tuple[int, ...]]]
) -> Tensor:
    """For each image, minus the log of the summed probability of its accepted sequences.

    The grammar forces ``<EOS>`` once a tree is whole, so it is neither predicted nor scored.
    """
    device = network.token_bias.device
    lengths, images, places, sequences = zip(
        *sorted(
            (len(tokens), image, place, tokens)
            for image, own in enumerate(targets)
            for place, tokens in enumerate(own)
        ),
        strict=True,
    )
    rows = torch.tensor(images, device=device)
    tokens = pad_sequence([torch.tensor((BOS, *s)) for s in sequences], True, PAD).to(device)
    # Most sequences have three tokens and a few have thirty, so like lengths are decoded together.
    sizes = np.unique(np.searchsorted(_LENGTH_GROUPS, lengths), return_counts=True)[1].tolist()
    memory = [
        zip(k.split(sizes), v.split(sizes), strict=True) for k, v in state.select(rows).memory
    ]
    totals = []
    for group, *own_memory in zip(tokens.split(sizes), *memory, strict=True):
        group = group[:, : int(group[-1].count_nonzero())]
        logits, _ = network.decode(group[:, :-1], DecoderState(own_memory))
        wanted = group[:, 1:, None]
        log_p = logits[..., len(SPECIALS) :].float().log_softmax(-1)
        log_p = log_p.gather(-1, (wanted - len(SPECIALS)).clamp(min=0))
        totals.append((log_p * (wanted != PAD)).sum((1, 2)))
    scores = torch.full((len(targets), max(places) + 1), -torch.inf, device=device)
    scores[rows, torch.tensor(places, device=device)] = torch.cat(totals)
    return -scores.logsumexp(1)
