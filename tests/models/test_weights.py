"""The shipped weights, on the bundled glyphs and on real ones."""

import shutil

import pytest
import torch
from PIL import Image

from crosscheck.ids.unicode import is_unified, unified_ideographs
from models import BadGlyph, Runner, checkpoint, ids_model, unicode_model
from models.folder import WeightsError, WeightsFolder
from models.ids_model import IdsModel
from models.images.inputs import Ink, positions, stack
from models.images.normalise import crop_ink
from models.networks.architecture import COMPACT
from models.unicode_model import UnicodeModel, _Table
from tests.support import DEMO, demo_file, read_tsv


def test_the_runner_returns_what_the_cards_does(embedded):
    runner = Runner(dictionary=embedded)
    (found,) = runner.predict([Image.open(demo_file("䴉"))])
    assert found[0]["ids"] == "⿰睘鳥"
    assert set(found[0]) == {
        "ids",
        "canonical_log_mass",
        "mean_token_probability",
        "equivalent_raw_ids",
        "valid",
    }
    assert len({candidate["ids"] for candidate in found}) == len(found) == 5
    assert found == sorted(found, key=lambda candidate: -candidate["canonical_log_mass"])
    assert runner.predict([]) == []
    with pytest.raises(BadGlyph):
        runner.predict([Image.new("L", (9, 9), 255)])


def test_two_copies_of_a_checkpoint_average_to_itself(embedded, tmp_path):
    image, firsts = Image.open(demo_file("䴉")), []
    for name in ("ids.safetensors", "ids-2.safetensors"):
        shutil.copy(WeightsFolder().ids[0], tmp_path / name)
        firsts.append(Runner(tmp_path, dictionary=embedded).predict([image])[0][0])
    one, two = firsts
    assert two["canonical_log_mass"] == pytest.approx(one["canonical_log_mass"], abs=1e-4)


def test_the_other_networks_read_only_what_the_largest_is_unsure_of(embedded, tmp_path):
    shutil.copy(max(WeightsFolder().ids, key=lambda path: path.stat().st_size), tmp_path)
    clear = crop_ink(Image.open(demo_file("䴉")))
    inks = [Ink(clear), Ink(clear.resize((9, 9)).resize((64, 64)))]
    alone, both = (
        IdsModel(folder, "cpu", embedded).read(inks)
        for folder in (WeightsFolder(tmp_path), WeightsFolder())
    )
    assert [one == other for one, other in zip(alone, both, strict=True)] == [True, False]


def test_the_weights_describe_themselves_and_are_small():
    folder = WeightsFolder()
    tensors, header = checkpoint.read(folder.unicode, "unicode")
    assert "".join(filter(is_unified, header["labels"].split(" "))) == unified_ideographs()
    assert tensors["prototypes"].dtype == torch.int8
    for made in (header, checkpoint.read(folder.ids[0], "ids")[1]):
        assert made["core_seconds"] > 0
        assert {"steps", "seed", "rate"} <= made["stages"][0]["recipe"].keys()
        assert not any(
            "Serif" in face or "UMing" in face
            for stage in made["stages"]
            for face in stage["faces"]
        )
    assert sum(file.stat().st_size for file in folder.path.iterdir()) < 60_000_000
    assert folder.calibration(folder.version())


def test_the_two_pass_search_finds_the_nearest():
    torch.manual_seed(0)
    prototypes, vectors = (torch.nn.functional.normalize(torch.randn(n, 32)) for n in (5003, 20))
    found = _Table(list(map(str, range(5003))), prototypes, torch.device("cpu")).nearest(vectors, 5)
    assert [[int(c.char) for c in row] for row in found] == (vectors @ prototypes.T).topk(
        5
    ).indices.tolist()


@pytest.mark.parametrize("fault", ["pickle", "newer", "other kind"])
def test_weights_that_are_not_ours_are_refused(embedded, tmp_path, fault):
    path = tmp_path / "ids.safetensors"
    if fault == "pickle":
        torch.save({"weight": torch.zeros(1)}, path)
    else:
        checkpoint.write(
            path, {}, {"kind": "ids", "format": 99} if fault == "newer" else {"kind": "unicode"}
        )
    with pytest.raises(WeightsError, match=r"cannot read|newer release|does not hold"):
        Runner(tmp_path, dictionary=embedded)


def test_the_demo_is_read_well_and_nothing_wrong_is_agreed(gaiji):
    lines = gaiji("evaluate", DEMO, "--json").json
    encoded, unencoded = (line["counts"] for line in lines)
    assert sum(band[0] for band in lines[1]["reliability"].values()) == unencoded["labelled"] == 8
    assert encoded["unicode_first"] >= 0.85 * encoded["glyphs"]
    assert encoded["agree_right"] == encoded["agree"] >= 0.4 * encoded["glyphs"]
    assert unencoded["ids_first"] >= unencoded["labelled"] - 1
    assert unencoded["agree"] == 0


def test_a_character_that_an_unencoded_label_describes_is_counted_apart(gaiji, tmp_path):
    (tmp_path / "glyph.png").write_bytes(demo_file("龘").read_bytes())
    rows = "file\tchar\tids\tcharacter\nglyph.png\t\t⿱龍龖\tA1\n"
    (tmp_path / "truth.tsv").write_text(rows, "utf-8")
    (line,) = gaiji("evaluate", tmp_path, "--json").json
    keys = ("suggestion_first", "suggestion_described", "suggestion_described_listed")
    assert (line["kind"], *(line["counts"][key] for key in keys)) == ("unencoded", 0, 1, 1)


@pytest.mark.parametrize("dictionary", ["ids_lv1.txt", "embedded"])
def test_koktai(gaiji, shared, dictionary):
    chosen = [] if dictionary == "embedded" else ["--dictionary", shared / "data" / dictionary]
    (line,) = gaiji("evaluate", shared / "glyphs/koktai", "--json", *chosen).json
    counts = line["counts"]
    assert counts["glyphs"] == 578
    assert counts["unicode_first"] >= 0.97 * 578
    assert counts["agree"] >= (0.89 if dictionary == "embedded" else 0.92) * 578
    assert counts["agree_right"] >= 0.98 * counts["agree"]
    assert dictionary == "embedded" or counts["ids_first"] >= 0.95 * 578


def test_every_oddity_gets_a_sensible_verdict(gaiji, shared):
    lines = gaiji(
        "predict", shared / "glyphs/oddities", "--json", "--dictionary", shared / "data/ids_lv1.txt"
    ).json
    verdicts = {line["file"].rpartition("/")[2]: line["verdict"] for line in lines}
    assert verdicts.keys() == {row["file"] for row in read_tsv(shared / "glyphs/oddities.tsv")}
    for file, verdict in verdicts.items():
        assert (verdict == "unreadable") == file.startswith("blank"), file
        if file.startswith(
            ("multi_glyph", "non_han", "enclosed", "siddham", "clipped", "ink_blot")
        ):
            assert verdict != "agree", file
        if file.startswith(("palette", "blue")):
            assert verdict in ("agree", "weak"), file


def test_an_unsure_glyph_is_read_again_and_its_neighbours_are_not(embedded, monkeypatch):
    clear = [Image.open(demo_file(char)) for char in "䴉龘"]
    blurred = crop_ink(clear[1]).resize((7, 7))
    images, runner = [clear[0], blurred, clear[1]], Runner(dictionary=embedded)
    twice = runner.predict(images)
    monkeypatch.setattr(ids_model, "_SURE", 0)
    once = runner.predict(images)
    assert [a[0] == b[0] for a, b in zip(once, twice, strict=True)] == [True, False, True]


def test_a_close_call_is_read_again_and_its_neighbours_are_not(monkeypatch):
    clear = [crop_ink(Image.open(demo_file(char))) for char in "䴉龘"]
    inks, model = (
        list(map(Ink, [clear[0], clear[1].resize((4, 4)), clear[1]])),
        UnicodeModel(WeightsFolder().unicode),
    )
    twice = model.read(inks)
    monkeypatch.setattr(unicode_model, "_CLOSE", 0)
    assert [a == b for a, b in zip(model.read(inks), twice, strict=True)] == [True, False, True]


def test_the_positions_of_a_second_reading_keep_all_the_ink_in_place():
    pixels = stack([Ink(Image.new("L", (9, 9)))], COMPACT, torch.device("cpu"))
    inked = [(moved[0, 0] < 0).nonzero() for moved in positions(pixels, COMPACT)]
    assert [box[0].tolist() for box in inked] == [[2, 2], [0, 0], [0, 4], [4, 0], [4, 4]]
    assert all((box[-1] - box[0]).tolist() == [59, 59] for box in inked)
