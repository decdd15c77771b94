"""Where the labels of marks go, so that they hide neither the patient's ink nor each other."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from mcidesk.ink.strokes import Floats, Ink, Point
from mcidesk.tasks.spec import Mark

_CELLS_PER_LINE = 6
"""How fine the search is, against the height of a label."""
_FARTHEST = 2.2
"""In heights of a label."""
_COST_OF_COVERING = 0.4
"""Of one inked cell, against that of moving by a label's height."""
_WAYS = np.exp(2j * np.pi * np.arange(16) / 16)
_STEPS = np.append(0, np.outer(np.linspace(0.6, _FARTHEST, 7), _WAYS))


def label_places(
    marks: Sequence[Mark],
    ink: Ink,
    place: Callable[[ArrayLike], Floats],
    room: Point,
    size_of: Callable[[str], Point],
) -> list[tuple[Mark, Floats]]:
    """Each mark that has a label, with the label's centre.

    `place` takes millimetres to the units of the picture, which `room` and `size_of` are in.
    """
    labelled = [mark for mark in marks if mark.label and mark.points_mm]
    if not labelled:
        return []
    cell = size_of(labelled[0].label)[1] / _CELLS_PER_LINE
    edge = np.ceil(np.divide(room, cell)).astype(int)
    taken = np.zeros(edge[::-1], np.uint8)
    lines = [stroke.xy_mm for stroke in ink.strokes]
    lines += [np.array(mark.points_mm) for mark in marks if mark.tone == "missing"]
    cv2.polylines(taken, [(place(line) / cell).astype(np.int32) for line in lines], False, 1)
    places = []
    # A fault's label chooses first.
    for mark in sorted(labelled, key=lambda mark: mark.tone in ("found", "guide")):
        half = np.minimum(np.divide(size_of(mark.label), 2 * cell), edge / 2)
        # A wide label has further to go sideways before it is clear.
        reach = (_CELLS_PER_LINE + max(0, half[0] - half[1]) / 2, _CELLS_PER_LINE)
        moves = np.column_stack([_STEPS.real, _STEPS.imag]) * reach
        centres = np.clip(place(mark.label_mm) / cell + moves, half, edge - half)
        (left, top), (right, bottom) = (np.rint(centres + s * half).astype(int).T for s in (-1, 1))
        sums = cv2.integral(taken)
        covered = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        best = (_COST_OF_COVERING * covered + np.abs(_STEPS)).argmin()
        taken[top[best] : bottom[best], left[best] : right[best]] = 1
        places.append((mark, centres[best] * cell))
    return places
