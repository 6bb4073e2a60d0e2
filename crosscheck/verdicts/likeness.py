"""How likely two glyphs are to show one character. It has no part in a verdict.

A cosine alone cannot say, since different characters in a clean font lie closer than two scans of one.
So it is weighed against how near each glyph lies to any encoded character, and against their readings.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from crosscheck.ids.notation import ARITY
from crosscheck.verdicts.fusion import Suggestion
from crosscheck.verdicts.reading import Reading

LEAST_COSINE = 0.35
"""Glyphs that lie further apart are not compared."""
WEIGHTS = {
    "bias": -0.4,
    "cosine": 9.49,
    "score": -11.22,
    "shared": 4.43,
    "clash": -2.29,
    "parts": 1.73,
}
"""Of a logistic regression, which ``python -m tests.benchmarks.likeness`` fits to glyphs from fonts."""


@dataclass(frozen=True)
class Look:
    """As much of a glyph's result as is compared."""

    score: float
    """The cosine of its nearest character or sign."""
    answers: dict[str, float]
    """The probability of each suggestion, by its character or else its IDS, the likeliest first."""
    parts: Counter[str]
    """Of all the IDS that were read, the share that has each component."""
    is_sign: bool
    """Whether it was read as something that is not Han."""

    @classmethod
    def of(cls, reading: Reading, suggestions: Sequence[Suggestion], is_sign: bool = False) -> Look:
        answers, parts = dict[str, float](), Counter[str]()
        for each in suggestions:
            answers.setdefault(each.char or each.ids, each.probability)
        for candidate in reading.ids:
            parts.update(set(candidate.ids).difference(ARITY))
        scores = (each.score for each in (*reading.unicode[:1], reading.sign) if each)
        return cls(max(scores, default=0.0), answers, parts, is_sign)


def features(cosine: float, one: Look, other: Look) -> dict[str, float]:
    (first, sure), (rival, rival_sure) = (
        next(iter(look.answers.items()), ("", 0.0)) for look in (one, other)
    )
    shared = sum(math.sqrt(p * other.answers.get(key, 0)) for key, p in one.answers.items())
    return {
        "bias": 1.0,
        "cosine": cosine,
        "score": (one.score + other.score) / 2,
        "shared": math.sqrt(shared),
        "clash": sure * rival_sure * (first != rival),
        "parts": (one.parts & other.parts).total() / max((one.parts | other.parts).total(), 1),
    }


def likeness(cosine: float, one: Look, other: Look) -> float:
    if one.is_sign and other.is_sign:  # Their vectors cannot tell ㄅㄚˊ from ㄅㄚˇ.
        return 0.0
    logit = sum(WEIGHTS[name] * value for name, value in features(cosine, one, other).items())
    return 1 / (1 + math.exp(-logit))
