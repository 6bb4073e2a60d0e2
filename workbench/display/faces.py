"""Open a font file at its regular face, and say whether its outlines may be passed on."""

from __future__ import annotations

import io
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools.ttLib import TTCollection, TTFont

_REGULAR = 400
# Of `fsType`: the level of embedding, of which 0 and 8 allow editing; no subsets; bitmaps only.
_LEVEL, _EDITABLE, _NO_OUTLINES = 0x000E, 0x0008, 0x0300
_LICENCE, _LICENCE_URL = 13, 14
_OPEN = re.compile(
    r"open\s+font\s+licen|\bOFL\b|arphic\s+public|chinese-fonts-truetype|\bCC0\b|public\s*domain"
    r"|creativecommons\.org/licenses/by(-sa)?/|apache|\bMIT\b|\bBSD\b|\bGPL|general\s+public|gnu\.org"
    r"|ipa.?font.?licen|open\s+government\s+data",
    re.IGNORECASE,
)


@cache
def regular_face(file: Path) -> int:
    """Its number. Some collections start with their heaviest weight."""
    with file.open("rb") as stream:
        if stream.read(4) != b"ttcf":
            return 0
        stream.seek(0)
        faces = TTCollection(stream, lazy=True)
        weights = [face["OS/2"].usWeightClass if "OS/2" in face else _REGULAR for face in faces]
    return min(range(len(weights)), key=lambda number: abs(weights[number] - _REGULAR))


def open_face(file: Path) -> TTFont:
    """For its outlines. fontTools takes far longer than OTS to unpack those of a WOFF2."""
    if (content := file.read_bytes()).startswith(b"wOF2") and find_spec("ots"):
        import ots

        with TemporaryDirectory() as folder:
            unpacked = Path(folder, "font.ttf")
            ran = ots.sanitize(str(file.resolve()), str(unpacked), capture_output=True)
            if not ran.returncode and unpacked.exists():
                content = unpacked.read_bytes()
    return TTFont(io.BytesIO(content), fontNumber=regular_face(file), lazy=True)


@cache
def may_embed(file: Path) -> bool:
    """If its `fsType` allows an editable subset, and any licence that it states is an open one."""
    with TTFont(file, fontNumber=regular_face(file), lazy=True) as font:
        rights = font["OS/2"].fsType if "OS/2" in font else 0
        names = font["name"].names if "name" in font else ()
        stated = [n.toUnicode("replace") for n in names if n.nameID in (_LICENCE, _LICENCE_URL)]
    allows = (not rights & _LEVEL or rights & _EDITABLE) and not rights & _NO_OUTLINES
    return bool(allows and (not "".join(stated).strip() or _OPEN.search(" ".join(stated))))
