"""Showing how far a worker has got."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QProgressBar, QWidget

from mcidesk.language import tr
from mcidesk.ui import background, dialogs

T = TypeVar("T")
Reporter = Callable[[float], None]


def reporter(widget: QWidget) -> Reporter:
    """For a worker to call with the part done, from 0 to 1, to move the widget's progress bar."""
    bar = widget.findChild(QProgressBar)
    assert bar

    def move(done: float) -> None:
        bar.setMaximum(100)
        bar.setValue(round(100 * done))

    return background.relay(bar, move)


def wait_with_progress(
    parent: QWidget, title: str, work: Callable[[Reporter], T], done: Callable[[T], object]
) -> None:
    """`dialogs.wait_for`, for work that can say how far it has got."""
    dialog: dialogs.SlowDialog[T] = dialogs.SlowDialog(
        parent,
        title,
        action=tr("Try again"),
        work=lambda: partial(work, reporter(dialog)),
        done=done,
    )
    dialog.open()
    dialog.action.click()
