"""A Yomitan dictionary: a zip of ``term_bank_N.json``."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from json.decoder import JSONObject  # type: ignore[attr-defined]
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from pathlib import Path
from typing import Any

from workbench.rewrite.plan import Options, Plan
from workbench.rewrite.report import Report
from workbench.sources.base import SourceError
from workbench.sources.document import Document
from workbench.sources.referring import OTHER_IMAGE, Reference, context_at
from workbench.sources.zipped import Zipped

BANK = re.compile(r"(.*/)?term_bank_\d+\.json")
_OPENING, _SEPARATOR = re.compile(r"\ufeff?\s*\[\s*"), re.compile(r"\s*,\s*|(?=\s*\])\s*")
_HEADWORD, _DEFINITIONS = 0, 5
_BLOCKS = ("div", "li", "br", "tr", "td")


class _Object(dict[str, Any]):
    """A JSON object that knows where it stands, so that the text around it can stay as it is."""

    span: tuple[int, int]


def _placing_decoder() -> json.JSONDecoder:
    def parse_object(text_and_start: tuple[str, int], *rest: Any) -> tuple[_Object, int]:
        fields, end = JSONObject(text_and_start, *rest)
        (found := _Object(fields)).span = text_and_start[1] - 1, end
        return found, end

    decoder: Any = json.JSONDecoder()
    decoder.parse_object = parse_object
    decoder.scan_once = py_make_scanner(decoder)
    return decoder  # type: ignore[no-any-return]


class Yomitan(Zipped):
    def documents(self) -> Iterator[tuple[str, list[Reference]]]:
        return ((name, references) for name, _, references in self._banks())

    def texts(self, options: Options) -> Iterator[str]:
        for _, document in self._documents():
            entries = json.JSONDecoder().raw_decode(document.text, document.text.index("["))[0]
            yield json.dumps(entries, ensure_ascii=False)  # Without escapes such as \ue000.

    def _documents(self) -> Iterator[tuple[str, Document]]:
        for name in filter(BANK.fullmatch, self.archive.members):
            yield name, Document(self.archive.read(name), "utf-8")

    def _banks(self) -> Iterator[tuple[str, Document, list[Reference]]]:
        for name, document in self._documents():
            try:
                yield name, document, list(_references(document.text))
            except (ValueError, RecursionError) as error:
                raise SourceError(self.path, f"{name} in it is not a term bank ({error})") from None

    def rewrite(self, output: Path, plan: Plan) -> Report:
        locate, report = self.locator(), Report()

        def changes() -> Iterator[tuple[str, bytes]]:
            for name, document, references in self._banks():
                edits = []
                for found in locate(name, references):
                    report.add(found.file, found.use, change := plan.changes.get(found.key))
                    if change:
                        start, end = found.reference.start, found.reference.end
                        new = (
                            json.loads(document.text[start:end]) | {"alt": change.text}
                            if change.keeps_image
                            else change.text
                        )
                        edits.append(
                            (start, end, json.dumps(new, ensure_ascii=False, separators=(",", ":")))
                        )
                yield name, document.edited(edits)

        self.archive.copy(output, changes(), {})
        return report


def _references(bank: str) -> Iterator[Reference]:
    if not (between := _OPENING.match(bank)):
        raise ValueError("it is not a JSON list")
    quick, placing = json.JSONDecoder(), _placing_decoder()
    while not bank.startswith("]", start := between.end()):
        entry, end = quick.raw_decode(bank, start)
        if not isinstance(entry, list) or len(entry) <= _DEFINITIONS:
            raise ValueError(f"the entry at character {start} has no definitions")
        if bank.find('"path"', start, end) >= 0:
            yield from _entry_references(placing.raw_decode(bank, start)[0])
        if not (between := _SEPARATOR.match(bank, end)):
            raise ValueError(f"it breaks off at character {end}")


def _entry_references(entry: list[Any]) -> Iterator[Reference]:
    text, images = "", []

    def walk(node: Any, vouched: bool) -> None:
        nonlocal text
        if isinstance(node, str):
            text += node
        elif isinstance(node, list):
            for child in node:
                walk(child, vouched)
        elif isinstance(node, _Object):
            vouched = vouched or "gaiji" in f"{node.get('data')} {node.get('path')}".lower()
            if (node.get("tag") == "img" or node.get("type") == "image") and isinstance(
                node.get("path"), str
            ):
                images.append((len(text), node, vouched))
                text += OTHER_IMAGE
            elif node.get("tag") not in ("rt", "rp"):
                walk(
                    [" " * (node.get("tag") in _BLOCKS), node.get("text"), node.get("content")],
                    vouched,
                )

    for definition in entry[_DEFINITIONS] if isinstance(entry[_DEFINITIONS], list) else ():
        walk([definition, " "], False)
    for position, node, vouched in images:
        alt = str(node.get("alt") or node.get("title") or "")
        yield Reference(
            *node.span,
            node["path"],
            str(entry[_HEADWORD]),
            context_at(text, position),
            alt,
            vouched,
        )
