import pytest

from crosscheck.verdicts.reading import Reading
from crosscheck.verdicts.verdict import judge
from tests.support import reading

SURE = {"⿰日月": -0.001}


@pytest.mark.parametrize(
    ("found", "verdict", "reason"),
    [
        (
            reading(SURE, {"明": 0.999, "朋": 0.001}),
            "agree",
            "⿰日月 describes 明, and both models are sure.",
        ),
        (
            reading({"⿰日月": -0.6, "⿰月月": -0.9}, {"明": 0.6, "朋": 0.4}),
            "weak",
            "Both models read 明, but not surely enough to accept it unseen.",
        ),
        (
            reading({"⿰言兑": 0}, {"說": 1.0}),
            "weak",
            "Both models read 說, but ⿰言兑 also describes 説.",
        ),
        (
            reading({"⿰月月": -0.6, "⿰日月": -0.9}, {"明": 0.99}),
            "weak",
            "The models agree on 明 only through a lower candidate.",
        ),
        (
            reading(SURE, {"明": 0.999}, ("㊊", 0.97)),
            "weak",
            "Both models read 明, but the glyph also looks like ㊊, which is not Han.",
        ),
        (reading({"⿱土口": 0}, {"吉": 0.9}), "near", "The IDS has 土 where 吉 has 士."),
        (reading({"⿰曰月": 0}, {"明": 0.9}), "near", "The IDS has 曰 where 明 has 日."),
        (
            reading({"⿰木月": 0}, {"明": 0.3}),
            "unencoded",
            "⿰木月 describes no encoded character; the nearest is 明.",
        ),
        (
            reading({"⿱月土": -3}, {"林": 0.3}),
            "conflict",
            "The IDS model reads ⿱月土, but the Unicode model reads 林.",
        ),
        (
            reading(SURE, {"森": 0.3}),
            "conflict",
            "⿰日月 describes 明, which the Unicode model did not list.",
        ),
        (
            reading({"⿰口口": 0}, {"吅": 0.9}, ("ロロ", 0.95)),
            "conflict",
            "The glyph looks more like ロロ than like any Han character.",
        ),
        (
            Reading(problem="the image is blank"),
            "unreadable",
            "The image cannot be read: the image is blank.",
        ),
    ],
)
def test_verdicts(small, found, verdict, reason):
    result = judge(found, small)
    assert (result.verdict, str(result.reason)) == (verdict, reason)


def test_a_stricter_threshold_sends_more_to_editors(small):
    found = reading(SURE, {"明": 0.999})
    assert judge(found, small).verdict == "agree"
    assert judge(found, small, agree_at=0.999).verdict == "weak"


def test_suggestions_are_ranked_and_leave_room_for_none(small):
    found = reading(
        {"⿰日月": -0.5, "⿰木月": -1.5, "⿰月月": -2}, {"朋": 0.5, "明": 0.4, "胡": 0.1}
    )
    suggestions = judge(found, small).suggestions
    assert [(s.char, s.ids) for s in suggestions] == [
        ("明", "⿰日月"),
        ("朋", "⿰月月"),
        ("", "⿰木月"),
        ("胡", "⿰古月"),
    ]
    assert 0.9 < sum(s.probability for s in suggestions) < 1


def test_a_character_that_only_the_ids_finds_is_suggested(small):
    assert "明" in [s.char for s in judge(reading(SURE, {"森": 0.3}), small).suggestions]


def test_two_spellings_of_a_structure_take_one_place_in_the_list(small):
    spellings = {"⿰木胡": -1.6, "⿰木⿰古月": -1.7}
    others = {"⿰木月": -1.2, "⿰木日": -2, "⿰木古": -3}
    suggestions = judge(reading(others | spellings, {"森": 0.3}), small).suggestions
    assert [s.ids for s in suggestions if not s.char] == ["⿰木胡", *others]
