"""The rows of ``ids_lv1.txt``: ``character TAB primary [TAB alternatives]``."""

from __future__ import annotations

import re
from typing import NamedTuple

from crosscheck.ids.notation import IdsError, Node, parse_prefix, unexpected
from crosscheck.messages import GaijiError, Message

_TAGS = re.compile(r"\(([^()]+)\)")


class DictionaryError(GaijiError, ValueError):
    """A dictionary file that cannot be used."""


class Sequence(NamedTuple):
    """One way to write a character. `tags` name the regional or stroke variants it is for."""

    tree: Node
    tags: tuple[str, ...] = ()

    def __str__(self) -> str:
        return str(self.tree) + (f"({','.join(self.tags)})" if self.tags else "")


class Row(NamedTuple):
    char: str
    primary: tuple[Sequence, ...]
    alternatives: tuple[Sequence, ...] = ()

    def __str__(self) -> str:
        columns = (";".join(map(str, column)) for column in self[1:] if column)
        return "\t".join((self.char, *columns))

    @property
    def sequences(self) -> tuple[Sequence, ...]:
        return self.primary + self.alternatives

    def is_default(self, sequence: Sequence) -> bool:
        """Whether a sequence describes the same glyph as the row's first one."""
        first = self.primary[0].tags
        if not sequence.tags or "." in sequence.tags:
            return True
        return bool(first) and first[0] in sequence.tags


def parse_row(line: str) -> Row:
    char, *columns = line.split("\t")
    if len(columns) > 2:
        raise DictionaryError(Message("the row for {char} has more than three columns", char=char))
    try:
        return Row(char, *(tuple(map(_parse_sequence, column.split(";"))) for column in columns))
    except IdsError as error:
        raise DictionaryError(
            Message("the row for {char}: {cause}", char=char, cause=error.message)
        ) from None


def first_tree(line: str) -> Node:
    """Of a row that is known to be sound, without parsing the rest."""
    return _parse_sequence(line.split("\t")[1].partition(";")[0]).tree


def split_rows(text: str) -> dict[str, str]:
    """Each character's line, unparsed."""
    lines: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and line[1:2] != "\t":
            raise DictionaryError(
                Message("line {line} is not a character, a tab and its sequences", line=number)
            )
        if line and lines.setdefault(line[0], line) != line:
            raise DictionaryError(
                Message("line {line} is a second row for {char}", line=number, char=line[0])
            )
    if not lines:
        raise DictionaryError(Message("it has no rows"))
    return lines


def _parse_sequence(text: str) -> Sequence:
    tree, end = parse_prefix(text)
    if end == len(text):
        return Sequence(tree)
    if tags := _TAGS.fullmatch(text, end):
        return Sequence(tree, tuple(tags[1].split(",")))
    raise unexpected(text, end)
