"""Painting in the page's millimetres, for the patient's canvas and for review alike."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from mcidesk.ink.strokes import Box, Floats, Point
from mcidesk.tasks.spec import Stimulus
from mcidesk.ui import theme

LINE_MM = 0.5
_CHUNK = 24
"""Qt's time to outline one self-crossing line grows faster than its length."""


def fit(box_mm: Box, room: QRectF, largest_px_per_mm: float = np.inf) -> QTransform:
    """From millimetres to pixels, with the box centred in the room."""
    box = rectangle(box_mm)
    sides = ((room.width(), box.width()), (room.height(), box.height()))
    scale = min(largest_px_per_mm, *(max(px, 1) / max(mm, LINE_MM) for px, mm in sides))
    shift = room.center() - box.center() * scale
    return QTransform(scale, 0, 0, scale, shift.x(), shift.y())


def px_per_mm(to_px: QTransform) -> float:
    return abs(to_px.determinant()) ** 0.5


def rectangle(box: Box) -> QRectF:
    return QRectF(QPointF(*box[:2]), QPointF(*box[2:]))


def blank(widget: QWidget, colour: QColor | str) -> QPixmap:
    """A picture with exactly the widget's pixels, at any display scaling."""
    ratio = widget.devicePixelRatioF()
    result = QPixmap(widget.size() * ratio)
    result.setDevicePixelRatio(ratio)
    result.fill(colour)
    return result


def painter_on(surface: QPixmap | QWidget, to_px: QTransform) -> QPainter:
    painter = QPainter(surface)
    painter.setRenderHints(
        QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
    )
    painter.setTransform(to_px)
    return painter


def pen(colour: QColor | str, width: float) -> QPen:
    return QPen(
        QColor(colour),
        width,
        Qt.PenStyle.SolidLine,
        Qt.PenCapStyle.RoundCap,
        Qt.PenJoinStyle.RoundJoin,
    )


def picture(rgba: NDArray[np.uint8]) -> QImage:
    height, width, _ = rgba.shape
    return QImage(rgba.tobytes(), width, height, 4 * width, QImage.Format.Format_RGBA8888).copy()


def paint_line(painter: QPainter, line: Floats | Iterable[Point]) -> None:
    points = [QPointF(x, y) for x, y in (line.tolist() if isinstance(line, np.ndarray) else line)]
    if points:
        painter.drawPoint(points[0])
    for start in range(0, len(points) - 1, _CHUNK):
        painter.drawPolyline(points[start : start + _CHUNK + 1])


def paint_translucent(painter: QPainter, lines: Iterable[Sequence[Point]]) -> None:
    """As one shape, so that the colour does not double where the lines meet."""
    path = QPainterPath()
    for line in filter(len, lines):
        x, y = line[0]
        path.moveTo(x - 0.001, y)  # or Qt would draw nothing for a lone point
        for point in line:
            path.lineTo(*point)
    painter.strokePath(path, painter.pen())


def paint_text(
    painter: QPainter,
    centre_mm: Point,
    text: str,
    size_px: float,
    *,
    bold: bool = False,
    backed: bool = False,
) -> None:
    """Set in pixels, because a font cannot be a fraction of a unit high."""
    centre = painter.transform().map(QPointF(*centre_mm))
    painter.save()
    painter.resetTransform()
    painter.setFont(theme.font(max(1, round(size_px)), bold=bold))
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
    if backed:
        behind = painter.boundingRect(QRectF(centre, centre), flags, text)
        painter.fillRect(behind.adjusted(-2, 1, 2, -1), QColor(255, 255, 255, 215))
    painter.drawText(QRectF(centre, centre), flags, text)
    painter.restore()


def paint_stimulus(
    painter: QPainter, stimulus: Stimulus, colour: str, ends: tuple[str, str] = ("", "")
) -> None:
    """`ends` are the words over the first and last targets."""
    scale = px_per_mm(painter.transform())
    painter.setPen(pen(colour, max(LINE_MM, 1 / scale)))
    for line in stimulus.lines_mm:
        paint_line(painter, line)
    for target in stimulus.targets:
        painter.drawEllipse(QPointF(*target.centre_mm), target.radius_mm, target.radius_mm)
        if not target.pips_mm:
            paint_text(painter, target.centre_mm, target.label, 1.1 * target.radius_mm * scale)
    for target in stimulus.targets:
        painter.setPen(pen(colour, 0.34 * target.radius_mm))
        for pip in target.pips_mm:
            painter.drawPoint(QPointF(*pip))
    for target, word in zip(stimulus.targets[:1] + stimulus.targets[-1:], ends, strict=False):
        x, y = target.centre_mm
        size_px = 0.7 * target.radius_mm * scale
        paint_text(painter, (x, y - 1.55 * target.radius_mm), word, size_px, bold=True)
