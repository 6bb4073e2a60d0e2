"""Scoring the dictionary's paths under the decoder, and skipping the beam where they settle a glyph."""

import math

import pytest
from PIL import Image

from crosscheck.verdicts.reading import CharCandidate
from models import ids_model
from models.folder import WeightsFolder
from models.ids_model import IdsModel
from models.images.inputs import Ink
from models.images.normalise import crop_ink
from tests.support import DEMO, demo_file


@pytest.fixture(scope="module")
def model(embedded):
    return IdsModel(WeightsFolder(), "cpu", embedded)


@pytest.fixture
def searched(monkeypatch):
    """An entry for each beam that was started."""
    beams, start = [], ids_model.Beam

    def counting(*arguments):
        beams.append(start(*arguments))
        return beams[-1]

    monkeypatch.setattr(ids_model, "Beam", counting)
    return beams


def ink(label):
    return Ink(crop_ink(Image.open(demo_file(label))))


def offered(**scores):
    return tuple(CharCandidate(*pair) for pair in scores.items())


def test_a_hopeless_character_is_left_with_under_a_millionth(model):
    ((_, chars),) = model.read_beside([ink("䴉")], [offered(䴉=0.8, 鷗=0.79, 明=0.7)])
    right, *wrong = (char.log_mass for char in chars)
    assert right > -0.1 > math.log(1e-6) > max(wrong)


def test_a_characters_paths_hold_what_the_beam_finds_for_it(model, monkeypatch):
    monkeypatch.setattr(ids_model, "_HOPELESS", 1e-30)
    ((structures, chars),) = model.read_beside([ink("䴉")], [offered(䴉=0.8, 鷗=0.79, 明=0.7)])
    right, near, far = (char.log_mass for char in chars)
    assert math.exp(right) == pytest.approx(math.exp(structures[0].canonical_log_mass), abs=0.02)
    assert right > -0.1 > -5 > near > far


def test_what_is_offered_does_not_change_the_structures(model):
    alone = model.read([ink("⿰王魚")])
    for chars in (offered(鯖=0.8, 明=0.7), offered(鯖=0.99, 明=0.5)):
        assert [found for found, _ in model.read_beside([ink("⿰王魚")], [chars])] == alone


def test_a_character_that_the_dictionary_lacks_has_no_score(model):
    ((_, (char,)),) = model.read_beside([ink("䴉")], [(CharCandidate("\ue000", 0.99),)])
    assert char.log_mass is None


@pytest.mark.parametrize(
    ("chars", "needs_beam"),
    [
        (offered(䴉=0.95, 鷗=0.7), False),
        (offered(䴉=0.95, 鷗=0.9), True),
        (offered(䴉=0.8, 鷗=0.5), True),
        (offered(鷗=0.95, 䴉=0.7), True),
    ],
)
def test_the_beam_is_skipped_only_where_both_models_are_sure(model, searched, chars, needs_beam):
    ((structures, _),) = model.read_beside([ink("䴉")], [chars])
    assert structures[0].ids == "⿰睘鳥"
    assert bool(searched) == needs_beam


@pytest.mark.parametrize(
    ("first", "largest", "readings"),
    [(0.7, 0.7, 1), (0.3, 0.3, 1), (0.3, 0.7, 2), (0.7, 0.3, 2)],
)
def test_a_clear_character_is_read_again_if_two_networks_dispute_it(
    model, monkeypatch, searched, first, largest, readings
):
    masses = iter([first, largest, largest])
    monkeypatch.setattr(ids_model, "log_mass", lambda _: math.log(next(masses)))
    monkeypatch.setattr(ids_model, "_SURE", 2)
    model.read_beside([ink("䴉")], [offered(䴉=0.95)])
    assert len(searched) == readings


def test_skipping_the_beam_changes_no_verdict(gaiji, monkeypatch, searched):
    def verdicts():
        lines = gaiji("predict", DEMO / "images", "--json").json
        return [(line["verdict"], [s["char"] for s in line["suggestions"][:1]]) for line in lines]

    skipping, fewer = verdicts(), len(searched)
    searched.clear()
    monkeypatch.setattr(ids_model, "_CLEAR_SCORE", 2)
    assert verdicts() == skipping
    assert len(searched) > fewer
