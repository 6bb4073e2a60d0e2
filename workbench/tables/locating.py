"""Which stored file each row of a mapping table is about, and what the row says of it."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from crosscheck import Dictionary, parse
from crosscheck.errors import GaijiError
from crosscheck.unicode import codepoints
from db.database import Database
from db.mappings import Mapping, mappings
from db.records import Answer, Status
from workbench.answers import expand_codepoints, make_answer, one_character, storable
from workbench.exports.row import AGREED, PENDING
from workbench.tables.reading import Record, TableError, cell_text, read_table

_LISTED_FAULTS = 5


@dataclass(frozen=True)
class Statement:
    """An answer, and who gave it when, as far as the table says."""

    answer: Answer
    is_decision: bool = True
    """False for the rows of an export that no editor had decided."""
    editor: str = ""
    decided_at: str = ""
    seconded_by: str = ""
    gives_ids: bool = False
    """False where the IDS was only filled in from the dictionary."""

    def repeats(self, other: Answer) -> bool:
        same_ids = not self.gives_ids or self.answer.ids == other.ids
        return same_ids and self.answer.substance == other.substance


@dataclass(frozen=True)
class MatchedRow:
    line: int
    file: str
    mappings: list[Mapping]
    """All of one glyph."""
    statement: Statement | None
    for_file_only: bool
    exceptions: dict[str, Statement]

    @property
    def glyph(self) -> Mapping:
        """For what the files have in common."""
        return self.mappings[0]

    @property
    def decision(self) -> Statement | None:
        return self.statement if self.statement and self.statement.is_decision else None


@dataclass
class Table:
    rows: list[MatchedRow] = field(default_factory=list)
    unmatched: list[tuple[Record, str]] = field(default_factory=list)
    """Rows that fit no stored file, and why."""


def match_table(database: Database, dictionary: Dictionary, path: Path, encoding: str) -> Table:
    """A table with any malformed row is refused whole, so that mending it and trying again is safe."""
    records, files, table, faults = (
        read_table(path, encoding),
        _Files(mappings(database)),
        Table(),
        [],
    )
    for record in records:
        try:
            if not record["file"]:
                raise ValueError("it names no file")
            statement, exceptions = _statement(record, dictionary), _exceptions(record, dictionary)
        except (GaijiError, ValueError) as error:
            faults.append(f"line {record.line}: {error}")
            continue
        if isinstance(found := files.find(record), str):
            table.unmatched.append((record, found))
        else:
            table.rows.append(
                MatchedRow(
                    record.line,
                    record["file"],
                    found,
                    statement,
                    record["scope"] == "file",
                    exceptions,
                )
            )
    if faults:
        more = f"; and {len(faults) - _LISTED_FAULTS} more" if len(faults) > _LISTED_FAULTS else ""
        raise TableError(path, "; ".join(faults[:_LISTED_FAULTS]) + more)
    return table


def _statement(record: Record, dictionary: Dictionary) -> Statement | None:
    char, named = (
        _character(record),
        re.sub(r"[\s-]+", "_", (record["unseconded"] or record["status"]).lower()),
    )
    ids = record["ids"]
    # Of an export's two forms of the IDS, an edit to the plain one counts.
    if record["ids_full"] and ids in ("", *_plain_forms(record["ids_full"], ids, dictionary)):
        ids = record["ids_full"]
    if named in ("", AGREED, PENDING):
        if not char and not ids:
            return None
        status = Status.EXACT if char else Status.UNENCODED
    elif named in list(Status):
        status = Status(named)
    else:
        raise ValueError(f"the status “{record['status']}” is none of {', '.join(Status)}")
    if status == Status.UNENCODED and char:
        raise ValueError("an unencoded row has a character; make it exact or variant")
    text = record["text"] or (char if status == Status.NOT_HAN else "")
    answer = make_answer(dictionary, status, char, ids, text, record["comment"])
    if record["ids"] and answer.ids_full and ids == record["ids_full"] != record["ids"]:
        answer = replace(
            answer, ids=record["ids"]
        )  # It may have been made plain by another dictionary.
    who = (storable(record["editor"]), _time(record["decided_at"]), storable(record["seconded_by"]))
    return Statement(answer, named not in (AGREED, PENDING), *who, bool(ids))


def _plain_forms(full: str, given: str, dictionary: Dictionary) -> list[str]:
    """What the plain column may hold without having been edited."""
    tree = parse(expand_codepoints(full))
    return [str(tree)] if tree.is_plain else [given, str(dictionary.plain(tree))]


def _character(record: Record) -> str:
    char, digits = expand_codepoints(record["char"]), record["codepoint"]
    if not digits:
        return char
    codes = re.findall(
        r"(?:U\+|0x|\\?u)?([0-9A-F]{4,8})(?:[\s,;]+|(?=U\+)|$)|(\S)", digits, re.IGNORECASE
    )
    if any(stray for _, stray in codes):
        raise ValueError(f"“{digits}” is not a code point such as U+660E")
    coded = one_character("".join(f"U+{int(code, 16):04X}" for code, _ in codes))
    if char and char != coded:
        raise ValueError(
            f"char is {codepoints(char[:4])} but codepoint is {codepoints(coded)}; clear the wrong one"
        )
    return coded


def _time(text: str) -> str:
    if not text:
        return ""
    try:
        moment = datetime.fromisoformat(text)
        return f"{(moment.astimezone(UTC) if moment.tzinfo else moment):%Y-%m-%dT%H:%M:%SZ}"
    except (ValueError, OverflowError):
        raise ValueError(f"“{text}” is not a time such as 2026-01-31T09:30:00Z") from None


def _exceptions(record: Record, dictionary: Dictionary) -> dict[str, Statement]:
    try:
        places = json.loads(record["exceptions"] or "{}").items()
        records = {
            place: Record(record.line, {k: cell_text(v) for k, v in own.items()})
            for place, own in places
        }
    except (ValueError, AttributeError, RecursionError):
        raise ValueError("the column exceptions is not as gaiji wrote it") from None
    return {
        place: found for place, own in records.items() if (found := _statement(own, dictionary))
    }


class _Files:
    """From the strictest reading of a file's name to the loosest."""

    _KEYS: tuple[Callable[[str], str], ...] = (
        str,
        str.casefold,
        lambda file: PurePosixPath(file).name,
        lambda file: PurePosixPath(file).name.casefold(),
    )

    def __init__(self, known: Iterable[Mapping]) -> None:
        self._indexes: list[dict[str, list[Mapping]]] = [defaultdict(list) for _ in self._KEYS]
        self._by_glyph: dict[str, list[Mapping]] = defaultdict(list)
        self._sources = set()
        for mapping in known:
            self._sources.add(mapping.source)
            self._by_glyph[mapping.sha256].append(mapping)
            for key, index in zip(self._KEYS, self._indexes, strict=True):
                index[key(mapping.file.strip())].append(mapping)
            self._indexes[-1][PurePosixPath(mapping.file).stem.casefold()].append(mapping)

    def find(self, record: Record) -> list[Mapping] | str:
        """The files, or why there are none."""
        source, sha256 = record["source"], record["sha256"].lower()
        file = (
            record["file"]
            if record["file"] in self._indexes[0]
            else record["file"].replace("\\", "/").removeprefix("./")
        )
        for key, index in zip(self._KEYS, self._indexes, strict=True):
            found = [m for m in index.get(key(file), ()) if _same_folders(file, m)]
            if sha256:  # The image itself is a better witness than its source's name.
                found = [m for m in found if m.sha256 == sha256]
                found = [m for m in found if m.source == source] or found
            elif source in self._sources:
                found = [m for m in found if m.source == source]
            if len({m.sha256 for m in found}) > 1:
                return f"ambiguous, as it could be {' or '.join(f'{m.source}/{m.file}' for m in found[:2])}"
            if found:
                return found
        if sha256 in self._by_glyph and record["scope"] != "file":
            return self._by_glyph[sha256]
        return (
            "the image has changed since" if sha256 and file in self._indexes[0] else "unknown file"
        )


def _same_folders(file: str, mapping: Mapping) -> bool:
    """``a/x.png`` may be ``images/a/x.png`` or ``x.png``, but is never ``b/x.png``."""
    ours, theirs = (name.casefold().split("/")[-2::-1] for name in (file, mapping.file))
    return all(a == b for a, b in zip(ours, theirs, strict=False))
