"""CSV and TSV."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from workbench.exports.row import COLUMNS, ExportRow

# A spreadsheet runs a cell that starts like a formula, so such a cell gets an apostrophe first.
# One that already starts with apostrophes gets another, which makes the guard reversible.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guard(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def write_csv(rows: Iterable[ExportRow], path: Path, _: object) -> None:
    _write(rows, path, "excel", "utf-8-sig")  # Without the mark, Excel garbles UTF-8.


def write_tsv(rows: Iterable[ExportRow], path: Path, _: object) -> None:
    _write(rows, path, "excel-tab", "utf-8")


def _write(rows: Iterable[ExportRow], path: Path, dialect: str, encoding: str) -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, dialect)
        writer.writerow(COLUMNS)
        writer.writerows(map(guard, vars(row).values()) for row in rows)
