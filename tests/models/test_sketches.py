"""The sketch network, and how its cosines order the suggestions."""

import json
import shutil
from dataclasses import replace

import pytest

from crosscheck.ids.notation import parse
from crosscheck.verdicts.reading import IdsCandidate, Reading
from crosscheck.verdicts.verdict import judge
from models.folder import ModelChoice, WeightsFolder
from models.networks.sketch_network import SketchNetwork
from models.pair import ModelPair
from models.sketch_model import SketchModel
from tests.support import demo_file, reading

WEIGHTS = WeightsFolder()


@pytest.fixture(scope="module")
def read(embedded):
    (found,) = ModelPair(ModelChoice(), embedded).read([demo_file("⿰王魚").read_bytes()])
    return found


def sketches(read, dictionary, *structures):
    asked = replace(read, ids=tuple(IdsCandidate(ids, -1.0) for ids in structures))
    return SketchModel(WEIGHTS.sketch_file, dictionary).compare([read, asked])[1].sketches


def test_the_right_structure_looks_most_like_an_unencoded_glyph(read, embedded):
    right, *wrong = sketches(read, embedded, "⿰王魚", "⿰魚王", "⿱王魚", "⿰木魚", "⿰王鳥")
    assert right > max(wrong) + 0.05


def test_a_component_that_is_no_token_is_spelled_out(read, embedded):
    whole, spelled = sketches(read, embedded, "⿰王鯖", "⿰王⿰魚青")
    assert whole == pytest.approx(spelled, abs=1e-3)


@pytest.mark.parametrize("ids", ["一", "{士}⿱十一", "⿰#(-丨)？", "⿾" * 20 + "日", "⿻[x]日日"])
def test_any_tree_has_a_sketch_even_if_its_spelling_never_ends(ids):
    network = SketchNetwork(["", "日"], 8)
    (vector,) = network([network.parts(parse(ids), lambda char: parse(f"⿰{char}一"))]).detach()
    assert float(vector.norm()) == pytest.approx(1)


def test_a_stored_reading_keeps_them_and_an_earlier_one_has_none(read):
    stored = json.loads(json.dumps(read.to_dict()))
    assert len(read.sketches) == len(read.ids)
    assert Reading.from_dict(stored) == read
    del stored["sketches"]
    assert Reading.from_dict(stored) == replace(read, sketches=())


@pytest.mark.parametrize(("cosines", "first"), [((0.8, 0.6), "⿰木胡"), ((0.6, 0.8), "⿰日胡")])
def test_of_two_structures_as_likely_the_one_that_looks_right_comes_first(small, cosines, first):
    found = replace(reading({"⿰木胡": -0.7, "⿰日胡": -0.7}, {"湖": 0.6}), sketches=cosines)
    result = judge(found, small, WEIGHTS.calibration(WEIGHTS.version()))
    assert result.suggestions[0].ids == first


def test_a_folder_without_the_network_reads_with_its_own_calibration(embedded, tmp_path, read):
    for path in (*WEIGHTS.ids, WEIGHTS.unicode):
        shutil.copy(path, tmp_path)
    folder, fitted = WeightsFolder(tmp_path), json.loads(WEIGHTS.calibration_file.read_bytes())
    folder.calibration_file.write_text(json.dumps(fitted | {"models": folder.version()}))
    (found,) = ModelPair(ModelChoice(folder), embedded).read([demo_file("⿰王魚").read_bytes()])
    assert found == replace(read, sketches=())
    assert folder.version() != WEIGHTS.version()
