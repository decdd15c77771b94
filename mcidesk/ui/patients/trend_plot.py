"""One result across a patient's visits."""

from collections.abc import Sequence
from datetime import date

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mcidesk.findings.values import Series
from mcidesk.language import local_date
from mcidesk.reports.trends import series_label, value_text
from mcidesk.ui import theme
from mcidesk.ui.painting import pen

_SIDE_PX = 34
_LABEL_PX = 24


class TrendPlot(QWidget):
    """Time runs to scale, over the same span in every plot, and values start from zero."""

    def __init__(self, series: Series, days: Sequence[date]) -> None:
        super().__init__()
        self._series, self._first, self._last = series, days[0], days[-1]
        self._known = [(d, v) for d, v in zip(days, series.values, strict=True) if v is not None]
        self.setMinimumSize(200, 124)
        readings = (f"{local_date(day)}: {value_text(series, value)}" for day, value in self._known)
        self.setAccessibleName(f"{series_label(series)}. {'; '.join(readings)}")

    def points(self) -> list[QPointF]:
        area, readings = self._area(), self._known
        top = self._series.maximum or max(value for _, value in readings) or 1
        days = (self._last - self._first).days
        return [
            QPointF(
                area.left()
                + area.width()
                * ((day - self._first).days / days if days else n / max(1, len(readings) - 1)),
                area.bottom() - area.height() * value / top,
            )
            for n, (day, value) in enumerate(readings)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        area, points = self._area(), self.points()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(theme.LINE, 1))
            for y in (area.top(), area.center().y(), area.bottom()):
                painter.drawLine(QPointF(0, y), QPointF(self.width(), y))
            painter.setFont(theme.font(11))
            painter.setPen(QColor(theme.MUTED))
            foot = QRectF(self.rect())
            low = Qt.AlignmentFlag.AlignBottom
            painter.drawText(foot, low | Qt.AlignmentFlag.AlignLeft, local_date(self._first))
            painter.drawText(foot, low | Qt.AlignmentFlag.AlignRight, local_date(self._last))
            painter.setPen(pen(theme.ACCENT, 2))
            painter.drawPolyline(points)
            painter.setBrush(QColor(theme.SURFACE))
            for point in points:
                painter.drawEllipse(point, 4, 4)
            self._label(painter, points)

    def _label(self, painter: QPainter, points: list[QPointF]) -> None:
        """Newest first, leaving out any that would collide."""
        painter.setFont(theme.font(12, bold=True))
        painter.setPen(QColor(theme.TEXT))
        taken: list[QRectF] = []
        for point, (_, value) in reversed(list(zip(points, self._known, strict=True))):
            text = value_text(self._series, value)
            box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 4, 16)
            box.moveCenter(point - QPointF(0, 15))
            box.moveLeft(min(max(box.left(), 0), self.width() - box.width()))
            if not any(box.intersects(other) for other in taken):
                taken.append(box)
                painter.fillRect(box, QColor(theme.SURFACE))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(_SIDE_PX, _LABEL_PX, -_SIDE_PX, -_LABEL_PX)
