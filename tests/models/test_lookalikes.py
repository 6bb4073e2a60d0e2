import pytest

from models.folder import WeightsFolder
from models.lookalikes import Lookalikes


@pytest.fixture(scope="module")
def lookalikes():
    return Lookalikes(WeightsFolder(), lambda char: char != "白")


@pytest.mark.parametrize(
    ("char", "twins"),
    [("日", "曰目"), ("土", "士王"), ("己", "已巳"), ("木", "朩禾"), ("貝", "見目")],
)
def test_the_components_that_are_easily_confused_are_offered(lookalikes, char, twins):
    offered = lookalikes.of(char, 10)
    assert len(set(offered) - {char}) == 10
    assert set(twins) <= set(offered)


def test_operators_control_tokens_and_unwanted_characters_are_never_offered(lookalikes):
    offered = lookalikes.of("日", 200)
    assert len(offered) == 200
    assert not {"白", "⿰", "<PAD>", "<EOS>"} & set(offered)


def test_a_character_that_only_one_model_knows_has_lookalikes(lookalikes):
    assert len(lookalikes.of("龘", 10)) == 10
    assert lookalikes.of("\ue000", 10) == []
