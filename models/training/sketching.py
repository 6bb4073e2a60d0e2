"""Teach the sketch network the Unicode model's prototypes, from their characters' sequences."""

from __future__ import annotations

import logging
import random
import time
from collections.abc import Mapping, Sequence

import torch
from torch.nn import functional as F

from crosscheck.dictionary.rows import Row
from crosscheck.ids.notation import Node
from models.checkpoint import SketchCheckpoint, UnicodeCheckpoint
from models.networks.sketch_network import Parts, SketchNetwork
from models.training.data.repertoire import is_held_out
from models.training.optimiser import Optimiser
from models.training.recipe import Recipe

log = logging.getLogger(__name__)
_PASSES, _BATCH, _RATE = 30, 1024, 6e-3
_SPELLINGS = 5
_WRITTEN_OUT = 0.15
"""The share of components that are given in their own parts, as the IDS model may write them."""


def train_sketches(
    unicode: UnicodeCheckpoint, tokens: Sequence[str], rows: Mapping[str, Row], seed: int
) -> SketchCheckpoint:
    """It never sees the held-out characters, which stand for unencoded ones in the calibration."""
    torch.manual_seed(seed)
    chance, start = random.Random(seed), time.process_time()
    network = SketchNetwork(tokens, unicode.prototypes.shape[1])
    taught = {n: c for n, c in enumerate(unicode.labels) if c in rows and not is_held_out(c)}
    spellings = {n: _spellings(network, char, rows, chance) for n, char in taught.items()}
    recipe = Recipe(1 + _PASSES * len(taught) // _BATCH, _BATCH, rate=_RATE)
    optimiser, numbers = Optimiser(network), list(taught)
    for step in range(recipe.steps):
        chosen = chance.choices(numbers, k=recipe.batch)
        sketches = network([chance.choice(spellings[n]) for n in chosen])
        cosine = F.cosine_similarity(sketches, unicode.prototypes[chosen].float()).mean()
        (-cosine).backward()
        optimiser.step(recipe.rate_at(step))
        if step % 500 == 499:
            log.info("sketches, step %d of %d: cosine %.3f", step + 1, recipe.steps, cosine.item())
    seconds = round(time.process_time() - start, 1)
    return SketchCheckpoint(
        network, [{"steps": recipe.steps, "seed": seed, "core_seconds": seconds}]
    )


def _spellings(
    network: SketchNetwork, char: str, rows: Mapping[str, Row], chance: random.Random
) -> list[Parts]:
    def spell(part: str) -> Node | None:
        stays = part not in rows or (part in network.tokens and chance.random() > _WRITTEN_OUT)
        return None if stays else chance.choice(rows[part].primary).tree

    return [network.parts(Node(char), spell) for _ in range(_SPELLINGS)]
