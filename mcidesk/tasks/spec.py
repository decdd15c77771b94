"""What a drawing test is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from mcidesk.frozen import Frozen
from mcidesk.ink.strokes import Ink, Point

Kind = Literal["clock", "cube", "trail", "long_trail", "rocf", "practice"]


class Target(Frozen):
    label: str
    centre_mm: Point
    radius_mm: float


class Stimulus(Frozen):
    """What was printed on the page, in the ink's coordinates."""

    layout: str
    """Names the artwork, so that a model can decline one that it was not trained on."""
    lines_mm: tuple[tuple[Point, ...], ...] = ()
    targets: tuple[Target, ...] = ()
    """In the order in which they are to be joined."""


@dataclass(frozen=True, eq=False)
class Drawing:
    ink: Ink
    stimulus: Stimulus | None = None
    """None for a blank page, and for imported drawings, whose stimulus is unknown."""


class RubricItem(Frozen):
    key: str
    label: str
    choices: tuple[float, ...] = ()
    """The allowed points; empty for a free number, such as seconds or a count of errors."""
    hint: str = ""
    in_total: bool = True


class Measure(Frozen):
    """One figure that a clinician can check by eye."""

    key: str
    label: str
    value: float | None
    """None when withheld."""
    text: str
    """The value as shown, with its unit, or the reason why it is withheld."""
    group: Literal["shape", "pen"] = "shape"


class Mark(Frozen):
    """A line drawn on the ink to show what a measure found."""

    points_mm: tuple[Point, ...]
    tone: Literal["found", "fault", "guide", "missing"]
    """`missing` shows where an absent part belongs, and must never pass for the patient's ink."""
    label: str = ""


class Measured(Frozen):
    measures: tuple[Measure, ...] = ()
    marks: tuple[Mark, ...] = ()
    suggested: dict[str, float] = Field(default_factory=dict)
    """Points by rubric item, for the clinician to confirm."""


@dataclass(frozen=True)
class Task:
    id: str
    title: str
    kind: Kind
    rubric: tuple[RubricItem, ...] = ()
    stimulus: Callable[[Point, bool], Stimulus] | None = None
    """Lays the stimulus on a page of the given size in mm, for a left-hander if true."""
    shape_measures: Callable[[Drawing], Measured] | None = None
    practice: str | None = None
    """The unscored task that comes just before this one."""
    time_limit_s: int | None = None
    recall_of: str | None = None
    """For a recall: the task from whose end the delay is counted."""
    delay_s: int = 0
