"""No order of taps breaks the window, or changes a signed visit."""

import random

import pytest
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QTableWidget,
)

from tests.support import pen
from tests.support.user import PASSPHRASE
from tests.support.visits import FULL, add_visit, make_patient

STEPS = 120
TYPED = ("", "7", "1950", "Ana <i>&", "สมชาย", " ")


def act(user, chance):
    capture = user.window.capture
    if isinstance(user.front, QFileDialog | QPrintDialog):
        user.front.reject()
    elif user.store.locked and user.front is user.window:
        user.press("English")
        user.unlock(PASSPHRASE)
    elif capture and capture.patient.isVisible():
        if capture.sitting.running:
            pen.Hand(capture.patient.canvas).line((20, 20), (60, 30), (40, 70))
            chance.choice([capture.patient.finished, capture.patient.examiner_called]).emit()
        else:
            capture.patient.examiner_called.emit()
    elif chance.random() < 0.02:
        user.window.lock()
    else:
        kinds = (QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QTableWidget)
        controls = [w for kind in kinds for w in user.visible(kind) if w.isEnabled()]
        on_page = [w for w in controls if w.parent().objectName() != "rail"]
        use(user, chance.choice(on_page if chance.random() < 0.9 else controls), chance)


def use(user, control, chance):
    if isinstance(control, QComboBox):
        control.setCurrentIndex(chance.randrange(control.count()))
        control.activated.emit(control.currentIndex())
    elif isinstance(control, QTableWidget):
        if control.rowCount():
            user.open_row(chance.randrange(min(3, control.rowCount())))
    elif isinstance(control, QLineEdit):
        control.insert(chance.choice(TYPED))
    elif isinstance(control, QPlainTextEdit):
        if not control.isReadOnly():
            control.insertPlainText(chance.choice(TYPED))
    elif menu := getattr(control, "menu", lambda: None)():
        chance.choice(menu.actions()).trigger()
    else:
        control.click()


@pytest.mark.parametrize("seed", range(2))
def test_random_taps_raise_nothing_and_leave_a_signed_visit_alone(newcomer, seed):
    user, chance = newcomer, random.Random(seed)
    user.set_up_records()
    patient = user.store.patients.add(make_patient())
    signed = add_visit(user.store, patient, signed=True)
    add_visit(user.store, patient, FULL[-3:], drawn=FULL[-3:-1], scored=False, probability=None)
    user.go("visit", 1 + seed % 2)
    for _ in range(STEPS):
        act(user, chance)
        user.wait()
    user.window.lock()
    user.store.unlock(PASSPHRASE)
    kept = user.store.visits.get(signed.id, 1)
    assert kept.model_dump(exclude={"attempts"}) == signed.model_dump(exclude={"attempts"})
    assert [a.status for a in kept.attempts] == [a.status for a in signed.attempts]
