"""The result's small charts."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mcidesk.language import tr
from mcidesk.scoring import wording
from mcidesk.scoring.colours import BAND_COLOURS
from mcidesk.scoring.results import Band, Screening
from mcidesk.ui import theme
from mcidesk.ui.painting import pen

_SIDE_PX = 18


class BandScale(QWidget):
    """The three bands from 0% to 100%, with the estimate and its interval above them."""

    def __init__(self, screening: Screening) -> None:
        super().__init__()
        self._screening = screening
        self.setFixedHeight(78)
        self.setMinimumWidth(280)
        self.setAccessibleName(
            f"{tr(wording.BAND_TITLES[screening.band])}: {wording.estimate(screening)}"
        )

    def x_of(self, probability: float) -> float:
        return _SIDE_PX + (self.width() - 2 * _SIDE_PX) * probability

    def paintEvent(self, event: QPaintEvent) -> None:
        edges = (0.0, *self._screening.thresholds, 1.0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for band, low, high in zip(BAND_COLOURS, edges, edges[1:], strict=False):
                self._paint_band(painter, band, low, high)
            painter.setFont(theme.font(12))
            painter.setPen(QColor(theme.MUTED))
            last_x = -100.0
            for edge in edges:
                if (x := self.x_of(edge)) - last_x > 34:
                    box = QRectF(x - 20, 58, 40, 20)
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, f"{edge:.0%}")
                    last_x = x
            self._paint_estimate(painter)

    def _paint_band(self, painter: QPainter, band: Band, low: float, high: float) -> None:
        box = QRectF(QPointF(self.x_of(low) + 1, 28), QPointF(self.x_of(high) - 1, 56))
        if box.width() <= 0:
            return
        chosen = band == self._screening.band
        colour = QColor(BAND_COLOURS[band])
        colour.setAlphaF(1 if chosen else 0.16)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(box, 5, 5)
        painter.setFont(theme.font(12, bold=True))
        painter.setPen(QColor(theme.SURFACE if chosen else theme.TEXT))
        title = tr(wording.BAND_TITLES[band])
        if painter.fontMetrics().horizontalAdvance(title) <= box.width():
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, title)

    def _paint_estimate(self, painter: QPainter) -> None:
        painter.setPen(pen(theme.TEXT, 2))
        if interval := self._screening.interval:
            left, right = map(self.x_of, interval)
            painter.drawLine(QPointF(left, 12), QPointF(right, 12))
            for x in (left, right):
                painter.drawLine(QPointF(x, 7), QPointF(x, 17))
        x = self.x_of(self._screening.probability)
        painter.drawLine(QPointF(x, 12), QPointF(x, 27))
        painter.setBrush(QColor(theme.TEXT))
        painter.drawEllipse(QPointF(x, 12), 6, 6)


class Bar(QWidget):
    """A share from 0 to 1; or, if `signed`, from -1 to 1 about the middle."""

    def __init__(self, share: float, colour: str, *, signed: bool = False) -> None:
        super().__init__()
        self._share, self._colour, self._signed = share, colour, signed
        self.setFixedHeight(14)
        self.setMinimumWidth(50)

    def paintEvent(self, event: QPaintEvent) -> None:
        track = QRectF(self.rect()).adjusted(0, 3, 0, -3)
        zero = track.center().x() if self._signed else track.left()
        end = zero + self._share * (track.right() - zero)
        filled = QRectF(QPointF(zero, track.top()), QPointF(end, track.bottom())).normalized()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for box, colour in ((track, theme.NEUTRAL_TINT), (filled, self._colour)):
                painter.setBrush(QColor(colour))
                painter.drawRoundedRect(box, 3, 3)
            if self._signed:
                painter.setPen(pen(theme.MUTED, 1))
                painter.drawLine(QPointF(zero, 0), QPointF(zero, self.height()))
