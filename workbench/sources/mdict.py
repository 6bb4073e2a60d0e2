"""An MDict dictionary: text in an ``.mdx``, and images in its ``.mdd`` files or loose beside it."""

from __future__ import annotations

import io
import re
from collections.abc import Collection, Container, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

from db.records import Picture
from workbench.rewrite.plan import Options, Plan
from workbench.rewrite.report import Report
from workbench.sources.base import SourceError
from workbench.sources.belongings import packs_of
from workbench.sources.document import Document
from workbench.sources.mdict_file import MdictFile
from workbench.sources.names import LooseFiles, Names, spellings
from workbench.sources.referring import Reference, Referring

# Readers take every reference from the top of the dictionary, however it starts.
_PREFIX = re.compile(r"^(file:)?(\.*[/\\])*", re.IGNORECASE)


class Mdict(Referring):
    options = ("--embed-font",)

    def __init__(self, path: Path, every_image: bool = False) -> None:
        super().__init__(path, every_image)
        self._text = MdictFile(path)
        self._packs = [MdictFile(file, is_resources=True) for file in packs_of(path)]
        self._packed = {_member(pack, key): pack for pack in reversed(self._packs) for key in pack}
        self._names, self._loose = Names(self._packed), LooseFiles(path.parent)

    def pictures(self, known: Container[str] = ()) -> Iterator[Picture]:
        yield from super().pictures(known)
        if self.missing and not self._packs:
            self.warnings.append(
                f"{self.name} has no {self.path.stem}.mdd beside it, which may hold its images"
            )

    def _documents(self) -> Iterator[tuple[bytes, Document]]:
        for key, record in self._text.records():
            try:
                yield key, Document(record, self._text.codec)
            except UnicodeError:
                raise SourceError(
                    self.path,
                    f"its entry {self._text.name(key).strip()} is not in the declared encoding",
                ) from None

    def _entries(self) -> Iterator[tuple[bytes, Document, list[Reference]]]:
        for key, document in self._documents():
            yield key, document, document.references(self._text.name(key).strip())

    def documents(self) -> Iterator[tuple[str, list[Reference]]]:
        return (("", references) for _, _, references in self._entries())

    def texts(self, options: Options) -> Iterator[str]:
        return (self._text.name(key) + own.characters() for key, own in self._documents())

    def resolve(self, document: str, source: str) -> str | None:
        forms = spellings(_PREFIX.sub("", source))
        return next(
            filter(
                None,
                (find(form) for find in (self._names.find, self._loose.find) for form in forms),
            ),
            None,
        )

    def contents(
        self, files: Collection[str]
    ) -> Iterator[tuple[str, AbstractContextManager[IO[bytes]]]]:
        for pack in self._packs:
            wanted = {file for file in files if self._packed.get(file) is pack}
            for key, content in pack.records() if wanted else ():
                if (file := _member(pack, key)) in wanted:
                    wanted.remove(file)
                    yield file, nullcontext(io.BytesIO(content))
        for file in sorted(file for file in files if file not in self._packed):
            yield file, (self._loose.folder / file).open("rb")

    def resources(self) -> Iterable[str]:
        return self._packed

    def rewrite(self, output: Path, plan: Plan) -> Report:
        locate, report = self.locator(), Report()
        link = f'<link rel="stylesheet" type="text/css" href="{plan.stylesheet_name}"/>'

        def records() -> Iterator[tuple[bytes, bytes]]:
            for key, document, references in self._entries():
                edits = document.edits(locate("", references), plan, report)
                yield (
                    key,
                    document.edited(
                        [document.in_head(link), *edits] if edits and plan.font else edits
                    ),
                )

        self._text.write_copy(output, records())
        for pack in self._packs:
            report.companions[plan.options.output.stem + pack.path.name[len(self.path.stem) :]] = (
                pack.path
            )
        for file in report.kept:
            if file not in self._packed and self._loose.find(file):
                report.companions[file] = self._loose.folder / file
        if plan.font:
            report.companions[plan.stylesheet_name] = plan.font.encode()
        return report


def _member(pack: MdictFile, key: bytes) -> str:
    return _PREFIX.sub("", pack.name(key)).replace("\\", "/")
