"""A decision is made once for glyphs of one shape."""

import shutil
from pathlib import Path

import pytest
from PIL import ImageOps

from db.database import Database
from db.glyphs.shapes import originals
from db.queries.cards import cards, first_files
from db.queries.queue import Filter, take
from models.images.files import open_image
from models.images.normalise import crop_ink
from models.images.sameness import same_shape
from tests.support import DEMO, decided, demo_file, saved
from workbench.display.drawing import framed
from workbench.display.fonts import Fonts

FONTS = Fonts([DEMO / "characters.woff"])


@pytest.mark.parametrize("pair", ["土士", "王玉", "王壬", "吉𠮷", "未末", "鳥烏", "干千"])
def test_lookalikes_of_one_typeface_differ_at_any_size(pair):
    one, other = map(FONTS.ink, pair)
    assert all(same_shape(one, crop_ink(framed(one, size))) for size in (40, 120))
    assert not any(same_shape(one, crop_ink(framed(other, size))) for size in (12, 20, 40, 120))


@pytest.fixture
def two_books(gaiji):
    """The first is decided. The second has its glyphs saved otherwise, and a look-alike."""
    Path("a").mkdir(), Path("b").mkdir()
    shutil.copy(demo_file("⿰王魚"), "a/new.png")
    image = open_image(Path("a/new.png").read_bytes())
    Path("b/small.png").write_bytes(saved(ImageOps.scale(image, 0.5)))
    Path("b/lossy.jpg").write_bytes(saved(image, "jpeg", quality=50))
    for name, char, size in (
        ("a/earth", "土", 64),
        ("b/earth2", "土", 40),
        ("b/scholar", "士", 64),
    ):
        framed(FONTS.ink(char), size).save(f"{name}.png")
    Path("t.csv").write_text(
        "file,char,ids,standard\nnew.png,,⿰王魚,漁\nearth.png,土,,\n", "utf-8"
    )
    gaiji("check", "a")
    gaiji("import", "t.csv", "--editor", "ken")
    return gaiji


def inherited():
    with Database("gaiji.db") as database:
        found = take(database, Filter("twins"), "mei", 99)
        files = first_files(database, found)
        return {
            files[card.id]: [twin.answer.char or twin.answer.ids for twin in card.twins]
            for card in cards(database, found)
        }


@pytest.mark.parametrize("merged", [False, True])
def test_twins_are_offered_the_decision_and_nothing_is_decided_for_them(two_books, merged):
    two_books("check", "b", "--db", "other.db" if merged else "gaiji.db")
    if merged:
        two_books("merge", "other.db")
    assert inherited() == {"small.png": ["⿰王魚"], "lossy.jpg": ["⿰王魚"], "earth2.png": ["土"]}
    assert list(two_books.rows()) == ["earth.png", "new.png"]


def test_twins_are_found_across_batches_and_kept_when_they_are_read_again(two_books, monkeypatch):
    monkeypatch.setattr("workbench.checking.pipeline.BATCH", 1)
    for again in ([], ["--again"]):
        two_books("check", "a", "b", "--db", "other.db", *again)
        with Database("other.db") as database:
            firsts = [g for each in originals(database).values() for g in each]
            assert len(firsts) == 3  # ⿰王魚, 土 and 士.


def test_only_a_verified_decision_is_offered(two_books):
    two_books("check", "b")
    two_books("second-review", "on")
    assert inherited() == {}


def test_the_grid_approves_them_together(two_books, review):
    two_books("check", "b")
    editor = review()
    editor.search("small.png")
    editor.sees("as ken decided")
    editor.view("Books")
    editor.click("Approve 3 of a decided shape")
    assert list(editor.cells.values()) == [True] * 3
    editor.sees("Same shape: Unencoded, read as 漁")
    editor.press("a")
    editor.sees("Saved 3")
    found = decided(two_books, "char", "standard", "editor")
    assert [found[file] for file in ("small.png", "lossy.jpg", "earth2.png")] == [
        ("", "漁", "mei"),
        ("", "漁", "mei"),
        ("土", "", "mei"),
    ]
    assert "scholar.png" not in found
