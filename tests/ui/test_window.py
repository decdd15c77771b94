"""Locking, and what it must never interrupt or leave in view."""

import threading
import time

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from mcidesk.errors import Refusal
from mcidesk.ui import background, faults
from mcidesk.ui.widgets import button
from tests.support import pen
from tests.support.visits import MORNING, add_visit, make_patient


@pytest.fixture
def minutes_pass(newcomer, monkeypatch):
    newcomer.set_up_records()
    now = [time.time()]
    monkeypatch.setattr(newcomer.window.idle, "_clock", lambda: now[0])

    def minutes_pass(minutes):
        now[0] += 60 * minutes
        newcomer.window.idle.check()
        newcomer.wait()

    return minutes_pass


def test_the_idle_lock_leaves_nothing_of_a_patient_and_returns_to_the_place(newcomer, minutes_pass):
    user, visit = newcomer, add_visit(newcomer.store)
    user.go("visit", visit.id, "report")
    user.press("Copy the note", "Sign")
    user.fill({"Note": "Half a thought"})
    user.press("Sign the visit…")
    assert "Testa" in user.sees() and "Testa" in QApplication.clipboard().text()
    minutes_pass(9)
    assert not user.store.locked
    minutes_pass(2)
    assert user.store.locked and user.front is user.window
    texts = [w.text() for w in QApplication.allWidgets() if isinstance(w, QLabel | QLineEdit)]
    assert "Testa" not in "".join(texts) + QApplication.clipboard().text()
    user.unlock()
    assert "Half a thought" in user.sees() and user.store.visits.get(visit.id).signature is None


def test_the_lock_screen_says_when_a_recall_is_due_but_not_whose(newcomer, minutes_pass):
    newcomer.store.use_clock(lambda: MORNING.replace(hour=9, minute=15))
    add_visit(newcomer.store, battery=("rocf_copy", "rocf_delayed"), drawn=("rocf_copy",))
    minutes_pass(11)
    assert "Recall due at 09:45." in newcomer.sees() and "Testa" not in newcomer.sees()


def test_a_key_press_puts_off_the_lock(newcomer, minutes_pass, qtbot):
    minutes_pass(9)
    qtbot.keyClick(newcomer.window.windowHandle(), Qt.Key.Key_A)
    minutes_pass(9)
    assert not newcomer.store.locked


def test_it_never_locks_during_a_test_and_a_paused_one_resumes(newcomer, minutes_pass):
    user, visit = newcomer, add_visit(newcomer.store, drawn=("clock",))
    user.go("visit", visit.id)
    user.press("Continue on the tablet")
    capture = user.window.capture
    capture.examiner.go.click()
    pen.Hand(capture.patient.canvas).line((10, 10), (40, 40))
    minutes_pass(60)
    assert not user.store.locked and capture.patient.isVisible()
    capture.patient.examiner_called.emit()
    user.wait(lambda: not capture.testing)
    minutes_pass(11)
    assert user.store.locked
    user.unlock()
    assert "Paused" in user.sees()
    user.press("Continue on the tablet")
    assert len(user.window.capture.sitting.open.ink.strokes) == 1


@pytest.mark.qt_no_exception_capture
def test_a_fault_is_shown_once_and_logged_without_its_message(user, fault_hook):
    def fail():
        try:
            {}[make_patient().name]
        except KeyError as error:
            raise ValueError(make_patient().name) from error

    broken = button("Broken", fail)
    broken.click()
    broken.click()
    user.wait()
    assert "Something went wrong" in user.sees() and "Testa" not in user.sees()
    log = faults.log_file().read_text()
    assert "KeyError" in log and "ValueError" in log and "fail" in log and "Testa" not in log
    user.press("OK")
    assert user.front is user.window


@pytest.mark.qt_no_exception_capture
def test_a_refusal_is_shown_as_a_sentence_and_not_logged(user, fault_hook):
    def refuse():
        raise Refusal("the disk is full")

    button("Refused", refuse).click()
    user.wait()
    assert "The disk is full." in user.sees() and not faults.log_file().exists()


@pytest.mark.parametrize("tab", ["Score", "Sign"])
def test_unconfirmed_points_outlast_the_lock_and_stay_unconfirmed(newcomer, minutes_pass, tab):
    user, visit = newcomer, add_visit(newcomer.store, battery=("cube",), scored=False)
    user.go("visit", visit.id, "score")
    user.press("1", tab)
    minutes_pass(11)
    assert user.store.locked and not user.window.close()
    assert "not confirmed" in user.sees() and "Testa" not in user.sees()
    user.press("Cancel")
    user.unlock()
    user.press("Patients")
    assert "not confirmed: Cube" in user.sees() and not user.store.visits.get(visit.id).scores
    user.press("Cancel", "Score", "Confirm and next")
    assert user.store.visits.get(visit.id).scores["cube"].points == {"cube": 1}


def test_thinking_better_of_closing_leaves_no_dead_sitting_on_show(user):
    visit = add_visit(user.store, drawn=("clock",), scored=False)
    user.go("visit", visit.id, "score")
    user.press("1", "Tests", "Continue on the tablet")
    assert not user.window.close()
    user.press("Cancel")
    assert user.window.capture is None and "Continue on the tablet" in user.sees()
    user.press("Patients", "Leave")


def test_closing_takes_a_copied_note_off_the_clipboard(user):
    user.desk.copy("About a patient")
    user.window.close()
    assert QApplication.clipboard().text() == ""


def test_locking_hides_everything_at_once_and_lets_work_in_hand_end(newcomer):
    user, go_on = newcomer, threading.Event()
    user.set_up_records()
    background.run(user.window, lambda: go_on.wait(60) and user.store.patients.add(make_patient()))
    user.button("Lock").click()
    assert "The records are locked" in user.sees() and not user.button("Unlock").isEnabled()
    go_on.set()
    user.wait()
    assert user.door.locked
    user.unlock()
    assert "Testa" in user.sees()
