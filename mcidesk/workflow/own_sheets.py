"""From a picture of one of our printed sheets to its drawing, in millimetres."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import PAGE_MM, Ink, Stroke
from mcidesk.paper.cleaning import trace_picture
from mcidesk.paper.layout import marks_on
from mcidesk.paper.lighting import grey_of, square
from mcidesk.paper.markers import PX_PER_MM, find_frame
from mcidesk.paper.pictures import Pixels, render_pdf
from mcidesk.paper.survey import Blank
from mcidesk.paper.unprinting import without_print
from mcidesk.reports.pdf.sheets import render_stimulus
from mcidesk.tasks.paper import meeting_lines
from mcidesk.tasks.sheets import Sheet
from mcidesk.tasks.spec import Drawing, Target

_AT_EDGE_MM = 1.0
_TOUCHING_MM = 1.2
_LABEL = 0.75
"""Of a target's radius."""


@dataclass(frozen=True, eq=False)
class Scanned:
    sheet: Sheet
    page: Pixels
    """The part that is drawn on, straightened, with our printing still on it."""

    def drawing(self) -> Drawing:
        stimulus, page_mm = self.sheet.stimulus, self.sheet.frame.page_mm
        page, covered = self.page, None
        if stimulus:
            page, covered = without_print(page, _printed(replace(self.sheet, visit_uid="")))
        try:
            traced = trace_picture(page).strokes
        except Refusal as refusal:
            # With no ink to compare it with, what shows through from the back passes for dirt.
            if not isinstance(refusal, Blank) and marks_on(page).lines:
                raise
            traced = ()
        strokes = [Stroke(stroke.xy_mm * max(page_mm) / PAGE_MM) for stroke in traced]
        if stimulus and covered is not None:
            strokes += _under_labels(strokes, stimulus.targets, covered)
        return Drawing(Ink(tuple(strokes), page_mm, "paper"), stimulus)


def find_own(picture: Pixels) -> Scanned | None:
    """None for anyone else's sheet. Refuses one of ours that cannot be told for certain."""
    framed = find_frame(picture)
    return Scanned(Sheet.from_code(framed.code()), framed.page()) if framed else None


def runs_off(ink: Ink) -> bool:
    """Whether a line reaches the edge of the part that is read."""
    room = np.minimum(ink.points_mm, np.subtract(ink.page_mm, ink.points_mm))
    return bool((room < _AT_EDGE_MM).any())


@lru_cache(8)
def _printed(sheet: Sheet) -> Pixels:
    size_px = np.rint(np.multiply(sheet.frame.page_mm, PX_PER_MM)).astype(int).tolist()
    page = grey_of(render_pdf(render_stimulus(sheet), 0, max(size_px)))
    return cv2.compare(cv2.resize(page, size_px, interpolation=cv2.INTER_AREA), 160, cv2.CMP_LT)


def _under_labels(
    strokes: list[Stroke], targets: tuple[Target, ...], covered: Pixels
) -> list[Stroke]:
    """A trail turns on each label, where no straight line leads across the print."""
    touching = cv2.dilate(covered, square(2 * _TOUCHING_MM * PX_PER_MM))
    lines = [line for stroke in strokes for line in (stroke.xy_mm, stroke.xy_mm[::-1])]
    shared = Counter(tuple(line[0].round()) for line in lines)
    tips = [
        line
        for line in lines
        if shared[tuple(line[0].round())] == 1
        and touching[
            tuple((line[0, ::-1] * PX_PER_MM).astype(int).clip(0, np.subtract(touching.shape, 1)))
        ]
    ]
    found = []
    for target in targets:
        centre_mm, reach_mm = np.array(target.centre_mm), _LABEL * target.radius_mm
        arriving = [line for line in tips if np.hypot(*(line[0] - centre_mm)) < reach_mm]
        found += meeting_lines(arriving, centre_mm, reach_mm) if arriving else []
    return list(map(Stroke, found))
