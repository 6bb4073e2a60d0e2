import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from PIL import Image

from crosscheck.dictionary.rows import parse_row
from crosscheck.ids.notation import parse
from models import Runner, checkpoint
from models.checkpoint import IdsCheckpoint
from models.decoding.targets import accepted
from models.folder import WeightsFolder
from models.networks.architecture import CARD, COMPACT, WIDE, Architecture
from models.training import ids_task, loop
from models.training.data import fonts, repertoire
from models.training.data.cutting import Template
from models.training.data.repertoire import build_vocabulary
from models.training.optimiser import Optimiser
from models.training.train import Trainer
from tests.support import DEMO, demo_file

TINY = Architecture(size=32, box=30, stages=((16, 1),), width=32, layers=1, heads=2, feedforward=32)
FACE = fonts.Face("demo", "characters.woff", "the repository")


@pytest.fixture
def trainer(tmp_path, monkeypatch, embedded):
    """Makes trainers that draw from the demo's font, with the dictionary's rows for its characters."""
    from crosscheck import Dictionary
    from workbench.display.fonts import Fonts

    chars = embedded.graph.components(Fonts([DEMO / "characters.woff"]).file_of)
    dictionary = Dictionary(
        "\n".join(embedded.graph.lines[c] for c in sorted(chars) if c in embedded.graph.lines)
    )
    monkeypatch.setattr(fonts, "TRAINING", [FACE])
    monkeypatch.setattr(fonts, "CALIBRATION", FACE)

    def make(name, start=TINY, **changes):
        return Trainer(
            WeightsFolder(tmp_path / name), start, dictionary, [DEMO], {"batch": 16} | changes
        )

    return make


@pytest.fixture
def losses(monkeypatch):
    seen, original = [], ids_task.marginal_loss

    def loss(*arguments):
        seen.append((each := original(*arguments)).mean().item())
        return each

    monkeypatch.setattr(ids_task, "marginal_loss", loss)
    return seen


def test_rare_components_are_written_out_and_indivisible_ones_are_themselves(small):
    rows = {char: parse_row(line) for char, line in small.graph.lines.items()}
    common = "氵古月日曰士".__contains__
    assert accepted(rows["湖"], rows, common) == [tuple("⿰氵⿰古月")]
    assert accepted(rows["昌"], rows, common) == [tuple("⿱日曰"), tuple("⿱日日")]
    assert accepted(rows["士"], rows, common) == [("士",)]
    assert "士" in build_vocabulary(rows).tokens


def test_held_out_characters_are_never_shown_to_the_ids_model(trainer, monkeypatch):
    shown = []

    def run(_, task, *__):
        original = task.bank.image
        task.bank.image = lambda view: (
            shown.append(task.bank.labels[view[0]][view[1]]) or original(view)
        )
        assert any(map(repertoire.is_held_out, task.bank.views))
        for step in range(10):
            task.draw(128, np.random.default_rng(step))

    def learn(place, *images, original=Template.learn):
        # A radical's own glyph only tells the cutter what to look for in other characters.
        assert shown.pop() == place.radical
        return original(place, *images)

    monkeypatch.setattr(Template, "learn", learn)
    monkeypatch.setattr(Trainer, "_run", run)
    trainer("out").ids()
    assert len(shown) > 1000
    assert not any(map(repertoire.is_held_out, shown))


@pytest.mark.parametrize("part", ["ids", "unicode"])
def test_an_interrupted_run_ends_where_an_unbroken_one_does(trainer, monkeypatch, part):
    monkeypatch.setattr(loop, "_SAVE_EVERY", 3)
    unbroken = getattr(trainer("unbroken", steps=8), part)()
    with monkeypatch.context() as patch:
        step = Optimiser.step

        def interrupted(optimiser, rate):
            if optimiser.state["steps"] == 4:
                raise KeyboardInterrupt
            step(optimiser, rate)

        patch.setattr(Optimiser, "step", interrupted)
        with pytest.raises(KeyboardInterrupt):
            getattr(trainer("broken", steps=8), part)()
    resumed = getattr(trainer("broken", steps=8), part)()
    (first, _), (second, header) = checkpoint.read(unbroken, part), checkpoint.read(resumed, part)
    assert all(torch.equal(first[name], second[name]) for name in first)
    assert [(stage["first_step"], stage["last_step"]) for stage in header["stages"]] == [
        (0, 3),
        (3, 8),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.parametrize("part", ["ids", "unicode"])
def test_the_images_of_every_process_are_recorded(trainer, part):
    trainer("out", steps=2).ids()
    _, header = checkpoint.read(getattr(trainer("out", steps=5, processes=2), part)(), part)
    assert header["stages"][-1]["images"] == {"ids": 3, "unicode": 5}[part] * 2 * 16


@pytest.mark.parametrize("rows", [0, slice(2)])
def test_a_run_saved_with_fewer_rows_of_losses_resumes(trainer, rows):
    state = trainer("old", steps=2).ids().with_suffix(".state")
    tensors, header = checkpoint.read(state, "training")
    checkpoint.write(state, tensors | {"memory": tensors["memory"][rows].clone()}, header)
    _, header = checkpoint.read(trainer("old", steps=3).ids(), "ids")
    assert [stage["last_step"] for stage in header["stages"]] == [2, 3]


def test_a_rough_run_leaves_a_second_network_and_a_first_that_is_halfway_to_it(trainer, gaiji):
    (first := trainer("first", steps=2)).ids()
    rough = replace(trainer("rough", first.output, steps=2, rate=0.05), rough=True)
    for _ in range(2):  # The same command again finds the run finished.
        rough.ids()
        before, halfway, after = (
            checkpoint.read(path, "ids")[0]["token_bias"]
            for path in (*first.output.ids, *rough.output.ids)
        )
        assert not torch.allclose(before, after, atol=1e-3)
        assert torch.allclose(halfway, (before + after) / 2)
    assert "--from" in gaiji("train", "ids", "--rough", "-o", "out", code=2).err


def test_a_wide_rough_run_leaves_the_first_network_and_is_the_one_to_be_continued(trainer):
    (first := trainer("first", COMPACT, steps=2)).ids()
    (wide := replace(trainer("wide", first.output, steps=2), rough=True, wide=True)).ids()
    (longer := replace(trainer("longer", wide.output, steps=3), rough=True)).ids()
    before, kept, second = (
        IdsCheckpoint.load(path) for path in (*first.output.ids, *longer.output.ids)
    )
    torch.testing.assert_close(kept.network.state_dict(), before.network.state_dict())
    assert second.network.architecture == WIDE
    assert [stage["last_step"] for stage in second.stages] == [2, 2, 3]


@pytest.mark.slow
def test_trained_weights_learn_run_and_can_be_continued(trainer, losses, gaiji, tmp_path):
    first = trainer("first", steps=200)
    first.ids()
    first.unicode()
    # One small batch's loss swings by a third with the length of its sequences, so take means.
    untrained = np.mean(losses[:5])
    assert np.mean(losses[-20:]) < 0.7 * untrained
    assert (
        "gaiji train calibration"
        in gaiji("predict", demo_file("龘"), "--weights", "first", code=1).err
    )

    replace(first, examples=128).calibration()
    (line,) = gaiji("predict", demo_file("龘"), "--weights", "first", "--json").json
    assert len(line["unicode"]) == 5
    assert "sketch" in (fitted := first.output.calibration(first.output.version()))
    if sys.platform == "linux":
        replace(first, examples=128, changes={"processes": 2}).calibration()
        assert first.output.calibration(first.output.version()) == pytest.approx(fitted, abs=0.01)

    _, header = checkpoint.read(trainer("second", first.output, steps=5).ids(), "ids")
    assert [stage["images"] for stage in header["stages"]] == [3200, 80]
    assert np.mean(losses[-5:]) < 0.8 * untrained


@pytest.mark.slow
def test_the_cards_architecture_trains_and_runs(trainer, losses, embedded, monkeypatch):
    # The losses of different batches of four differ by more than eight steps can gain.
    draw = cache(
        lambda task, n, draw=ids_task.IdsTask.draw: draw(task, n, np.random.default_rng(0))
    )
    monkeypatch.setattr(ids_task.IdsTask, "draw", lambda task, count, _: draw(task, count))
    path = trainer("card", replace(CARD, max_length=12), steps=8, batch=4, rate=1e-3).ids()
    assert np.mean(losses[-3:]) < np.mean(losses[:2])
    (found,) = Runner(path.parent, dictionary=embedded).predict([Image.open(demo_file("龘"))])
    masses = [candidate["canonical_log_mass"] for candidate in found]
    assert masses == sorted(masses, reverse=True)
    assert all(str(parse(candidate["ids"])) == candidate["ids"] for candidate in found)
    assert -np.inf < masses[0] < 0


def test_the_command_trains_from_a_folder_of_fonts(gaiji, monkeypatch, tmp_path):
    monkeypatch.setattr(fonts, "TRAINING", [FACE])
    gaiji("train", "unicode", "-o", "out", "--steps", 2, "--batch", 8, "--seed", 7, "--font", DEMO)
    assert (
        checkpoint.read(tmp_path / "out/unicode.safetensors", "unicode")[1]["stages"][0]["recipe"][
            "seed"
        ]
        == 7
    )
    monkeypatch.setattr(fonts, "TRAINING", [replace(FACE, pattern="absent.ttf")])
    assert "no font to draw from" in gaiji("train", "unicode", "-o", "none", code=1).err


def test_the_model_of_signs_trains_on_from_the_shipped_one(trainer):
    _, shipped = checkpoint.read(WeightsFolder().signs, "signs")
    _, header = checkpoint.read(trainer("out", WeightsFolder(), steps=2).signs(), "signs")
    assert header["stages"][:-1] == shipped["stages"]
    assert header["stages"][-1]["images"] == 32
