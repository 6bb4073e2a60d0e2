"""The answers that a reading allows, each with the measures that speak for or against it.

Databases keep the calibrations of earlier releases, so a feature's meaning must never change.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from crosscheck.dictionary.dictionary import Dictionary
from crosscheck.ids.notation import parse
from crosscheck.verdicts.reading import Reading

_FLOOR = 1e-4
"""The IDS mass credited to every character. A candidate of the beam with less says nothing."""
_LEAST_PATH = -25.0
_MARGIN_CAP = 0.15
_SCORE_KNOTS = (0.7, 0.8, 0.9)
_PATH_KNOTS = (-12.0, -6.0, -2.0)


@dataclass(frozen=True)
class Option:
    """An answer before it is scored. With neither character nor IDS, it is "none of these"."""

    char: str
    ids: str
    features: dict[str, float]
    is_unencoded: bool = False


def options(reading: Reading, dictionary: Dictionary, hidden: Collection[str] = ()) -> list[Option]:
    """`hidden` characters count as unencoded, which is how calibration makes such examples.

    The last two are an unencoded glyph that was misread, and anything else.
    """
    scores = {candidate.char: candidate.score for candidate in reading.unicode}
    scored = {c.char: c.log_mass for c in reading.unicode if c.log_mass is not None}
    best, *lower = scores.values() or [0.0]
    margin = min(best - max(lower, default=0.0), _MARGIN_CAP)
    lead = best - min(lower, default=0.0)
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
    # How unsure the IDS model is of the whole glyph tells how rough its image is.
    roughness = -math.log(first_mass + _FLOOR)
    found = []
    for char in dict.fromkeys([*scores, *mass, *sorted(loose)]):
        score = scores.get(char, min(scores.values(), default=0.0))
        is_first = scores.get(char) == best
        path = max(scored.get(char, _LEAST_PATH), math.log(mass[char] + math.exp(_LEAST_PATH)))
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
            "first": float(is_first),
            "lead": lead * is_first,
            "path": path,
            "path_if_first": max(path, _PATH_KNOTS[1]) * is_first,
            "path_if_rough": max(path, _PATH_KNOTS[0]) * min(roughness, 3.0),
            "score_if_rough": (score - 0.8) * min(roughness, 3.0),
            **{f"score_over_{knot}": max(score - knot, 0.0) for knot in _SCORE_KNOTS},
            **{f"path_over_{knot}": max(path - knot, 0.0) for knot in _PATH_KNOTS},
        }
        found.append(Option(char, spelling.get(char, ""), features))
    sketches = dict(zip(reading.ids, reading.sketches, strict=False))
    for candidate, share in unencoded:
        features = {
            "unencoded": 1.0,
            "unencoded_log_mass": math.log(share + _FLOOR),
            "unencoded_sharpness": _sharpness(share),
            "unencoded_if_rough": roughness,
            "unencoded_length": len(parse(candidate.ids).tokens()),
        }
        if sketches:
            features["sketch"] = sketches[candidate] - best
            features["sketch_gap"] = sketches[candidate] - max(sketches.values())
        found.append(Option("", candidate.ids, features, is_unencoded=True))
    sign_lead = max((reading.sign.score if reading.sign else 0.0) - best + 0.05, 0.0)
    misread = {"misread": 1.0, "misread_sharpness": sharpness, "misread_if_rough": roughness}
    none = {
        "none": 1.0,
        "none_sharpness": sharpness,
        "none_sign": sign_lead,
        "none_if_rough": roughness,
    }
    return [*found, Option("", "", misread, is_unencoded=True), Option("", "", none)]


def _sharpness(mass: float) -> float:
    """Tells 0.99 from 0.999, which a logarithm of the mass cannot."""
    return -math.log(max(1 - mass, 0.0) + 1e-3)
