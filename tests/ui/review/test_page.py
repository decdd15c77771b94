"""Scoring a visit through the real review page and a real store."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from mcidesk.records.models import Account
from mcidesk.scoring.results import Finding, Overlay
from mcidesk.tasks.catalog import BATTERIES
from mcidesk.tasks.spec import Drawing
from mcidesk.ui import background, theme
from mcidesk.ui.dialogs import Dialog
from mcidesk.ui.review.page import COMPARISON, ReviewPage
from mcidesk.workflow.drafts import Drafts
from tests.support.visits import CARD, FULL, add_faulty_visit, add_visit, make_drawing

FIGURE = BATTERIES["Complex figure"]
REVIEWER = "Dr Second"


@pytest.fixture
def review(qtbot, store, door):
    store.act_as(Account(name=REVIEWER, role="clinician"))

    def review(visit, model_seen=False):
        page = ReviewPage(door, Drafts())
        qtbot.addWidget(page)
        page.resize(1180, 560)
        page.show_case(door.visits.case(visit.id, results=model_seen))
        with qtbot.waitActive(page):
            page.show()
            page.activateWindow()
        qtbot.waitUntil(background.is_idle, timeout=60_000)
        return page

    yield review
    background.finish()


def shown(page):
    QApplication.processEvents()
    return " | ".join(each.text() for each in page.findChildren(QLabel) if each.isVisible())


def values(page):
    return {key: row.value() for key, row in page.attempt.score.sheet.rows.items()}


def tap(page, key, points):
    page.attempt.score.sheet.rows[key].choice.buttons[points].click()


def type_keys(qtbot, page, keys):
    page.attempt.score.focus_sheet()
    for key in keys:
        qtbot.keyClick(page.focusWidget(), key)


def choose(combo, title):
    combo.setCurrentText(title)
    assert combo.currentText() == title
    combo.activated.emit(combo.currentIndex())


def test_blind_scoring_hides_the_model_and_keeps_both_values(qtbot, store, review):
    visit = add_visit(store, battery=("cube",), scored=False)
    page = review(visit)
    page.attempt.tabs.buttons[2].click()
    assert "Weight" not in shown(page)
    page.attempt.tabs.buttons[0].click()
    assert values(page) == {"cube": None} and "Suggested" not in shown(page)
    assert page.attempt.viewer.ink.overlay is None
    tap(page, "cube", 0)
    assert page.unsaved_tasks() == ["cube"]
    with qtbot.waitSignals([page.scored, page.finished], order="strict"):
        page.attempt.score.save.click()
    score = store.visits.get(visit.id).scores["cube"]
    assert (score.points, score.suggested) == ({"cube": 0}, {"cube": 1})
    assert score.blind and score.author == REVIEWER and not page.unsaved_tasks()
    page.reveal.click()
    page.attempt.score.save.click()
    assert values(page) == {"cube": 0} and "Suggested 1" in shown(page)
    assert store.visits.get(visit.id).scores["cube"] == score


def test_a_suggestion_counts_only_once_confirmed(store, review):
    visit = add_visit(store, battery=("cube",), scored=False)
    page = review(visit, model_seen=True)
    assert values(page) == {"cube": 1} and not store.visits.get(visit.id).scores
    page.attempt.score.save.click()
    score = store.visits.get(visit.id).scores["cube"]
    assert score.points == {"cube": 1} and not score.blind


def test_changing_a_saved_score_needs_a_reason_and_keeps_the_old_one(qtbot, store, review):
    visit = add_visit(store, battery=("cube",))
    page = review(visit)
    type_keys(qtbot, page, ["0", Qt.Key.Key_Return])
    assert "give a reason" in shown(page)
    qtbot.keyClicks(page.focusWidget(), "An edge is <missing>")
    qtbot.keyClick(page.focusWidget(), Qt.Key.Key_Return)
    given = [(s.points["cube"], s.reason) for s in store.visits.scores_given(visit.id, "cube")]
    assert given == [(1, ""), (0, "An edge is <missing>")]


def test_the_whole_figure_sheet_can_be_typed(qtbot, store, review):
    visit = add_visit(store, battery=FIGURE, scored=False)
    page = review(visit)
    assert set(values(page).values()) == {None} and "Model's total" not in shown(page)
    type_keys(qtbot, page, "2791.0" + "2" * 14)
    assert "Total 31.5 / 36" in shown(page) and not page.attempt.viewer.ink.highlighted
    qtbot.keyClick(page.focusWidget(), Qt.Key.Key_Return)
    points = store.visits.get(visit.id).scores["rocf_copy"].points
    assert [points[f"e{n}"] for n in range(1, 6)] == [2, 1, 0.5, 0, 2]
    assert page.entry == "rocf_immediate"


def test_figure_elements_are_prefilled_and_highlighted(store, review):
    visit = add_visit(store, battery=FIGURE, scored=False)
    page, elements = review(visit, model_seen=True), visit.assessment.rocf["rocf_copy"].elements
    assert values(page) == {f"e{e.number}": e.suggestion for e in elements}
    assert "30 / 36 (90% interval 26 to 34)" in shown(page)
    tap(page, "e11", 1)
    assert page.attempt.viewer.ink.highlighted == elements[10].lines_mm
    assert len(page.reference.highlighted) == 4


def test_figures_stand_side_by_side_with_retention(store, review):
    page = review(add_visit(store, battery=FIGURE, scored=False))
    page.show_entry(COMPARISON)
    assert "Retention" not in shown(page) and page.figures.table.item(0, 1).text() == "–"
    page.reveal.click()
    assert "Retention 60% (model) · after 30 min 20 s" in shown(page)
    page.figures.table.setCurrentCell(1, 0)
    assert all(view.highlighted for view in page.figures.views.values())


def test_a_trails_time_is_offered_even_blind_and_takes_a_decimal_comma(qtbot, store, review):
    visit = add_visit(store, battery=("trail_a",), scored=False)
    page = review(visit)
    assert values(page)["time_s"] > 0 and values(page)["errors"] is None
    page.attempt.score.sheet.rows["time_s"].number.clear()
    type_keys(qtbot, page, [*"-4x1,5", Qt.Key.Key_Down, "2", Qt.Key.Key_Return])
    assert store.visits.get(visit.id).scores["trail_a"].points == {"time_s": 41.5, "errors": 2}


def test_entries_survive_a_change_of_test_and_the_arrival_of_the_result(store, door, review):
    visit = add_visit(store, scored=False)
    page = review(visit)
    tap(page, "shulman", 3)
    page.show_entry("cube")
    page.show_case(door.visits.case(visit.id, results=True))
    assert page.entry == "cube" and page.unsaved_tasks() == ["clock"]
    page.show_entry("clock")
    assert values(page)["shulman"] == 3


def test_entries_never_pass_to_another_visit(store, door, review):
    first = add_visit(store, battery=("cube",), scored=False)
    page = review(first)
    tap(page, "cube", 0)
    page.show_case(door.visits.case(add_visit(store, first.patient, ("cube",), scored=False).id))
    assert values(page) == {"cube": None} and not page.unsaved_tasks()


def test_overlays_measures_and_a_sites_finding_are_shown(store, review):
    visit = add_visit(store, battery=("cube",))
    heat = Overlay(kind="heat", values=[[0, 1]], box_mm=(0, 0, 10, 10))
    finding = Finding(
        label="Distance", value=0.2, text="0.20", overlay=heat, model=CARD, device="CPU"
    )
    assessment = visit.assessment.model_copy(update={"findings": {"cube": (finding,)}})
    store.visits.save_assessment(visit, assessment)
    page = review(visit, model_seen=True)
    viewer = page.attempt.viewer
    assert viewer.ink.overlay.kind == "signed" and "Distance: 0.20" in shown(page)
    choose(viewer.overlay, "Attention")
    assert "not what raised the estimate" in shown(page)
    choose(viewer.overlay, "Distance")
    assert viewer.ink.overlay == heat
    choose(viewer.overlay, "No overlay")
    assert viewer.ink.overlay is None and not viewer.overlay_legend.isVisible()
    page.attempt.tabs.buttons[1].click()
    assert "Parts found | 12 of 12" in shown(page) and viewer.ink.marks


def test_a_repeated_attempt_can_be_seen_but_not_scored(qtbot, store, door, review):
    visit = add_visit(store, battery=("cube",))
    page = review(visit)
    page.repeat.click()
    page.findChild(Dialog).findChild(QLineEdit).setText("Was interrupted")
    with qtbot.waitSignal(page.retake):
        page.findChild(Dialog).action.click()
    traced = replace(make_drawing("cube", 5).ink, source="paper")
    store.attempts.import_drawing(visit.id, "cube", Drawing(traced))
    page.show_case(door.visits.case(visit.id))
    assert page.attempt.score.isVisible() and not page.attempt.viewer.replay.isVisible()
    choose(page.attempt.attempts, "Attempt 1 of 2")
    assert "Was interrupted" in shown(page) and not page.attempt.score.isVisible()
    assert len(page.attempt.viewer.ink.drawing.ink.points_mm) == len(
        visit.attempts[0].ink.points_mm
    )


def test_the_scan_of_an_imported_drawing_can_be_laid_under_its_tracing(store, review):
    visit = add_visit(store, battery=("cube",), drawn=())
    ink, scan = (
        replace(make_drawing("cube").ink, source="paper"),
        np.full((150, 240), 255, np.uint8),
    )
    scan[10:20, 30:40] = 0
    store.attempts.import_drawing(visit.id, "cube", Drawing(ink), scan)
    viewer = review(store.visits.get(visit.id)).attempt.viewer
    viewer.page.click()
    spot = viewer.ink.to_px().map(QPointF(35, 15)).toPoint()
    for lightness in (0, 255):
        viewer.scan.click()
        assert viewer.ink.grab().toImage().pixelColor(spot).lightness() == lightness


def test_a_test_that_was_not_given_has_no_sheet(store, review):
    visit = add_visit(store, drawn=())
    store.attempts.not_testable(visit.id, "clock", "Too tired")
    page = review(store.visits.get(visit.id))
    assert "Too tired" in shown(page) and not page.attempt.score.isVisible()
    page.show_entry("cube")
    assert "Not given" in shown(page) and not page.attempt.score.isVisible()


def test_a_signed_visit_is_read_only(qtbot, store, review):
    page = review(add_visit(store, battery=("cube",), signed=True), model_seen=True)
    tap(page, "cube", 0)
    type_keys(qtbot, page, ["0", Qt.Key.Key_Backspace, Qt.Key.Key_Return])
    assert values(page) == {"cube": 1}
    assert not page.attempt.score.save.isVisible() and not page.repeat.isVisible()


def test_every_test_fits_the_smallest_window(qtbot, qapp, store, review):
    if not qapp.styleSheet():
        theme.apply(qapp)
    page = review(add_visit(store, battery=FULL, scored=False), model_seen=True)
    for entry in ("clock", "trail_b", "rocf_delayed", COMPARISON):
        page.show_entry(entry)
        qtbot.waitUntil(background.is_idle, timeout=60_000)
        least = page.minimumSizeHint()
        assert least.width() <= 1180 and least.height() <= 560


def verdicts(door, visit, task):
    faults = door.visits.case(visit.id, results=True).tests[task].faults
    return {each.fault.code: each.verdict for each in faults}


def add_fault(page, name):
    [action] = [a for a in page.attempt.score.checklist.add.menu().actions() if a.text() == name]
    action.trigger()


def test_faults_are_confirmed_cleared_and_added_on_the_checklist(store, door, review):
    visit = add_faulty_visit(store)
    page = review(visit, model_seen=True)
    assert "Reader: Shows 10:50, not 11:10" in shown(page) and "set aside" in shown(page)
    assert [mark.label for mark in page.attempt.viewer.ink.marks] == ["(1)"]
    assert values(page) == {"contour": 1, "numbers": None, "hands": 0, "shulman": None}
    page.attempt.score.save.click()
    assert page.entry == "cube" and "not drawn by the patient" in shown(page)
    page.attempt.score.checklist.boxes["cube_edges_missing"].click()
    add_fault(page, "Edges askew")
    page.attempt.score.save.click()
    assert verdicts(door, visit, "clock") == {"clock_wrong_time": "confirmed"}
    assert verdicts(door, visit, "cube") == {"cube_edges_missing": "cleared", "cube_askew": "added"}


def test_blind_scoring_neither_shows_nor_clears_the_readers_faults(store, door, review):
    visit = add_faulty_visit(store)
    page = review(visit)
    page.show_entry("cube")
    assert not page.attempt.score.checklist.boxes and not page.attempt.viewer.ink.marks
    tap(page, "cube", 0)
    page.attempt.score.save.click()
    page.reveal.click()
    assert verdicts(door, visit, "cube") == {"cube_edges_missing": "read"}
    page.show_entry("cube")
    page.attempt.score.save.click()
    assert verdicts(door, visit, "cube") == {"cube_edges_missing": "confirmed"}
    assert store.visits.get(visit.id).scores["cube"].blind


@pytest.mark.parametrize("by_keys", [False, True])
def test_points_typed_after_choosing_a_test_are_not_lost(qtbot, store, review, by_keys):
    page = review(add_visit(store, battery=("cube", "clock", "trail_a"), scored=False))
    for place, typed, points in (
        (1, "1104", {"contour": 1, "numbers": 1, "hands": 0, "shulman": 4}),
        (2, "57", {"time_s": 57, "errors": None}),
    ):
        page.tests.setFocus()
        if by_keys:
            qtbot.keyClick(page.tests, Qt.Key.Key_Down)
        else:
            spot = page.tests.visualItemRect(page.tests.item(place)).center()
            qtbot.mouseClick(page.tests.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        for key in typed:
            qtbot.keyClick(page.focusWidget(), key)
        assert values(page) == points
