"""A folder of images, or some of the images in one."""

from __future__ import annotations

import os
from collections.abc import Container, Iterator, Sequence
from pathlib import Path

from db.records import Picture
from models.images import SUFFIXES, looks_like_image
from workbench.sources.base import (
    Source,
    SourceError,
    failed_picture,
    is_litter,
    printable,
    read_picture,
)

LINK = "a link to a folder, which can be checked as a source of its own"


class Folder(Source):
    def __init__(self, path: Path, only: Sequence[str] = ()) -> None:
        """Images that are named directly are the `only` files read from their folder."""
        super().__init__(path)
        self.only, self.is_partial = list(only), bool(only)

    def pictures(self, known: Container[str] = ()) -> Iterator[Picture]:
        for path in [self.path / name for name in dict.fromkeys(self.only)] or self._images():
            file = printable(path.relative_to(self.path).as_posix())
            try:
                with path.open("rb") as stream:
                    picture = read_picture(file, stream)
            except OSError as error:
                picture = failed_picture(file, f"the file cannot be opened ({error.strerror})")
            yield picture

    def _images(self) -> Iterator[Path]:
        def refuse(error: OSError) -> None:
            raise SourceError(Path(error.filename), error.strerror)

        for parent, folders, names in os.walk(self.path, onerror=refuse):
            folders[:] = sorted(name for name in folders if not is_litter((name,)))
            for link in (Path(parent, name) for name in folders if Path(parent, name).is_symlink()):
                self.skipped[LINK].append(printable(link.relative_to(self.path).as_posix()))
            for name in sorted(names):
                if not is_litter((name,)) and is_image(path := Path(parent, name)):
                    yield path
                else:
                    self.skipped["not an image"].append(printable(name))


def is_image(path: Path) -> bool:
    """By its name, or else by its first bytes."""
    if path.exists() and not path.is_file():
        return False
    if path.suffix.lower() in SUFFIXES:
        return True
    try:
        with path.open("rb") as stream:
            return looks_like_image(stream.read(4096))
    except OSError:
        return False
