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
