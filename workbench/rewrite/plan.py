"""What a rewrite is asked to do, and what follows from that for each place of a book."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Inexact = Literal["image", "ids", "standard"]


@dataclass(frozen=True)
class Options:
    output: Path
    include_agreed: bool = False
    inexact: Inexact = "image"
    """What becomes of a glyph that has no exact character."""
    embed_font: bool = False
    fonts: tuple[Path, ...] = ()
    text: Path | None = None
    """For a font: the text file that is set in it."""
    known_as: str = ""
    """The source that the book is an edition of, where its content does not say."""


@dataclass(frozen=True)
class Change:
    text: str
    keeps_image: bool
    """The text is then the image's ``alt``."""
    status: str


@dataclass(frozen=True)
class Plan:
    options: Options
    changes: Mapping[tuple[str, str], Change]
    """By file and place."""
    warnings: tuple[str, ...] = ()
    font: str = ""
    """CSS that carries a font of the characters written."""

    @property
    def stylesheet_name(self) -> str:
        return f"gaiji-{hashlib.sha256(self.font.encode()).hexdigest()[:8]}.css"
