"""Make the embedded dictionary from BabelStone's IDS, in the row format of ``ids_lv1.txt``.

npm pack @mandel59/mojidata@1.8.1 && tar xzf mandel59-mojidata-1.8.1.tgz
python data/make_dictionary.py package/dist/moji.db
"""

from __future__ import annotations

import lzma
import re
import sqlite3
import sys
from collections import defaultdict
from pathlib import Path


def row(char: str, entries: list[tuple[str, str]]) -> str:
    primary: list[str] = []
    alternatives: list[str] = []
    for source, ids in entries:
        if "〾" in ids:  # Only approximate, so never grounds for accepting a character.
            continue
        # Unencoded and unknown components become opaque leaves, which no typed IDS matches.
        ids = re.sub(r"\{(\d+)\}", r"#(\1)", ids).replace("？", f"#(?{ord(char):X})")
        if source == "X":
            alternatives.append(ids)
        else:
            primary.append(f"{ids}({source.strip('[')[0] if primary else '.'})")
    columns = (primary or [char], alternatives)
    return "\t".join([char, *(";".join(column) for column in columns if column)])


def main(database: str) -> None:
    entries = defaultdict(list)
    query = "SELECT UCS, source, IDS FROM ids ORDER BY rowid"
    for char, source, ids in sqlite3.connect(database).execute(query):
        entries[char].append((source, ids))
    text = "".join(row(char, entries[char]) + "\n" for char in sorted(entries))
    target = Path(__file__).with_name("babelstone-ids.txt.xz")
    target.write_bytes(lzma.compress(text.encode(), preset=9))


if __name__ == "__main__":
    main(sys.argv[1])
