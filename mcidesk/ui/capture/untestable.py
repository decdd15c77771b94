"""Asking why a test could not be given, wherever the examiner says that it could not."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from mcidesk.language import later, tr, trc
from mcidesk.records.models import LONGEST_TEXT, Cause
from mcidesk.ui import dialogs
from mcidesk.ui.widgets import OneOf, field, label

CAUSES: dict[Cause, str] = {
    "not_grasped": later("Could not grasp the test, though it was explained"),
    "declined": later("Did not want to do it"),
    "physical": later("Could not see, hear or hold the pen well enough"),
    "technical": later("The pen, the screen or the computer failed"),
    "other": later("Another cause, such as never having learned the letters"),
}
_WHAT_COUNTS = later(
    "The test gets no score. Only the first cause counts in the estimate, as a "
    "sign of impairment; with any other, the test is left out."
)


def ask_why(parent: QWidget, then: Callable[[Cause, str], object]) -> None:
    """No cause is chosen beforehand, as one of them moves the estimate."""
    cause, reason = (
        OneOf({code: tr(text) for code, text in CAUSES.items()}),
        QLineEdit(maxLength=LONGEST_TEXT),
    )
    dialogs.Dialog(
        parent,
        tr("Why could it not be tested?"),
        cause,
        label(tr(_WHAT_COUNTS), "muted"),
        field(tr("In your own words (optional)"), reason),
        action=trc("verb", "Record"),
        then=lambda: then(cause.required(), reason.text()),
        width_px=540,
    ).open()
