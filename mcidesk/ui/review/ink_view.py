"""A drawing with its stimulus, overlay and marks, all placed by one transform."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QImage,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QTransform,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from mcidesk.findings.values import Case
from mcidesk.ink.strokes import Floats, Point
from mcidesk.language import tr
from mcidesk.scoring.colours import overlay_rgba
from mcidesk.scoring.results import Overlay
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.spec import Drawing, Mark, Stimulus
from mcidesk.ui import painting, theme
from mcidesk.ui.review.shading import Shading, ramp_rgba

_MARKS: dict[str, tuple[str, int, float, list[float]]] = {
    "found": ("#009E73", 55, 4.0, []),
    "fault": ("#E2600A", 135, 5.5, []),
    "guide": ("#0072B2", 210, 1.0, [0.1, 2.4]),
    "missing": ("#B5179E", 230, 1.3, [2.0, 3.0]),
}
"""Colour, opacity, width in lines of ink, and dashes. Only ink is a thin, unbroken line."""
_SET_ASIDE = "#c3cad1"
_HIGHLIGHT = QColor(255, 196, 0, 150)
_TRACING = QColor(0, 114, 178, 150)
"""Over a scan, so that a line that the tracing missed stands out."""
_LABEL_PX = 12
_MARGIN = 0.07
_SMALLEST_VIEW_MM = 30.0


class InkView(QWidget):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(60, 60)
        self.setAccessibleName(tr("Drawing"))
        self._whole_page = False
        self.show_drawing(None)

    @classmethod
    def of(cls, case: Case, task: str) -> "InkView":
        """A test's finished drawing, upright."""
        view, test = cls(), case.tests[task]
        view.setAccessibleName(tr(TASKS[task].title))
        view.show_drawing(case.visit.drawings().get(task), test.turned_deg, test.ignored)
        return view

    def sizeHint(self) -> QSize:
        return QSize(200, 160)

    def show_drawing(
        self, drawing: Drawing | None, turned_deg: float = 0, ignored: Collection[int] = ()
    ) -> None:
        """The `ignored` strokes are pale. Whatever was shown on the last drawing is cleared."""
        self.drawing, self._turned_deg, self._ignored = drawing, turned_deg, set(ignored)
        self.overlay: Overlay | None = None
        self.marks: Sequence[Mark] = ()
        self.highlighted: Sequence[Sequence[Point]] = ()
        self.samples_shown: int | None = None
        self._overlay_image, self._opacity = QImage(), 1.0
        self._scan = QImage()
        self._shading: Shading | None = None
        self._frame()

    def show_whole_page(self, whole: bool) -> None:
        self._whole_page = whole
        self._frame()

    def show_overlay(self, overlay: Overlay | None, opacity: float = 0.7) -> None:
        if overlay is not None and overlay is not self.overlay:
            self._overlay_image = painting.picture(overlay_rgba(overlay))
        self.overlay, self._opacity = overlay, opacity
        self.update()

    def show_scan(self, png: bytes | None) -> None:
        """The picture of the whole page that the ink was traced from."""
        self._scan = QImage.fromData(png or b"")
        self._forget_ink()

    def show_marks(self, marks: Sequence[Mark]) -> None:
        self.marks = marks
        self._frame()

    def highlight(self, lines_mm: Sequence[Sequence[Point]]) -> None:
        self.highlighted = lines_mm
        self.update()

    def show_shading(self, shading: Shading | None) -> None:
        self._shading = shading
        self._forget_ink()

    def show_samples(self, count: int | None) -> None:
        """Only the ink's first samples, for replay; None for all."""
        self.samples_shown = count
        self.update()

    def to_px(self) -> QTransform:
        turn = QTransform().rotate(self._turned_deg)
        box = turn.mapRect(self._view_mm)
        return turn * painting.fit(box.getCoords(), QRectF(self.rect()))  # type: ignore[arg-type]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._forget_ink()

    def paintEvent(self, event: QPaintEvent) -> None:
        to_px = self.to_px()
        with painting.painter_on(self, QTransform()) as painter:
            painter.fillRect(self.rect(), QColor(theme.SURFACE))
            if self.drawing is None:
                return
            painter.setTransform(to_px)
            self._paint_under(painter, self.drawing)
            painter.resetTransform()
            painter.drawPixmap(0, 0, self._ink_layer(self.drawing))
            painter.setTransform(to_px)
            self._paint_over(painter)

    def _frame(self) -> None:
        self._stimulus: Stimulus | None = None
        self._view_mm = QRectF(0, 0, 1, 1)
        self._points_mm: Floats = np.empty((0, 2))
        if self.drawing is not None:
            ink, stimulus = self.drawing.ink, self.drawing.stimulus
            self._points_mm = ink.points_mm
            view = painting.rectangle(ink.box_mm).adjusted(-1, -1, 1, 1)
            for mark in self.marks:
                if mark.tone == "missing":
                    view |= _bounds(mark.points_mm)
            if self._whole_page:
                view |= painting.rectangle((0, 0, *ink.page_mm))
            # A model that was copied takes up room only if the patient drew into it.
            if stimulus and (stimulus.targets or _extent(stimulus).intersects(view)):
                self._stimulus = stimulus
                view |= _extent(stimulus)
            side_mm = max(view.width(), view.height())
            share = _MARGIN / 4 if self._whole_page else _MARGIN
            margin = max(share * side_mm, (_SMALLEST_VIEW_MM - side_mm) / 2)
            self._view_mm = view.adjusted(-margin, -margin, margin, margin)
        self._forget_ink()

    def _forget_ink(self) -> None:
        self._layer: QPixmap | None = None
        self._labels: list[tuple[Mark, Floats]] | None = None
        self._painted = 0
        self.update()

    def _mm(self, px: float) -> float:
        return px / painting.px_per_mm(self.to_px())

    def _line_px(self) -> float:
        return float(np.clip(min(self.width(), self.height()) / 200, 1.1, 4.0))

    def _paint_under(self, painter: QPainter, drawing: Drawing) -> None:
        page = painting.rectangle((0, 0, *drawing.ink.page_mm))
        painter.drawImage(page, self._scan)
        if self._whole_page:
            painter.setPen(painting.pen(theme.EDGE, self._mm(1)))
            painter.drawRect(page)
        if self.overlay is not None:
            painter.setOpacity(self._opacity)
            painter.drawImage(painting.rectangle(self.overlay.box_mm), self._overlay_image)
            painter.setOpacity(1)
        if self._stimulus is not None:
            painting.paint_stimulus(painter, self._stimulus, theme.FAINT)
        painter.setPen(painting.pen(_HIGHLIGHT, self._mm(5.5 * self._line_px())))
        painting.paint_translucent(painter, self.highlighted)
        for tone, (name, alpha, lines, dashes) in _MARKS.items():
            colour = QColor(name)
            colour.setAlpha(alpha)
            pen = painting.pen(colour, self._mm(lines * self._line_px()))
            if dashes:
                pen.setDashPattern(dashes)
            painter.setPen(pen)
            marked = [m.points_mm for m in self.marks if m.tone == tone and len(m.points_mm) > 1]
            painting.paint_translucent(painter, marked if self.samples_shown is None else [])

    def _paint_over(self, painter: QPainter) -> None:
        line_px = self._line_px()
        if self.samples_shown is not None:
            if self.samples_shown:
                painter.setPen(painting.pen(theme.DANGER, self._mm(4 * line_px)))
                painter.drawPoint(QPointF(*self._points_mm[self.samples_shown - 1]))
            return
        to_px = painter.transform()
        painter.resetTransform()
        for mark, (x, y) in self._label_places(to_px):
            painter.setPen(QColor(_MARKS[mark.tone][0]).darker(125))
            painting.paint_text(painter, (x, y), tr(mark.label), _LABEL_PX, bold=True, backed=True)

    def _label_places(self, to_px: QTransform) -> list[tuple[Mark, Floats]]:
        if self._labels is None and self.drawing and self.marks:
            from mcidesk.reports.labels import label_places  # keeps OpenCV out of start-up

            matrix = np.array([(to_px.m11(), to_px.m12()), (to_px.m21(), to_px.m22())])
            metrics = QFontMetricsF(theme.font(_LABEL_PX, bold=True))
            self._labels = label_places(
                self.marks,
                self.drawing.ink,
                lambda mm: np.asarray(mm) @ matrix + (to_px.dx(), to_px.dy()),
                (self.width(), self.height()),
                lambda text: (metrics.horizontalAdvance(text) + 5, metrics.height()),
            )
        return self._labels or []

    def _ink_layer(self, drawing: Drawing) -> QPixmap:
        """Kept between frames, so that replay paints only the new samples."""
        wanted = len(self._points_mm) if self.samples_shown is None else self.samples_shown
        layer = self._layer
        if (
            layer is None
            or wanted < self._painted
            or layer.devicePixelRatio() != self.devicePixelRatioF()
        ):
            layer = self._layer = painting.blank(self, QColor(Qt.GlobalColor.transparent))
            self._painted = 0
        if wanted > self._painted:
            with painting.painter_on(layer, self.to_px()) as painter:
                self._paint_ink(painter, drawing, self._painted, wanted)
            self._painted = wanted
        return layer

    def _paint_ink(self, painter: QPainter, drawing: Drawing, start: int, stop: int) -> None:
        width = self._mm(self._line_px() * (1.4 if self._shading else 1))
        step_mm = self._mm(1 / self.devicePixelRatioF())
        plain = painting.pen(theme.INK if self._scan.isNull() else _TRACING, width)
        colours = [*(QColor(*rgba) for rgba in ramp_rgba()[0].tolist()), QColor(theme.FAINT)]
        for index, stroke in enumerate(drawing.ink.strokes):
            part = slice(max(start - 1, 0), max(stop, 0))
            line = stroke.xy_mm[part]
            if len(line) and self._shading is None:
                painter.setPen(painting.pen(_SET_ASIDE, width) if index in self._ignored else plain)
                painting.paint_line(painter, _thinned(line, step_mm))
            elif len(line) and self._shading is not None:
                levels = self._shading.levels[index][part]
                changes = [0, *(np.flatnonzero(np.diff(levels)) + 1), len(levels)]
                for first, last in pairwise(changes):
                    painter.setPen(painting.pen(colours[levels[first]], width))
                    painting.paint_line(painter, line[first : last + 1])
            start, stop = start - len(stroke.xy_mm), stop - len(stroke.xy_mm)


def _thinned(line: Floats, step_mm: float) -> Floats:
    """A slow hand on a quick tablet leaves many samples in each pixel, which are slow to paint."""
    moved = np.diff(np.floor(line / step_mm), axis=0).any(axis=1)
    return line[np.r_[True, moved[:-1], True][: len(line)]]


def _extent(stimulus: Stimulus) -> QRectF:
    points = [point for line in stimulus.lines_mm for point in line]
    for target in stimulus.targets:
        (x, y), radius = target.centre_mm, target.radius_mm
        points += [(x - radius, y - radius), (x + radius, y + radius)]
    return _bounds(points)


def _bounds(points: Sequence[Point]) -> QRectF:
    if not points:
        return QRectF()
    return QRectF(QPointF(*np.min(points, axis=0)), QPointF(*np.max(points, axis=0)))
