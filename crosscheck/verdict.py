"""The cross-check: from a reading to a verdict, the reason for it, and suggestions."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

from crosscheck.alignment import Difference
from crosscheck.dictionary import Dictionary
from crosscheck.fusion import Calibration, Suggestion, suggest
from crosscheck.matcher import Tier
from crosscheck.notation import Node, parse
from crosscheck.reading import Reading

AGREE_AT = 0.98
"""The least confidence at which a glyph is accepted unseen."""
_SIGN_MARGIN = 0.05
"""How far the best character must lead the best non-Han sign."""
_CONFIDENT_IDS = 0.5


class Verdict(StrEnum):
    AGREE = "agree"
    WEAK = "weak"
    NEAR = "near"
    UNENCODED = "unencoded"
    CONFLICT = "conflict"
    UNREADABLE = "unreadable"


REASONS = {
    "agree": "{ids} describes {char}, and both models are sure.",
    "agree_convention": "{ids} describes {char} as people commonly type it, and both models are sure.",
    "unsure": "Both models read {char}, but not surely enough to accept it unseen.",
    "rivals": "Both models read {char}, but {ids} also describes {rivals}.",
    "like_sign": "Both models read {char}, but the glyph also looks like {sign}, which is not Han.",
    "lower": "The models agree on {char} only through a lower candidate.",
    "missed": "{ids} describes {char}, which the Unicode model did not list.",
    "component": "The IDS has {ours} where {char} has {theirs}.",
    "operator": "The IDS is laid out as {ours} where {char} has {theirs}.",
    "order": "The IDS has {ours} where {char} has the reverse, {theirs}.",
    "extra": "The IDS has {ours}, which {char} lacks.",
    "missing": "The IDS lacks {theirs}, which {char} has.",
    "notation": "The IDS has the parts of {char}, but its strokes meet or measure differently.",
    "unencoded": "{ids} describes no encoded character; the nearest is {char}.",
    "not_han": "The glyph looks more like {sign} than like any Han character.",
    "conflict": "The IDS model reads {ids}, but the Unicode model reads {char}.",
    "unreadable": "The image cannot be read: {cause}.",
}


@dataclass(frozen=True)
class Reason:
    """A key of `REASONS` and its values, so that it can be put in any language."""

    code: str
    values: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return REASONS[self.code].format_map(self.values)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: Reason
    suggestions: tuple[Suggestion, ...] = ()

    @property
    def confidence(self) -> float:
        """The probability that the first suggestion is right."""
        return self.suggestions[0].probability if self.suggestions else 0.0


def judge(
    reading: Reading,
    dictionary: Dictionary,
    calibration: Calibration | None = None,
    agree_at: float = AGREE_AT,
) -> Judgement:
    if reading.problem or not reading.ids or not reading.unicode:
        cause = reading.problem or "a model found no character in it"
        return Judgement(Verdict.UNREADABLE, Reason("unreadable", {"cause": cause}))
    suggestions = suggest(reading, dictionary, calibration)
    verdict, code, values = _conclude(reading, dictionary, suggestions[0], agree_at)
    ids, char = reading.ids[0].ids, reading.unicode[0].char
    if verdict == Verdict.AGREE:
        ids = suggestions[0].ids
    firsts = {"ids": str(dictionary.plain(parse(ids))), "char": char}
    return Judgement(verdict, Reason(code, firsts | values), suggestions)


def _conclude(
    reading: Reading, dictionary: Dictionary, best: Suggestion, agree_at: float
) -> tuple[Verdict, str, dict[str, str]]:
    tree, (first, *_) = parse(reading.ids[0].ids), reading.unicode
    match = dictionary.match(tree)
    sign = reading.sign
    if sign and sign.score > first.score:
        return Verdict.CONFLICT, "not_han", {"sign": sign.char}

    if first.char in match.described:
        if rivals := match.described - {first.char}:
            return Verdict.WEAK, "rivals", {"rivals": " ".join(sorted(rivals))}
        if sign and sign.score > first.score - _SIGN_MARGIN:
            return Verdict.WEAK, "like_sign", {"sign": sign.char}
        if best.char != first.char or best.probability < agree_at:
            return Verdict.WEAK, "unsure", {}
        return Verdict.AGREE, "agree_convention" if match.tier == Tier.CONVENTION else "agree", {}

    if not best.char and not match.chars and best.probability >= _CONFIDENT_IDS:
        return Verdict.UNENCODED, "unencoded", {"ids": str(dictionary.plain(parse(best.ids)))}
    listed = any(candidate.char == best.char for candidate in reading.unicode)
    if listed and any(dictionary.describes(candidate.ids, best.char) for candidate in reading.ids):
        return Verdict.WEAK, "lower", {"char": best.char}
    if difference := dictionary.align(tree, Node(first.char)).difference:
        return Verdict.NEAR, difference.kind, describe(difference, dictionary)
    if best.char in match.described:
        return Verdict.CONFLICT, "missed", {"char": best.char}
    return Verdict.CONFLICT, "conflict", {}


def describe(difference: Difference, dictionary: Dictionary) -> dict[str, str]:
    """The values for a difference's sentence, in plain IDS."""
    sides = {"ours": difference.ours, "theirs": difference.theirs}
    if difference.kind in ("operator", "notation"):
        return sides
    return {side: ids and str(dictionary.plain(parse(ids))) for side, ids in sides.items()}
