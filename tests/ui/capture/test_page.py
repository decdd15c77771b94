"""A sitting through its real windows."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QPushButton, QRadioButton

from mcidesk.records import samples
from mcidesk.records.refusals import DiskFull
from mcidesk.records.store import Store
from mcidesk.tasks.catalog import BATTERIES
from mcidesk.tasks.instructions import instructions
from mcidesk.ui.capture import screens
from mcidesk.ui.capture.page import CapturePage
from mcidesk.ui.capture.protocol_panel import ProtocolPanel
from mcidesk.ui.capture.untestable import CAUSES
from mcidesk.ui.dialogs import Dialog
from mcidesk.workflow.protocol import Protocol
from tests.support import pen, two_screens
from tests.support.clinic_time import ClinicTime
from tests.support.visits import SCREEN, add_visit, make_patient

FIGURE = BATTERIES["Complex figure"]


@pytest.fixture
def store(store):
    store.settings.put(Protocol(pen_practice=False, trail_practice=False))
    return store


@pytest.fixture
def time(store, monkeypatch):
    return ClinicTime(store, monkeypatch)


@pytest.fixture
def open_page(qtbot, store, door, time):
    pages = []

    def open_page(battery=SCREEN, visit_id=None, **patient):
        visit_id = visit_id or add_visit(store, make_patient(**patient), battery, drawn=()).id
        page = CapturePage(door, visit_id)
        pages.append(page)
        qtbot.addWidget(page)
        page.resize(1280, 720)
        page.show()
        return page

    yield open_page
    for page in pages:
        page.sitting.outbox.discard()


@pytest.fixture
def second_screen(monkeypatch):
    monkeypatch.setattr(screens, "is_shared", lambda *_: False)


def start(page):
    page.examiner.go.click()
    QApplication.processEvents()
    return pen.Hand(page.patient.canvas)


def finish(page):
    pen.tap(page.patient.finish)
    pen.tap(page.patient.yes)


def take_back(qtbot, page):
    qtbot.keyClick(page.patient, Qt.Key.Key_Escape)


def answer(page, text=None, cause=None):
    dialog = next(each for each in page.findChildren(Dialog) if each.isVisible())
    if text is not None:
        dialog.findChild(QLineEdit).setText(text)
    for choice in dialog.findChildren(QRadioButton):
        choice.setChecked(choice.text() == CAUSES.get(cause))
    dialog.action.click()


def stored(store, page):
    assert page.sitting.outbox.flush()
    return store.visits.get(page.sitting.visit.id)


def visible_text(window):
    widgets = [*window.findChildren(QLabel), *window.findChildren(QPushButton)]
    return " ".join(w.text() for w in widgets if w.isVisible() and w.window() is window)


def test_on_one_screen_the_result_waits_until_the_examiner_has_it_back(qtbot, store, open_page):
    store.settings.put(Protocol())
    page, drawn, completed = open_page(), [], []
    page.drawn.connect(lambda task, drawing: drawn.append((task, len(drawing.ink.strokes))))
    page.completed.connect(lambda: completed.append(True))
    for _ in range(1 + len(SCREEN)):
        assert not page.patient.isVisible() and not completed
        start(page).line((10, 10), (50, 50))
        assert page.patient.isFullScreen() and page.testing
        finish(page)
        stored(store, page)
        QApplication.processEvents()
        assert "Thank you" in visible_text(page.patient) and not completed
        take_back(qtbot, page)
    assert drawn == [(task, 1) for task in SCREEN]
    assert completed == [True] and not page.testing
    assert set(stored(store, page).drawings()) == {"practice", *SCREEN}


def test_the_patient_sees_the_instruction_and_no_name_or_time(open_page):
    page = open_page(language="es")
    start(page)
    shown = visible_text(page.patient) + page.patient.windowTitle()
    assert "Dibuje un reloj" in shown and "He terminado" in shown
    assert "Testa" not in shown and not any(character.isdigit() for character in shown)


@pytest.mark.parametrize("language", ["en", "es", "th"])
def test_every_instruction_fits_a_small_screen_in_large_type(open_page, language):
    page = open_page(language=language)
    start(page)
    page.patient.showNormal()
    page.patient.resize(1280, 720)
    QApplication.processEvents()
    heading = page.patient.heading
    for text in instructions(language).tasks.values():
        page.patient.show_page(text.patient, page.sitting.open.drawing, 4)
        needed = QFontMetrics(heading.font()).boundingRect(
            QRect(0, 0, heading.width(), 0), Qt.TextFlag.TextWordWrap, text.patient
        )
        assert needed.height() <= heading.height() and heading.font().pixelSize() >= 24


@pytest.mark.parametrize(("hand", "on_the_left"), [("right", False), ("left", True)])
def test_the_controls_change_sides_for_a_left_hander(open_page, hand, on_the_left):
    page = open_page(hand=hand)
    start(page)
    assert (page.patient.finish.x() < page.patient.examiner.x()) == on_the_left


def test_a_palm_can_neither_finish_nor_leave(qtbot, open_page):
    page = open_page()
    hand, view = start(page), page.patient
    view.examiner.hold.setDuration(1)

    def lean_on(button):
        pen.touch(button, button.rect().center(), button.rect().center())
        pen.tap(button, pen.SKIN)
        hand.send(pen.MOVE, 50, 50, buttons=pen.NONE, pressure=0)
        pen.send(button, pen.PRESS, QPointF(5, 5), device=pen.MOUSE)
        qtbot.wait(30)
        pen.send(button, pen.RELEASE, QPointF(5, 5), device=pen.MOUSE)

    lean_on(view.finish)
    lean_on(view.examiner)
    assert not view.yes.isVisible()
    pen.tap(view.finish)
    lean_on(view.yes)
    assert page.sitting.running and view.isVisible()


def test_a_double_tap_or_more_drawing_takes_back_the_question(open_page):
    page = open_page()
    hand, view = start(page), page.patient
    spot = view.finish.mapTo(view, view.finish.rect().center())
    for _ in range(2):
        pen.tap(view.childAt(spot))
    assert page.sitting.running and view.finish.isVisible()
    pen.tap(view.finish)
    hand.line((10, 10), (20, 20))
    assert not view.yes.isVisible()


def test_the_examiners_corner_needs_a_long_press_and_hides_the_page(qtbot, open_page):
    page = open_page()
    start(page)
    pen.tap(page.patient.examiner)
    assert page.sitting.running
    page.patient.examiner.hold.setDuration(10)
    pen.send(page.patient.examiner, pen.PRESS, QPointF(5, 5))
    qtbot.waitUntil(lambda: not page.sitting.running)
    assert not page.patient.isVisible() and not page.examiner.live.isVisible()
    assert page.examiner.go.text() == "Resume"


def test_the_time_limit_ends_the_test_and_keeps_the_line_in_progress(qtbot, store, open_page, time):
    page = open_page(("trail_a", "trail_b"))
    hand = start(page)
    hand.send(pen.PRESS, 10, 10)
    hand.send(pen.MOVE, 20, 10)
    with qtbot.waitSignal(page.drawn):
        time.passes(150, lambda: page.sitting.tick(page.patient.canvas.recorder))
    attempt = stored(store, page).attempt("trail_a")
    assert attempt.status == "finished" and len(attempt.ink.points_mm) == 2


def test_a_pen_held_down_past_the_end_leaves_nothing_on_the_next_page(qtbot, store, open_page):
    page = open_page()
    hand = start(page)
    hand.send(pen.PRESS, 10, 10)
    page.examiner.finish.click()
    hand.send(pen.MOVE, 20, 10)
    take_back(qtbot, page)
    start(page)
    assert [len(a.ink.points_mm) for a in stored(store, page).attempts] == [1, 0]


def test_by_setting_the_clock_starts_when_the_page_appears(store, open_page, time):
    store.settings.put(Protocol(pen_practice=False, trail_practice=False, point_before_go=False))
    page = open_page(("trail_a",))
    page.examiner.go.click()
    time.passes(2)
    page.patient.canvas.grab()
    time.passes(5)
    assert page.sitting.drawing_s() == 5


def test_a_page_that_had_to_shrink_is_no_longer_called_calibrated(qapp, store, open_page):
    store.settings.put(screens.Screens().with_scale(qapp.primaryScreen(), 4))
    page = open_page()
    hand = start(page)
    hand.line((10, 10), (20, 20))
    assert stored(store, page).attempt("clock").ink.calibrated
    page.patient.canvas.resize(400, 300)
    hand.line((30, 10), (40, 20))
    assert not stored(store, page).attempt("clock").ink.calibrated


def test_leaving_mid_stroke_and_coming_back_shows_the_ink_so_far(qtbot, store, open_page):
    first = open_page()
    hand = start(first)
    hand.send(pen.PRESS, 10, 10)
    hand.send(pen.MOVE, 60, 10)
    assert first.shut_down()
    page = open_page(visit_id=first.sitting.visit.id)
    assert "Paused, with 1 stroke" in visible_text(page)
    hand, canvas = start(page), page.patient.canvas
    spot = canvas.to_px().map(QPointF(30, 10)).toPoint()
    assert canvas.grab().toImage().pixelColor(spot).lightness() < 200
    hand.line((10, 30), (60, 30))
    assert len(stored(store, page).attempt("clock").ink.strokes) == 2


def test_repeat_and_not_testable_ask_why_and_notes_are_kept(qtbot, store, open_page):
    page = open_page()
    page.examiner.note.setPlainText("Anxious <b>")
    start(page).line((10, 10), (20, 20))
    take_back(qtbot, page)
    page.examiner.repeat.click()
    answer(page, "Misheard")
    assert page.examiner.note.toPlainText() == ""
    page.examiner.not_testable.click()
    answer(page, "Refused")
    assert page.sitting.visit.attempt("clock") is None  # until a cause is chosen
    answer(page, cause="declined")
    page.examiner.note.setPlainText("Wants a rest")
    with qtbot.waitSignal(page.left):
        page.examiner.leave.click()
    visit = stored(store, page)
    assert [(a.status, a.reason, a.note) for a in visit.attempts] == [
        ("repeated", "Misheard", "Anxious <b>"),
        ("not_testable", "Refused", ""),
    ]
    assert visit.note == "Cube: Wants a rest" and visit.attempt("clock").cause == "declined"


def test_a_blank_page_is_kept_as_a_result_once_the_examiner_has_seen_it(qtbot, store, open_page):
    page = open_page()
    for _ in ("clock", "cube"):
        start(page)
        finish(page)
        take_back(qtbot, page)
        assert "The page was left blank" in visible_text(page)
        if page.sitting.visit.attempt("cube"):
            page.examiner.not_testable.click()
            answer(page, cause="not_grasped")
        else:
            page.examiner.go.click()
    visit = stored(store, page)
    assert {task: d.ink.strokes for task, d in visit.drawings().items()} == {"clock": ()}
    assert visit.not_grasped() == ("cube",)


def test_an_unlifted_line_is_saved_and_sleep_pauses_the_test(qtbot, store, open_page, time):
    page = open_page(("trail_a",))
    hand = start(page)
    for x in range(10, 20):
        hand.send(pen.MOVE, x, 10)
    time.passes(1)
    qtbot.waitUntil(lambda: len(stored(store, page).attempt("trail_a").ink.points_mm) == 10)
    time.passes(3600)
    qtbot.waitUntil(lambda: "The computer slept" in visible_text(page))
    assert page.examiner.timer.text() == "0:01" and page.examiner.go.text() == "Resume"


def test_a_shared_screen_gives_no_warning_of_a_recall(qtbot, store, open_page, time):
    page = open_page(FIGURE)

    def warned():
        steps = page.examiner.steps
        listed = " ".join(steps.item(i).text() for i in range(steps.count()))
        return "delayed" in listed + visible_text(page) or "A while ago" in visible_text(page)

    assert "memory" not in visible_text(page)
    for _ in range(2):
        assert not warned()
        start(page).line((10, 10), (50, 50))
        finish(page)
        take_back(qtbot, page)
    stored(store, page)
    assert not warned() and not page.testing and page.examiner.timer.text() == "30:00"
    time.passes(1800)
    qtbot.waitUntil(warned)
    start(page)
    assert page.sitting.open.delay_s == 1800
    image = page.patient.canvas.grab().toImage()
    assert (np.frombuffer(image.constBits(), np.uint8) == 255).all()


def test_starting_a_recall_early_is_asked_first(open_page, store, time):
    visit = add_visit(store, battery=FIGURE, drawn=FIGURE[:2])
    time.passes(60)
    page = open_page(visit_id=visit.id)
    page.examiner.go.click()
    assert page.sitting.open is None
    answer(page)
    assert page.sitting.open.delay_s == 60


def test_on_two_screens_the_examiner_watches_and_controls(qtbot, store, open_page, second_screen):
    page = open_page(("clock",))
    assert "Please wait" in visible_text(page.patient) and not page.testing
    hand = start(page)
    blank = page.examiner.live.grab().toImage()
    hand.send(pen.PRESS, 10, 10)
    hand.send(pen.MOVE, 15, 15)
    assert page.examiner.live.grab().toImage() != blank
    assert not page.patient.examiner.isVisible()
    page.examiner.pause.click()
    assert "short break" in visible_text(page.patient) and not page.patient.canvas.isVisible()
    start(page).line((60, 60), (70, 70), device=pen.MOUSE)
    with qtbot.waitSignal(page.completed):
        page.examiner.finish.click()
    assert len(stored(store, page).attempt("clock").ink.strokes) == 2


def test_a_note_is_not_cut_off_when_the_patient_finishes(qtbot, store, open_page, second_screen):
    page = open_page(("clock",))
    start(page)
    page.activateWindow()
    qtbot.waitUntil(page.examiner.note.hasFocus)
    qtbot.keyClicks(page.focusWidget(), "Began with")
    with qtbot.assertNotEmitted(page.completed):
        finish(page)
        stored(store, page)
        QApplication.processEvents()
    qtbot.keyClicks(page.focusWidget(), " the hands")
    with qtbot.waitSignal(page.completed):
        page.examiner.go.click()
    assert stored(store, page).attempt("clock").note == "Began with the hands"


def test_the_examiner_is_told_when_the_pen_acts_as_a_mouse(open_page, second_screen):
    page = open_page()
    start(page).line((10, 10), (20, 20), device=pen.MOUSE)
    assert "Windows Ink" in visible_text(page)


def test_a_failed_save_is_shown_held_and_saved_later(qtbot, store, open_page, monkeypatch):
    def full(*_, **__):
        raise DiskFull("The disk is full.")

    page = open_page(("clock",))
    with monkeypatch.context() as patch:
        patch.setattr(samples, "pack", full)
        start(page).line((10, 10), (20, 20))
        qtbot.waitUntil(lambda: "Examiner needed" in visible_text(page.patient))
        finish(page)
        take_back(qtbot, page)
        assert "The disk is full" in visible_text(page)
        assert page.testing and not page.shut_down()
        with qtbot.assertNotEmitted(page.left):
            page.examiner.leave.click()
    with qtbot.waitSignal(page.completed):
        page.examiner.retry.click()
    assert len(stored(store, page).drawings()["clock"].ink.strokes) == 1


def test_a_faulty_stimulus_file_is_named_and_nothing_begins(open_page, home):
    (home / "stimuli").mkdir(parents=True)
    (home / "stimuli" / "cube.json").write_text("{")
    page = open_page(("cube",))
    page.examiner.go.click()
    assert "cube.json: not valid JSON" in visible_text(page) and page.sitting.open is None


def test_the_protocol_panel_changes_the_next_sitting(qtbot, store, door, open_page):
    panel = ProtocolPanel(door)
    qtbot.addWidget(panel)
    panel.limits_s["trail_a"].setValue(90)
    panel.delays_min["rocf_immediate"].setValue(3)
    assert store.settings.get(Protocol).delay_s("rocf_immediate") == 180
    assert "Stops at 1:30" in visible_text(open_page(("trail_a",)))


def test_a_real_second_screen_at_200_percent_and_a_sudden_end(tmp_path):
    (tmp_path / "screens.json").write_text(json.dumps({"screens": two_screens.SCREENS}))
    environment = os.environ | {
        "QT_QPA_PLATFORM": "offscreen:configfile=screens.json",
        "PYTHONPATH": str(Path(two_screens.__file__).parents[2]),
    }
    command = [sys.executable, "-m", two_screens.__name__]
    output = subprocess.check_output(command, env=environment, cwd=tmp_path)
    expected = {"screen": "tablet", "scaling": 2, "full screen": True, "live ink": True}
    assert json.loads(output) == expected
    with Store.at() as store:
        store.unlock(two_screens.PASSPHRASE)
        ink = store.visits.get(store.visits.ids()[0]).attempt("clock").ink
    width_mm, height_mm = ink.page_mm
    assert ink.points_mm == pytest.approx(np.array([[0, height_mm], [width_mm, height_mm]]))
