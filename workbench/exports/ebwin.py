"""An EBWin map, for glyphs whose files are named by EPWING code: ``zA577.png``, ``narrow/A121.gif``."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from crosscheck.errors import GaijiError
from db.database import Database
from db.mappings import mappings
from workbench.exports.artwork import Artwork
from workbench.exports.row import AGREED, ExportRow

log = logging.getLogger(__name__)
_CODE = re.compile(
    r"(?:^|[-_])(?P<width>[hnzw])?(?:0x)?(?P<code>(?:a[1-9a-f]|[b-f][0-9a-f])[2-7][0-9a-f])$"
)
_NARROW = re.compile(r"(?<![a-z])(narrow|half|hankaku|han|h|n)(?![a-z0-9])")
_WIDE = re.compile(r"(?<![a-z])(wide|full|zenkaku|zen|z|w)(?![a-z0-9])")
_PRIVATE_USE = re.compile(r"(?<![hnzw])(e[0-9a-f]|f[0-8])[0-9a-f]{2}$")


def with_codes(rows: Iterable[ExportRow], database: Database) -> Iterator[ExportRow]:
    """``E177.png`` is as likely a private-use code point, so it takes a surer code in its source."""
    coded = {m.source for m in mappings(database) if epwing_code(m.file) and _is_sure(m.file)}
    left_out = 0
    for row in rows:
        if row.source in coded and epwing_code(row.file):
            yield row
        else:
            left_out += 1
    if left_out:
        log.warning("%d files are left out, as their names are not EPWING codes", left_out)


def _is_sure(file: str) -> bool:
    name = PurePosixPath(file.lower()).with_suffix("").as_posix()
    return not _PRIVATE_USE.search(name) or bool(_NARROW.search(name) or _WIDE.search(name))


def write_ebwin(rows: Iterable[ExportRow], path: Path, _: Artwork) -> None:
    lines: dict[str, tuple[str, ExportRow]] = {}
    for row in rows:
        code = epwing_code(row.file) or ""
        text = row.char or row.text if row.status in ("exact", "not_han", AGREED) else ""
        # The reader eb4j takes exactly four digits after u, and eight after U.
        mapped = (
            ",".join(f"u{ord(c):04X}" if c <= "\uffff" else f"U{ord(c):08X}" for c in text) or "-"
        )
        if (first := lines.setdefault(code, (mapped, row)))[0] != mapped:
            raise GaijiError(
                f"{first[1].source}/{first[1].file} and {row.source}/{row.file} are both {code}, "
                "and their mappings differ; export one source at a time with --source"
            )
    with path.open("w", encoding="ascii", errors="backslashreplace", newline="\r\n") as file:
        for code, (mapped, row) in sorted(lines.items()):
            note = " ".join(
                f"{row.status} {row.editor} {row.decided_at} {row.dictionary} {row.weights}".split()
            )
            file.write(f"{code}\t{mapped}\t# {note}\n")


def epwing_code(file: str) -> str | None:
    name = PurePosixPath(file.lower()).with_suffix("").as_posix()
    if not (found := _CODE.search(name.replace("/", "_"))):
        return None
    narrow = found["width"] in "hn" if found["width"] else _NARROW.search(name[: found.start()])
    return ("h" if narrow else "z") + found["code"].upper()
