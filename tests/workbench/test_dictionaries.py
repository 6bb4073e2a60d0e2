"""Dictionary in, dictionary out."""

import base64
import io
import json
import re
import shutil
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from fontTools import subset
from fontTools.ttLib import TTFont
from PIL import Image

from db.cards import occurrences_of
from db.database import Database
from db.mappings import mappings
from db.records import HERE
from tests.dictionaries import (
    read_mdx,
    read_zip,
    term,
    write_epub,
    write_mdict,
    write_yomitan,
    write_zip,
)
from tests.support import DEMO, demo_file, exact, saved, settle
from workbench.sources import open_source

IMAGES = {
    f"g/{name}.png": demo_file(label).read_bytes()
    for name, label in {
        "exact": "𩸽",
        "variant": "⿰王委",
        "new": "⿰王魚",
        "sign": "龘",
        "agreed": "䴉",
    }.items()
}
TABLE = """file,status,char,ids,text
exact.png,exact,𩸽,,
variant.png,variant,瑞,⿰王委,
new.png,unencoded,,⿰王魚,
sign.png,not_han,,,<a&b>
"""
BODY = (
    "前<img class='gaiji' src='{0}g/exact.png' alt='※'/>後 "
    '<img alt="old" src="{0}g/variant.png"/><img src="{0}g/new.png" alt=""></img>'
    '<!-- <img src="{0}g/exact.png"/> --><img src="{0}g/sign.png" alt=""/>'
    '&#160;<img src="{0}g/agreed.png" alt=""/>'
)
REWRITTEN = (
    "前𩸽後 "
    '<img alt="⿰王委" src="{0}g/variant.png"/><img src="{0}g/new.png" alt="⿰王魚"></img>'
    '<!-- <img src="{0}g/exact.png"/> -->&lt;a&amp;b&gt;&#160;<img src="{0}g/agreed.png" alt=""/>'
)
PHOTO = saved(
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (4, 4, 3), np.uint8)).resize(
        (600, 800)
    )
)


def settled(gaiji, source):
    ran = gaiji("check", source)
    Path("table.csv").write_text(TABLE, "utf-8")
    gaiji("import", "table.csv")
    return ran


def loose(folder="."):
    for name, content in IMAGES.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content)


def packed(images):
    return {"\\" + name.replace("/", "\\"): content for name, content in images.items()}


def uses(path, **options):
    source = open_source(Path(path), **options)
    return {picture.file: picture.uses for picture in source.pictures()}, source


@pytest.mark.parametrize(
    ("encoding", "codec"),
    [("utf8", "utf-8"), ("utf16", "utf-16-le"), ("gbk", "gbk"), ("big5", "big5")],
)
def test_mdx(gaiji, encoding, codec):
    entries = {"魚": BODY.format(""), " I形鋼 ": "plain\r\n", "z": "@@@LINK=魚"} | {
        f"k{n}": "x" * 99 for n in range(40)
    }
    write_mdict("in.mdx", entries, encoding=encoding, block_size=300)
    write_mdict("in.mdd", packed(dict(list(IMAGES.items())[:2])) | {"\\a.mp3": b"sound"})
    write_mdict("in.1.mdd", packed(dict(list(IMAGES.items())[2:])), encrypt_index=True)
    before = Path("in.mdx").read_bytes()
    assert "skipped 1 file (audio)" in settled(gaiji, "in.mdx").err

    ran = gaiji("rewrite", "in.mdx", "-o", "out.mdx")
    unit = len("\0".encode(codec))
    (old_header, old), (header, new) = read_mdx("in.mdx", unit), read_mdx("out.mdx", unit)
    expected = (REWRITTEN.format("") + "\0").encode(codec, "xmlcharrefreplace")
    assert new == [(key, expected if key == "魚".encode(codec) else record) for key, record in old]
    assert header == old_header.replace('Encrypted="0"', 'Encrypted="No"')
    assert Path("in.mdx").read_bytes() == before
    assert Path("out.1.mdd").read_bytes() == Path("in.1.mdd").read_bytes()
    assert ran.out.splitlines() == [
        "g/exact.png\t魚\texact\ttext\t𩸽",
        "g/variant.png\t魚\tvariant\talt\t⿰王委",
        "g/new.png\t魚\tunencoded\talt\t⿰王魚",
        "g/sign.png\t魚\tnot_han\ttext\t<a&b>",
    ]
    assert sorted(uses("out.mdx")[0]) == ["g/agreed.png", "g/new.png", "g/variant.png"]


@pytest.mark.parametrize(
    "options",
    [
        {"version": "1.2"},
        {"version": "1.2", "compression_type": 1},
        {"version": "1.2", "compression_type": 0},
        {"encrypt_index": True},
    ],
)
def test_older_and_odder_mdx_files_are_read_and_written_as_version_2(gaiji, monkeypatch, options):
    def as_lzo(data):
        """One run of literals, and the end mark."""
        zeros, rest = divmod(len(data) - 19, 255)
        length = (
            bytes([17 + len(data)]) if len(data) < 239 else bytes(1 + zeros) + bytes([rest + 1])
        )
        return bytes(5) + length + data + b"\x11\0\0"

    monkeypatch.setattr("mdict_utils.base.lzo.compress", as_lzo, raising=False)
    loose()
    write_mdict("in.mdx", {"İzmir": "a", "魚": BODY.format("")}, **options)
    settled(gaiji, "in.mdx")
    Path("new").mkdir()
    gaiji("rewrite", "in.mdx", "-o", "new/out.mdx")
    assert read_mdx("new/out.mdx")[1] == [
        ("İzmir".encode(), b"a\0"),
        ("魚".encode(), REWRITTEN.format("").encode() + b"\0"),
    ]
    assert sorted(path.name for path in Path("new/g").iterdir()) == [
        "agreed.png",
        "new.png",
        "variant.png",
    ]


def test_references_are_found_as_readers_find_them(gaiji):
    glyph = IMAGES["g/exact.png"]
    good = [
        "src=g/a.png",
        'SRC="file://g/a.png"',
        "src='../g\\A.PNG'",
        'src="/g/a.png?v=2"',
        'src="./g/%61.png"',
    ]
    bad = ['src="g/B.PNG"', 'src="gone.png"', 'src="http://127.0.0.1/a.png"']
    write_mdict(
        "in.mdx",
        {"詞": "".join(f"<IMG {attribute}>" for attribute in [*good, 'src="g/b.png"', *bad])},
    )
    write_mdict("in.mdd", packed({"g/a.png": glyph, "g/b.png": glyph, "g/B.png": glyph}))
    found, source = uses("in.mdx")
    assert {file: len(own) for file, own in found.items()} == {"g/a.png": 5, "g/b.png": 1}
    assert list(source.missing) == ["g/B.PNG", "gone.png"]
    assert source.skipped["an address, which is never fetched"] == ["http://127.0.0.1/a.png"]
    assert "2 images missing: g/B.PNG, gone.png" in gaiji("check", "in.mdx").err


def test_what_is_plainly_no_glyph_is_skipped_and_counted(gaiji):
    glyph = Image.open(demo_file("龘"))
    images = {
        "photo.png": PHOTO,
        "rule.png": saved(glyph.resize((400, 20))),
        "speaker.png": saved(glyph.resize((16, 16))),
        "play.png": saved(glyph.resize((17, 17))),
        "large.png": saved(glyph.resize((900, 900))),
        "broken.png": b"\x89PNG",
    }
    body = "".join(
        f'<img src="{name}"{" class=gaiji" * (name == "large.png")}>'
        for name in images
        if name != "play.png"
    )
    write_mdict("in.mdx", {"詞": body + '<a href="sound://a.mp3"><img src="play.png"></a>'})
    write_mdict("in.mdd", packed(images | {"unused.png": PHOTO}))
    found, source = uses("in.mdx")
    assert sorted(found) == ["broken.png", "large.png"]
    assert sum(map(len, source.skipped.values())) == 5
    assert uses("in.mdx", every_image=True)[0].keys() == images.keys()


def test_no_real_glyph_is_taken_for_an_illustration(shared):
    from workbench.sources.screening import not_a_glyph

    files = [
        file
        for name in ("kanripo", "soroku", "cbeta", "koktai")
        for file in (shared / "glyphs" / name).glob("images/*")
    ]
    assert len(files) > 1000
    assert [file.name for file in files if not_a_glyph(file.name, file.read_bytes(), False)] == []


def test_html_keeps_headwords_context_and_alt(gaiji):
    loose()
    inline = base64.b64encode(IMAGES["g/new.png"]).decode()
    Path("in.html").write_text(
        f"""<title>T</title><script>"<img src='g/sign.png'>"</script><![if x]>
        <dl><dt>甲<img src="g/exact.png">乙</dt><dd>一 &amp;
        <ruby>二<rt>に</rt></ruby><img src="g/variant.png" alt="&lt;王&gt;">三<img
        src="data:image/png;base64,{inline}"></dl>""",
        "utf-8",
    )
    found, _ = uses("in.html")
    assert [file[:5] for file in found] == ["data:", "g/exa", "g/var"]
    (use,) = found["g/variant.png"]
    assert (use.headword, use.context, use.alt) == ("甲〓乙", f"T 甲〓乙 一 & 二{HERE}三〓", "<王>")


@pytest.mark.parametrize(
    ("start", "codec"),
    [("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ('<meta charset="Shift_JIS">', "cp932")],
)
def test_html_is_rewritten_byte_for_byte_in_its_own_encoding(gaiji, start, codec):
    loose()
    # A byte that is invalid, or in Shift JIS the second of two codes for ∵.
    odd = {"utf-8": b"\xff", "cp932": b"\xfa\x5b"}.get(codec, b"")

    def page(body):
        return (
            f"{start}<P>\r\n".encode(codec)
            + odd
            + body.format("").encode(codec, "xmlcharrefreplace")
            + odd
        )

    Path("in.html").write_bytes(page(BODY))
    settled(gaiji, "in.html")
    gaiji("rewrite", "in.html", "-o", "out.html")
    assert Path("out.html").read_bytes() == page(REWRITTEN)


@pytest.mark.parametrize(
    ("flags", "text"),
    [
        (["--inexact", "ids"], "前𩸽後 ⿰王委⿰王魚&lt;a&amp;b&gt;&#160;"),
        (["--inexact", "standard", "--include", "agreed"], "前𩸽後 瑞&lt;a&amp;b&gt;&#160;䴉"),
    ],
)
def test_flags_write_more_as_text(gaiji, flags, text):
    loose()
    Path("in.html").write_text(BODY.format(""), "utf-8")
    settled(gaiji, "in.html")
    gaiji("rewrite", "in.html", "-o", "out.html", *flags)
    assert re.sub("<!--.*-->|<[^>]*>", "", Path("out.html").read_text("utf-8")) == text


def test_a_decision_for_one_occurrence_survives_edits_elsewhere(gaiji):
    loose()
    image, gap = '<img src="g/exact.png">', "。" * 40
    Path("in.html").write_text(f"<p>{gap}孔子{image}{gap}明{image}</p>", "utf-8")
    gaiji("check", "in.html")
    with Database("gaiji.db") as database:
        settle(database, 1, exact("日"))
        settle(database, 1, exact("曰"), occurrence=occurrences_of(database, 1, 1)[0].id)
    Path("in.html").write_text(f"<p>今{image}{gap}孔子{image}{gap}明{image}</p>", "utf-8")
    gaiji("rewrite", "in.html", "-o", "out.html")
    assert Path("out.html").read_text("utf-8") == f"<p>今日{gap}孔子曰{gap}明日</p>"


def test_an_image_that_changed_since_its_check_is_left_alone(gaiji):
    loose()
    Path("in.html").write_text(BODY.format(""), "utf-8")
    settled(gaiji, "in.html")
    Path("g/exact.png").write_bytes(demo_file("靐").read_bytes())
    gaiji("rewrite", "in.html", "-o", "out.html")
    assert "𩸽" not in Path("out.html").read_text("utf-8")


def embedded_characters(css):
    font = TTFont(io.BytesIO(base64.b64decode(re.search('base64,([^"]*)', css)[1])))
    return set(map(chr, font.getBestCmap()))


@pytest.mark.parametrize("font", [False, True])
def test_epub(gaiji, font):
    if not shutil.which("epubcheck"):
        pytest.skip("needs epubcheck")
    bodies = [f"<h1>魚</h1><p>{BODY.format('../')}</p>", '<p><img src="../cover.png" alt=""/></p>']
    write_epub("in.epub", bodies, IMAGES | {"cover.png": PHOTO})
    assert "OPS/cover.png" in settled(gaiji, "in.epub").err
    gaiji(
        "rewrite",
        "in.epub",
        "-o",
        "out.epub",
        *["--embed-font", "--font", DEMO / "characters.woff"] * font,
    )
    old, new = read_zip("in.epub"), read_zip("out.epub")
    assert "前𩸽後" in "".join(ElementTree.fromstring(new["OPS/text/0.xhtml"]).itertext())
    if font:
        assert embedded_characters(list(new.values())[-1].decode()) == {"𩸽"}
    else:
        page = old["OPS/text/0.xhtml"].replace(
            BODY.format("../").encode(), REWRITTEN.format("../").encode()
        )
        assert list(new.items()) == list((old | {"OPS/text/0.xhtml": page}).items())
    checked = subprocess.run(
        ["java", "-jar", Path(shutil.which("epubcheck")).resolve(), "out.epub"],
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_a_font_goes_with_html_and_mdx(gaiji):
    loose()
    Path("in.html").write_text(BODY.format(""), "utf-8")
    write_mdict("in.mdx", {"魚": BODY.format("")})
    settled(gaiji, "in.html")
    for suffix in ("html", "mdx"):
        gaiji(
            "rewrite",
            f"in.{suffix}",
            "-o",
            f"out.{suffix}",
            "--embed-font",
            "--inexact",
            "ids",
            "--font",
            DEMO / "characters.woff",
        )
    assert embedded_characters(Path("out.html").read_text("utf-8")) == set("𩸽⿰王委魚")
    entry = read_mdx("out.mdx")[1][0][1].decode()
    assert '<span class="gaiji-text">𩸽</span>' in entry
    assert embedded_characters(Path(re.search('href="(.*?)"', entry)[1]).read_text()) == set(
        "𩸽⿰王委魚"
    )


@pytest.mark.parametrize(
    "style", [{"indent": 1}, {"ensure_ascii": False, "separators": (",", ":")}]
)
def test_yomitan(gaiji, style):
    def bank(first, second, third):
        content = {
            "type": "structured-content",
            "content": [{"tag": "div", "content": ["前", first, "後"]}, second],
        }
        return [term("無", 'no "path" here'), term("魚", content, third)]

    new = {"tag": "img", "path": "g/new.png", "appearance": "monochrome"}
    write_yomitan(
        "in.zip",
        [
            bank(
                {"tag": "img", "path": "g/exact.png"}, new, {"type": "image", "path": "g/sign.png"}
            ),
            [],
        ],
        IMAGES,
        **style,
    )
    (use,) = uses("in.zip")[0]["g/exact.png"]
    assert (use.headword, use.context) == ("魚", f"前{HERE}後〓 〓")
    settled(gaiji, "in.zip")
    gaiji("rewrite", "in.zip", "-o", "out.zip")
    old, written = read_zip("in.zip"), read_zip("out.zip")
    before, after = old.pop("term_bank_1.json"), written.pop("term_bank_1.json")
    assert json.loads(after) == bank("𩸽", new | {"alt": "⿰王魚"}, "<a&b>")
    assert after.startswith(before[: before.rindex(b"{", 0, before.index(b'"img"'))])
    assert written == old


def test_a_zip_of_images(gaiji):
    write_zip(
        "in.zip",
        IMAGES
        | {
            "__MACOSX/g/._new.png": b"x",
            "read me.txt": b"x",
            "../out.png": IMAGES["g/new.png"],
            "a.png": PHOTO,
        },
    )
    assert uses("in.zip")[0].keys() == IMAGES.keys()
    settled(gaiji, "in.zip")
    assert gaiji.rows()["g/exact.png"]["char"] == "𩸽"
    assert "no text to rewrite" in gaiji("rewrite", "in.zip", "-o", "out.zip", code=1).err


def private_font(path, flavor=None):
    font = TTFont(DEMO / "characters.woff")
    names = font.getBestCmap()
    cmap = {
        0xE000: names[ord("䴉")],
        0xF0000: names[ord("龘")],
        0xE001: ".notdef",
        ord("靐"): names[ord("靐")],
    }
    cutter = subset.Subsetter()
    cutter.populate(glyphs=cmap.values())
    cutter.subset(font)
    from fontTools.fontBuilder import FontBuilder

    FontBuilder(font=font).setupCharacterMap(cmap)
    font.flavor = flavor
    font.save(path)


def test_a_fonts_private_glyphs_and_the_text_set_in_it(gaiji):
    private_font("EUDC.TTE")
    private_font("same.woff2", "woff2")
    assert "2 glyphs: 2 read now" in gaiji("check", "EUDC.TTE", "same.woff2").out
    with Database("gaiji.db") as database:
        found = list(mappings(database, 1))
        assert [(m.file, m.suggestion.char) for m in found] == [("U+E000", "䴉"), ("U+F0000", "龘")]
        settle(database, found[0].glyph_id, exact("䴉"))
    Path("book.txt").write_bytes("\ufeff朱\ue000\r\n\U000f0000\ue777".encode())
    gaiji("rewrite", "EUDC.TTE", "--text", "book.txt", "-o", "out.txt")
    assert Path("out.txt").read_bytes() == "\ufeff朱䴉\r\n\U000f0000\ue777".encode()
    assert "--text" in gaiji("rewrite", "EUDC.TTE", "-o", "out.txt", code=1).err


def test_nothing_outside_a_source_is_read(gaiji, tmp_path):
    loose()
    Path("book").mkdir()
    Path("book/link.png").symlink_to(tmp_path / "g/new.png")
    outside = [
        "../g/new.png",
        "..%2Fg/new.png",
        tmp_path / "g/new.png",
        (tmp_path / "g/new.png").as_uri(),
        "link.png",
    ]
    body = "".join(f'<img src="{source}"/>' for source in outside)
    Path("book/in.html").write_text(body)
    write_mdict("book/in.mdx", {"a": body})
    write_epub(
        "book/in.epub",
        [body + '<img src="../../../x.png"/>'],
        {},
        {"../x.png": IMAGES["g/new.png"]},
    )
    for path in ("book/in.html", "book/in.mdx", "book/in.epub"):
        found, source = uses(path)
        assert (found, len(source.missing) >= 5) == ({}, True)


def cut(path):
    path.write_bytes(path.read_bytes()[:-30])


def text_file(name):
    return lambda: Path(name).write_text("not what it says")


def encrypted_zip():
    content = bytearray(write_zip("bad.zip", {"a.png": b"x"}).read_bytes())
    content[content.index(b"PK\1\2") + 8] |= 1
    Path("bad.zip").write_bytes(content)


def bomb():
    with (
        zipfile.ZipFile("bad.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("a.png", "w") as member,
    ):
        for _ in range(101):
            member.write(bytes(1_000_000))


DRM = '<encryption><EncryptionMethod Algorithm="http://www.w3.org/2001/04/xmlenc#aes128-cbc"/></encryption>'
FAULTS = [
    (
        "bad.mdx",
        lambda: write_mdict("bad.mdx", {"a": "b"}, encrypt_key=b"key"),
        "needs a registration key",
    ),
    ("bad.mdx", lambda: cut(write_mdict("bad.mdx", {"a": BODY})), "truncated"),
    ("bad.mdx", text_file("bad.mdx"), "not an MDict file"),
    ("bad.mdd", text_file("bad.mdd"), "name the .mdx"),
    ("bad.epub", lambda: cut(write_epub("bad.epub", [""], {})), "truncated"),
    (
        "bad.epub",
        lambda: write_epub("bad.epub", [""], {}, {"META-INF/encryption.xml": DRM}),
        "encrypted",
    ),
    ("bad.epub", lambda: write_zip("bad.epub", {"a": "b"}), "lacks META-INF/container.xml"),
    ("bad.zip", encrypted_zip, "encrypted"),
    ("bad.zip", bomb, "expands to over 200 times"),
    ("bad.zip", lambda: write_zip("bad.zip", {"a.txt": "b"}), "holds no images"),
    ("bad.zip", lambda: write_zip("bad.zip", {"term_bank_1.json": '[["a"'}), "not a term bank"),
    (
        "bad.zip",
        lambda: write_zip("bad.zip", {"term_bank_1.json": "[" * 100_000}),
        "not a term bank",
    ),
    ("bad.html", lambda: Path("bad.html").write_bytes(PHOTO), "not HTML"),
    ("bad.ttf", text_file("bad.ttf"), "not a font"),
]


@pytest.mark.parametrize(("name", "make", "cause"), FAULTS)
def test_a_bad_source_gets_one_sentence_and_no_output(gaiji, name, make, cause):
    make()
    for ran in (gaiji("check", name, code=1), gaiji("rewrite", name, "-o", "out", code=1)):
        (sentence,) = ran.err.splitlines()
        assert name in sentence
        assert cause in sentence
    assert sorted(path.name for path in Path().iterdir()) == [name, "gaiji.db"]


def test_the_input_is_never_the_output(gaiji):
    loose()
    Path("in.html").write_text(BODY.format(""), "utf-8")
    Database("gaiji.db", create=True).close()
    assert "run gaiji check" in gaiji("rewrite", "in.html", "-o", "out.html", code=1).err
    assert "never modified" in gaiji("rewrite", "in.html", "-o", "g/../in.html", code=1).err
    assert "the database itself" in gaiji("rewrite", "in.html", "-o", "gaiji.db", code=1).err
