"""Telling a line drawing from a photo of something else.

Every test here is of the paper and the medium, or of there being too much. None asks what was
drawn or whether there is enough of it, for a few wavering lines are the very case to be scored.
"""

import cv2
import numpy as np

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.paper.lighting import quantiles, square
from mcidesk.paper.pictures import Pixels
from mcidesk.paper.survey import NOT_A_DRAWING, Blank, Survey

_MOST_MARKS = 450
"""Twice the most found in any real, grainy pencil drawing."""
_MOST_INK = 0.35
_STEEPEST_PAPER = 48
"""Of 255. More, around most of the marks, and they are the outlines of things."""
_FEWEST_RULES = 6
_CUTS = np.linspace(0.03, 0.97, 9)


def require_line_drawing(survey: Survey, darkness: Pixels, paper: Pixels) -> None:
    cover = cv2.countNonZero(survey.ink) / survey.ink.size
    if survey.level < 40 and survey.line_px > 0.012 * max(darkness.shape):
        raise Blank  # but for a smudge, or the edge of a shadow
    if survey.marks > _MOST_MARKS:
        raise Refusal(tr("there is print or dirt all over the page: crop it to the drawing"))
    if cover > _MOST_INK or _is_cluttered(survey, darkness, cover):
        raise Refusal(tr(NOT_A_DRAWING))
    if _has_outlines(survey, paper):
        raise Refusal(tr(NOT_A_DRAWING))
    if _is_ruled(survey.ink | survey.edges):
        raise Refusal(tr("the paper is ruled or squared, and its lines would be read as drawn"))


def _is_cluttered(survey: Survey, darkness: Pixels, cover: float) -> bool:
    """Whether what lies between the marks is too mottled to be paper."""
    if survey.even:
        return False
    return _mottling(survey, darkness) > max(5, (0.04 if cover > 0.075 else 0.11) * survey.level)


def _mottling(survey: Survey, darkness: Pixels) -> float:
    between = ~(cv2.dilate(survey.ink, square(5)) | survey.edges)
    return float(quantiles(darkness, 0.9, where=between)[0] - survey.paper)


def _has_outlines(survey: Survey, paper: Pixels) -> bool:
    """A line has the same paper on both sides. A thing's outline has not."""
    steps = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, square(max(paper.shape) / 16))
    if steps.max() < _STEEPEST_PAPER / 4:
        return False
    marks = cv2.resize(survey.ink, paper.shape[::-1], interpolation=cv2.INTER_AREA)
    steepness = cv2.divide(steps, paper, scale=255)
    return bool(quantiles(steepness, 0.5, where=marks)[0] > _STEEPEST_PAPER)


def _is_ruled(marks: Pixels) -> bool:
    """Whether many lines run from one edge of the picture to the other."""
    for image in (marks, marks.T):
        length = image.shape[1]
        cuts = image[:, np.rint(_CUTS * (length - 1)).astype(int)] > 0
        if (cuts[1:] > cuts[:-1]).sum(axis=0).min() >= _FEWEST_RULES:
            return True
    return False
