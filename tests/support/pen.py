"""Pens, mice and palms that send real Qt events to a widget."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QInputDevice, QMouseEvent, QPointingDevice, QTabletEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mcidesk.ink.strokes import Ink
from mcidesk.tasks.spec import Drawing
from mcidesk.ui.capture.canvas import Canvas

LEFT, RIGHT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.NoButton
_ABLE, _KIND = QInputDevice.Capability, QInputDevice.DeviceType
_NO_KEYS = Qt.KeyboardModifier.NoModifier
_TIP = QPointingDevice.PointerType
_FULL = _ABLE.Position | _ABLE.Pressure | _ABLE.XTilt | _ABLE.YTilt | _ABLE.Hover

STYLUS = QPointingDevice("Test pen", 71, _KIND.Stylus, _TIP.Pen, _FULL, 1, 3)
OTHER_STYLUS = QPointingDevice("Other pen", 72, _KIND.Stylus, _TIP.Pen, _FULL, 1, 3)
PLAIN_STYLUS = QPointingDevice("Plain pen", 73, _KIND.Stylus, _TIP.Pen, _ABLE.Position, 1, 3)
ERASER = QPointingDevice("Eraser end", 74, _KIND.Stylus, _TIP.Eraser, _FULL, 1, 3)
MOUSE = QPointingDevice("Test mouse", 75, _KIND.Mouse, _TIP.Generic, _ABLE.Position, 1, 3)
SKIN = QPointingDevice("Test glass", 76, _KIND.TouchScreen, _TIP.Finger, _ABLE.Position, 10, 0)

PRESS, MOVE, RELEASE = QEvent.Type.TabletPress, QEvent.Type.TabletMove, QEvent.Type.TabletRelease
_AS_MOUSE = {
    PRESS: QEvent.Type.MouseButtonPress,
    MOVE: QEvent.Type.MouseMove,
    RELEASE: QEvent.Type.MouseButtonRelease,
}


def send(widget, kind, spot, *, device=STYLUS, stamp_ms=0, pressure=0.5, tilt=(0, 0), **state):
    """One event at a point in the widget's pixels. A mouse or skin sends it as a mouse event."""
    button = state.get("button", NONE if kind == MOVE else LEFT)
    buttons = state.get("buttons", NONE if kind == RELEASE else LEFT)
    on_screen = widget.mapToGlobal(spot)
    if device in (MOUSE, SKIN):
        event = QMouseEvent(_AS_MOUSE[kind], spot, on_screen, button, buttons, _NO_KEYS, device)
    else:
        if kind == RELEASE and not buttons:
            pressure = state.get("still_pressing", 0.0)
        event = QTabletEvent(
            kind, device, spot, on_screen, pressure, *tilt, 0, 0, 0, _NO_KEYS, button, buttons
        )
    event.setTimestamp(round(stamp_ms))
    QApplication.sendEvent(state.get("to", widget), event)


@cache
def _glass():
    return QTest.createTouchDevice()


def touch(widget, start, end):
    """A real touch through the window system, which Qt turns into a click if it is not accepted."""
    window = widget.window()
    start, end = widget.mapTo(window, start), widget.mapTo(window, end)
    for step, spot in (("press", start), ("move", end), ("release", end)):
        sequence = QTest.touchEvent(window.windowHandle(), _glass(), autoCommit=False)
        getattr(sequence, step)(0, spot, window.windowHandle())
        sequence.commit()


def tap(widget, device=STYLUS):
    for kind in (PRESS, RELEASE):
        send(widget, kind, QPointF(widget.rect().center()), device=device)


class Hand:
    """Sends events at points in millimetres. It takes over the canvas's clock, so tests need not
    wait: time moves on with each event by `after_ms`, or by as long as a quick hand needs."""

    def __init__(self, canvas):
        self.canvas = canvas
        self.now_ms = canvas.clock_ms()
        self._at_mm = None
        canvas.clock_ms = lambda: self.now_ms

    def send(self, kind, x_mm, y_mm, *, after_ms=None, **details):
        way_mm, self._at_mm = math.dist(self._at_mm or (x_mm, y_mm), (x_mm, y_mm)), (x_mm, y_mm)
        self.now_ms += max(5.0, way_mm / 2) if after_ms is None else after_ms
        details.setdefault("stamp_ms", self.now_ms)
        return send(self.canvas, kind, self.canvas.to_px().map(QPointF(x_mm, y_mm)), **details)

    def line(self, *points_mm, **details):
        for index, point in enumerate(points_mm):
            self.send(MOVE if index else PRESS, *point, **details)
        self.send(RELEASE, *points_mm[-1], **{**details, "after_ms": 0})


def draw(canvas, ink, *, device=STYLUS, fit=False):
    """Send every sample of the ink. With `fit`, it is first scaled to the middle of the page."""
    if fit:
        ink = fitted(ink, canvas)
    real_clock = canvas.clock_ms
    hand = Hand(canvas)
    previous_ms = None
    for stroke in ink.strokes:
        for index, point in enumerate(stroke.xy_mm.tolist()):
            after_ms = None if index else 200.0
            if stroke.t_ms is not None:
                t_ms = float(stroke.t_ms[index])
                after_ms, previous_ms = (0 if previous_ms is None else t_ms - previous_ms), t_ms
            hand.send(
                MOVE if index else PRESS,
                *point,
                device=device,
                after_ms=after_ms,
                pressure=0.5 if stroke.pressure is None else float(stroke.pressure[index]),
                tilt=(0, 0) if stroke.tilt_deg is None else stroke.tilt_deg[index].tolist(),
            )
        hand.send(RELEASE, *stroke.xy_mm[-1].tolist(), device=device, after_ms=0)
    ahead_ms = max(0.0, hand.now_ms - real_clock())
    canvas.clock_ms = lambda: real_clock() + ahead_ms


def fitted(ink, canvas, share=0.8):
    corner = canvas.to_px().inverted()[0].map(QPointF(canvas.width() / 2, canvas.height() / 2))
    middle = np.array([corner.x(), corner.y()])
    low, high = np.reshape(ink.box_mm, (2, 2))
    scale = share * (2 * middle / np.maximum(high - low, 1e-6)).min()
    strokes = (replace(s, xy_mm=(s.xy_mm - (low + high) / 2) * scale + middle) for s in ink.strokes)
    return replace(ink, strokes=tuple(strokes))


def open_canvas(size_px=(1000, 600), px_per_mm=4.0):
    """A shown, blank canvas, and the list that its strokes arrive in."""
    canvas, strokes = Canvas(), []
    canvas.resize(*size_px)
    page_mm = (size_px[0] / px_per_mm, size_px[1] / px_per_mm)
    canvas.show_page(Drawing(Ink((), page_mm)), px_per_mm)
    canvas.stroke_finished.connect(lambda stroke, _device: strokes.append(stroke))
    canvas.show()
    QApplication.processEvents()
    return canvas, strokes
