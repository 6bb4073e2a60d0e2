"""An HTML file, with its images in or below its folder."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING

from workbench.sources.archive import MAX_DOCUMENT
from workbench.sources.base import SourceError
from workbench.sources.document import Document
from workbench.sources.names import LooseFiles, spellings
from workbench.sources.referring import Reference, Referring

if TYPE_CHECKING:
    from workbench.rewrite.run import Rewriter


class HtmlPage(Referring):
    @cached_property
    def _document(self) -> Document:
        if self.path.stat().st_size > MAX_DOCUMENT:
            raise SourceError(self.path, f"it is over {MAX_DOCUMENT // 10**6} MB")
        try:
            document = Document(self.path.read_bytes())
        except UnicodeError as error:
            raise SourceError(
                self.path, f"it is not in the encoding that it declares ({error})"
            ) from None
        if "\0" in document.text[:4096] or "<" not in document.text:
            raise SourceError(self.path, "it is not HTML")
        return document

    @cached_property
    def _loose(self) -> LooseFiles:
        return LooseFiles(self.path.parent)

    def documents(self) -> Iterator[tuple[str, list[Reference]]]:
        yield "", self._document.references()

    def resolve(self, document: str, source: str) -> str | None:
        return next(filter(None, map(self._loose.find, spellings(source))), None)

    def contents(
        self, files: Collection[str]
    ) -> Iterator[tuple[str, AbstractContextManager[IO[bytes]]]]:
        return ((file, (self._loose.folder / file).open("rb")) for file in sorted(files))

    def rewrite(self, output: Path, rewriter: Rewriter) -> None:
        document = self._document
        edits = document.edits(self.locator()("", document.references()), rewriter)
        if rewriter.font:
            edits.append(document.in_head(f"<style>{rewriter.font}</style>"))
        output.write_bytes(document.edited(edits))
        for file in rewriter.kept:
            if self._loose.find(file):
                rewriter.companions[file] = self._loose.folder / file
