"""Fuse two models' candidates into one ranked list, with probabilities.

The answers compete in a softmax (a conditional logit): each encoded character that either model
points to, each IDS that describes no encoded character, and "none of these".
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from operator import not_

from crosscheck.dictionary import Dictionary
from crosscheck.features import Option, options
from crosscheck.notation import parse
from crosscheck.reading import Reading
from crosscheck.share import USUAL, log_odds
from crosscheck.spelling import respell

Calibration = Mapping[str, float]
"""A weight for each feature, fitted to one pair of models by ``gaiji train calibration``."""

FITTED_SHARE = "share"
"""The key under which a calibration has the unencoded share of its examples."""
_LISTED, _LISTED_UNENCODED = 5, 2
"""Even for an unencoded glyph, an editor wants to see the nearest characters."""


@dataclass(frozen=True)
class Suggestion:
    """An encoded character and an IDS for it; or, without `char`, the IDS of an unencoded one."""

    char: str
    ids: str
    probability: float


def suggest(
    reading: Reading, dictionary: Dictionary, calibration: Calibration | None, share: float = USUAL
) -> tuple[tuple[Suggestion, ...], float | None]:
    """The likeliest answers in a collection with that `share` unencoded, and the glyph's own evidence.

    What their probabilities leave over is the chance that none is right. A calibration that does
    not say which share it was fitted to gives no evidence, and is taken as it is.
    """
    weights = calibration or _UNCALIBRATED
    found = [o for o in options(reading, dictionary) if not weights.keys().isdisjoint(o.features)]
    logits = [sum(weights.get(k, 0.0) * v for k, v in option.features.items()) for option in found]
    odds, evidence = [math.exp(logit - max(logits)) + 1e-30 for logit in logits], None
    if fitted := weights.get(FITTED_SHARE):
        kinds = [option.is_unencoded for option in found]
        unencoded, encoded = (sum(compress(odds, own)) for own in (kinds, map(not_, kinds)))
        evidence = round(math.log(unencoded / encoded) - log_odds(fitted), 3)
        shift = math.exp(log_odds(share) - log_odds(fitted))
        odds = [odd * shift if kind else odd for odd, kind in zip(odds, kinds, strict=True)]
    ranked = sorted(zip(odds, found, strict=True), key=lambda pair: -pair[0])
    new = [option for _, option in ranked if option.ids and not option.char][:_LISTED_UNENCODED]
    listed = [(odd, option) for odd, option in ranked if option.char or option in new][:_LISTED]
    suggestions = tuple(
        Suggestion(option.char, _spelled(option, dictionary), round(odd / sum(odds), 5))
        for odd, option in listed
    )
    return suggestions, evidence


def _spelled(option: Option, dictionary: Dictionary) -> str:
    if option.ids:
        return respell(dictionary, option.ids, option.char)
    return dictionary.sequence(option.char)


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
