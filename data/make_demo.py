"""Draw the demo's glyphs and book from open fonts, and a small font of the characters suggested for them.

python data/make_demo.py
"""

from __future__ import annotations

import io
from pathlib import Path

from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.ttLib import TTFont
from PIL import Image, ImageFont, ImageOps

from crosscheck.ids.notation import parse
from crosscheck.ids.unicode import characters
from crosscheck.verdicts.result import Verdict
from crosscheck.verdicts.standard import standard_forms
from crosscheck.verdicts.variants import sequences
from models.images.render import SYSTEM_FOLDERS, draw
from workbench.checking.alternatives import Alternatives, places
from workbench.checking.checker import Checker
from workbench.display.composing import FIRST_FORMS, Composer
from workbench.display.drawing import framed, glyph_ink, png
from workbench.display.fonts import Fonts
from workbench.display.tags import tag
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
ALWAYS = "辶广囗土士王玉壬吉未末鳥烏干千葛\U000e0100葛\U000e0101"
"""Enclosures, look-alikes and sequences that the tests draw from the font, whatever the weights suggest."""
NOT_HAN = ("ㄍㄨㄢˇ", "㊣", "ゑ")
# The book's entries: a headword, a model-written sentence, and its glyph's file, shape and alt.
# A shape that is among the loose images is that image at another size. The others are drawn anew.
ENTRIES = (
    ("ほっけ", "{}は北の海の魚。", "hokke", "𩸽", ""),
    ("よしだ", "{}田は姓の一つ。", "yoshi", "𠮷", ""),
    ("鯖", "看板に{}と書いた例がある。", "saba", "⿰青魚", "鯖"),
    ("かつしか", "{}飾は地名。", "katsu", "葛\U000e0100", ""),
    ("玉", "{}は人名に見える字。", "tama", "⿰王魚", ""),
    ("しるし", "{}は正しいことを示す記号。", "mark", "㊣", ""),
)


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


def write_book(loose: dict[str, bytes], composer: Composer) -> list[bytes]:
    """Returns its images."""
    (folder := DEMO / "book").mkdir(exist_ok=True)
    lines, images = (
        ['<!DOCTYPE html>\n<html lang="ja"><meta charset="utf-8"><title>見本</title><body>'],
        [],
    )
    for headword, sentence, name, shape, alt in ENTRIES:
        ink = glyph_ink(loose[shape]) if shape in loose else composer.ink(shape)
        assert ink, shape
        images.append(png(framed(ink, 64)))
        (folder / f"{name}.png").write_bytes(images[-1])
        image = tag("img.gaiji", src=f"{name}.png", alt=alt, style="height:1em")
        lines.append(f"<h2>{headword}</h2><p>{sentence.format(image)}</p>")
    (folder / "book.html").write_text("\n".join(lines) + "\n</html>\n", "utf-8")
    return images


def shown_for(content: bytes, checker: Checker, alternatives: Alternatives) -> str:
    """Text with every character that the pages show of a glyph, short of the form's search."""
    checked = checker.judge(checker.pair.read([content])[0])
    reading, suggestions = checked.reading, checked.result.suggestions
    shown = [reading, checked.result, checked.components, standard_forms(reading, suggestions)]
    trees = [checker.dictionary.plain(parse(s.ids)) for s in suggestions if s.ids]
    for tree in trees[: checked.result.verdict != Verdict.AGREE]:
        for place in places(tree):
            for new in alternatives.of(content, reading, tree, place):
                shown += [new, checker.dictionary.lookup(str(tree.swapped(place, new)))]
    forms = (form for s in suggestions[:1] for form in sequences(s.char))
    return "".join(map(str, (*shown, *trees, *forms)))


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
    fonts = Fonts(installed(name) for name in ("HanaMinA.ttf", "HanaMinB.ttf"))
    labels = [char or ids for _, char, ids in glyphs[: -len(NOT_HAN) - 1]] + [*NOT_HAN, " "]
    loose = dict(zip(labels, (content for (_, content), *_ in glyphs), strict=True))
    contents = [*loose.values(), *write_book(loose, Composer(fonts, checker.dictionary))]
    alternatives = Alternatives(checker)
    shown = "".join(shown_for(content, checker, alternatives) for content in contents)
    shown += (DEMO / "book/book.html").read_text("utf-8") + str(FIRST_FORMS) + ALWAYS
    wanted = (char for char in characters(shown) if char > "\u2e7f")
    (DEMO / "characters.woff").write_bytes(web_font(fonts, wanted))


if __name__ == "__main__":
    main()
