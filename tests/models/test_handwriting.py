"""Writing along strokes' centre lines, and the look of a page, on a few made-up skeletons."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image
from scipy import ndimage

from crosscheck.dictionary.rows import parse_row
from crosscheck.ids.notation import Node, parse
from models.decoding.vocabulary import SPECIALS, Vocabulary
from models.images.normalise import crop_ink
from models.networks.architecture import COMPACT
from models.training.data import augment
from models.training.data.pen import ink
from models.training.data.skeletons import MEDIANS, Skeleton, Skeletons, read_medians
from models.training.ids_task import IdsTask, confused_components
from models.training.recipe import Recipe


def lines(*ends):
    return [np.array(stroke, float).reshape(2, 2) for stroke in ends]


def beside(left, right):
    return [s * (0.35, 1) for s in left] + [s * (0.55, 1) + (0.45, 0) for s in right]


TWO = lines((0.2, 0.1, 0.8, 0.1), (0, 0.9, 1, 0.9))
THREE = [TWO[0], *lines((0.2, 0.5, 0.8, 0.5)), TWO[1]]
TEN = lines((0, 0.5, 1, 0.5), (0.5, 0, 0.5, 1))
PERSON = lines((0.9, 0, 0, 0.5), (0.6, 0.3, 0.6, 1))
STROKES = {"二": TWO, "三": THREE, "十": TEN, "仁": beside(PERSON, TWO), "什": beside(PERSON, TEN)}
SPELLED = {"二": "#(一一)", "三": "#(一一一)", "十": "#(一丨)", "亻": "#(丿丨)"}
SPELLED |= {"仁": "⿰亻二", "什": "⿰亻十", "仨": "⿰亻三", "休": "⿰亻木"}
ROWS = {char: parse_row(f"{char}\t{ids}") for char, ids in SPELLED.items()}


def skeletons(strokes=STROKES):
    return Skeletons({char: Skeleton.of(each) for char, each in strokes.items()}, ROWS)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_medians_are_found_below_a_font_folder_and_turned_upright(tmp_path):
    (place := tmp_path / "node_modules" / MEDIANS).mkdir(parents=True)
    (place / "丨.json").write_text(json.dumps({"medians": [[[512, 900], [512, -124]]]}))
    (place / "package.json").write_text("{}")
    for folder in (tmp_path, place):
        ((char, skeleton),) = read_medians([folder]).items()
        assert (char, skeleton.points.tolist()) == ("丨", [[0.5, 0], [0.5, 1]])
    assert read_medians([tmp_path / "absent"]) == {}


def test_a_character_without_medians_is_written_from_its_components(random):
    strokes = skeletons().write(Node("仨"), random).strokes
    assert np.allclose(strokes[:2], STROKES["仁"][:2])
    assert len(strokes) == 5
    assert all(s[0, 1] == s[1, 1] and s[:, 0].min() > 0.44 for s in strokes[2:])


@pytest.mark.parametrize("ids", ["休", "⿱二十", "⿻二十"])
def test_an_unknown_component_or_layout_is_not_guessed(ids, random):
    assert skeletons().write(parse(ids), random) is None


def test_strokes_that_do_not_look_like_their_component_teach_nothing(random):
    mislabelled = {"二": TWO, "仁": beside(PERSON, TEN)}
    assert skeletons(mislabelled).write(Node("亻"), random) is None


def test_a_change_of_one_stroke_is_in_the_label(random):
    known = skeletons()
    assert {str(known.alter(Node("仁"), known.twins, random)) for _ in range(20)} == {"⿰亻三"}
    assert known.alter(Node("什"), known.twins, random) is None


def test_a_component_that_has_a_rival_is_also_altered_inside(random):
    rivals = {Node("仁"): [Node("什")], Node("二"): [Node("三")]}
    found = {str(skeletons().alter(Node("仁"), rivals, random)) for _ in range(20)}
    assert found == {"什", "⿰亻三"}


def test_components_are_confused_with_those_nearest_in_the_tied_head(monkeypatch):
    monkeypatch.setattr("models.training.ids_task._CONFUSED", 1)
    vocabulary = Vocabulary((*SPECIALS, *"⿰日木目禾"), (0,) * 8)
    embeddings = torch.tensor([[1, 0]] * 5 + [[0, 1], [1, 0.2], [0.2, 1]])
    found = confused_components(SimpleNamespace(token_embedding=embeddings), vocabulary)
    pairs = {node.head + rival.head for node, (rival,) in found.items()}
    assert pairs == {"日目", "目日", "木禾", "禾木"}


def test_every_hand_keeps_the_strokes_apart_and_fills_the_box(random):
    images = [ink(Skeleton.of(THREE), 64, 60, random) for _ in range(30)]
    assert {ndimage.label(image < 128)[1] for image in images} == {3}
    assert all(58 <= max(crop_ink(Image.fromarray(image)).size) <= 60 for image in images)
    assert len({int((image < 128).sum()) for image in images}) > 20


def test_written_examples_show_their_labels_and_never_a_held_out_character(random, monkeypatch):
    for module in ("ids_task", "data.compose"):
        monkeypatch.setattr(f"models.training.{module}.is_held_out", "仨".__eq__)
    monkeypatch.setattr("models.training.ids_task.ink", lambda s, *_: len(s.lengths))
    tokens = (*SPECIALS, *"⿰亻二三十")
    bank = SimpleNamespace(views={char: [(0, 0)] for char in ROWS}, size=64, box=60)
    network = SimpleNamespace(architecture=COMPACT, token_embedding=torch.eye(8))
    task = IdsTask(network, Vocabulary(tokens, (0,) * 8), bank, ROWS, Recipe(1), skeletons())
    made = {"".join(e.sequences[0]): e.image for e in task._written(1000, random)}
    counts = {"⿰": 0, "亻": 2, "二": 2, "三": 3, "十": 2}
    assert made == {ids: sum(map(counts.get, ids)) for ids in made}
    assert {"⿰亻二", "⿰亻亻", "三"} <= made.keys()
    assert "⿰亻三" not in made


def test_a_page_has_the_levels_that_the_normaliser_gives_and_keeps_the_glyph(random, monkeypatch):
    torch.manual_seed(0)
    grey = torch.from_numpy(np.stack([ink(Skeleton.of(TEN), 64, 60, random) for _ in range(32)]))
    looks = torch.full((32,), augment.Look.PAGE)
    monkeypatch.setattr(augment, "_CROWDED", 0)
    pages = augment.augment(grey, looks)[:, 0]
    assert (pages.amin((1, 2)) == -1).all()
    assert (pages.flatten(1).median(1).values > 0.7).all()
    pieces = [ndimage.label(page < 0)[1] for page in pages.numpy()]
    monkeypatch.setattr(augment, "_CROWDED", 1)
    crowded = [ndimage.label(page < 0)[1] for page in augment.augment(grey, looks)[:, 0].numpy()]
    assert (np.median(pieces), np.median(crowded)) == (1, 2)
