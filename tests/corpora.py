"""Small corpora whose glyphs are named by code: folders of images, fonts and EPWING books."""

import io
import struct
import zlib
from pathlib import Path

from fontTools import subset
from fontTools.fontBuilder import FontBuilder
from fontTools.ttLib import TTFont

from tests.support import DEMO, picture

ANSWERS = {
    "exact": "exact,𩸽,,",
    "variant": "variant,瑞,⿰王委,",
    "new": "unencoded,,⿰王魚,",
    "sign": "not_han,,,<a&b>",
}


def write(path, content, codec="utf-8"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content if isinstance(content, bytes) else content.encode(codec))
    return Path(path)


def images(*names, folder="glyphs"):
    for name in names:
        write(f"{folder}/{name}.png", picture("", name).content)
    return folder


def decide(gaiji, **kinds):
    """``decide(gaiji, KR1="exact")``, with a key of `ANSWERS` or an exact character."""
    rows = (f"{file},{ANSWERS.get(kind) or f'exact,{kind},,'}\n" for file, kind in kinds.items())
    assert (
        " 0 unknown"
        in gaiji("import", write("t.csv", "file,status,char,ids,text\n" + "".join(rows))).out
    )


def font(chars, **tables):
    """By code point, the demo's character that it shows."""
    made = TTFont(DEMO / "characters.woff")
    names = made.getBestCmap()
    cmap = {code: names[ord(char)] for code, char in chars.items()}
    cutter = subset.Subsetter()
    cutter.populate(glyphs=cmap.values())
    cutter.subset(made)
    FontBuilder(font=made).setupCharacterMap(cmap)
    for name, value in tables.items():
        if name == "licence":
            made["name"].setName(value, 13, 3, 1, 0x409)
        else:
            setattr(made["OS/2"], name, value)
    made.flavor = None
    made.save(out := io.BytesIO())
    return out.getvalue()


def bitmap(number, width, height):
    return (zlib.crc32(b"%d" % number).to_bytes(4) * 72)[: width // 8 * height]


def write_epwing(folder, volumes):
    """For each volume, by ``(kind, height)``, how many glyphs its font has from A121 on."""
    widths = {"z": {16: 16, 24: 24, 30: 32, 48: 48}, "h": {16: 8, 24: 16, 30: 16, 48: 24}}
    entries = b""
    for name, fonts in volumes.items():
        write(f"{folder}/{name}/DATA/HONMON", b"\0\1" + bytes(2046))
        listed = b""
        for kind, height in ((k, h) for k in "zh" for h in widths[k]):
            count, file = fonts.get((kind, height)), f"GA{height}{kind.upper()}"
            listed += (file.encode() if count else b"").ljust(8, b"\0")
            if count:
                width = widths[kind][height]
                glyphs = [bitmap(n, width, height) for n in range(count)]
                each = 1024 // len(glyphs[0])
                blocks = (b"".join(glyphs[n : n + each]) for n in range(0, count, each))
                header = struct.pack(">B7xBBHH", 1, width, height, 0xA121, count)
                content = header.ljust(2048, b"\0") + b"".join(b.ljust(1024, b"\0") for b in blocks)
                write(f"{folder}/{name}/GAIJI/{file}", content + bytes(-len(content) % 2048))
        entries += struct.pack(">2s80s8s4xH4x64s", b" \1", b"#A", name.encode().ljust(8), 1, listed)
    write(
        f"{folder}/CATALOGS", (struct.pack(">HH12x", len(volumes), 1) + entries).ljust(2048, b"\0")
    )
    return Path(folder)
