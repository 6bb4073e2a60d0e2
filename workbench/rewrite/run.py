"""Put text where a source's verified glyphs are. The formats do the splicing; this says what with."""

from __future__ import annotations

import filecmp
import hashlib
import logging
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from crosscheck.errors import GaijiError
from crosscheck.files import replacing
from db.database import Database
from db.intake import source_at
from db.mappings import mappings, stranded
from db.records import Answer, Standing, Status, Use
from workbench.display.fonts import Fonts
from workbench.display.webfont import font_face
from workbench.sources.base import Source

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Change:
    text: str
    keeps_image: bool
    """The text is then the image's ``alt``."""
    status: str


@dataclass
class Rewriter:
    output: Path
    include_agreed: bool = False
    inexact: Literal["image", "ids", "standard"] = "image"
    """What becomes of a glyph that has no exact character."""
    load_fonts: Callable[[], Fonts] | None = None
    """Given when a font of the characters written is to go with them."""
    text: Path | None = None
    encoding: str = "utf-8"
    """For a font: the text file that is set in it."""

    font: str = field(default="", init=False)
    """CSS that carries the font."""
    report: list[tuple[str, Use, Change]] = field(default_factory=list, init=False)
    kept: dict[str, None] = field(default_factory=dict, init=False)
    """The files that are still used as images."""
    companions: dict[str, Path | bytes] = field(default_factory=dict, init=False)
    """Files that must stand beside the output, by their path from its folder."""
    _plans: dict[str, tuple[Change | None, dict[str, Change | None]]] = field(
        default_factory=dict, init=False
    )

    @property
    def stylesheet_name(self) -> str:
        return f"gaiji-{hashlib.sha256(self.font.encode()).hexdigest()[:8]}.css"

    def run(self, database: Database, source: Source) -> None:
        """Write the output and its companions, all or none."""
        database.refuse_to_replace(self.output)
        for original in filter(None, (source.path, self.text)):
            if self.output.exists() and self.output.samefile(original):
                raise GaijiError(
                    f"{self.output} is the input, which is never modified; choose another name"
                )
        self._plan(database, source)
        with ExitStack() as stack:
            source.rewrite(stack.enter_context(replacing(self.output)), self)
            for name, content in self.companions.items():
                self._add_companion(stack, self.output.parent / name, content)

    def change(self, file: str, use: Use, can_keep_image: bool = True) -> Change | None:
        """What to do with one use of an image. Each call that returns a change is reported as made."""
        usual, exceptions = self._plans.get(file, (None, {}))
        change = exceptions.get(use.place, usual)
        if change and change.keeps_image and not can_keep_image:
            change = None
        if change:
            self.report.append((file, use, change))
        if not change or change.keeps_image:
            self.kept[file] = None
        return change

    def _plan(self, database: Database, source: Source) -> None:
        """Glyphs are matched by their bytes, so an image that changed since the check is left alone."""
        source.every_image = True
        digests = {picture.file: picture.sha256 for picture in source.pictures()}
        source_id = source_at(database, source.location)
        known = list(mappings(database, source_id))
        by_glyph = {mapping.sha256: mapping for mapping in known}
        by_file = {
            (mapping.sha256, mapping.file): mapping for mapping in known if mapping.exceptions
        }
        if digests and by_glyph.keys().isdisjoint(digests.values()):
            raise GaijiError(
                f"{database.name} knows none of the glyphs in {source.name}; run gaiji check on it first"
            )
        for file, sha256 in digests.items():
            if (mapping := by_glyph.get(sha256)) is None:
                continue
            usual = self._for_standing(mapping.standing)
            if (
                not mapping.standing
                and mapping.agreed
                and self.include_agreed
                and mapping.suggestion
            ):
                usual = Change(mapping.suggestion.char, False, "agreed")
            own = by_file[sha256, file].exceptions if (sha256, file) in by_file else {}
            self._plans[file] = usual, {place: self._for_standing(s) for place, s in own.items()}
        for file, headword in stranded(database, source_id) if source_id else ():
            log.warning(
                "the text around %s in %s has changed since that occurrence was decided; review it",
                file,
                headword,
            )
        if self.load_fonts:
            changes = (
                change for usual, own in self._plans.values() for change in (usual, *own.values())
            )
            if written := "".join(
                change.text for change in changes if change and not change.keeps_image
            ):
                self.font = font_face(self.load_fonts(), written, ".gaiji-text")

    def _for_standing(self, standing: Standing | None) -> Change | None:
        if not standing or not standing.verified:
            return None
        answer = standing.decision.answer
        if text := self._text_for(answer):
            return Change(text, False, answer.status)
        return Change(answer.ids, True, answer.status) if answer.ids else None

    def _text_for(self, answer: Answer) -> str:
        if answer.status in (Status.EXACT, Status.NOT_HAN):
            return answer.char or answer.text
        return {"image": "", "ids": answer.ids, "standard": answer.char}[self.inexact]

    def _add_companion(self, stack: ExitStack, target: Path, content: Path | bytes) -> None:
        if isinstance(content, Path) and target.exists():
            if filecmp.cmp(content, target, shallow=False):
                return
            raise GaijiError(
                f"{target} is in the way of a file that the output needs; write to an empty folder"
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = stack.enter_context(replacing(target))
        if isinstance(content, Path):
            shutil.copyfile(content, partial)
        else:
            partial.write_bytes(content)
