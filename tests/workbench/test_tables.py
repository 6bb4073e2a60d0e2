"""Exports, imports and audits."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest

from db.cards import cards, occurrences_of
from db.database import Database
from db.decisions import set_second_review
from db.records import Answer, Status, Use
from tests.dictionaries import read_zip
from tests.support import DEMO, demo_file, exact, picture, read_tsv, result, settle, stock
from workbench.exports import FORMATS
from workbench.exports.ebwin import epwing_code

HOSTILE = [
    "=1+1",
    "+A1",
    "-2",
    "@SUM(1)",
    "'=x",
    "<r><t>b</t></r>",
    "<script>alert(1)</script>",
    ' a,"b"\t\r\nc\u2028\x01_x0041_ ',
]
TEI = "{http://www.tei-c.org/ns/1.0}"


def fill(path="gaiji.db", decided=True):
    """Every kind of decision, on files and comments that look like formulas and markup."""
    with Database(path, create=True) as database:
        pictures = [picture(f"{text.strip()[:9]}{n}.png", n) for n, text in enumerate(HOSTILE)]
        pictures += [
            picture("many.png", "m", (Use("x"), Use("y"))),
            picture("twin1.png", "t"),
            picture("twin2.png", "t"),
        ]
        glyphs = stock(database, pictures)
        stock(database, [picture("many.png", "other")], [result("agree")], "elsewhere")
        if not decided:
            return
        answers = [
            Answer(Status.EXACT, "葛\U000e0102", "⿱艹曷", "⿱艹曷", comment=HOSTILE[0]),
            Answer(Status.VARIANT, "吉", "⿰士士", "⿰{士}⿱十一士", comment=HOSTILE[1]),
            Answer(Status.UNENCODED, "", "⿰甲魚", "⿰⿻[1:]丨日魚", comment=HOSTILE[2]),
            Answer(Status.ILLEGIBLE, comment=HOSTILE[3]),
            Answer(Status.DEFERRED, comment=HOSTILE[4]),
            *(Answer(Status.NOT_HAN, text=text, comment=text) for text in HOSTILE[5:]),
            Answer(Status.EXACT, "日", "⿴囗一", "⿴囗一"),
            Answer(Status.EXACT, "日", "⿴囗一", "⿴囗一"),
        ]
        for glyph, answer in zip(glyphs, answers, strict=False):
            settle(database, glyph, answer, "=ken")
        for glyph in glyphs[8:10]:
            settle(
                database,
                glyph,
                Answer(Status.EXACT, "曰", "曰", "曰"),
                occurrence=occurrences_of(database, glyph, 2)[1].id,
            )
        settle(database, glyphs[0], answers[0], "mei")


@pytest.mark.parametrize("second_review", [False, True])
@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "xlsx"])
def test_export_then_import_loses_nothing(gaiji, suffix, second_review):
    for name in ("gaiji.db", "new.db"):
        fill(name, decided=name == "gaiji.db")
        with Database(name) as database:
            set_second_review(database, second_review)
    gaiji("export", "-o", f"out.{suffix}", "--include", "all")
    assert (
        "12 decisions imported; 0 already there, 1 with no decision, 0 unknown, 0 clashing"
        in gaiji("import", f"out.{suffix}", "--db", "new.db").out
    )
    gaiji("export", "-o", f"again.{suffix}", "--include", "all", "--db", "new.db")
    assert gaiji.rows("--include", "all", "--db", "new.db") == gaiji.rows("--include", "all")
    assert Path(f"again.{suffix}").read_bytes() == Path(f"out.{suffix}").read_bytes()
    assert "0 decisions imported; 12 already there" in gaiji("import", f"out.{suffix}").out


def test_spreadsheets_get_text_and_never_formulas(gaiji):
    fill()
    for suffix in ("csv", "tsv", "xlsx"):
        gaiji("export", "-o", f"out.{suffix}", "--include", "all")
    assert (
        Path("out.csv")
        .read_bytes()
        .startswith(b"\xef\xbb\xbfsource,file,char,codepoint,ids,status,verdict")
    )
    for suffix, dialect in (("csv", "excel"), ("tsv", "excel-tab")):
        with Path(f"out.{suffix}").open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for row in csv.reader(file, dialect) for cell in row]
        assert "'=1+1" in cells
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    sheet = openpyxl.load_workbook("out.xlsx").active
    values = {cell.value: cell.data_type for row in sheet for cell in row if cell.value}
    assert set(values.values()) == {"s"}
    assert set(HOSTILE[:7]) <= values.keys()
    assert sorted(image.anchor._from.row for image in sheet._images) == list(range(1, 13))


def test_tei(gaiji):
    fill()
    gaiji("export", "-o", "out.xml", "--include", "all")
    chars = {}
    for char in ElementTree.parse("out.xml").iterfind(
        f"{TEI}teiHeader/{TEI}encodingDesc/{TEI}charDecl/{TEI}char"
    ):
        properties = {p.get("name"): p.get("value") for p in char.iter(f"{TEI}localProp")}
        chars[properties["file"]] = (
            properties,
            {m.get("type"): m.text for m in char.iter(f"{TEI}mapping")},
        )
    properties, mapped = chars["=1+10.png"]
    assert mapped == {"unicode": "葛\U000e0102", "IDS": "⿱艹曷"}
    assert (properties["editor"], properties["weights"], properties["decided_at"][-1]) == (
        "mei",
        "test",
        "Z",
    )
    assert chars["+A11.png"][1] == {"standard": "吉", "IDS": "⿰士士"}
    assert chars["<script>a6.png"][1] == {"text": HOSTILE[6]}


def test_the_proof_sheet_stands_alone_and_shows_markup_as_text(gaiji):
    fill()
    gaiji("export", "-o", "out.html", "--font", DEMO / "characters.woff")
    page = Path("out.html").read_text("utf-8")
    assert "&lt;script&gt;alert(1)" in page
    assert "<script" not in page
    assert page.count("<img") == page.count('src="data:image/png') == 9
    assert "data:font/woff" in page


def test_the_ebwin_map(gaiji):
    with Database("gaiji.db", create=True) as database:
        glyphs = stock(
            database,
            [
                picture(name, name)
                for name in ("zA577.png", "narrow/a121.gif", "B021.xbm", "cover.png")
            ],
        )
        answers = (
            exact("𠮟"),
            Answer(Status.NOT_HAN, text="é!"),
            Answer(Status.VARIANT, "明", "⿰目月"),
            exact("日"),
        )
        for glyph, answer in zip(glyphs, answers, strict=True):
            settle(database, glyph, answer)
        gaiji("export", "-o", "out.map")
        assert [line.split("\t")[:2] for line in Path("out.map").read_text().splitlines()] == [
            ["hA121", "u00E9,u0021"],
            ["zA577", "U00020B9F"],
            ["zB021", "-"],
        ]
        settle(database, stock(database, [picture("zA577.png", 2)], source="other")[0], exact("日"))
    assert "--source" in gaiji("export", "-o", "out.map", code=1).err


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("hA121.png", "hA121"),
        ("wide/A121.png", "zA121"),
        ("gai_n_b07e.bmp", "hB07E"),
        ("8f76.png", None),
        ("face.png", None),
    ],
)
def test_epwing_codes(file, code):
    assert epwing_code(file) == code


@pytest.mark.parametrize("name", FORMATS)
def test_with_nothing_verified_each_format_is_valid_and_empty(gaiji, name):
    fill(decided=False)
    assert "wrote 0 rows" in gaiji("export", "-o", "out", "--format", name).err
    readers = {
        "tsv": lambda: read_tsv("out") == [],
        "csv": lambda: len(Path("out").read_text("utf-8").splitlines()) == 1,
        "xlsx": lambda: b"<sheetData>" in read_zip("out")["xl/worksheets/sheet1.xml"],
        "tei": lambda: ElementTree.parse("out").find(f".//{TEI}charDecl") is None,
        "html": lambda: "<td" not in Path("out").read_text("utf-8"),
    }
    assert readers.get(name, lambda: Path("out").read_bytes() == b"")()


@pytest.fixture
def three(gaiji):
    with Database("gaiji.db", create=True) as database:
        stock(database, [picture(name, name) for name in ("a.png", "deep/b.png", "c.png")])

    def imported(content, *flags, name="table.csv", code=0):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        ran = gaiji("import", name, "--editor", "mei", *flags, code=code)
        return ran, {
            file: (row["status"], row["char"], row["ids"]) for file, row in gaiji.rows().items()
        }

    return imported


CLEAN = "file,char,ids\na.png,明,\nb.png,,⿰王魚\n"
EXPECTED = {"a.png": ("exact", "明", "⿰日月"), "deep/b.png": ("unencoded", "", "⿰王魚")}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").strip(),
        "Gaiji, third draft\n,,\n\n" + CLEAN + ",,\n\n",
        " File Name , CHAR ,Ids,,\n A.PNG , 明\u3000,,,\n deep\\b.png ,, ⿰王魚\xa0,,\n",
        'file, char, ids\n"a.png", "明", ""\n"b.png", "", "⿰王魚"\n',
        "file,char,ids\na.png,U+660E\nb.png,,⿰U+738B U+9B5A\n",
        "ids,code point,file\n,660e,images/a.png\n⿰王魚,,b\n",
        "file,status,char,codepoint,ids\na.png,Exact,明,u+660E,\nb.png,UNENCODED,,,⿰王魚\nc.png,,,,\n",
        CLEAN + CLEAN,
    ],
)
def test_a_table_as_people_save_it_reads_as_a_clean_one(three, content):
    assert three(content)[1] == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030"])
def test_another_encoding_is_named_not_guessed(three, encoding):
    ran, rows = three(CLEAN.encode(encoding), code=1)
    assert ("--encoding" in ran.err, rows) == (True, {})
    assert three(CLEAN.encode(encoding), "--encoding", encoding)[1] == EXPECTED


def test_workbooks_and_json_lines(three, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this workbook"])
    for row in (["Title"], [], ["File", "Char", "IDS"], ["a.png", "明"], ["b.png", None, "⿰王魚"]):
        (book["map"] if "map" in book else book.create_sheet("map")).append(row)
    book.save(tmp_path / "made.xlsx")
    assert three((tmp_path / "made.xlsx").read_bytes(), name="table.xlsx")[1] == EXPECTED
    lines = [{"File": "a.png", "char": "明", "ids": None}, {"file": "b.png", "ids": "⿰王魚"}]
    assert (
        "2 already there"
        in three("\r\n\r\n".join(map(json.dumps, lines)), name="table.jsonl")[0].out
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,value\na.png,明\n", "no header row"),
        ("file,char,Char\na.png,明,朋\n", "two of its columns mean char"),
        (CLEAN + "c.png,,⿰日\n", "line 4: ⿰ lacks an operand"),
        (CLEAN + "c.png,明月,\n", "line 4: “明月” is not one character"),
        (CLEAN + "c.png,??,\n", "save as UTF-8"),
        (CLEAN + "c.png,U+D867,\n", "half of a surrogate pair"),
        (CLEAN + "c.png,U+110000,\n", "no character"),
        (CLEAN + ",明,\n", "line 4: it names no file"),
        (CLEAN + "c.png,明,,extra\n", "line 4 has more cells"),
        (CLEAN + 'c.png,"明,\n' + CLEAN, "line 4 has a quotation mark"),
        ("file,codepoint\na.png,4.00E+00\n", "not a code point"),
        ("file,char,codepoint\na.png,不,U+F967\n", "char is U+4E0D but codepoint is U+F967"),
        ("file,char,status\na.png,明,ok\n", "the status “ok”"),
        ("file,char\nz.png,明\n", "run gaiji check"),
    ],
)
def test_a_faulty_table_names_the_cause_and_stores_nothing(three, content, cause):
    ran, rows = three(content, code=1)
    assert cause in ran.err
    assert rows == {}


def test_unknown_files_and_clashes_are_reported_and_nothing_is_overridden_unasked(three):
    three(CLEAN)
    table = "file,char\na.png,朋\nz.png,明\nother/b.png,明\nc.png,日\nc.png,曰\n"
    ran, rows = three(table)
    assert rows == EXPECTED
    assert "line 2: a.png: clash: mei has decided exact 明" in ran.err
    assert "line 3: z.png: unknown file" in ran.err
    assert "line 4: other/b.png: unknown file" in ran.err
    assert "line 5: c.png: clash: line 6 says otherwise" in ran.err
    assert three(table, "--override")[1]["a.png"] == ("exact", "朋", "⿰月月")


def test_a_name_in_two_sources_needs_its_source(three, gaiji):
    with Database("gaiji.db") as database:
        stock(database, [picture("a.png", "another")], source="other")
    assert "ambiguous" in three(CLEAN)[0].err
    three("source,file,char\nother,a.png,朋\n")
    assert gaiji.rows()["a.png"]["source"] == "other"


def test_identical_images_with_different_labels_keep_them(three):
    with Database("gaiji.db") as database:
        stock(database, [picture("twin.png", "a.png")])
    rows = three("file,char\na.png,日\ntwin.png,曰\n")[1]
    assert (rows["a.png"][1], rows["twin.png"][1]) == ("日", "曰")


def test_a_decision_for_one_file_or_another_ids_is_a_clash_too(three):
    with Database("gaiji.db") as database:
        settle(database, 1, exact("曰"), occurrence=occurrences_of(database, 1, 1)[0].id)
    three("file,char,ids\nc.png,明,⿰目月\n")
    table = "file,char,ids\na.png,日,\nc.png,明,⿰日月\n"
    assert "2 clashing" in three(table)[0].out
    assert "1 already there" in three("file,char\nc.png,明\n", "--override")[0].out
    rows = three(table, "--override")[1]
    assert (rows["a.png"][1], rows["c.png"][2]) == ("日", "⿰日月")


def test_an_edit_to_an_exports_plain_ids_counts(three):
    assert three("file,ids,ids_full\nb.png,⿰王魚,⿰土魚\n")[1]["deep/b.png"][2] == "⿰王魚"


def test_agreement_does_not_become_verification_by_a_round_trip(checked):
    checked("export", "-o", "out.csv", "--include", "all")
    assert "0 decisions imported" in checked("import", "out.csv").out


def test_an_audit_queues_the_wrong_claims(checked):
    wrong, right, new = (demo_file(label).name for label in ("䴉", "龘", "⿰王魚"))
    Path("old.csv").write_text(
        f"file,char,ids\n{right},龘,\n{new},,⿰王⿱⿱⺈田灬\n{wrong},鸇,\n", "utf-8"
    )
    assert [line.split("\t")[:3] for line in checked("audit", "old.csv").out.splitlines()] == [
        [wrong, "鸇", "䴉"]
    ]
    assert wrong not in checked.rows("--include", "agreed")
    with Database("gaiji.db") as database:
        assert [
            (c.claim.char, c.claim.origin) for c in cards(database, range(1, 50)) if c.claim
        ] == [("鸇", "old.csv")]


def test_the_audit_finds_koktais_wrong_labels(gaiji, shared):
    chosen = ["--dictionary", shared / "data/ids_lv1.txt"]
    gaiji("check", shared / "glyphs/koktai/images", *chosen)
    lines = [
        line.split("\t")
        for line in gaiji("audit", shared / "glyphs/koktai/truth.tsv", *chosen).out.splitlines()
    ]
    assert {"96fb", "974d", "99f0", "9ec0", "fe56"} <= {file[:4] for file, *_ in lines}
    assert len(lines) <= 25
    assert lines == sorted(lines, key=lambda line: -float(line[3]))


def test_recheck_lists_what_a_newer_dictionary_encodes(checked):
    file = demo_file("⿰王魚").name
    Path("table.csv").write_text(f"file,ids\n{file},⿰王魚\n", "utf-8")
    checked("import", "table.csv")
    assert checked("recheck").out == ""
    Path("newer.txt").write_text("\U0003d000\t⿰王魚\n", "utf-8")
    assert (
        checked("recheck", "--dictionary", "newer.txt").out
        == f"images\t{file}\t⿰王魚\t\U0003d000\tU+3D000\n"
    )
    row = checked.rows()[file]
    assert (row["status"], row["char"], row["dictionary"][:9]) == ("unencoded", "", "newer.txt")
    assert row["verdict"] != "unencoded"
