"""From a picture of a page to the strokes drawn on it.

A survey of the whole page finds where the ink is, how dark and how wide. That part alone is then
resampled to a size chosen from the ink, so that the page's size and resolution stop mattering.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from mcidesk.ink.strokes import PAGE_MM, Floats, Ink, Stroke
from mcidesk.paper.lighting import (
    dark_on_light,
    darkness_of,
    examiners_marks,
    grey_of,
    paper_of,
    shrunk,
    square,
)
from mcidesk.paper.pencil import pencil_lines
from mcidesk.paper.pictures import Pixels
from mcidesk.paper.plausibility import require_line_drawing
from mcidesk.paper.sheet import table_in
from mcidesk.paper.show_through import without_show_through
from mcidesk.paper.streaks import without_streaks
from mcidesk.paper.survey import Blank, Survey, survey_page
from mcidesk.paper.trace import centre_lines

_SURVEY_SIDE_PX = 1200
_DRAWING_PX = (450, 800)
"""The drawing is traced at a size in this range: the least that gives its lines _LINE_PX."""
_LINE_PX = 3.5
_LOST_ON_PAGE = 0.25
"""A drawing under this share of a large picture was surveyed too coarsely, and is cut out."""
_BROAD_PEN_PX = 6.5
_FLAT_TOPPED = 0.7
"""The share of a line that is nearly as dark as its middle: 0.6 if blurred, 0.8 if broad."""
_LARGEST_CLOSE_UP_PX = 2000
_GRAIN = 10
"""Of 255. Kept, the paper's grain would make a stored copy ten times as large."""


@dataclass(frozen=True, eq=False)
class _CloseUp:
    """A magnified part of the page."""

    box: Floats
    """The near and far corner, as shares of the page's width and height."""
    size_px: tuple[int, int]
    line_px: float

    @classmethod
    def around(cls, survey: Survey, picture_px: Floats) -> "_CloseUp":
        page_px = np.array(survey.ink.shape[::-1])
        corner, extent = np.reshape(cv2.boundingRect(survey.ink), (2, 2))
        # A pencil's faintest lines may lie beyond what the survey saw.
        margin = 3 + (0 if survey.even else 0.25 * survey.drawing_px)
        box = np.clip(np.array([corner - margin, corner + extent + margin]) / page_px, 0, 1)
        box = np.rint(box * picture_px) / picture_px
        extent = (box[1] - box[0]) * page_px
        drawing_px = np.clip(survey.drawing_px * _LINE_PX / survey.line_px, *_DRAWING_PX)
        zoom = min(drawing_px / survey.drawing_px, _LARGEST_CLOSE_UP_PX / extent.max())
        width, height = np.ceil(extent * zoom)
        return cls(box, (int(width), int(height)), survey.line_px * zoom)

    def of(self, page: Pixels, enlarging: int = cv2.INTER_CUBIC) -> Pixels:
        """From an image of the whole page, at any resolution."""
        (left, top), (right, bottom) = np.rint(self.box * page.shape[::-1]).astype(int)
        how = cv2.INTER_AREA if right - left > 1.4 * self.size_px[0] else enlarging
        return cv2.resize(page[top:bottom, left:right], self.size_px, interpolation=how)

    def of_mask(self, mask: Pixels, spread_px: int) -> Pixels:
        spread = cv2.dilate(mask, square(2 * spread_px + 1))
        return cv2.compare(self.of(spread, cv2.INTER_NEAREST_EXACT), 0, cv2.CMP_GT)

    def lines_px(self, mask: Pixels, picture_px: Floats) -> list[Floats]:
        """The mask's centre lines, in the whole picture's pixels."""
        near, far = self.box * picture_px
        step = (far - near) / self.size_px
        return centre_lines(mask > 0, step, near + step / 2)


def trace_picture(pixels: Pixels) -> Ink:
    """The strokes on a page that fills the picture. Refuses a page without a line drawing."""
    height, width = pixels.shape[:2]
    mm_per_px = PAGE_MM / max(height, width)
    strokes = tuple(Stroke(line * mm_per_px) for line in _lines_px(dark_on_light(pixels)))
    return Ink(strokes, (width * mm_per_px, height * mm_per_px), source="paper")


def _lines_px(pixels: Pixels) -> list[Floats]:
    grey = grey_of(pixels)
    paper = paper_of(grey)
    darkness = without_show_through(without_streaks(darkness_of(grey, paper)))
    table = table_in(paper)
    small = shrunk(darkness, _SURVEY_SIDE_PX)
    survey = survey_page(small, table)
    require_line_drawing(survey, small, paper)
    unwanted = survey.edges
    marks = examiners_marks(shrunk(pixels, _SURVEY_SIDE_PX), survey.ink)
    if marks is not None:
        survey = survey_page(small & ~marks, table)
        unwanted = survey.edges | marks

    picture_px = np.array(grey.shape[::-1], float)
    close_up = _CloseUp.around(survey, picture_px)
    if grey.size > small.size and np.ptp(close_up.box, axis=0).max() < _LOST_ON_PAGE:
        margin_px = np.ptp(close_up.box * picture_px, axis=0).max() / 2
        near, far = (close_up.box * picture_px + [[-margin_px], [margin_px]]).clip(0).astype(int)
        return [line + near for line in _lines_px(pixels[near[1] : far[1], near[0] : far[0]])]
    shades = cv2.subtract(close_up.of(darkness), survey.paper)
    if survey.even:
        mask = _pen_lines(shades, close_up.line_px) & close_up.of_mask(survey.ink, 1)
    else:
        surveyed = close_up.of_mask(survey.ink, 0)
        mask = pencil_lines(shades, surveyed, close_up.of_mask(unwanted, 2), close_up.line_px)
    if not mask.any():
        raise Blank
    return close_up.lines_px(mask, picture_px)


def whitened(pixels: Pixels) -> Pixels:
    """A modest grey copy on evenly white paper, to keep beside the strokes as evidence."""
    grey = shrunk(grey_of(dark_on_light(pixels)), _SURVEY_SIDE_PX)
    return ~cv2.threshold(darkness_of(grey, paper_of(grey)), _GRAIN, 0, cv2.THRESH_TOZERO)[1]


def _pen_lines(shades: Pixels, line_px: float) -> Pixels:
    """Each line out to half its own darkness."""
    peaks = cv2.dilate(shades, square(1.5 * line_px + 1))
    lines = cv2.compare(shades, cv2.subtract(peaks, shades), cv2.CMP_GT)
    if line_px <= _BROAD_PEN_PX:
        return lines
    middles = cv2.compare(shades, peaks - (peaks >> 2), cv2.CMP_GT)
    if cv2.countNonZero(middles) < _FLAT_TOPPED * cv2.countNonZero(lines):
        return lines  # blurred, not broad
    # A broad pen closes gaps and fills in small loops. Only its darker middle is taken, and ink
    # that lies deeper than in a crossing is opened again.
    depth_px = cv2.distanceTransform(middles, cv2.DIST_L2, 5)
    middles[depth_px > max(0.8 * line_px, line_px / 2 + 3)] = 0
    return middles
