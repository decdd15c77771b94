"""A drawing in a frame: vector ink over its stimulus, with an overlay or the measures' marks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from reportlab.lib.colors import HexColor
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from mcidesk.findings.values import Case, TaskFindings
from mcidesk.ink.strokes import Floats
from mcidesk.language import tr
from mcidesk.reports.labels import label_places
from mcidesk.reports.pdf import style
from mcidesk.reports.pdf.layout import Graphic, block, gap
from mcidesk.reports.pdf.lettering import draw_line, line_width, printable
from mcidesk.reports.pdf.text import Text
from mcidesk.scoring import colours, wording
from mcidesk.scoring.results import Overlay
from mcidesk.tasks.reading import Reading
from mcidesk.tasks.spec import Drawing, Mark

_INSET = 0.06
_GRID = 10_000
"""Ink is written in whole steps of this grid, which is finer than any printer's."""
_TOLERANCE = 4
_STIMULUS = "#9AA4AE"
_SET_ASIDE = "#C3CAD1"
_MARKS: dict[str, tuple[str, float, list[float]]] = {
    "found": ("#CDEBDF", 4.0, []),
    "fault": ("#F7A669", 5.5, []),
    "guide": ("#7FA9C9", 0.6, [0.1, 1.6]),
    "missing": ("#B5179E", 1.3, [2.2, 3.2]),
}
"""Colour, weight and dashes. Only ink is a thin, unbroken line."""
_TAGS = {"fault": style.FAULT, "missing": _MARKS["missing"][0], "guide": style.ACCENT}
_TAG_TYPE = style.TINY.centred().strong()
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_OVERLAY_PX = (96, 96)
_STRONG_SHARE = 0.5
_MOST_SIGNS = 3


@dataclass(frozen=True)
class Panel:
    drawing: Drawing
    overlay: Overlay | None = None
    marks: Sequence[Mark] = ()
    turned_deg: float = 0
    ignored: Sequence[int] = ()
    """The strokes that are not the drawing, which are printed pale."""

    def flowable(self, height: float) -> Flowable:
        return Graphic(height, self._paint)

    def _paint(self, canvas: Canvas, width: float, height: float) -> None:
        angle = np.radians(self.turned_deg)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [-np.sin(angle), -np.cos(angle)]])
        room = np.array([width, height]) - 2 * _INSET * min(width, height)
        upright = self._extent_mm() @ turn.T
        low, high = upright.min(axis=0), upright.max(axis=0)
        scale = float((room / np.maximum(high - low, 1)).min())
        matrix = scale * turn
        shift = np.array([width, height]) / 2 - scale * (low + high) / 2

        def place(points_mm: ArrayLike) -> Floats:
            return np.asarray(points_mm) @ matrix.T + shift

        canvas.saveState()
        clip = canvas.beginPath()
        clip.rect(0.5, 0.5, width - 1, height - 1)
        canvas.clipPath(clip, stroke=0)
        canvas.setLineCap(1)
        canvas.setLineJoin(1)
        if self.overlay:
            left, top, right, bottom = self.overlay.box_mm
            canvas.saveState()
            canvas.transform(*matrix.T.ravel(), *shift)
            canvas.transform(right - left, 0, 0, top - bottom, left, bottom)
            canvas.drawImage(_on_white(colours.overlay_rgba(self.overlay, _OVERLAY_PX)), 0, 0, 1, 1)
            canvas.restoreState()
        for tone, (colour, weight, dashes) in _MARKS.items():
            canvas.setDash(dashes)
            marked = [place(mark.points_mm) for mark in self.marks if mark.tone == tone]
            stroke_lines(canvas, marked, colour, weight * min(1, width / 200) ** 0.5)
        canvas.setDash([])
        for target in self.drawing.stimulus.targets if self.drawing.stimulus else ():
            (x, y), radius = place(target.centre_mm), target.radius_mm * scale
            canvas.setStrokeColor(HexColor(_STIMULUS))
            canvas.setLineWidth(0.4)
            canvas.circle(x, y, radius)
            canvas.setFillColor(HexColor(_STIMULUS))
            for pip_x, pip_y in map(place, target.pips_mm):
                canvas.circle(pip_x, pip_y, 0.17 * radius, stroke=0, fill=1)
            if radius > 3 and not target.pips_mm:
                type_ = replace(style.TINY.centred(), size=1.15 * radius)
                draw_line(canvas, x, y - 0.4 * radius, printable(target.label), type_)
        self._draw_ink(canvas, matrix, shift, float(np.clip(min(room) / 190, 0.45, 0.8)))
        tagged = [
            m.model_copy(update={"label": tr(m.label)}) for m in self.marks if m.tone in _TAGS
        ]
        for mark, at in label_places(tagged, self.drawing.ink, place, (width, height), _tag_size):
            _tag(canvas, at, mark.label, _TAGS[mark.tone])
        if self.overlay and self.overlay.kind == "signed":
            for sign, point_mm in _strongest(self.overlay):
                _tag(canvas, place(point_mm), sign, style.INK)
        canvas.restoreState()
        _frame(canvas, width, height)

    def _extent_mm(self) -> Floats:
        """The ink, targets and marks. A figure to copy is beside the drawing, and is left out."""
        ink, stimulus = self.drawing.ink, self.drawing.stimulus
        if self.overlay:  # which covers only the drawing
            ink = Reading(ignored=self.ignored).drawing_in(ink)
        points = [ink.points_mm, *(np.reshape(mark.points_mm, (-1, 2)) for mark in self.marks)]
        for target in stimulus.targets if stimulus else ():
            points.append(np.add(target.centre_mm, target.radius_mm * _CORNERS))
        return np.concatenate(points)

    def _draw_ink(self, canvas: Canvas, matrix: Floats, shift: Floats, weight: float) -> None:
        """The strokes are written once, however many panels show them."""
        ink = self.drawing.ink
        low, high = np.reshape(ink.box_mm, (2, 2))
        step_mm = max((high - low).max(), 1) / _GRID
        canvas.saveState()
        canvas.transform(*matrix.T.ravel(), *(matrix @ low + shift))
        canvas.scale(step_mm, step_mm)
        canvas.setLineWidth(weight / step_mm / float(np.hypot(*matrix[0])))
        ignored = set(self.ignored)
        for aside, colour in ((True, _SET_ASIDE), (False, style.INK)):
            if not (strokes := [s for n, s in enumerate(ink.strokes) if (n in ignored) == aside]):
                continue
            # Every panel is made before any is drawn, so no two inks share an id.
            name = f"Ink{id(ink)}{aside}"
            if not canvas.hasForm(name):
                canvas.beginForm(name, -_GRID, -_GRID, 2 * _GRID, 2 * _GRID)
                on_grid = (np.rint((s.xy_mm - low) / step_mm).astype(np.int32) for s in strokes)
                canvas.addLiteral(_path(map(_simplified, on_grid)))
                canvas.endForm()
            canvas.setStrokeColor(HexColor(colour))
            canvas.doForm(name)
        canvas.restoreState()


def drawing_panel(
    case: Case,
    test: TaskFindings,
    height: float,
    marks: Sequence[Mark] = (),
    overlay: Overlay | None = None,
) -> Flowable:
    """A test's page, upright."""
    drawing = case.visit.drawings().get(test.task)
    if drawing is None:
        return _empty_panel(height, tr("No drawing"))
    if test.task in case.withheld:
        return _empty_panel(height, tr("Withheld: may hold a name"))
    if not drawing.ink.strokes:
        return _empty_panel(height, tr("Left blank"))
    return Panel(drawing, overlay, marks, test.turned_deg, test.ignored).flowable(height)


def _empty_panel(height: float, text: str) -> Flowable:
    def paint(canvas: Canvas, width: float, height: float) -> None:
        block(canvas, (0, 0, width, height), style.PANEL)
        draw_line(canvas, width / 2, height / 2 - 2.5, text, style.SMALL.centred())

    return Graphic(height, paint)


def legend(kind: str) -> list[Flowable]:
    signed = kind == "signed"

    def paint(canvas: Canvas, width: float, height: float) -> None:
        ends = (f"– {tr('Lowered')}", f"{tr('Raised')} +") if signed else (tr("Least"), tr("Most"))
        left, right = (line_width(end, style.SMALL) + 4 for end in ends)
        canvas.drawImage(_on_white(colours.legend_rgba(kind)), left, 2, width - left - right, 5)
        draw_line(canvas, 0, 2, ends[0], style.SMALL)
        draw_line(canvas, width, 2, ends[1], style.SMALL.right())

    return [gap(2), Graphic(10, paint), Text(tr(wording.OVERLAY_LEGENDS[kind]), style.SMALL)]


def stroke_lines(canvas: Canvas, lines: Sequence[Floats], colour: str, weight: float) -> None:
    canvas.setStrokeColor(HexColor(colour))
    canvas.setLineWidth(weight)
    canvas.addLiteral(_path(line.round(2) for line in lines if len(line)))


def _tag(canvas: Canvas, at: Floats, text: str, colour: str) -> None:
    """A short label on a white ground, which stays legible over ink."""
    width, height = _tag_size(text)
    canvas.setFillColor(HexColor(style.WHITE))
    left, bottom = at - (width / 2, height / 2)
    canvas.roundRect(left, bottom, width, height, height / 2, stroke=0, fill=1)
    draw_line(canvas, at[0], at[1] - 2.1, printable(text), _TAG_TYPE.coloured(colour))


def _tag_size(text: str) -> tuple[float, float]:
    return max(line_width(printable(text), _TAG_TYPE) + 3, 7), 7


def _frame(canvas: Canvas, width: float, height: float) -> None:
    canvas.setStrokeColor(HexColor(style.RULE))
    canvas.setLineWidth(0.5)
    canvas.rect(0, 0, width, height)


def _simplified(line: NDArray[np.int32]) -> NDArray[np.number]:
    """In two halves: OpenCV drops the last side of a line that ends where it began."""
    if len(line) < 3:
        return line
    turn = int(np.abs(line - line[0]).sum(axis=1).argmax())
    halves = (cv2.approxPolyDP(half, _TOLERANCE, False) for half in (line[: turn + 1], line[turn:]))
    return np.concatenate([half[:, 0] for half in halves])


def _path(lines: Iterable[NDArray[np.number]]) -> str:
    """PDF operators that stroke the lines. A lone point is joined to itself, and shows as a dot."""
    parts = []
    for line in lines:
        points = [f"{x} {y}" for x, y in line.tolist()]
        parts.append(f"{points[0]} m {' l '.join(points[1:] or points)} l")
    return "\n".join([*parts, "S"]) if parts else ""


def _on_white(rgba: NDArray[np.uint8]) -> ImageReader:
    """Flattened, since some printers mishandle transparency."""
    picture = Image.fromarray(rgba)
    return ImageReader(
        Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    )


def _strongest(overlay: Overlay) -> list[tuple[str, Floats]]:
    """The peaks of a signed overlay, whose two colours are alike in greyscale."""
    values = np.array(overlay.values, np.float32)
    low, high = np.reshape(overlay.box_mm, (2, 2))
    reach = np.ones((max(values.shape) // 4 | 1,) * 2)
    signs = []
    for sign, signed in (("+", values), ("−", -values)):
        peaks = (signed == cv2.dilate(signed, reach)) & (signed > _STRONG_SHARE * abs(values).max())
        cells = np.argwhere(peaks)[np.argsort(-signed[peaks])[:_MOST_SIGNS], ::-1]
        signs += [(sign, at) for at in low + (cells + 0.5) / values.shape[::-1] * (high - low)]
    return signs
