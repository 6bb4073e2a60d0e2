"""What every kind of source has in common."""

from __future__ import annotations

import hashlib
import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import IO

from crosscheck.errors import GaijiError
from db.records import Picture, Use
from models.images import MAX_BYTES
from workbench.rewrite.plan import Options, Plan
from workbench.rewrite.report import Report


class SourceError(GaijiError):
    """A source that cannot be read or rewritten."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"cannot read {printable(path)}: {cause}")


class Source(ABC):
    options: tuple[str, ...] = ()
    """Of the options that only some kinds of source take, those that this kind does."""
    is_partial = False
    """Whether these are only some of a source's files."""

    def __init__(self, path: Path, every_image: bool = False) -> None:
        self.path = path
        self.every_image = every_image
        """Whether to keep even the images that are plainly not glyphs."""
        self.encoding: str | None = None
        """Of its text, where its user has named one."""
        self.name = printable(path.as_posix())
        self.location = printable(path.resolve())
        self.skipped: dict[str, list[str]] = defaultdict(list)
        """Files that were passed over, by reason."""
        self.screened = False
        """Whether an image was passed over that `every_image` would have kept."""
        self.missing: dict[str, None] = {}
        """References to images that the source does not hold."""
        self.warnings: list[str] = []

    @abstractmethod
    def pictures(self, known: Container[str] = ()) -> Iterator[Picture]:
        """Each glyph image once, with all its uses. A `known` SHA-256 is never taken for an icon."""

    def screen_out(self, file: str, reason: str) -> None:
        self.skipped[reason].append(file)
        self.screened = True

    def refuse_options(self, given: Mapping[str, object]) -> None:
        for option, value in given.items():
            if value and option not in self.options:
                raise GaijiError(f"{option} does not apply to {self.name}; leave it out")

    def texts(self, options: Options) -> Iterator[str]:
        """All of the text that a rewrite copies."""
        raise self._no_text()

    def rewrite(self, output: Path, plan: Plan) -> Report:
        """Write a copy with the plan's changes."""
        raise self._no_text()

    def _no_text(self) -> GaijiError:
        return GaijiError(
            f"{self.name} holds images and no text to rewrite; gaiji export writes its mapping"
        )


def printable(name: str | os.PathLike[str]) -> str:
    """A name that can be stored and printed, though the file system's bytes be no UTF-8."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def read_picture(file: str, stream: IO[bytes], uses: tuple[Use, ...] = (Use(),)) -> Picture:
    """Read no more than the limit. What is over it is identified by its name."""
    content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        return failed_picture(file, f"the file is over {MAX_BYTES // 10**6} MB", uses)
    return Picture(file, hashlib.sha256(content).hexdigest(), content, uses)


def failed_picture(file: str, problem: str, uses: tuple[Use, ...] = (Use(),)) -> Picture:
    return Picture(
        file, hashlib.sha256(f"{problem}\0{file}".encode()).hexdigest(), b"", uses, problem
    )


def is_litter(parts: tuple[str, ...]) -> bool:
    """What file managers leave behind, such as macOS's ``._a.png``."""
    return any(part.startswith("._") or part in ("__MACOSX", ".git") for part in parts)
