"""The rules of reviewing, with no page."""

import pytest

from db.database import Database
from db.glyphs.decisions import set_second_review
from db.queries import queue
from db.queries.cards import cards, occurrences_of
from db.queries.queue import Filter
from db.rules.records import Answer, Occurrence, Scope, State, Status
from tests.support import exact, made_up, picture, result, settle, stock
from tests.tab import likely
from workbench.checking.checker import Checker
from workbench.review.cells import PICTURE
from workbench.review.offers import unencoded_offer
from workbench.review.outcomes import Clash, NeedsScope, Saved, Undone
from workbench.review.session import ReviewSession

ALL = Filter("all")


@pytest.fixture
def database(gaiji):
    with Database("gaiji.db", create=True) as opened:
        yield opened


@pytest.fixture
def ann(database):
    return ReviewSession(database, Checker(), "Ann")


@pytest.fixture
def bob(database):
    return ReviewSession(database, Checker(), "Bob")


def ticks(session):
    return {cell.card.id: cell.ticked for cell in session.cells}


def standing(database, glyph):
    (card,) = cards(database, [glyph])
    return card.standing and card.standing.decision.answer


def test_a_decision_moves_on_and_undo_brings_its_glyph_back(database, ann):
    made_up(3)
    ann.focus(Filter())
    assert isinstance(ann.decide(exact("朋")), Saved)
    assert (ann.card.id, standing(database, 1).char) == (2, "朋")
    assert (ann.undo().count, ann.card.id, standing(database, 1)) == (1, 1, None)
    assert ann.undo() == Undone(0, [])


def test_a_clash_stores_nothing_and_keeps_the_form(database, ann, bob):
    made_up(1)
    ann.focus(ALL)
    bob.focus(ALL)
    draft = ann.open_form(Status.EXACT)
    bob.decide(exact("朋"))
    assert isinstance(ann.decide(draft.answer()), Clash)
    assert (standing(database, 1).char, ann.draft) == ("朋", draft)
    assert isinstance(ann.decide(draft.answer()), Saved)


@pytest.mark.parametrize(("keep", "left"), [(True, "曰"), (False, "日")])
def test_exceptions_are_asked_about(database, ann, keep, left):
    stock(database, [picture("1.png", 1, (Occurrence("1"), Occurrence("2")))])
    ann.focus(ALL)
    ann.decide(exact("曰"), Scope(occurrence_id=occurrences_of(database, 1, 9)[0].id))
    assert isinstance(ann.decide(exact("日")), NeedsScope)
    assert standing(database, 1) is None
    ann.decide(exact("日"), keep_exceptions=keep)
    assert occurrences_of(database, 1, 9)[0].standing.decision.answer.char == left


def test_a_page_is_one_action_and_an_unticked_agreement_is_deferred(database, ann):
    likely(3, "agree")
    ann.grid(Filter("agreed"))
    ann.tick(2, False)
    ann.approve()
    assert standing(database, 2) == Answer(Status.DEFERRED)
    assert [standing(database, glyph).char for glyph in (1, 3)] == ["明", "明"]
    assert ann.undo().count == 3
    assert ticks(ann) == {1: True, 2: False, 3: True}


def with_confidences(database, *confidences):
    found = [result(confidence=confidence) for confidence in confidences]
    stock(database, [picture(f"{n}.png", n) for n in range(len(found))], found)


@pytest.mark.parametrize("order", ["confident", "doubtful", "frequent", "random"])
def test_only_likely_answers_start_ticked_and_guesses_have_pages_of_their_own(database, ann, order):
    with_confidences(database, 0.3, 0.99, 0.97, 0.975, 0.6)
    ann.grid(Filter(order=order))
    pages = [ticks(ann)]
    for _ in range(2):
        ann.next_page()
        pages.append(ticks(ann))
    sure, guesses = {2: True, 4: True}, {1: False, 3: False, 5: False}
    assert pages == ([guesses, sure, guesses] if order == "doubtful" else [sure, guesses, sure])


def test_approving_a_page_of_guesses_verifies_only_what_was_ticked(database, ann):
    made_up(3)
    ann.grid(Filter())
    assert ann.approve() is None
    ann.tick(2, True)
    ann.tick(3, True)
    ann.tick(3, False)
    ann.approve()
    assert [(card.state, card.revision) for card in cards(database, [1, 2, 3])] == [
        (State.PENDING, 0),
        (State.VERIFIED, 1),
        (State.PENDING, 0),
    ]


def test_a_colleagues_no_is_a_clash_and_only_its_cell_stays(database, ann, bob):
    likely(3)
    ann.grid(ALL)
    bob.grid(ALL)
    bob.tick(2, False)
    clash = ann.approve()
    assert (clash.saved, [entry.decision.editor for entry in clash.entries]) == (2, ["Bob"])
    assert (ticks(ann), standing(database, 2)) == ({2: False}, None)
    ann.tick_all(True)
    assert ticks(ann) == {2: False}
    ann.tick(2, True)
    assert isinstance(ann.approve(), Saved)


def test_a_tick_does_not_outlast_a_no_that_came_while_the_editor_was_away(ann, bob):
    likely(2)
    ann.grid(ALL)
    ann.visit(1)
    bob.grid(ALL)
    bob.tick(2, False)
    ann.forward()
    assert ticks(ann) == {1: True, 2: False}


def test_a_page_stays_its_editors_while_they_visit_a_cell_and_gains_nothing(database, ann, bob):
    likely(40)
    ann.grid(Filter())
    page = set(ticks(ann))
    ann.visit(5)
    bob.grid(Filter())
    assert page.isdisjoint(ticks(bob))
    bob.focus(ALL)
    ann.decide(exact("朋"))
    assert (ann.is_visiting, set(ticks(ann))) == (False, page - {5})


def test_clicking_keeps_a_page_held(ann, bob, monkeypatch):
    made_up(3)
    ann.grid(Filter())
    now = queue.time.time()
    for minute in range(2, 12, 2):
        monkeypatch.setattr(queue.time, "time", lambda minute=minute: now + 60 * minute)
        ann.tick(1, not ticks(ann)[1])
    bob.grid(Filter())
    assert ticks(bob) == {}


def test_one_answer_for_all_ticks_only_the_cells_that_were_read_so(database, ann):
    found = [result(confidence=0.99), result("agree", "朋", "⿰月月", 0.999), result()]
    stock(database, [picture(f"{n}.png", n) for n in range(3)], found)
    ann.grid(ALL)
    ann.answer_all(ann.cells[1].answer)
    assert ticks(ann) == {1: True, 2: False, 3: False}
    ann.approve()
    assert [card.revision for card in cards(database, [1, 2, 3])] == [1, 0, 0]


@pytest.mark.parametrize("again", ["approve", "defer"])
def test_under_second_review_a_no_outlasts_the_same_answer_and_a_deferral(
    database, ann, bob, again
):
    likely(1)
    set_second_review(database, True)
    ann.grid(Filter())
    answer = ann.cells[0].answer
    ann.approve()
    bob.grid(Filter())
    bob.tick(1, False)
    ann.focus(ALL)
    ann.decide(answer if again == "approve" else Answer(Status.DEFERRED))
    assert queue.count(database, Filter("contested"), "Ann") == 1


def test_nobody_seconds_themselves_under_another_spelling(database, ann):
    likely(1)
    set_second_review(database, True)
    settle(database, 1, exact("明"), "ann")
    ann.grid(ALL)
    assert ticks(ann) == {1: False}


def test_undo_takes_back_each_click_before_any_decision(database, ann):
    with_confidences(database, 0.99, 0.99, 0.5, 0.5)
    settle(database, 4, exact("朋"), "Ann")
    ann.grid(ALL)
    states = []
    for click in (
        lambda: ann.tick(1, False),
        lambda: ann.tick(3, True),
        lambda: ann.tick(1, True),
        lambda: ann.tick_all(False),
        lambda: ann.keep_pictures(True),
    ):
        states.append((ticks(ann), cards(database, [1])[0].rejections != ()))
        click()
    for state in reversed(states):
        ann.undo()
        assert (ticks(ann), cards(database, [1])[0].rejections != ()) == state
    assert standing(database, 4).char == "朋"
    ann.undo()
    assert standing(database, 4) is None


def test_an_untick_is_undone_after_its_page_was_turned(database, ann):
    likely(40)
    ann.grid(Filter())
    ann.tick(3, False)
    ann.next_page()
    ann.undo()
    assert (len(ann.cells), ticks(ann)[3], cards(database, [3])[0].rejections) == (36, True, ())


def test_a_search_finds_the_ids_that_a_waiting_glyph_is_suggested_to_have(database, ann):
    stock(database, [picture("1.png", 1)], [result("unencoded", "", "⿰王魚")])
    ann.focus(Filter(search="⿰王魚"))
    assert ann.card.id == 1


def test_a_page_is_kept_as_pictures_and_the_next_is_not(database, ann):
    made_up(40)
    ann.grid(Filter())
    ann.keep_pictures(True)
    ann.tick(2, False)
    ann.approve()
    assert (standing(database, 1), cards(database, [2])[0].revision) == (PICTURE, 0)
    assert (ann.keeps_pictures, any(ticks(ann).values())) == (False, False)


def test_back_and_forward_skip_no_glyph(ann):
    made_up(6)
    ann.focus(Filter())
    for _ in range(3):
        ann.decide(exact("朋"))
    visited = []
    for step in (ann.back, ann.back, ann.back, ann.forward, ann.back, ann.forward, ann.forward):
        step()
        visited.append(ann.card.id)
    assert visited == [3, 2, 1, 2, 1, 2, 3]
    ann.back()
    ann.decide(exact("林"))
    assert ann.card.id == 4


def test_the_queue_comes_round_to_what_was_skipped(ann):
    made_up(2)
    ann.focus(Filter())
    ann.forward()
    ann.decide(exact("朋"))
    assert ann.card.id == 1


@pytest.fixture
def form(ann):
    """On a glyph that is read as 明."""
    made_up(1)
    ann.focus(ALL)
    return ann.open_form


@pytest.mark.parametrize("by", ["typing", "picking", "picking after typing the character"])
@pytest.mark.parametrize(
    ("part", "status", "char"), [("目", Status.EXACT, "眀"), ("鼎", Status.UNENCODED, "")]
)
def test_the_character_follows_a_changed_ids_or_is_cleared(form, by, part, status, char):
    draft = form(Status.EXACT)
    if by == "typing":
        draft.absorb({"ids": f"⿰{part}月"})
    else:
        if by != "picking":
            draft.absorb({"char": "朋"})
        draft.select(1)
        draft.put(part)
    answer = draft.answer()
    assert (answer.status, answer.char, answer.ids) == (status, char, f"⿰{part}月")


@pytest.mark.parametrize("first", [Status.VARIANT, Status.EXACT, Status.UNENCODED])
def test_a_variant_has_no_ids_that_the_editor_did_not_give(form, first):
    draft = form(first, "名")
    draft.set_status(Status.VARIANT)
    draft.absorb({"standard": "朋"})
    assert draft.answer() == Answer(Status.VARIANT, "朋")


@pytest.mark.parametrize("then", [Status.UNENCODED, Status.EXACT, Status.PICTURE])
@pytest.mark.parametrize("typed", ["朋", ""])
def test_a_standard_form_outlasts_a_change_of_decision_only_if_it_was_typed(form, then, typed):
    draft = form(Status.VARIANT, "名")
    draft.absorb({"standard": typed} if typed else {})
    draft.set_status(Status.NOT_HAN)
    draft.set_status(then)
    assert draft.answer().standard == typed


def test_the_form_starts_from_the_saved_answer_and_its_comment_lasts(database, ann, form):
    draft = form(Status.UNENCODED)
    draft.absorb({"ids": "⿱王⿰木魚", "standard": "漁", "comment": "as printed"})
    ann.decide(saved := draft.answer())
    assert unencoded_offer(ann.card, ann.offers(ann.card)) is None
    for status in (Status.UNENCODED, Status.EXACT):
        assert form(status).answer() == saved
    ann.close_form()
    ann.decide(ann.offers(ann.card)[0].answer)
    assert standing(database, 1) == saved
