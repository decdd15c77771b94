"""The page on which the patient draws."""

import time
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QHideEvent,
    QMouseEvent,
    QPaintEvent,
    QShowEvent,
    QSinglePointEvent,
    QTabletEvent,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from mcidesk.ink.strokes import Stroke
from mcidesk.language import tr
from mcidesk.ui import painting, theme
from mcidesk.ui.capture import pen_events
from mcidesk.ui.capture.page_view import PageView
from mcidesk.workflow.recorder import LIFTED_MS, Device, Recorder, Sample

_CURSOR_PX = 5.0
_ATTENTION_LOST = (QEvent.Type.FocusOut, QEvent.Type.WindowDeactivate, QEvent.Type.Hide)


class Canvas(PageView):
    """Turns pen and mouse events into strokes in millimetres, and swallows touch."""

    stroke_finished = Signal(object, object)
    """The Stroke and the Device that drew it."""
    touched = Signal()
    """Just before a touch of the pen is timed."""
    point_added = Signal(float, float, bool)
    line_removed = Signal()
    pressed = Signal(float)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        pen_events.keep_every_sample()
        self.clock_ms: Callable[[], float] = lambda: time.perf_counter() * 1000
        self.recorder = Recorder(self)
        self._cursor: QPointF | None = None
        self._settler = QTimer(self, interval=round(2 * LIFTED_MS), singleShot=True)
        self._settler.timeout.connect(self._settle)
        self._proximity = _ProximityWatch(self)
        self.setAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents)
        self.setAttribute(Qt.WidgetAttribute.WA_TabletTracking)
        self.setMouseTracking(True)
        # Wayland shows no cursor for a pen, so the canvas paints the only one.
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName(tr("Drawing page"))

    def use_clock(self, clock_ms: Callable[[], float]) -> None:
        self.lift()
        self.clock_ms = clock_ms
        self.recorder = Recorder(self)

    def lift(self) -> None:
        """End the stroke in progress, as if the pen had left the page."""
        self.recorder.end()
        self._move_cursor(None)

    def sampled(self, sample: Sample, first: bool) -> None:
        self.add_point(sample.x_mm, sample.y_mm, first)
        self.point_added.emit(sample.x_mm, sample.y_mm, first)
        self.pressed.emit(sample.pressure)

    def withdrawn(self) -> None:
        self.remove_last_line()
        self.line_removed.emit()

    def finished(self, stroke: Stroke, device: Device) -> None:
        self.stroke_finished.emit(stroke, device)

    def event(self, event: QEvent) -> bool:
        kind = event.type()
        if kind in _ATTENTION_LOST:
            self.lift()
        elif kind == QEvent.Type.Leave:
            self._move_cursor(None)
        return pen_events.swallows(event) or super().event(event)

    def tabletEvent(self, event: QTabletEvent) -> None:
        event.accept()
        if not self.isVisible():
            return  # Qt goes on sending a held pen's events to a page that has been taken away
        device, touching = pen_events.pen_of(event), pen_events.is_touching(event)
        if touching and not self.recorder.drawing:
            self.touched.emit()
        sample = self._sample(event, event.pressure(), event.xTilt(), event.yTilt())
        kind, tip = event.type(), event.button() == Qt.MouseButton.LeftButton
        if kind == QEvent.Type.TabletPress and touching and (tip or not self.recorder.drawing):
            self.recorder.press(device, sample)
        elif kind == QEvent.Type.TabletRelease and not touching:
            self.recorder.release(device, sample)
            self._settler.start()
        else:
            self.recorder.move(device, sample, touching=touching)
        self._move_cursor(None if self.recorder.drawing else event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not pen_events.is_from_touch(event):
            self.touched.emit()
            self.recorder.press(pen_events.MOUSE, self._sample(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if pen_events.is_from_touch(event):
            return
        sample, held = self._sample(event), Qt.MouseButton.LeftButton in event.buttons()
        self.recorder.move(pen_events.MOUSE, sample, touching=held)
        if not self.recorder.pen_is_near(sample.t_ms):
            self._move_cursor(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not pen_events.is_from_touch(event):
            self.recorder.release(pen_events.MOUSE, self._sample(event))

    def showEvent(self, event: QShowEvent) -> None:
        self._proximity.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._proximity.watch(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._cursor is not None:
            with painting.painter_on(self, QTransform()) as painter:
                painter.setPen(painting.pen(theme.MUTED, 1.5))
                painter.drawEllipse(self._cursor, _CURSOR_PX, _CURSOR_PX)
                painter.drawPoint(self._cursor)

    def _settle(self) -> None:
        self.recorder.settle()

    def _sample(self, event: QSinglePointEvent, *readings: float) -> Sample:
        spot = self.to_px().inverted()[0].map(event.position())
        return Sample(spot.x(), spot.y(), self.clock_ms(), event.timestamp(), *readings)

    def _move_cursor(self, position: QPointF | None) -> None:
        reach = _CURSOR_PX + 2
        for spot in (self._cursor, position):
            if spot is not None:
                area = QRectF(spot, spot).adjusted(-reach, -reach, reach, reach)
                self.update(area.toAlignedRect())
        self._cursor = position


class _ProximityWatch(QObject):
    """Qt tells the application, not the widget, that the pen has gone out of range."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas

    def watch(self, on: bool) -> None:
        app = QCoreApplication.instance()
        if app is not None:
            (app.installEventFilter if on else app.removeEventFilter)(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.TabletLeaveProximity:
            self._canvas.lift()
        return False
