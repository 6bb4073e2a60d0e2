"""The open typefaces that the models learn from, and those held out from them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Face:
    """One design, which may be spread over several files."""

    name: str
    pattern: str
    package: str
    index: int = 0
    pixels: int = 80
    """The size to draw at: 16 for a bitmap font."""
    exemplary: bool = field(default=True, repr=False)  # The repr names the face's cached images.
    """Whether its shapes can stand for their characters. If not, it teaches only a style."""

    @property
    def is_bitmap(self) -> bool:
        return self.pixels <= 16

    def files(self, folders: Iterable[Path]) -> list[Path]:
        found = {path.name: path for folder in folders for path in folder.rglob(self.pattern)}
        return [found[name] for name in sorted(found)]


def _fontsource(name: str, subset: str) -> Face:
    slug = name.lower().replace(" ", "-")
    return Face(name, f"{slug}-{subset}-400-normal.woff", f"@fontsource/{slug}", exemplary=False)


def _noto(script: str) -> Face:
    file = f"NotoSans{script.replace(' ', '')}-Regular.ttf"
    return Face(f"Noto Sans {script}", file, "fonts-noto-core")


JIGMO = Face("Jigmo", "[Jj]igmo*.[tw][to]f*", "Jigmo, from its own site")
PRINTED = (
    JIGMO,
    Face("Hanazono Mincho", "HanaMin[AB].ttf", "fonts-hanazono"),
    Face("BabelStone Han", "BabelStoneHan.ttf", "fonts-babelstone-han"),
    Face("TW-Sung", "TW-Sung-[9E]*.ttf", "fonts-cns11643-sung"),
    Face("TW-Kai", "TW-Kai-[9E]*.ttf", "fonts-cns11643-kai"),
    Face("IPAmj Mincho", "ipamjm.ttf", "fonts-ipamj-mincho"),
    Face("Noto Sans CJK SC", "NotoSansCJK-Regular.ttc", "fonts-noto-cjk", index=2),
    Face("Noto Sans CJK JP Bold", "NotoSansCJK-Bold.ttc", "fonts-noto-cjk", index=0),
    Face("Noto Sans CJK TC Light", "NotoSansCJK-Light.ttc", "fonts-noto-cjk-extra", index=3),
    Face("AR PL UKai", "ukai.ttc", "fonts-arphic-ukai", index=2),
    Face("LXGW WenKai", "LXGWWenKai-Regular.ttf", "fonts-lxgw-wenkai"),
    Face("cwTeX FangSong", "cwfs.ttf", "fonts-cwtex-fs"),
    Face("Unifont", "unifont.otf", "fonts-unifont", pixels=16, exemplary=False),
    Face("cwTeX Kai", "cwkai.ttf", "fonts-cwtex-kai", exemplary=False),
    Face("cwTeX Ming", "cwming.ttf", "fonts-cwtex-ming", exemplary=False),
    Face("Kouzan Mouhitsu", "kouzan-mouhitsu.ttf", "fonts-kouzan-mouhitsu", exemplary=False),
    Face("Oradano Mincho", "OradanoGSRR.ttf", "fonts-oradano-mincho-gsrr", exemplary=False),
    Face("YOzFont", "YOzRS_90.ttf", "fonts-yozvox-yozfont-standard-kana", exemplary=False),
)
HANDWRITTEN = (
    Face("Aoyagi Kouzan T", "AoyagiKouzanT.ttf", "fonts-aoyagi-kouzan-t", exemplary=False),
    Face("Seto", "setofont*.ttf", "fonts-seto", exemplary=False),
    _fontsource("Ma Shan Zheng", "chinese-simplified"),
    _fontsource("Long Cang", "chinese-simplified"),
    _fontsource("ZCOOL XiaoWei", "chinese-simplified"),
    _fontsource("Iansui", "chinese-traditional"),
    _fontsource("Yuji Syuku", "japanese"),
    _fontsource("Yuji Mai", "japanese"),
    _fontsource("Yuji Boku", "japanese"),
    _fontsource("Klee One", "japanese"),
    _fontsource("Zen Kurenaido", "japanese"),
    _fontsource("Zen Antique", "japanese"),
    _fontsource("New Tegomin", "japanese"),
    _fontsource("Hina Mincho", "japanese"),
)
TRAINING = PRINTED + HANDWRITTEN
PICTORIAL = {
    _noto("Egyptian Hieroglyphs"): range(0x13000, 0x1342F),
    _noto("Anatolian Hieroglyphs"): range(0x14400, 0x14647),
    _noto("Linear B"): range(0x10000, 0x100FB),
    _noto("Bamum"): range(0x16800, 0x16A39),
    _noto("Yi"): range(0xA000, 0xA48D),
}
"""Scripts whose signs stand in for drawings, with their code points."""
# Neither model sees these two.
CALIBRATION = Face("AR PL UMing", "uming.ttc", "fonts-arphic-uming", index=2)
EVALUATION = Face("Noto Serif CJK", "NotoSerifCJK-Regular.ttc", "fonts-noto-cjk", index=2)
