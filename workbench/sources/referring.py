"""Sources whose text refers to images: what reading and rewriting them have in common."""

from __future__ import annotations

import base64
import hashlib
import io
import posixpath
import re
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from urllib.parse import unquote_to_bytes

from db.records import HERE, Picture, Use
from models.images import SUFFIXES
from workbench.sources.base import Source, read_picture
from workbench.sources.belongings import AUDIO
from workbench.sources.screening import not_a_glyph

OTHER_IMAGE = "〓"
CONTEXT = 30
"""Characters kept on each side of a glyph."""
_REMOTE = re.compile(r"(https?:|ftp:)?//", re.IGNORECASE)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Reference:
    """One image in a document's text."""

    start: int
    end: int
    source: str
    headword: str
    context: str
    alt: str = ""
    vouched: bool = False
    """The markup calls it a gaiji."""
    is_button: bool = False
    """It plays a sound."""


@dataclass(frozen=True, slots=True)
class Located:
    reference: Reference
    file: str
    use: Use

    @property
    def key(self) -> tuple[str, str]:
        return self.file, self.use.place


Locator = Callable[[str, Iterable[Reference]], list[Located]]


class Referring(Source):
    def __init__(self, path: Path, every_image: bool = False) -> None:
        super().__init__(path, every_image)
        self._inline: dict[str, bytes] = {}

    @abstractmethod
    def documents(self) -> Iterator[tuple[str, list[Reference]]]:
        """Each document that has images, by its path inside the source."""

    @abstractmethod
    def resolve(self, document: str, source: str) -> str | None:
        """The file that a reference in a document means."""

    @abstractmethod
    def contents(
        self, files: Collection[str]
    ) -> Iterator[tuple[str, AbstractContextManager[IO[bytes]]]]:
        """The files, in whatever order they are quickest to read."""

    def resources(self) -> Iterable[str]:
        """Every file in the container, so that those which are passed over can be counted."""
        return ()

    def pictures(self, known: Container[str] = ()) -> Iterator[Picture]:
        uses: dict[str, list[Use]] = defaultdict(list)
        vouched, in_text = set(), set()
        locate = self.locator()
        for document, references in self.documents():
            for found in locate(document, references):
                uses[found.file].append(found.use)
                if found.reference.vouched:
                    vouched.add(found.file)
                if not found.reference.is_button:
                    in_text.add(found.file)
        for name in self.resources():
            if (suffix := posixpath.splitext(name)[1].lower()) in AUDIO:
                self.skipped["audio"].append(name)
            elif suffix in SUFFIXES and name not in uses:
                self.skipped["not used in the text"].append(name)

        inline = [
            (file, nullcontext(io.BytesIO(content))) for file, content in self._inline.items()
        ]
        for group in (inline, self.contents(uses.keys() - self._inline.keys())):
            for file, opening in group:
                with opening as stream:
                    picture = read_picture(file, stream, tuple(uses.pop(file)))
                if self.every_image or picture.sha256 in known:
                    yield picture
                elif file not in in_text and file not in vouched:
                    self.screen_out(file, "a sound button")
                elif reason := not_a_glyph(file, picture.content, file in vouched):
                    self.screen_out(file, reason)
                else:
                    yield picture

    def locator(self) -> Locator:
        """For one pass through the documents: gives each reference its file and its place.

        A place is a digest of what surrounds the image, so that it survives edits elsewhere, and a
        decision for one occurrence can never slide onto another.
        """
        seen: Counter[tuple[str, str]] = Counter()
        files: dict[tuple[str, str], str | None] = {}

        def locate(document: str, references: Iterable[Reference]) -> list[Located]:
            located = []
            for reference in references:
                if (key := (document, reference.source)) not in files:
                    files[key] = self._file(*key)
                if file := files[key]:
                    headword, context, alt = map(
                        _storable, (reference.headword, reference.context, reference.alt)
                    )
                    digest = hashlib.sha256(
                        f"{document}\0{headword}\0{context}".encode()
                    ).hexdigest()[:12]
                    seen[file, digest] += 1
                    # An MDX entry ends in a null. Stored places count it, so only the text loses it.
                    context = _storable(reference.context.replace("\0", "").rstrip())
                    located.append(
                        Located(
                            reference,
                            file,
                            Use(f"{digest}-{seen[file, digest]}", headword, context, alt),
                        )
                    )
            return located

        return locate

    def _file(self, document: str, source: str) -> str | None:
        source = _storable(source, limit=None).strip()
        if source[:5].lower() == "data:":
            return self._keep_inline(source)
        if (
            file := None
            if _REMOTE.match(source) and source[0] != "/"
            else self.resolve(document, source)
        ):
            return file
        if _REMOTE.match(source):
            self.skipped["an address, which is never fetched"].append(source[:200])
        else:
            self.missing[source[:200]] = None
        return None

    def _keep_inline(self, uri: str) -> str | None:
        kind, _, payload = uri.partition(",")
        try:
            content = unquote_to_bytes(payload)
            content = base64.b64decode(content) if kind.lower().endswith(";base64") else content
        except ValueError:
            self.missing[uri[:40]] = None
            return None
        self._inline[file := f"data:{hashlib.sha256(content).hexdigest()[:12]}"] = content
        return file


def context_at(text: str, position: int) -> str:
    """The text around the image whose placeholder is at `position`."""
    around = (
        text[max(0, position - 4 * CONTEXT) : position],
        text[position + 1 : position + 1 + 4 * CONTEXT],
    )
    before, after = (re.sub(r"\s+", " ", side).replace(HERE, OTHER_IMAGE) for side in around)
    return before[-CONTEXT:].lstrip() + HERE + after[:CONTEXT].rstrip()


def _storable(text: str, limit: int | None = 200) -> str:
    return _UNSTORABLE.sub("\ufffd", text[:limit])
