"""Export formats. Each is one module with a function of the rows, a path and the `Artwork`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    writer: str
    """``module:function`` in this package, imported only when it is used."""
    suffixes: tuple[str, ...]
    selector: str = ""
    """For a format that cannot hold every row: a function that passes on those that it can."""


FORMATS = {
    "csv": Format("delimited:write_csv", (".csv",)),
    "tsv": Format("delimited:write_tsv", (".tsv", ".tab")),
    "jsonl": Format("jsonl:write_jsonl", (".jsonl", ".ndjson")),
    "xlsx": Format("xlsx:write_xlsx", (".xlsx",)),
    "tei": Format("tei:write_tei", (".xml", ".tei")),
    "ebwin": Format("ebwin:write_ebwin", (".map",), "ebwin:with_codes"),
    "html": Format("proof:write_proof", (".html", ".htm")),
    "ttf": Format("font:write_ttf", (".ttf",), "font:lacking_text"),
    "woff2": Format("font:write_woff2", (".woff2",), "font:lacking_text"),
}


def format_for(suffix: str) -> str | None:
    return next((name for name, known in FORMATS.items() if suffix.lower() in known.suffixes), None)
