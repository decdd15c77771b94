"""A patient at the tablet, with the examiner beside them."""

from PySide6.QtCore import Qt

from tests.support import pen


def give(user, task, ink, *, fit=True):
    """The test that is due, from the examiner's go to the patient's yes."""
    capture = user.window.capture
    capture.examiner.go.click()
    user.wait()
    patient = capture.patient
    assert capture.sitting.open.task == task
    pen.draw(patient.canvas, ink, fit=fit)
    pen.tap(patient.finish)
    user.wait(patient.yes.isVisible)
    pen.tap(patient.yes)
    user.wait(lambda: not capture.sitting.outbox.unsaved)
    user.qtbot.keyClick(patient, Qt.Key.Key_Escape)
    user.wait()


def say_words(user, task, *answers):
    """The spoken test that is due, or nearly, with the examiner's tick for each word."""
    capture = user.window.capture
    capture.examiner.go.click()
    user.wait()
    if user.front is not user.window:
        user.front.action.click()
        user.wait()
    assert capture.sitting.open.task == task
    for choice, answer in zip(capture.examiner.ticks.choices, answers or ["said"] * 5, strict=True):
        choice.buttons[answer].click()
    sitting = capture.sitting
    capture.examiner.finish.click()
    user.wait(lambda: not sitting.outbox.unsaved)
