"""What spreadsheets do to cells unasked. A cell that may have suffered it is refused, not guessed."""

from __future__ import annotations

import re

from workbench.tables.record import Record

SCIENTIFIC = re.compile(r"[\d.,]+E\+\d+", re.IGNORECASE)
# What 4E00, 5E03 and 234E1 become when they are read as numbers.
_NUMBER = re.compile(r"(\d{1,3}|\d*00|(2\d|3[0-3])\d0)([.,]0+)?")
_LOST = re.compile(r"\?\?|\ufffd")


def refuse_damage(record: Record) -> None:
    code, char = record["codepoint"], record["char"]
    confirmed = len(char) == 1 and f"{ord(char):04X}" == code
    if SCIENTIFIC.fullmatch(code) or (_NUMBER.fullmatch(code) and not confirmed):
        raise ValueError(
            f"“{code}” is not a code point that can be trusted, as a spreadsheet such as Excel "
            "turns one like 5E03 into a number; write it with U+, as in U+5E03"
        )
    for column in ("char", "ids", "ids_full", "text", "standard"):
        # Yi Bai's notation has question marks of its own, inside brackets.
        cell = re.sub(r"\{[^{}]*\}|\[[^]]*\]|#\([^)]*\)", "", record[column])
        if _LOST.search(cell) or (column != "text" and "?" in cell):
            raise ValueError(
                f"“{record[column][:20]}” in the column {column} has lost a character, as when a "
                "spreadsheet such as Excel saves in a narrow encoding; save as UTF-8 CSV, or XLSX"
            )
