"""Handwritten digits, as the lines that a pen follows."""

import numpy as np
from numpy.typing import ArrayLike

from mcidesk.ink.strokes import Floats
from trainer.synthetic.hand import Pen

# Points on a grid 6 wide and 10 high. Corners are cut into curves; a doubled point stays sharp.
_FORMS = {
    "0": ["3,0 0,2 0,8 3,11 6,8 6,1 2,0", "4,0 1,1 -1,8 3,11 6,7 5,0 3,1"],
    "1": ["3,0 3,10", "3,0 3,5 2.6,10", "1.2,2.2 3.3,0 3.3,0 3,10"],
    "2": [
        "0,2.5 2,-.5 6,0 5,5 0,10 0,10 3,9.5 6.5,10",
        "1,2 3,-.5 6,1 4,8 0,11 -.5,7.5 3,8.5 6.5,10",
    ],
    "3": [
        "0.5,1 4,-.7 6,2.5 2,4.7 2,4.7 6.5,5.5 5.5,10 2,10.3 0,9",
        "0.5,0 5.5,0 5.5,0 2,4.3 2,4.3 6.5,5 5.5,10 0,10",
    ],
    "4": ["1.5,0 0,6 0,6 6.5,5.6|4.8,1 4.5,10", "4,0 -.5,6.8 -.5,6.8 6.5,6.3|4.4,1.5 4.4,10"],
    "5": [
        "1.3,0 .6,4.6 .6,4.6 5,3.3 6.5,8 3,10.6 0,9|1.3,.3 6,0",
        "6,0 1.2,.4 1.2,.4 .8,4.3 .8,4.3 6,4 6,10 0,10",
    ],
    "6": ["4.7,0 1,2.5 -.4,9 4,10.6 6.5,7 3.6,4.7 .6,7.3", "3.5,0 0,5 .6,11 6.5,9 5,4.8 1,7.5"],
    "7": ["0,.4 6,0 6,0 3.6,5 2.2,10", "0,.3 5.6,0 5.6,0 2.8,10|1.5,5.5 6.3,5"],
    "8": ["5,1 2,-.7 -.3,2.8 6.5,6.6 4.5,10.6 0,10 .4,6.5 5.7,2.4 4.5,.4"],
    "9": [
        "5.3,1 2,-.6 -.6,3 2.2,5.8 5.6,2 5.6,2 5.2,6 4.3,10",
        "5,1.5 3,-.7 -.5,2 1.5,5.6 5.6,3 5.6,3 5.5,9.5 1,10",
    ],
}


def write_number(pen: Pen, number: int, centre_mm: ArrayLike, height_mm: float) -> None:
    digits = str(number)
    for place, digit in enumerate(digits):
        offset = np.array([6.5 * (place - (len(digits) - 1) / 2), 0]) - (3, 5)
        shape = np.diag(pen.rng.lognormal(0, 0.1, 2)) + pen.rng.normal(0, 0.06, (2, 2))
        shape[1, 0] -= pen.hand.slant
        for line in digit_forms(pen.rng, digit, pen.hand.wobble):
            pen.draw(centre_mm + (line + offset) @ shape * height_mm / 10)


def digit_forms(rng: np.random.Generator, digit: str, wobble: float) -> list[Floats]:
    """One way of writing a digit, on the grid."""
    lines = []
    for line in rng.choice(_FORMS[digit]).split("|"):
        points = np.array([pair.split(",") for pair in line.split()], float)
        distinct, order = np.unique(points, axis=0, return_inverse=True)
        lines.append(_rounded(rng.normal(distinct, 0.28 * wobble)[order]))
    return lines


def _rounded(points: Floats) -> Floats:
    """Chaikin's corner cutting, keeping both ends."""
    for _ in range(3):
        start, chord = points[:-1], np.diff(points, axis=0)
        cuts = np.stack([start + chord / 4, start + 3 * chord / 4], axis=1).reshape(-1, 2)
        points = np.concatenate([points[:1], cuts, points[-1:]])
    return points
