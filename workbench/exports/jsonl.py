"""JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from workbench.exports.row import ExportRow

# These are legal in JSON, but many tools split lines at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def write_jsonl(rows: Iterable[ExportRow], path: Path, _: object) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            typed = {
                "confidence": float(row.confidence) if row.confidence else None,
                "exceptions": json.loads(row.exceptions or "{}"),
            }
            file.write(
                json.dumps(vars(row) | typed, ensure_ascii=False).translate(_LINE_BREAKS) + "\n"
            )
