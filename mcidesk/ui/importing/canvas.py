"""The page under the pointer, where it is cropped, straightened and erased."""

from collections.abc import Sequence
from typing import Literal

import cv2
import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPixmap,
    QPolygonF,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from mcidesk.ink.strokes import Box, Floats
from mcidesk.language import tr
from mcidesk.paper.cutting import Cutting, corners_of
from mcidesk.paper.pictures import Pixels
from mcidesk.ui import painting, theme

Tool = Literal["crop", "straighten", "erase"]

_ROOM_PX = 16
_HANDLE_PX = 8
_VEIL = QColor(18, 48, 63, 120)


class Canvas(QWidget):
    """Shows a cutting, and answers each finished drag with the cutting that it would make."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setAccessibleName(tr("The page"))
        self.setMinimumSize(320, 240)
        self.tool: Tool = "crop"
        self.eraser_px = 28
        self._cutting: Cutting | None = None
        self._page: Pixels | None = None
        self._parts: Sequence[tuple[str, str, Floats]] = ()
        self._backdrop: QPixmap | None = None
        self._drag: list[Floats] = []
        self._grip: int | None = None
        self._pointer: QPointF | None = None

    def sizeHint(self) -> QSize:
        return QSize(760, 400)

    def show_cutting(self, cutting: Cutting, page: Pixels) -> None:
        self._cutting, self._page = cutting, page
        self._redraw()

    def show_parts(self, parts: Sequence[tuple[str, str, Floats]]) -> None:
        """Each has its words, its colour, and its corners on the picture."""
        self._parts = parts
        self.update()

    def use(self, tool: Tool) -> None:
        self.tool, self._drag = tool, []
        self._redraw()

    def to_screen(self) -> QTransform:
        """From the picture while straightening, and otherwise from the page."""
        assert self._cutting
        turn = QTransform().rotate(90 * self._cutting.turns)
        box = turn.mapRect(painting.rectangle(self._view_px()))
        room = QRectF(self.rect()).adjusted(_ROOM_PX, _ROOM_PX, -_ROOM_PX, -_ROOM_PX)
        return turn * painting.fit((box.left(), box.top(), box.right(), box.bottom()), room)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._cutting is None or event.button() != Qt.MouseButton.LeftButton:
            return
        here, corners = self._at(event), self._outline()
        distances_px = np.hypot(*(corners - here).T) * self._scale()
        self._grip, self._drag = int(distances_px.argmin()), [here]
        if (
            self.tool == "crop"
            and self._cutting.crop_px
            and distances_px.min() < theme.TOUCH_PX / 2
        ):
            self._drag = [corners[self._grip - 2], here]
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if self._drag:
            self._drag.append(self._at(event))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._drag or self._cutting is None or event.button() != Qt.MouseButton.LeftButton:
            return
        self._drag.append(self._at(event))
        if self.tool == "crop":
            edited = self._cutting.cropped(self._drag[0], self._drag[-1])
        elif self.tool == "straighten":
            edited = self._cutting.straightened(self._outline())
        else:
            edited = self._cutting.erased(np.array(self._drag), self.eraser_px / self._scale())
            # Rubbed out on screen at once; the page that is worked out follows.
            if self._backdrop is not None:
                with painting.painter_on(self._backdrop, self.to_screen()) as painter:
                    self._paint_rubbing(painter)
        # The next drag builds on this one even if it ends before this one has been worked out.
        self._cutting, self._drag = edited, []
        self.update()
        self.edited.emit(edited)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def resizeEvent(self, event: QEvent) -> None:
        self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._cutting is None:
            return
        if self._backdrop is None:
            self._backdrop = self._paint_backdrop()
        with painting.painter_on(self, QTransform()) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            if self.tool == "erase":
                painter.setTransform(self.to_screen())
                self._paint_rubbing(painter)
                painter.resetTransform()
                if self._pointer is not None:
                    painter.setPen(painting.pen(theme.ACCENT, 1.5))
                    painter.drawEllipse(self._pointer, self.eraser_px / 2, self.eraser_px / 2)
                return
            if self.tool == "straighten" or self._cutting.crop_px or self._drag:
                self._paint_outline(painter)
            if self.tool == "crop":
                self._paint_parts(painter, self._cutting)

    def _redraw(self) -> None:
        self._backdrop = None
        self.update()

    def _shown(self) -> Pixels:
        assert self._cutting and self._page is not None
        return self._cutting.picture if self.tool == "straighten" else self._page

    def _view_px(self) -> Box:
        """The eraser works close up, on the part that is cut out."""
        assert self._cutting
        height, width = self._shown().shape[:2]
        return (self.tool == "erase" and self._cutting.crop_px) or (0, 0, width, height)

    def _scale(self) -> float:
        return float(np.sqrt(self.to_screen().determinant()))

    def _at(self, event: QMouseEvent) -> Floats:
        point = self.to_screen().inverted()[0].map(event.position())
        return np.clip([point.x(), point.y()], 0, self._shown().shape[1::-1])

    def _outline(self) -> Floats:
        """The four corners that the tool moves, with the drag in hand applied."""
        assert self._cutting
        if self.tool == "straighten":
            corners = self._cutting.corners_px.copy()
            if self._drag:
                corners[self._grip] = self._drag[-1]
            return corners
        return corners_of((*self._drag[0], *self._drag[-1]) if self._drag else self._cutting.box_px)

    def _polygon(self, corners_px: Floats) -> QPolygonF:
        return self.to_screen().map(QPolygonF([QPointF(x, y) for x, y in corners_px.tolist()]))

    def _paint_backdrop(self) -> QPixmap:
        left, top, right, bottom = map(int, self._view_px())
        part = self._shown()[top:bottom, left:right]
        backdrop = painting.blank(self, theme.LINE)
        if part.size:
            # Qt drops thin lines when it reduces a picture by much.
            scale = min(1, self._scale() * self.devicePixelRatioF())
            size = np.ceil(np.multiply(part.shape[1::-1], scale)).astype(int)
            while min(part.shape[1::-1] / size) >= 2:  # far quicker than any other ratio
                part = cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            part = cv2.resize(part, tuple(size), interpolation=cv2.INTER_AREA)
            with painting.painter_on(backdrop, self.to_screen()) as painter:
                painter.drawImage(painting.rectangle(self._view_px()), image_of(part))
        return backdrop

    def _paint_rubbing(self, painter: QPainter) -> None:
        painter.setPen(painting.pen(theme.ACCENT_TINT, self.eraser_px / self._scale()))
        painting.paint_line(painter, np.array(self._drag))

    def _paint_outline(self, painter: QPainter) -> None:
        outline = self._polygon(self._outline())
        outside = QPainterPath()
        outside.addRect(self.to_screen().mapRect(painting.rectangle(self._view_px())))
        outside.addPolygon(outline)
        painter.fillPath(outside, _VEIL)
        painter.setPen(painting.pen(theme.ACCENT, 2))
        painter.drawPolygon(outline)
        painter.setBrush(QColor(theme.SURFACE))
        for corner in outline.toList():
            painter.drawEllipse(corner, _HANDLE_PX, _HANDLE_PX)
        painter.setBrush(Qt.BrushStyle.NoBrush)

    def _paint_parts(self, painter: QPainter, cutting: Cutting) -> None:
        painter.setFont(theme.font(12, bold=True))
        for text, colour, corners_px in self._parts:
            outline = self._polygon(cutting.to_page(corners_px))
            painter.setPen(painting.pen(colour, 1.5))
            painter.drawPolygon(outline)
            tag = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 14, 22)
            tag.moveBottomLeft(outline.boundingRect().topLeft())
            tag.moveTop(max(0, tag.top()))
            painter.fillRect(tag, QColor(colour))
            painter.setPen(QColor(theme.SURFACE))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


def image_of(pixels: Pixels) -> QImage:
    to_rgba = cv2.COLOR_GRAY2RGBA if pixels.ndim == 2 else cv2.COLOR_RGB2RGBA
    return painting.picture(cv2.cvtColor(pixels, to_rgba))
