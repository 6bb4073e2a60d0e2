"""Fuse two models' candidates into one ranked list, with probabilities.

The answers compete in a softmax (a conditional logit): each encoded character that either model
points to, each IDS that describes no encoded character, and "none of these".
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice
from operator import not_

from crosscheck.dictionary.dictionary import Dictionary
from crosscheck.ids.notation import parse
from crosscheck.verdicts.collection import USUAL, Evidence, Setting, log_odds
from crosscheck.verdicts.features import Option, options
from crosscheck.verdicts.reading import Reading
from crosscheck.verdicts.spelling import respell

Calibration = Mapping[str, float]
"""A weight for each feature, fitted to one pair of models by ``gaiji train calibration``."""

FITTED_SHARE = "share"
"""The key under which a calibration has the unencoded share of its examples."""
ROUGH = "rough:"
"""What the keys of its weights for rough collections start with."""
_LISTED, _LISTED_UNENCODED = 5, 4
"""Even for an unencoded glyph, an editor wants to see the nearest character."""


@dataclass(frozen=True)
class Suggestion:
    """An encoded character and an IDS for it; or, without `char`, the IDS of an unencoded one."""

    char: str
    ids: str
    probability: float


def suggest(
    reading: Reading,
    dictionary: Dictionary,
    calibration: Calibration | None,
    setting: Setting = USUAL,
) -> tuple[tuple[Suggestion, ...], Evidence | None]:
    """The likeliest answers in a collection of that `setting`, and what the glyph says of its own.

    What their probabilities leave over is the chance that none is right. A calibration of an earlier
    release, or none, knows no settings and gives no evidence.
    """
    weights = calibration or _UNCALIBRATED
    found = [o for o in options(reading, dictionary) if not weights.keys().isdisjoint(o.features)]
    odds, evidence = _odds(found, weights, ""), None
    if fitted := weights.get(FITTED_SHARE):
        both = odds, _odds(found, weights, ROUGH)
        kinds = [answer.is_unencoded for answer in found]
        clean, rough = (
            math.log(sum(compress(weighed, kinds)) / sum(compress(weighed, map(not_, kinds))))
            for weighed in both
        )
        first = reading.unicode[0]
        concurs = first.log_mass is not None and first.log_mass > math.log(0.5)
        ratios = (round(logit - log_odds(fitted), 3) for logit in (clean, rough))
        evidence = Evidence(next(ratios), next(ratios), first.score if concurs else None)
        shift = math.exp(log_odds(setting.share) - log_odds(fitted))
        odds = [odd * shift**kind for odd, kind in zip(both[setting.rough], kinds, strict=True)]
    return _listed(found, odds, dictionary), evidence


def _listed(
    found: Sequence[Option], odds: Sequence[float], dictionary: Dictionary
) -> tuple[Suggestion, ...]:
    def suggestion(odd: float, option: Option) -> Suggestion:
        return Suggestion(option.char, _spelled(option, dictionary), odd / sum(odds))

    def best(some: Iterable[Suggestion], count: int) -> list[Suggestion]:
        return sorted(some, key=lambda each: -each.probability)[:count]

    ranked = sorted(zip(odds, found, strict=True), key=lambda pair: -pair[0])
    chars = islice((suggestion(odd, option) for odd, option in ranked if option.char), _LISTED)
    new = (suggestion(odd, option) for odd, option in ranked if option.ids and not option.char)
    listed = best([*chars, *best(distinct(new, dictionary), _LISTED_UNENCODED)], _LISTED)
    return tuple(replace(each, probability=round(each.probability, 5)) for each in listed)


def _odds(found: Sequence[Option], weights: Calibration, prefix: str) -> list[float]:
    logits = [sum(weights.get(prefix + k, 0.0) * v for k, v in o.features.items()) for o in found]
    return [math.exp(logit - max(logits)) + 1e-30 for logit in logits]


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
