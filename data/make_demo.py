"""Draw the demo's glyphs from open fonts, and a small font of the characters suggested for them.

python data/make_demo.py
"""

from __future__ import annotations

import io
from pathlib import Path

from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.ttLib import TTFont
from PIL import Image, ImageFont, ImageOps

from models.render import SYSTEM_FOLDERS, draw
from workbench.checking.checker import Checker
from workbench.display.fonts import Fonts
from workbench.display.webfont import web_font

DEMO = Path(__file__).with_name("demo")
SERIF, SUNG, KAI = "NotoSerifCJK-Regular.ttc", "TW-Sung-Ext-B-98_1.ttf", "TW-Kai-Ext-B-98_1.ttf"
PRIVATE = "TW-Sung-Plus-98_1.ttf"

# The font, its size in pixels, how the image is saved, and the characters.
ENCODED = (
    (SERIF, 96, "png", "龘靐鱻㸚䨻燚曌囍說士"),
    (SERIF, 128, "alpha", "㐮䴉䨺㳒"),
    (SERIF, 0, "svg", "㠭䯂"),
    (SERIF, 17, "png", "鷗顚嚢巓"),
    (SERIF, 36, "gif", "蟬艷麤鬱"),
    (SUNG, 96, "png", "𠮷𩸽𡈼𪚥𤋮"),
    (KAI, 48, "jpg", "𠀾𢦏𥝱"),
)
# Private-use glyphs of CNS 11643, with model-labelled IDS that describe no encoded character.
UNENCODED = {
    0xFC960: "⿰軍化",
    0xFC37E: "⿰王魚",
    0xFCF43: "⿰王委",
    0xFA59C: "⿱殸魚",
    0xFA779: "⿰丁受",
    0xFAFDC: "⿰扌謝",
    0xFFF44: "⿱厚心",
    0xFA7C1: "⿱匆几",
}
NOT_HAN = ("ㄍㄨㄢˇ", "㊣", "ゑ")


def installed(name: str) -> Path:
    return next(path for folder in SYSTEM_FOLDERS for path in folder.rglob(name))


def image_file(font: str, size: int, kind: str, text: str) -> tuple[str, bytes]:
    if kind == "svg":
        tables = TTFont(installed(font), fontNumber=0, lazy=True)
        glyphs = tables.getGlyphSet()
        glyphs[tables.getBestCmap()[ord(text)]].draw(pen := SVGPathPen(glyphs))
        path = f'<path transform="scale(1 -1)" d="{pen.getCommands()}"/>'
        return (
            "svg",
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 -880 1000 1000">{path}</svg>'.encode(),
        )
    image = draw(ImageFont.truetype(installed(font), size), text)
    if kind == "alpha":
        image, kind = Image.merge("LA", [Image.new("L", image.size), ImageOps.invert(image)]), "png"
    elif kind == "gif":
        image = image.point(lambda level: 255 * (level > 190))
    image.save(out := io.BytesIO(), {"jpg": "jpeg"}.get(kind, kind))
    return kind, out.getvalue()


def main() -> None:
    glyphs = [
        (image_file(font, size, kind, char), char, "")
        for font, size, kind, chars in ENCODED
        for char in chars
    ]
    glyphs += [
        (image_file(PRIVATE, 96, "png", chr(code)), "", ids) for code, ids in UNENCODED.items()
    ]
    glyphs += [(image_file(SERIF, 64, "png", text), "", "") for text in (*NOT_HAN, " ")]
    (DEMO / "images").mkdir(parents=True, exist_ok=True)
    truth = ["file\tchar\tids"]
    for number, ((suffix, content), char, ids) in enumerate(glyphs, 1):
        (DEMO / "images" / f"g{number:02}.{suffix}").write_bytes(content)
        truth.append(f"g{number:02}.{suffix}\t{char}\t{ids}")
    (DEMO / "truth.tsv").write_text("\n".join(truth) + "\n", "utf-8")

    checker = Checker()
    shown = ""
    for checked in map(checker.judge, checker.pair.read([content for (_, content), *_ in glyphs])):
        shown += f"{checked.reading}{checked.result}{checked.components}"
    fonts = Fonts(installed(name) for name in ("HanaMinA.ttf", "HanaMinB.ttf"))
    (DEMO / "characters.woff").write_bytes(
        web_font(fonts, (char for char in shown if char > "\u2e7f"))
    )


if __name__ == "__main__":
    main()
