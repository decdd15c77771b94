"""A colour scale with a word at each end."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from mcidesk.language import tr
from mcidesk.scoring.colours import legend_rgba
from mcidesk.scoring.wording import OVERLAY_LEGENDS
from mcidesk.ui import painting, theme
from mcidesk.ui.review.shading import Shading, ramp_rgba
from mcidesk.ui.widgets import label, row


class Legend(QWidget):
    """Hidden while it has nothing to explain."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.least, self.most = (label(role="caption", wrap=False) for _ in range(2))
        self._bar = _Bar()
        self.setLayout(row(self.least, (self._bar, 1), self.most, gap=6))
        self.hide()

    def show_overlay(self, kind: str | None) -> None:
        self.setVisible(kind is not None)
        if kind is not None:
            ends = (tr("Lowered"), tr("Raised")) if kind == "signed" else (tr("Least"), tr("Most"))
            self._show(legend_rgba(kind), *ends, tr(OVERLAY_LEGENDS[kind]))

    def show_shading(self, shading: Shading | None) -> None:
        self.setVisible(shading is not None)
        if shading is not None:
            self._show(ramp_rgba(), shading.least, shading.most, tr("The colour of the ink."))

    def _show(self, rgba: NDArray[np.uint8], least: str, most: str, meaning: str) -> None:
        self.least.setText(least)
        self.most.setText(most)
        self.setAccessibleName(meaning)
        self._bar.scale = painting.picture(rgba)
        self._bar.update()


class _Bar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scale = QImage()
        self.setFixedHeight(12)
        self.setMinimumWidth(60)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting.painter_on(self, QTransform()) as painter:
            painter.fillRect(self.rect(), QColor(theme.SURFACE))
            painter.drawImage(QRectF(self.rect()), self.scale)
            painter.setPen(QColor(theme.EDGE))
            painter.drawRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5))
