"""Read a mapping table as people save it: CSV, TSV, XLSX or JSON Lines."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

from crosscheck.errors import GaijiError
from workbench.exports.delimited import unguard
from workbench.exports.row import COLUMNS, PENDING

MAX_BYTES = 200_000_000
WORKBOOKS = (".xlsx", ".xlsm")
_HEADER_WITHIN = 30
_ANSWERS = ("char", "codepoint", "ids", "standard")
_ALIASES = {"filename": "file", "character": "char", "note": "comment"}
_KNOWN = {column.replace("_", ""): column for column in COLUMNS}
_KEPT_AS_TYPED = ("text", "comment")


class TableError(GaijiError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"cannot read {path}: {cause}")


@dataclass(frozen=True)
class Record:
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def status(self) -> str:
        """In gaiji's spelling. Of a row that waits to be seconded, it is the first editor's."""
        named, waiting = (
            re.sub(r"[\s-]+", "_", self[column].lower()) for column in ("status", "unseconded")
        )
        return waiting if waiting and named in ("", PENDING) else named


def read_table(path: Path, encoding: str = "utf-8-sig") -> list[Record]:
    """The rows that are not empty, with gaiji's names for their columns."""
    suffix = path.suffix.lower()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES // 10**6} MB")
        if suffix in (".xls", ".ods", ".numbers"):
            raise ValueError("save it as XLSX or CSV first")
        if suffix in WORKBOOKS:
            records = _from_workbook(path)
        else:
            text = path.read_bytes().decode(encoding).removeprefix("\ufeff")
            records = _from_json(text) if suffix in (".jsonl", ".ndjson") else _from_delimited(text)
        return [record for record in records if any(cell.strip() for cell in record.cells.values())]
    except UnicodeError:
        name = encoding.removesuffix("-sig").upper()
        cause = f"it is not {name} text; name its encoding with --encoding (utf-16, gb18030, big5, cp932 …)"
        raise TableError(path, cause) from None
    except OSError as error:
        raise TableError(path, error.strerror) from None
    except (ValueError, csv.Error) as error:
        raise TableError(path, error) from None


def _column(heading: str) -> str:
    name = re.sub(r"[\s_\-\u200b\ufeff]", "", heading).casefold()
    return _ALIASES.get(name) or _KNOWN.get(name, "")


def _is_header(cells: Iterable[str]) -> bool:
    columns = set(map(_column, cells))
    return "file" in columns and not columns.isdisjoint(_ANSWERS)


def _no_header() -> ValueError:
    return ValueError(
        "it has no header row with the column file and one of char, codepoint, ids and standard"
    )


def _record(line: int, cells: Iterable[tuple[str, str]]) -> Record:
    return Record(line, {k: v if k in _KEPT_AS_TYPED else v.strip() for k, v in cells if k})


def _under_header(grid: Iterator[tuple[int, Sequence[str]]]) -> Iterator[Record] | None:
    """The records below the header, which may have a title and empty rows above it."""
    header = next((cells for _, cells in islice(grid, _HEADER_WITHIN) if _is_header(cells)), None)
    if header is None:
        return None
    columns = list(map(_column, header))
    if twice := [column for column in columns if column and columns.count(column) > 1]:
        raise ValueError(f"two of its columns mean {twice[0]}")

    def record(line: int, cells: Sequence[str]) -> Record:
        if any(cell.strip() for cell in cells[len(columns) :]):
            raise ValueError(f"line {line} has more cells than the header")
        return _record(line, zip(columns, cells, strict=False))

    return (record(line, cells) for line, cells in grid if cells != header)


def _from_delimited(text: str) -> Iterator[Record]:
    csv.field_size_limit(MAX_BYTES)
    for delimiter, spaced in product(",\t;|", (False, True)):
        probe = csv.reader(
            io.StringIO(text[:100_000], newline=""), delimiter=delimiter, skipinitialspace=spaced
        )
        header = next(filter(_is_header, islice(probe, _HEADER_WITHIN)), None)
        # A space after each delimiter is layout only if the header has one too.
        if header and (spaced or not any(cell.startswith(" ") for cell in header)):
            return _under_header(_lines(text, delimiter, spaced)) or iter(())
    raise _no_header()


def _lines(text: str, delimiter: str, spaced: bool) -> Iterator[tuple[int, Sequence[str]]]:
    # Strict, so that a stray quotation mark cannot swallow the rows after it.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=spaced, strict=True
    )
    line = 1
    try:
        for cells in reader:
            yield line, list(map(unguard, cells))
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(
            f"line {line} has a quotation mark that is not closed where its cell ends"
        ) from None


def _from_workbook(path: Path) -> Iterator[Record]:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    from workbench.sources.archive import Archive

    Archive(path).close()  # Refuses what is damaged, or expands past the limits.
    try:
        book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        sheets = []
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs state them wrongly.
            sheets.append(
                [
                    ["" if cell is None else unescape(str(cell)) for cell in row]
                    for row in sheet.values
                ]
            )
    except Exception as error:  # openpyxl lets every kind of parsing error through.
        raise ValueError(f"it is not an XLSX workbook ({error})") from None
    tables = [found for sheet in sheets if (found := _under_header(enumerate(sheet, 1)))]
    if len(tables) > 1:
        raise ValueError("several of its sheets hold a mapping; save each on its own")
    if not tables:
        raise _no_header()
    return tables[0]


def _from_json(text: str) -> Iterator[Record]:
    for line, content in enumerate(io.StringIO(text, newline=None), 1):
        if not content.strip():
            continue
        try:
            fields = json.loads(content)
        except (ValueError, RecursionError):
            raise ValueError(
                f"line {line} is not JSON; each line must be one whole object"
            ) from None
        if not isinstance(fields, dict) or "file" not in map(_column, fields):
            raise ValueError(f"line {line} is not an object with the key file")
        yield _record(line, ((_column(key), cell_text(value)) for key, value in fields.items()))


def cell_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value) if value else ""
