"""Training the network that tells signs and pictures from Han characters."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.nn import functional as F

from crosscheck.ids.notation import ARITY, Node
from crosscheck.ids.unicode import is_unified
from models.checkpoint import SignCheckpoint, Stage
from models.device import fast_precision
from models.images.normalise import BadGlyph, crop_ink, normalise
from models.networks.sign_network import (
    BOXED,
    CIRCLED,
    HAN,
    KINDS,
    PICTURE,
    SIGN,
    SLOTS,
    ZHUYIN,
    SignNetwork,
)
from models.training.data.augment import any_looks, augment
from models.training.data.bank import Bank
from models.training.data.pen import ENGRAVING, WRITING, ink
from models.training.data.picture_drawing import ancient, rubbing
from models.training.data.sign_drawing import Random, column, label, pick, syllable
from models.training.data.skeletons import Skeletons
from models.training.recipe import Recipe

_SHARES = {
    HAN: 0.38,
    ZHUYIN: 0.27,
    PICTURE: 0.17,
    BOXED: 0.08,
    CIRCLED: 0.03,
    SIGN: 0.04,
    "operator": 0.03,
}
_DRAWINGS, _RUBBINGS = 0.25, 0.1
"""Of the pictures. The rest are ancient script."""
_ENGRAVED = 0.25
"""Of the written Han characters, so that an even line does not make a picture."""
_BITMAPS = 0.15
"""Of the other Han characters, those from a bitmap font. Its dense glyphs have even lines too."""
_IGNORED = -100
_ENCLOSED = (range(0x2460, 0x2500), range(0x2776, 0x2780), range(0x3220, 0x3300))


class Batch(NamedTuple):
    images: Tensor
    looks: Tensor
    answers: Tensor


class Banks(NamedTuple):
    labels: Bank
    operators: Bank
    drawings: Bank


class SignTask:
    def __init__(
        self,
        network: SignNetwork,
        banks: Banks,
        lines: Mapping[str, str],
        recipe: Recipe,
        skeletons: Skeletons | None = None,
    ) -> None:
        """`lines` are the dictionary's rows."""
        self.network, self.recipe, self._skeletons = network, recipe, skeletons
        self.bank, self._operators, self._drawings = banks
        self._pictorial = list(self._drawings.views)
        self.memory = torch.zeros(1)
        han = list(filter(is_unified, self.bank.views))
        most = max(len(self.bank.views[char]) for char in han)
        self._common = [char for char in han if len(self.bank.views[char]) >= most / 2]

        def starting(chars: list[str], *starts: str) -> list[str]:
            found = [c for c in chars if lines.get(c, "").partition("\t")[2].startswith(starts)]
            return found or chars

        # Most are those that could be taken for a frame or a column.
        self._han = [
            han,
            self._common,
            starting(han, "⿴", "⿵", "⿷", "⿶"),
            starting(self._common, "⿴", "⿵", "⿷", "⿻", "#", "{"),
            starting(self._common, "⿴囗"),
            starting(han, "⿱", "⿳"),
        ]
        faces = zip(self.bank.faces, self.bank.labels, strict=True)
        self._bitmaps = [
            (number, row)
            for number, (face, labels) in enumerate(faces)
            if face.is_bitmap
            for row, char in enumerate(labels)
            if is_unified(char)
        ]
        self._signs = [
            sign
            for sign in self.bank.views
            if len(sign) == 1
            and not is_unified(sign)
            and not any(ord(sign) in r for r in _ENCLOSED)
        ] or han
        self._inside = [
            self._common,
            starting(self._common, "⿻", "#", "{", "⿱"),
            [sign for sign in self._signs if sign.isalnum()] or han,
        ]

    def draw(self, count: int, random: Random) -> Batch:
        made: list[tuple[NDArray[np.uint8], list[int]]] = []
        while len(made) < count:
            with suppress(BadGlyph, KeyError):  # Too faint, or no font has one of its letters.
                kind = str(random.choice(list(_SHARES), p=list(_SHARES.values())))
                image, answers = self._example(kind, random)
                numbers = [slot.index(answer) for slot, answer in zip(SLOTS, answers, strict=False)]
                made.append((image, numbers + [_IGNORED] * (len(SLOTS) - len(numbers))))
        images, wanted = zip(*made, strict=True)
        worn = torch.tensor(self.recipe.wear)
        # Labels were made small when they were drawn, and a column's letters are small already.
        wear = [1.0 if KINDS[kind] in (HAN, PICTURE) else 0.3 for kind, *_ in wanted]
        shares = worn * torch.tensor(wear)[:, None]
        return Batch(torch.from_numpy(np.stack(images)), any_looks(shares), torch.tensor(wanted))

    def loss(self, batch: Batch) -> Tensor:
        device = self.network.place_embedding.device
        pixels, answers = augment(batch.images.to(device), batch.looks), batch.answers.to(device)
        with fast_precision(device):
            logits = self.network(pixels)
        losses = (
            F.cross_entropy(slot, answers[:, n], reduction="sum") for n, slot in enumerate(logits)
        )
        return torch.stack(list(losses)).sum() / len(answers)

    def save(self, path: Path, stages: list[Stage]) -> None:
        SignCheckpoint(self.network, stages).save(path)

    def _example(self, kind: str, random: Random) -> tuple[NDArray[np.uint8], tuple[str, ...]]:
        if kind == HAN:
            return self._character(random), (HAN,)
        if kind == PICTURE:
            return self._picture(random), (PICTURE,)
        if kind == SIGN:
            return _any_image(self.bank, pick(self._signs, random), random), (SIGN,)
        if kind not in (ZHUYIN, BOXED, CIRCLED):
            return _any_image(self._operators, sign := pick(list(ARITY), random), random), (sign,)

        def cropped(text: str) -> Image.Image:
            return crop_ink(Image.fromarray(_any_image(self.bank, text, random)))

        if kind == ZHUYIN:
            drawn, answers = column(parts := syllable(random), cropped, random), (kind, *parts)
        else:
            text = pick(self._inside[random.integers(len(self._inside))], random)
            drawn, answers = label(cropped(text), kind == CIRCLED, random), (kind,)  # type: ignore[assignment]
        return np.asarray(normalise(drawn, self.bank.size, self.bank.box)), answers

    def _character(self, random: Random) -> NDArray[np.uint8]:
        char = pick(self._han[random.integers(len(self._han))], random)
        is_written = random.random() < self.recipe.written
        if (
            is_written
            and self._skeletons
            and (written := self._skeletons.write(Node(char), random))
        ):
            tools = ENGRAVING if random.random() < _ENGRAVED else WRITING
            return ink(written, self.bank.size, self.bank.box, random, tools)
        if self._bitmaps and random.random() < _BITMAPS:
            return self.bank.image(self._bitmaps[random.integers(len(self._bitmaps))])
        return _any_image(self.bank, char, random)

    def _picture(self, random: Random) -> NDArray[np.uint8]:
        kind, size, box = random.random(), self.bank.size, self.bank.box
        if kind < _RUBBINGS / 2:
            return rubbing(self._character(random), box, random)
        if kind > 1 - _DRAWINGS and self._pictorial:
            return _any_image(self._drawings, pick(self._pictorial, random), random)
        form = ink(ancient(self._skeletons, random), size, box, random, ENGRAVING)
        return rubbing(form, box, random) if kind < _RUBBINGS else form


def _any_image(bank: Bank, text: str, random: Random) -> NDArray[np.uint8]:
    views = bank.views[text]
    return bank.image(views[random.integers(len(views))])
