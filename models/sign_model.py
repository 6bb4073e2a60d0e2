"""What a glyph is if it is not a Han character: Zhuyin, an IDS operator, a framed label or a picture."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch

from crosscheck.verdicts.reading import CharCandidate
from models.checkpoint import SignCheckpoint
from models.device import fast_precision, find_device, freeze
from models.images.frames import unframed
from models.images.inputs import Ink, positions, stack
from models.images.normalise import BadGlyph
from models.networks.sign_network import BOXED, CIRCLED, KINDS, SIGN, SLOTS, ZHUYIN
from models.unicode_model import UnicodeResult

_POSSIBLE = 0.05
"""A glyph that is less likely than this to be a sign is taken for Han, and gets no text."""
_PREFER_HAN = 0.02
"""Inside a frame, 力 is likelier than カ."""
_KNOWN_SIGN = 0.8
"""A glyph with this cosine to a sign is no picture, although hiragana curve as seal script does."""

Reader = Callable[[Sequence[Ink]], list[UnicodeResult]]


class NotHan(NamedTuple):
    text: CharCandidate | None = None
    """With the probability that the glyph is a sign."""
    picture: float = 0.0
    """The probability that it is seal script, a rubbing or a drawing."""


class SignModel:
    def __init__(self, path: Path, device: str, read: Reader) -> None:
        """`read` is the Unicode model, which reads what stands inside a frame."""
        self._device, self._read = find_device(device), read
        self._network = SignCheckpoint.load(path).network
        freeze(self._network, self._device)

    @torch.inference_mode()
    def read(self, inks: Sequence[Ink], nearest: Sequence[UnicodeResult]) -> list[NotHan]:
        """`nearest` is for each whole glyph."""
        pixels = stack(inks, self._network.architecture, self._device)
        chances = 1 - self._probabilities([pixels])[0][:, 0]
        found = [NotHan()] * len(inks)
        if possible := (chances >= _POSSIBLE).nonzero()[:, 0].tolist():
            slots = self._probabilities(positions(pixels[possible], self._network.architecture))
            for row, n in enumerate(possible):
                signs, picture = slots[0][row, 1:-1], float(slots[0][row, -1])
                if (known := nearest[n][1]) and known.score >= _KNOWN_SIGN:
                    signs[KINDS.index(SIGN) - 1] += picture
                    picture = 0.0
                kind, chance = KINDS[1 + int(signs.argmax())], round(float(signs.sum()), 4)
                parts = [
                    choices[int(p[row].argmax())] for choices, p in zip(SLOTS, slots, strict=True)
                ]
                text = chance >= _POSSIBLE and self._text(kind, parts[1:], inks[n], nearest[n])
                found[n] = NotHan(CharCandidate(text, chance) if text else None, round(picture, 3))
        return found

    def _probabilities(self, looks: Sequence[torch.Tensor]) -> list[torch.Tensor]:
        with fast_precision(self._device):
            each = [self._network(look) for look in looks]
        return [torch.stack(slot).softmax(-1).mean(0).cpu() for slot in zip(*each, strict=True)]

    def _text(self, kind: str, parts: list[str], ink: Ink, whole: UnicodeResult) -> str:
        sign = whole[1].char if whole[1] else ""
        if kind == ZHUYIN:
            *letters, beside, dot = parts
            return "".join(letters) + beside + dot * ("ㆴ" <= beside <= "ㆷ")
        if kind not in (BOXED, CIRCLED):
            return sign if kind == SIGN else kind
        try:
            ((han, *_), other), *_ = self._read([Ink(unframed(ink.image, kind == CIRCLED))])
        except (BadGlyph, ValueError):
            return sign or "□"
        inner = other if other and other.score > han.score + _PREFER_HAN else han
        # Unicode has some circled characters whole, such as ⑫ and ㊙.
        is_whole = kind == CIRCLED and whole[1] and whole[1].score > inner.score - 0.1
        encloses = len(sign) == 1 and "CIRCLED" in unicodedata.name(sign, "")
        return sign if is_whole and encloses else inner.char
