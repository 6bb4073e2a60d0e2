"""What EPUB and Yomitan share: text and images as members of one zip."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import IO

from workbench.sources.archive import Archive
from workbench.sources.names import Names, spellings
from workbench.sources.referring import Referring


class Zipped(Referring):
    def __init__(self, archive: Archive, every_image: bool = False) -> None:
        super().__init__(archive.path, every_image)
        self.archive = archive
        self.names = Names(name for name in archive.members if ".." not in name.split("/"))

    def resolve(self, document: str, source: str) -> str | None:
        return next(
            filter(None, map(self.names.find, spellings(source, posixpath.dirname(document)))), None
        )

    def contents(
        self, files: Collection[str]
    ) -> Iterator[tuple[str, AbstractContextManager[IO[bytes]]]]:
        return ((name, self.archive.open(name)) for name in self.archive.members if name in files)

    def resources(self) -> Iterable[str]:
        return self.archive.members
