"""What was drawn: a reader's account of one page. It is stored with the visit's results."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from mcidesk.frozen import Frozen
from mcidesk.ink.strokes import Floats, Ink, Point
from mcidesk.tasks.spec import Mark, Measure

if TYPE_CHECKING:
    from mcidesk.ink.canonical import Frame

Weight = Literal["note", "slight", "clear", "gross"]
"""How much a fault says of impairment. A `note` says nothing, though it may cost a point."""


class Network(Protocol):
    """A reader's bundle, ready to run."""

    frame: "Frame"

    def run(self, images: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]: ...


class Part(Frozen):
    """Something found in the drawing, such as a numeral, a hand or an edge."""

    kind: str
    value: str = ""
    """Such as a numeral's `12`, or a connection's `1-A`."""
    points_mm: tuple[Point, ...] = ()


class Fault(Frozen):
    code: str
    """A key of `tasks.faults.FAULTS`, which has its words and its weight."""
    values: dict[str, str] = Field(default_factory=dict)
    """What fills the gaps in those words."""
    marks: tuple[Mark, ...] = ()


class FaultKind(Frozen):
    label: str
    """For a checklist: "Wrong time"."""
    words: str
    """For one drawing: "Shows {shown}, not {asked}"."""
    weight: Weight
    family: str = ""
    """The kind of error as clinicians group them, such as `conceptual`."""


class Reading(Frozen):
    ignored: tuple[int, ...] = ()
    """The indices of the strokes that are not the drawing: slips, writing, print, another try."""
    turned_deg: float = 0.0
    """How far clockwise the page must be turned for the drawing to stand upright."""
    parts: tuple[Part, ...] = ()
    faults: tuple[Fault, ...] = ()
    suggested: dict[str, float] = Field(default_factory=dict)
    """Points by rubric item. An item that the reader cannot decide is left out."""
    measures: tuple[Measure, ...] = ()
    marks: tuple[Mark, ...] = ()
    """The parts that were found. Each fault carries its own marks."""
    time_shown: str | None = None
    """A clock's, such as `11:10`."""

    def drawing_in(self, ink: Ink) -> Ink:
        """The page's ink less all that is not the drawing."""
        ignored = set(self.ignored)
        kept = (stroke for index, stroke in enumerate(ink.strokes) if index not in ignored)
        return replace(ink, strokes=tuple(kept))


def softmax(logits: Floats, axis: int) -> Floats:
    odds = np.exp(logits - logits.max(axis=axis, keepdims=True))
    return odds / odds.sum(axis=axis, keepdims=True)
