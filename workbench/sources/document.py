"""Find the images in HTML, and change them while leaving every other byte alone."""

from __future__ import annotations

import codecs
import re
from bisect import bisect_right
from collections.abc import Iterable
from html import escape, unescape
from html.parser import HTMLParser
from itertools import accumulate

import webencodings

from workbench.rewrite.plan import Plan
from workbench.rewrite.report import Report
from workbench.sources.referring import OTHER_IMAGE, Located, Reference, context_at

Edit = tuple[int, int, str]
"""Characters from one position to another, and what replaces them."""

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_DECLARATION = re.compile(
    rb"""<(?:meta[^>]*?charset|\?xml[^>]*?encoding)\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE
)
_UNDECODED = re.compile("[\udc80-\udcff]")
_HAS_IMAGE = re.compile("<img", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""[\s/]*([^\s/>][^\s/>=]*)(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]*))?""")
_END_TAG = re.compile(r"\s*</img\s*>", re.IGNORECASE)
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "dt", "dfn", "title", "idx:orth"}
_HEADWORD_CLASS = re.compile(r"\b(headword|hw|hwd|midashi|orth|lemma)\b", re.IGNORECASE)
_BLOCKS = {"p", "div", "br", "li", "dd", "tr", "td", "section", "body", *_HEADINGS} - {
    "dfn",
    "idx:orth",
}
_UNREAD = {"script", "style", "rt", "rp"}


class Document:
    """Markup in some encoding. Bytes that are not valid in it pass through untouched."""

    def __init__(self, content: bytes, codec: str | None = None) -> None:
        """Without a `codec`, its byte order mark or declaration gives it, or else it is UTF-8."""
        self.content = content
        named = codec or marked_codec(content) or _declared_codec(content)
        self.codec = named or "utf-8"
        self._errors = "surrogatepass" if self.codec.startswith("utf-16") else "surrogateescape"
        self.text = content.decode(self.codec, self._errors)
        self.is_unlabelled = not named and bool(_UNDECODED.search(self.text))
        """It names no encoding and is not UTF-8, so only ASCII can safely be added to it."""

    def references(self, headword: str | None = None) -> list[Reference]:
        """Without a `headword`, each image takes the heading above it."""
        if not _HAS_IMAGE.search(self.text):
            return []
        scanner = _Scanner(self.text)
        scanner.feed(self.text)
        scanner.close()
        return scanner.references(headword)

    def characters(self) -> str:
        """Its text and markup, with references such as ``&#xE000;`` as their characters."""
        return unescape(self.text)

    def edits(self, located: Iterable[Located], plan: Plan, report: Report) -> list[Edit]:
        edits = []
        for found in located:
            start, end = found.reference.start, found.reference.end
            report.add(found.file, found.use, change := plan.changes.get(found.key))
            if change is None:
                continue
            text = escape(change.text)
            if self.is_unlabelled:
                text = text.encode("ascii", "xmlcharrefreplace").decode()
            if change.keeps_image:
                edits.append((start, end, _with_alt(self.text[start:end], text)))
            elif change.needs_font and plan.font:
                edits.append((start, end, f'<span class="gaiji-text">{text}</span>'))
            else:
                edits.append((start, end, text))
        return edits

    def in_head(self, markup: str) -> Edit:
        """An edit that adds to the head, or failing one goes ahead of the first image."""
        found = re.search(r"</head\s*>|<body\b|<img", self.text, re.IGNORECASE)
        return (position := found.start() if found else 0), position, markup

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """Characters that the encoding lacks are written as numeric references."""
        pieces, position, offset = [], 0, 0
        for start, end, new in sorted(edits):
            # Legacy encodings have two codes for some characters, so the original bytes are kept.
            kept, dropped = (
                len(self.text[a:b].encode(self.codec, self._errors))
                for a, b in ((position, start), (start, end))
            )
            pieces += [self.content[offset : offset + kept], self._encode(new)]
            position, offset = end, offset + kept + dropped
        return b"".join([*pieces, self.content[offset:]])

    def _encode(self, text: str) -> bytes:
        parts = re.split("([\ud800-\udfff]+)", text)
        return b"".join(
            p.encode(self.codec, self._errors if n % 2 else "xmlcharrefreplace")
            for n, p in enumerate(parts)
        )


def marked_codec(content: bytes) -> str | None:
    return next((name for mark, name in _MARKS.items() if content.startswith(mark)), None)


def _declared_codec(content: bytes) -> str | None:
    """As HTML specifies, from a declaration in the first 1,024 bytes."""
    found = _DECLARATION.search(content, 0, 1024)
    declared = found and webencodings.lookup(found[1].decode())
    # A declaration that can be read as ASCII is wrong if it says UTF-16.
    if not declared or declared.name.startswith(("utf-16", "x-user", "replacement")):
        return None
    return str(declared.codec_info.name)


def _with_alt(tag: str, alt: str) -> str:
    attribute, position = f'alt="{alt}"', len("<img")
    while found := _ATTRIBUTE.match(tag, position):
        if found[1].lower() == "alt":
            return tag[: found.start(1)] + attribute + tag[found.end() :]
        position = found.end()
    return f"{tag[:4]} {attribute}{tag[4:]}"


class _Scanner(HTMLParser):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self._markup = markup
        self._line_starts = [0, *accumulate(len(line) + 1 for line in markup.split("\n"))]
        self._pieces: list[str] = []
        self._length = 0
        self._images: list[tuple[int, int, int, dict[str, str | None], bool]] = []
        self._headings: list[list[int]] = []
        self._heading_tag = self._unread_tag = ""
        self._in_sound_link = self._in_picture = False

    def references(self, headword: str | None) -> list[Reference]:
        text, starts = "".join(self._pieces), [start for start, _ in self._headings]
        found = []
        for start, end, position, attributes, is_button in self._images:
            above = bisect_right(starts, position)
            heading = (
                " ".join(text[slice(*self._headings[above - 1])].split())
                if above and headword is None
                else ""
            )
            source, alt = attributes.get("src") or "", attributes.get("alt") or ""
            vouched = "gaiji" in f"{attributes.get('class')} {source[:200]}".lower()
            found.append(
                Reference(
                    start,
                    end,
                    source,
                    headword or heading,
                    context_at(text, position),
                    alt,
                    vouched,
                    is_button,
                )
            )
        return found

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(reversed(attrs))  # Of two with one name, the first counts.
        if tag in _BLOCKS:
            self._add(" ")
        if tag == "img":
            self._image(attributes)
        elif tag == "a":
            self._in_sound_link = (attributes.get("href") or "").startswith("sound:")
        elif tag == "picture":
            self._in_picture = True
        elif tag in _UNREAD:
            self._unread_tag = tag
        elif not self._heading_tag and (
            tag in _HEADINGS or _HEADWORD_CLASS.search(attributes.get("class") or "")
        ):
            self._heading_tag = tag
            self._headings.append([self._length, self._length + 60])

    def handle_endtag(self, tag: str) -> None:
        if tag == self._heading_tag:
            self._heading_tag, self._headings[-1][1] = "", min(self._length, self._headings[-1][1])
        if tag in (self._unread_tag, "ruby"):
            self._unread_tag = ""
        self._in_sound_link &= tag != "a"
        self._in_picture &= tag != "picture"
        if tag in _BLOCKS:
            self._add(" ")

    def handle_data(self, data: str) -> None:
        if not self._unread_tag:
            self._add(data)

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Older Pythons raise on ``<![anything]>``, which browsers read as a comment."""
        try:
            return super().parse_marked_section(i, bool(report))
        except AssertionError:
            return self.parse_bogus_comment(i)

    def _image(self, attributes: dict[str, str | None]) -> None:
        line, column = self.getpos()
        start = self._line_starts[line - 1] + column
        end = start + len(self.get_starttag_text() or "")
        if closing := _END_TAG.match(self._markup, end):
            end = closing.end()
        if attributes.get("src") and not self._in_picture:  # Text may not stand in a <picture>.
            self._images.append((start, end, self._length, attributes, self._in_sound_link))
        self._add(OTHER_IMAGE)

    def _add(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)
