"""Calibrating a screen's millimetres against a real ruler."""

from collections.abc import Callable

from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPaintEvent, QScreen, QTransform
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.ui import painting, theme
from mcidesk.ui.capture.screens import is_believable
from mcidesk.ui.dialogs import Dialog
from mcidesk.ui.widgets import field, label

_SHARE_OF_SCREEN = 0.5
_END_PX = 10


class Bar(QWidget):
    def __init__(self, length_px: int) -> None:
        super().__init__()
        self.length_px = length_px
        self.setFixedSize(length_px + 2 * _END_PX, 64)

    def paintEvent(self, event: QPaintEvent) -> None:
        left, right, middle = _END_PX, _END_PX + self.length_px, self.height() / 2
        with painting.painter_on(self, QTransform()) as painter:
            painter.setPen(painting.pen(theme.INK, 2))
            painter.drawLine(QLineF(left, middle, right, middle))
            for x in (left, right):
                painter.drawLine(QLineF(x, 6, x, self.height() - 6))


def ask_for_scale(
    parent: QWidget, screen: QScreen, px_per_mm: float, then: Callable[[QScreen, float], object]
) -> None:
    """Shows a bar on the screen; `then` gets the screen on which it was measured, and its scale."""
    bar = Bar(round(_SHARE_OF_SCREEN * screen.size().width()))
    length = QDoubleSpinBox(decimals=1, maximum=2000, singleStep=0.5, suffix=tr(" mm"))
    length.setValue(bar.length_px / px_per_mm)

    def measured() -> None:
        if length.value() <= 0 or not is_believable(
            dialog.screen(), bar.length_px / length.value()
        ):
            raise Refusal(tr("No screen is that size. Is the length in millimetres?"))
        then(dialog.screen(), bar.length_px / length.value())

    dialog = Dialog(
        parent,
        tr("Measure this line"),
        label(
            tr("Lay a ruler on the screen, and read the distance between the two upright marks.")
        ),
        bar,
        field(tr("Its length"), length),
        action=tr("Save"),
        then=measured,
        width_px=bar.width() + 2 * theme.MARGIN_PX,
    )
    dialog.setScreen(screen)
    dialog.adjustSize()
    dialog.move(screen.geometry().center() - dialog.rect().center())
    # A window-modal dialog would be a sheet on macOS, stuck to the examiner's screen.
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    dialog.show()
