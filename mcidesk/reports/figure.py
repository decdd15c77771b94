"""The complex figure's deductions and order of drawing, as the window and the report show them."""

from dataclasses import dataclass

import numpy as np

from mcidesk.findings.figure_order import UNITS
from mcidesk.findings.values import Case, FigureOrder, TaskFindings
from mcidesk.ink.strokes import Floats
from mcidesk.language import filled, later, listed, tr
from mcidesk.scoring.results import Deduction
from mcidesk.tasks.reading import Reading

DEDUCTIONS: dict[Deduction, str] = {
    "absent": later("absent"),
    "distorted": later("distorted"),
    "misplaced": later("misplaced"),
    "both": later("distorted, misplaced"),
}
SUGGESTION_CAUTION = later(
    "The model's points add up to its total, but often come off the wrong element: check each,"
    " starting with those marked “?”."
)
ORDER_TITLE = later("Order of drawing")
ORDER_KEY = later(
    "New ink is blue, above the numbers of the elements that it finished. Order and organisation"
    " are tested on generated strokes only."
)
_FINENESS = 100


@dataclass(frozen=True, eq=False)
class Picture:
    """One stage of a drawing, upright, and centred on 0 with its longer side 1."""

    earlier: list[Floats]
    new: list[Floats]
    caption: str


def deduction_text(test: TaskFindings, key: str) -> str:
    return tr(DEDUCTIONS[test.deductions[key]]) if key in test.deductions else ""


def organisation_text(order: FigureOrder) -> str:
    if order.organisation is None:
        return ""
    said = tr(
        "Suggested organisation (Savage): {points} / {top}, higher is better.",
        points=order.organisation,
        top=sum(UNITS.values()),
    )
    numbers = listed([filled("{}", number) for number in order.units]) if order.units else ""
    return f"{said} {tr('Drawn as one unit: {numbers}.', numbers=numbers)}" if numbers else said


def order_pictures(case: Case, test: TaskFindings) -> list[Picture]:
    """None where the order is unknown, or the ink is withheld."""
    drawing = case.visit.drawings().get(test.task)
    if not (test.order and drawing and drawing.ink.strokes):
        return []
    ink = Reading(ignored=test.ignored).drawing_in(drawing.ink).turned(test.turned_deg)
    low, high = np.reshape(ink.box_mm, (2, 2))
    lines = [(stroke.xy_mm - (low + high) / 2) / (high - low).max() for stroke in ink.strokes]
    lines = [_thinned(line) for line in lines]
    starts = (0, *(stage.strokes for stage in test.order.stages))
    return [
        Picture(lines[:start], lines[start : stage.strokes], ", ".join(map(str, stage.elements)))
        for start, stage in zip(starts, test.order.stages, strict=False)
    ]


def _thinned(line: Floats) -> Floats:
    """So small a picture needs few of a tablet's samples."""
    moved = np.diff(np.rint(line * _FINENESS), axis=0).any(axis=1)
    return line[np.append(True, moved)]
