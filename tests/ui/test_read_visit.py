"""What the shipped readers find in a visit drawn in the window reaches the screen and the PDF."""

import csv
from dataclasses import replace

import numpy as np
import pytest

from mcidesk.records.store import Store
from mcidesk.tasks.spec import Drawing
from mcidesk.ui.review.ink_view import InkView
from tests.support import clutter
from tests.support.clocks import FAULTS, Clock
from tests.support.pdf import page_texts
from tests.support.sitting import give
from tests.support.user import NAME
from tests.support.visits import add_visit, make_drawing, make_patient

WRONG = "Shows 10:50, not 11:10"
TIMES = ("12, 3, 6 and 9 written first", "Pause after the face", "Pause before the hands")


@pytest.fixture
def user(open_window):
    return open_window(Store.in_memory(NAME))


def begin(user, *unticked):
    user.go("patient", user.store.patients.add(make_patient()).id)
    user.press("New visit", "Word recall", *unticked, "Start")
    user.window.capture.examiner.skip.click()


def tones(user):
    return {mark.tone for view in user.visible(InkView) for mark in view.marks}


def test_a_clock_at_ten_fifty_is_named_on_screen_and_in_every_output(user, tmp_path):
    begin(user)
    give(user, "clock", Clock(**FAULTS["10:50"][0]).ink(np.random.default_rng(0)))
    for task in ("cube", "trail"):
        give(user, task, make_drawing(task).ink, fit=task == "cube")

    user.press("Measures")
    assert not (tones(user) or any(words in user.sees() for words in (WRONG, *TIMES)))
    user.press("Show the model")
    assert "fault" in tones(user) and all(time in user.sees() for time in TIMES)
    user.window.workspace.page.step.review.attempt.tabs.buttons[0].click()
    assert WRONG in user.sees() and user.button("Hands at 10 and 11").isChecked()
    user.press("Confirm and next")
    visit = user.store.visits.get(1)
    assert visit.scores["clock"].points == {"contour": 1, "numbers": 1, "hands": 0, "shulman": 3}
    assert visit.assessment.screening.band != "low"

    user.press("Result")
    assert f"{WRONG} (confirmed)" in user.sees() and "fault" in tones(user)
    user.press(
        "Continue to signing", "Sign the visit…", "Sign", "With technical appendix", "Save PDF…"
    )
    user.choose_path(tmp_path / "report.pdf")
    first, *later = page_texts((tmp_path / "report.pdf").read_bytes())
    assert f"{WRONG} confirmed" in first and all(time in " ".join(later) for time in TIMES)
    exports = user.door.exports
    exports.fhir(1, tmp_path / "visit.json")
    exports.visits_csv(tmp_path / "visits.csv")
    [row] = csv.DictReader((tmp_path / "visits.csv").read_text("utf-8-sig").splitlines())
    for text in (exports.note(1), (tmp_path / "visit.json").read_text("utf-8"), row["faults"]):
        assert WRONG in text
    assert row["clock_faults"] == "clock_hands_at_ten"


def test_a_second_attempt_is_named_and_shown_as_set_aside(user):
    rng = np.random.default_rng(0)
    begin(user, "Cube", "Short trail")
    give(user, "clock", clutter.cluttered(Clock().ink(rng), clutter.first_circle, rng))
    assert "set aside" not in user.sees()
    user.press("Result")
    for text in (user.sees(), page_texts(user.door.exports.report(1))[0]):
        assert "more than one attempt" in text and "Grey ink: set aside" in text


def test_a_blank_page_is_evidence_and_scores_nothing(user):
    visit = add_visit(user.store, drawn=("cube", "trail"), scored=False, probability=None)
    blank = Drawing(replace(make_drawing("clock").ink, strokes=()))
    user.store.attempts.finish(user.store.attempts.begin(visit.id, "clock", blank).id)
    user.go("visit", visit.id, "result")
    assert "Counted as evidence of impairment: Clock (left blank)." in user.sees()
    case = user.door.visits.case(1)
    assert case.screening.band != "low" and set(case.tests["clock"].suggested.values()) == {0}


@pytest.mark.parametrize("cause", ["not_grasped", "physical", "technical"])
def test_only_a_test_that_was_not_grasped_is_evidence(user, cause):
    visit = add_visit(user.store, drawn=("clock", "cube"), scored=False, probability=None)
    user.door.sittings.not_testable(visit.id, "trail", cause, "")
    user.go("visit", visit.id, "result")
    screening, counted = user.door.visits.case(visit.id).screening, cause == "not_grasped"
    assert ("trail" in screening.failed, "trail" in screening.missing) == (counted, not counted)
    for text in (user.sees(), page_texts(user.door.exports.report(visit.id))[0]):
        assert ("Counted as evidence of impairment: Short trail" in text) == counted
