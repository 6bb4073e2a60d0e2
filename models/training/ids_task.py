"""Training the IDS model with the marginal loss."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from crosscheck.dictionary.rows import Row
from crosscheck.dictionary.rows import Sequence as Spelling
from crosscheck.ids.notation import ARITY, Node
from models.checkpoint import IdsCheckpoint, Stage
from models.decoding.targets import Tokens, accepted
from models.decoding.vocabulary import Vocabulary
from models.device import fast_precision
from models.networks.ids_network import IdsNetwork
from models.training.data.augment import any_looks, augment
from models.training.data.bank import Bank
from models.training.data.compose import Composer
from models.training.data.pen import ink
from models.training.data.repertoire import is_held_out
from models.training.data.skeletons import Rivals, Skeletons
from models.training.marginal import Answers, marginal_loss
from models.training.recipe import Recipe

_EASY, _HARD = 0.35, 1.5
"""A character is drawn in proportion to `_EASY` plus its recent loss, up to `_HARD`."""
_WEAR = (1.3, 0.75, 0.85)
"""Of real, composed and written glyphs. A real one that is known by heart teaches nothing when clean."""
_HOPELESS = 5.0
"""Losses past this count for less: they come from glyphs that are illegible or wrongly cut."""
_COMMON, _SWAPPED = 0.25, 0.85
"""In handwriting, the share of glyphs that start as a common character, which the model is likeliest
to recall instead of reading, and the share of components that are given a new neighbour."""
_ALTERED = (0.45, 0.2, 0.35)
"""The shares of written glyphs that are left so, that have a component with one stroke more or less,
and that have a component replaced by one that the model confuses with it."""
_CONFUSED = 5
_REAL, _COMPOSED, _WRITTEN = range(3)


class _Example(NamedTuple):
    kind: int
    number: int
    """Of the character that it shows, or took a part from."""
    image: NDArray[np.uint8]
    sequences: list[Tokens]


class Batch(NamedTuple):
    sources: Tensor
    """A row of the examples' kinds, and a row of their numbers."""
    images: Tensor
    looks: Tensor
    answers: Answers


class IdsTask:
    def __init__(
        self,
        network: IdsNetwork,
        vocabulary: Vocabulary,
        bank: Bank,
        rows: Mapping[str, Row],
        recipe: Recipe,
        skeletons: Skeletons | None = None,
    ) -> None:
        self.rows, self.skeletons = rows, skeletons
        self.network, self.vocabulary, self.bank, self.recipe = network, vocabulary, bank, recipe
        known = vocabulary.numbers
        targets = {char: accepted(row, rows, known.__contains__) for char, row in rows.items()}
        self.composer = Composer(bank, rows, targets, vocabulary)
        if recipe.processes > 1:
            self.composer.study_all(recipe.processes)
        self.targets = {
            char: writable
            for char in bank.views
            if not is_held_out(char)
            if (writable := [t for t in targets.get(char, ()) if self._can_write(t)])
        }
        self.chars = list(self.targets)
        self._numbers = {char: number for number, char in enumerate(self.chars)}
        self._confused = confused_components(network, vocabulary)
        # Characters that many typefaces have are the only source of most styles.
        variety = [len(bank.views[char]) ** 0.5 for char in self.chars]
        lending = self.composer.chances(self.chars)
        # Rows for a character as itself, as a part of a composed glyph, and of a written one.
        self.priors = torch.tensor([variety, lending, lending]).float()
        self.memory = torch.full_like(self.priors, _HARD / 2)

    def _can_write(self, tokens: Sequence[str]) -> bool:
        fits = len(tokens) <= self.network.architecture.max_length
        return fits and all(token in self.vocabulary.numbers for token in tokens)

    def draw(self, count: int, random: np.random.Generator) -> Batch:
        recipe = self.recipe
        examples = list(islice(self._written(count, random), round(count * recipe.written)))
        examples += self._composed(round((count - len(examples)) * recipe.composed), random)
        examples += self._real(count - len(examples), random)
        kinds, numbers, images, targets = zip(*examples, strict=True)

        worn = torch.tensor(_WEAR)[list(kinds), None] * torch.tensor(recipe.wear)
        return Batch(
            torch.tensor([kinds, numbers]),
            torch.from_numpy(np.stack(images)),
            any_looks(worn),
            Answers.of([list(map(self.vocabulary.encode, sequences)) for sequences in targets]),
        )

    def loss(self, batch: Batch) -> Tensor:
        device = self.network.token_bias.device
        pixels = augment(batch.images.to(device), batch.looks)
        with fast_precision(device):
            losses = marginal_loss(self.network, self.network.encode(pixels), batch.answers)
        kinds, numbers = batch.sources
        recent = losses.detach().cpu().clamp(0, _HARD)
        self.memory[kinds, numbers] = self.memory[kinds, numbers].lerp(recent, 0.4)
        return (losses / _HOPELESS).log1p().mean() * _HOPELESS

    def _pick(self, kind: int, count: int, random: np.random.Generator) -> list[int]:
        ends = (self.priors[kind] * (_EASY + self.memory[kind])).double().cumsum(0).numpy()
        return list(map(int, ends.searchsorted(random.random(count) * ends[-1])))

    def _real(self, count: int, random: np.random.Generator) -> Iterator[_Example]:
        for number in self._pick(_REAL, count, random):
            views = self.bank.views[char := self.chars[number]]
            image = self.bank.image(views[random.integers(len(views))])
            yield _Example(_REAL, number, image, self.targets[char])

    def _composed(self, count: int, random: np.random.Generator) -> Iterator[_Example]:
        """Not every draw makes a glyph, so there may be fewer than `count`."""
        made = (
            _Example(_COMPOSED, number, np.invert(glyph.ink), glyph.sequences)
            for number in self._pick(_COMPOSED, 2 * count, random)
            if (glyph := self.composer.compose(self.chars[number], random))
            and all(map(self._can_write, glyph.sequences))
        )
        return islice(made, count)

    def _written(self, tries: int, random: np.random.Generator) -> Iterator[_Example]:
        if not (skeletons := self.skeletons):
            return
        is_token = self.vocabulary.numbers.__contains__
        alterations: list[Rivals] = [{}, skeletons.twins, self._confused]
        for number in self._pick(_WRITTEN, tries, random):
            tree = Node(char := self.chars[number])
            if random.random() < _COMMON:
                tree = skeletons.any_common(random)
                if (number := self._numbers.get(tree.head, -1)) < 0:
                    continue
            elif self.composer.is_component(char) and random.random() < _SWAPPED:
                tree = skeletons.swap(tree, random)
            if rivals := alterations[random.choice(len(alterations), p=_ALTERED)]:
                tree = skeletons.alter(tree, rivals, random) or tree
            if tree.children:
                sequences = accepted(Row("", (Spelling(tree),)), self.rows, is_token)
                if self.composer.spells_held_out(sequences):
                    continue
            else:
                sequences = self.targets.get(tree.head, [])
            writable = [tokens for tokens in sequences if self._can_write(tokens)]
            if writable and (skeleton := skeletons.write(tree, random)):
                image = ink(skeleton, self.bank.size, self.bank.box, random)
                yield _Example(_WRITTEN, number, image, writable)

    def save(self, path: Path, stages: list[Stage]) -> None:
        IdsCheckpoint(self.network, self.vocabulary, stages).save(path)


def confused_components(network: IdsNetwork, vocabulary: Vocabulary) -> Rivals:
    """The head is tied, so components that the model takes for each other have like embeddings."""
    components = [Node(t) for t in vocabulary.tokens if len(t) == 1 and t not in ARITY]
    rows = [vocabulary.numbers[node.head] for node in components]
    embeddings = network.token_embedding.detach()[rows]
    directions = F.normalize(embeddings - embeddings.mean(0))
    likeness = (directions @ directions.T).fill_diagonal_(-1)
    nearest = likeness.topk(min(_CONFUSED, len(rows) - 1)).indices.tolist()
    return {
        node: [components[n] for n in near] for node, near in zip(components, nearest, strict=True)
    }
