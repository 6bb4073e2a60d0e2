"""A reading: what both models said of one glyph. Verdicts are worked out from it alone."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple


@dataclass(frozen=True)
class IdsCandidate:
    """The model card's result fields."""

    ids: str
    canonical_log_mass: float
    mean_token_probability: float = 0.0
    equivalent_raw_ids: tuple[str, ...] = ()
    valid: bool = True


@dataclass(frozen=True)
class CharCandidate:
    char: str
    score: float
    """A cosine similarity from gaiji's Unicode model, or a probability from the published one."""
    log_mass: float | None = None
    """Of the character's paths in the dictionary, under the IDS model, where they were scored."""


class Vector(NamedTuple):
    """Where the Unicode model places a glyph. Only its direction matters."""

    weights: str
    """The digest of that model's weights alone. Vectors from different weights cannot be compared."""
    values: bytes
    """Signed."""


@dataclass(frozen=True)
class Reading:
    ids: tuple[IdsCandidate, ...] = ()
    unicode: tuple[CharCandidate, ...] = ()
    sign: CharCandidate | None = None
    """The likeliest thing that is not a Han character: a kana, a Zhuyin syllable, a symbol."""
    problem: str = ""
    """Why the image could not be read, if it could not."""
    text: CharCandidate | None = None
    """From the model of signs: what the glyph says if it is not Han, and the probability of that."""
    code: str = ""
    """For a glyph with no image, all that there is to read: its code, or its Aozora note."""
    picture: float = 0.0
    """From the model of signs: the probability that it is seal script, a rubbing or a drawing."""
    sketches: tuple[float, ...] = ()
    """For each of `ids`, the cosine between the glyph's vector and the one that the IDS should have."""
    vector: Vector | None = field(default=None, compare=False, repr=False)
    """It has no part in a verdict, and is stored apart, so a stored reading has none."""

    def to_dict(self) -> dict[str, Any]:
        """What `dataclasses.asdict` gives, without its slow deep copies."""
        return {name: value for name, value in vars(self).items() if name != "vector"} | {
            "ids": list(map(vars, self.ids)),
            "unicode": list(map(vars, self.unicode)),
            "sign": self.sign and vars(self.sign),
            "text": self.text and vars(self.text),
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Reading:
        return cls(
            tuple(
                IdsCandidate(**c | {"equivalent_raw_ids": tuple(c["equivalent_raw_ids"])})
                for c in fields["ids"]
            ),
            tuple(CharCandidate(**candidate) for candidate in fields["unicode"]),
            fields["sign"] and CharCandidate(**fields["sign"]),
            fields["problem"],
            CharCandidate(**fields["text"]) if fields.get("text") else None,
            fields.get("code", ""),
            fields.get("picture", 0.0),
            tuple(fields.get("sketches", ())),
        )
