"""What a screening graph is told of one drawing, in training and in the clinic."""

from dataclasses import dataclass

import numpy as np

from mcidesk.ink.canonical import Canonical, Frame, canonical
from mcidesk.ink.strokes import Ink
from mcidesk.scoring.model import Array
from mcidesk.tasks.faults import FAULTS
from mcidesk.tasks.reading import Reading, Weight

COUNTED: tuple[Weight, ...] = ("slight", "clear", "gross")
"""A row of `readings` counts the faults of each of these weights, and ends with one measure."""
UNMEASURED = -1.0


@dataclass(frozen=True, eq=False)
class Shown:
    """The drawing alone, as it was put before a graph."""

    image: Canonical
    ink: Ink
    """As it lies on the page."""
    turned_deg: float

    @classmethod
    def of(cls, ink: Ink, reading: Reading, frame: Frame, *, upright: bool) -> "Shown":
        alone, turned_deg = reading.drawing_in(ink), reading.turned_deg * upright
        return cls(canonical(alone.turned(turned_deg), frame), alone, turned_deg)


def reading_row(reading: Reading, measure: str | None) -> Array:
    weights = [FAULTS[fault.code].weight for fault in reading.faults]
    value = next((m.value for m in reading.measures if m.key == measure), None)
    return np.array([*map(weights.count, COUNTED), UNMEASURED if value is None else value], "f4")
