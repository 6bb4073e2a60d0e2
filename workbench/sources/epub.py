"""EPUB 2 and 3."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

from workbench.rewrite.plan import Options, Plan
from workbench.rewrite.report import Report
from workbench.sources.archive import Archive
from workbench.sources.base import SourceError
from workbench.sources.document import Document
from workbench.sources.referring import Reference
from workbench.sources.zipped import Zipped

_FONT_OBFUSCATION = {"http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC"}
_TEXT_TYPES = ("application/xhtml+xml", "text/html")


class Epub(Zipped):
    options = ("--embed-font",)

    def __init__(self, archive: Archive, every_image: bool = False) -> None:
        super().__init__(archive, every_image)
        if "META-INF/encryption.xml" in archive.members:
            methods = self._xml("META-INF/encryption.xml").iterfind(".//{*}EncryptionMethod")
            if {method.get("Algorithm") for method in methods} - _FONT_OBFUSCATION:
                raise SourceError(self.path, "it is encrypted (DRM)")
        root = self._xml("META-INF/container.xml").find(".//{*}rootfile")
        self._package = "" if root is None else root.get("full-path", "")
        if not self._package:
            raise SourceError(self.path, "its container.xml names no package document")
        items = self._xml(self._package).iterfind(".//{*}manifest/{*}item")
        texts = [item.get("href", "") for item in items if item.get("media-type") in _TEXT_TYPES]
        self._texts = {self.resolve(self._package, href) for href in texts}

    def _xml(self, name: str) -> ElementTree.Element:
        try:
            return ElementTree.fromstring(self.archive.read(name))
        except (ElementTree.ParseError, ValueError, LookupError) as error:
            raise SourceError(self.path, f"{name} in it is not well-formed XML ({error})") from None

    def _document(self, name: str) -> Document:
        try:
            return Document(self.archive.read(name))
        except UnicodeError:
            raise SourceError(
                self.path, f"{name} in it is not in the encoding that it declares"
            ) from None

    def documents(self) -> Iterator[tuple[str, list[Reference]]]:
        return (
            (name, self._document(name).references())
            for name in self.archive.members
            if name in self._texts
        )

    def texts(self, options: Options) -> Iterator[str]:
        return (self._document(name).characters() for name in self._texts if name)

    def rewrite(self, output: Path, plan: Plan) -> Report:
        locate, report = self.locator(), Report()
        stylesheet = posixpath.join(posixpath.dirname(self._package), plan.stylesheet_name)

        def changes() -> Iterator[tuple[str, bytes]]:
            for name in self.archive.members:
                if name == self._package and plan.font:
                    yield name, self._with_stylesheet(plan.stylesheet_name)
                elif name in self._texts:
                    document = self._document(name)
                    edits = document.edits(locate(name, document.references()), plan, report)
                    if edits and plan.font:
                        href = quote(
                            posixpath.relpath(f"/{stylesheet}", f"/{posixpath.dirname(name)}")
                        )
                        edits.append(
                            document.in_head(
                                f'<link rel="stylesheet" type="text/css" href="{href}"/>'
                            )
                        )
                    yield name, document.edited(edits)

        self.archive.copy(output, changes(), {stylesheet: plan.font.encode()} if plan.font else {})
        return report

    def _with_stylesheet(self, name: str) -> bytes:
        package = self._document(self._package)
        if not (end := re.search(r"</(\w+:|)manifest\s*>", package.text)):
            raise SourceError(self.path, "its package document has no manifest")
        item = f'<{end[1]}item id="{name}" href="{name}" media-type="text/css"/>'
        return package.edited([(end.start(), end.start(), item)])
