"""An HTML file, with its images in or below its folder."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import IO

from workbench.rewrite.plan import Options, Plan
from workbench.rewrite.report import Report
from workbench.sources.archive import MAX_DOCUMENT
from workbench.sources.base import SourceError
from workbench.sources.document import Document, marked_codec
from workbench.sources.names import LooseFiles, spellings
from workbench.sources.referring import Reference, Referring


class HtmlPage(Referring):
    options = ("--encoding", "--embed-font")

    @cached_property
    def _document(self) -> Document:
        if self.path.stat().st_size > MAX_DOCUMENT:
            raise SourceError(self.path, f"it is over {MAX_DOCUMENT // 10**6} MB")
        content = self.path.read_bytes()
        try:
            document = Document(content, marked_codec(content) or self.encoding)
        except UnicodeError as error:
            expected = self.encoding or "the encoding that it declares"
            raise SourceError(self.path, f"it is not in {expected} ({error})") from None
        if "\0" in document.text[:4096] or "<" not in document.text:
            raise SourceError(self.path, "it is not HTML")
        if document.is_unlabelled:
            self.warnings.append(
                f"{self.name} declares no encoding and is not UTF-8, so its text cannot be shown; "
                "name the encoding with --encoding"
            )
        return document

    @cached_property
    def _loose(self) -> LooseFiles:
        return LooseFiles(self.path.parent)

    def documents(self) -> Iterator[tuple[str, list[Reference]]]:
        yield "", self._document.references()

    def texts(self, options: Options) -> Iterator[str]:
        yield self._document.characters()

    def resolve(self, document: str, source: str) -> str | None:
        return next(filter(None, map(self._loose.find, spellings(source))), None)

    def contents(
        self, files: Collection[str]
    ) -> Iterator[tuple[str, AbstractContextManager[IO[bytes]]]]:
        return ((file, (self._loose.folder / file).open("rb")) for file in sorted(files))

    def rewrite(self, output: Path, plan: Plan) -> Report:
        document, report = self._document, Report()
        edits = document.edits(self.locator()("", document.references()), plan, report)
        if plan.font:
            edits.append(document.in_head(f"<style>{plan.font}</style>"))
        output.write_bytes(document.edited(edits))
        for file in report.kept:
            if self._loose.find(file):
                report.companions[file] = self._loose.folder / file
        return report
