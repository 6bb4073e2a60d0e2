"""Fuse two models' candidates into one ranked list, with probabilities.

The answers compete in a softmax (a conditional logit): each encoded character that either model
points to, each IDS that describes no encoded character, and "none of these".
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from crosscheck.dictionary import Dictionary
from crosscheck.notation import parse
from crosscheck.reading import Reading
from crosscheck.spelling import respell

Calibration = Mapping[str, float]
"""A weight for each feature, fitted to one pair of models by ``gaiji train calibration``."""

_FLOOR = 1e-4
"""The IDS mass credited to every character. A candidate with less says nothing."""
_MARGIN_CAP = 0.15
_LISTED, _LISTED_UNENCODED = 5, 2
"""Even for an unencoded glyph, an editor wants to see the nearest characters."""


@dataclass(frozen=True)
class Suggestion:
    """An encoded character and an IDS for it; or, without `char`, the IDS of an unencoded one."""

    char: str
    ids: str
    probability: float


@dataclass(frozen=True)
class Option:
    """An answer before it is scored. The one with neither character nor IDS is "none of these"."""

    char: str
    ids: str
    features: dict[str, float]


def options(reading: Reading, dictionary: Dictionary, hidden: Collection[str] = ()) -> list[Option]:
    """`hidden` characters count as unencoded, which is how calibration makes such examples."""
    scores = {candidate.char: candidate.score for candidate in reading.unicode}
    best, *lower = scores.values() or [0.0]
    margin = min(best - max(lower, default=0.0), _MARGIN_CAP)
    mass: dict[str, float] = defaultdict(float)
    spelling: dict[str, str] = {}
    loose: set[str] = set()
    unencoded = []
    likely = [c for c in reading.ids if c.canonical_log_mass > math.log(_FLOOR)] or reading.ids[:1]
    for candidate in likely:
        match, share = (
            dictionary.match(parse(candidate.ids)),
            math.exp(candidate.canonical_log_mass),
        )
        for char in (described := sorted(match.described.difference(hidden))):
            mass[char] += share
            spelling.setdefault(char, candidate.ids)
        if not described:
            unencoded.append((candidate, share))
            loose |= match.chars.difference(hidden) if share > 0.1 else set()

    first_mass = math.exp(reading.ids[0].canonical_log_mass) if reading.ids else 0.0
    sharpness = _sharpness(first_mass)
    found = []
    for char in dict.fromkeys([*scores, *mass, *sorted(loose)]):
        score, is_first = (
            scores.get(char, min(scores.values(), default=0.0)),
            scores.get(char) == best,
        )
        features = {
            "score": score,
            "score_gap": score - best,
            "log_score": math.log(max(scores.get(char, 0.0), _FLOOR)),
            "unlisted": float(char not in scores),
            "margin": margin * is_first,
            # A sure IDS means a clean image, and on a clean image a low score means another character.
            "score_if_clean": (score - 0.9) * sharpness,
            "described": float(char in spelling),
            "loosely_described": float(char in loose and char not in spelling),
            "log_mass": math.log(mass[char] + _FLOOR),
            "sharpness": _sharpness(mass[char]),
        }
        found.append(Option(char, spelling.get(char, ""), features))
    for candidate, share in unencoded:
        features = {
            "unencoded": 1.0,
            "unencoded_log_mass": math.log(share + _FLOOR),
            "unencoded_sharpness": _sharpness(share),
        }
        found.append(Option("", candidate.ids, features))
    sign_lead = max((reading.sign.score if reading.sign else 0.0) - best + 0.05, 0.0)
    return [
        *found,
        Option("", "", {"none": 1.0, "none_sharpness": sharpness, "none_sign": sign_lead}),
    ]


def suggest(
    reading: Reading, dictionary: Dictionary, calibration: Calibration | None
) -> tuple[Suggestion, ...]:
    """The likeliest answers. What their probabilities leave over is the chance that none is right."""
    found = options(reading, dictionary)
    weights = calibration or _UNCALIBRATED
    logits = [sum(weights.get(k, 0.0) * v for k, v in option.features.items()) for option in found]
    odds = [math.exp(logit - max(logits)) for logit in logits]
    ranked = sorted(zip(odds, found, strict=True), key=lambda pair: -pair[0])
    unencoded = [option for _, option in ranked if option.ids and not option.char][
        :_LISTED_UNENCODED
    ]
    listed = [(odd, option) for odd, option in ranked if option.char or option in unencoded][
        :_LISTED
    ]
    return tuple(
        Suggestion(
            option.char,
            respell(dictionary, option.ids, option.char)
            if option.ids
            else dictionary.sequence(option.char),
            round(odd / sum(odds), 5),
        )
        for odd, option in listed
    )


def distinct(suggestions: Iterable[Suggestion], dictionary: Dictionary) -> list[Suggestion]:
    """One for each structure, in its first spelling and with the probability of them all."""
    found: list[Suggestion] = []
    for new in suggestions:
        for place, old in enumerate(found):
            if not (old.char or new.char) and _look_alike(old.ids, new.ids, dictionary):
                found[place] = replace(old, probability=old.probability + new.probability)
                break
        else:
            found.append(new)
    return found


def _look_alike(first: str, second: str, dictionary: Dictionary) -> bool:
    one, other = (dictionary.plain(parse(ids)) for ids in (first, second))
    return one == other or dictionary.equivalent(first, second)


# For models that nothing was fitted to: the product of their probabilities, against fixed doubts.
_UNCALIBRATED = {
    "log_score": 1.0,
    "log_mass": 1.0,
    "unencoded": math.log(0.01),
    "unencoded_log_mass": 1.0,
    "none": math.log(0.004),
}


def _sharpness(mass: float) -> float:
    """Tells 0.99 from 0.999, which a logarithm of the mass cannot."""
    return -math.log(max(1 - mass, 0.0) + 1e-3)
