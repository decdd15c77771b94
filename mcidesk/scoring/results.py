"""What the models say. These values are stored with a visit and shown unchanged ever after."""

from typing import Literal

from pydantic import Field

from mcidesk.frozen import Frozen
from mcidesk.ink.strokes import Box, Point
from mcidesk.tasks.reading import Reading

Band = Literal["low", "indeterminate", "elevated"]
Deduction = Literal["absent", "distorted", "misplaced", "both"]
"""Why an element of the complex figure loses points; `both` is distorted and misplaced."""


class Figure(Frozen):
    """A measured performance figure."""

    name: str
    value: float
    interval: tuple[float, float] | None = None
    """95%."""


class ModelCard(Frozen):
    name: str
    version: str
    recipe: str
    population: str
    """Whom it was fitted on, in a sentence or two."""
    people: int
    evaluation: str
    """How the figures were measured, and how many variants were tried."""
    figures: tuple[Figure, ...] = ()
    limits: tuple[str, ...] = ()


class Overlay(Frozen):
    """A grid of values stretched over a part of the page."""

    kind: Literal["signed", "attention", "heat"]
    """`signed` is in log-odds, positive where ink raised the estimate; the others are 0 or more."""
    values: tuple[tuple[float, ...], ...]
    box_mm: Box


class Screening(Frozen):
    probability: float
    """Of MoCA < 25."""
    interval: tuple[float, float] | None = None
    """90%, for the uncertainty of the fitted model."""
    band: Band
    thresholds: tuple[float, float]
    """`low` lies under the first and `elevated` from the second."""
    prevalence: float
    weights: dict[str, float]
    """By task used; they sum to 1."""
    contributions: dict[str, float] | None = None
    """By task used, in log-odds; positive raised the estimate."""
    overlays: dict[str, tuple[Overlay, ...]] = Field(default_factory=dict)
    """By task used; the first is the one to show by default."""
    missing: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    """Of the tasks used, those left blank or not grasped, which count as evidence."""
    model: ModelCard
    device: str


class RocfElement(Frozen):
    number: int
    suggestion: float | None
    """0, 0.5, 1 or 2; None only in results of the first release, which left some out."""
    reason: Deduction | None = None
    doubtful: bool = False
    """It is among the few suggestions that most need a look."""
    lines_mm: tuple[tuple[Point, ...], ...] = ()
    """Where the element lies, or should lie, on the drawing."""


class RocfScore(Frozen):
    total: float
    interval: tuple[float, float]
    """90%."""
    elements: tuple[RocfElement, ...]
    turned_deg: int = 0
    """How far clockwise the page had to be turned to stand upright."""
    model: ModelCard
    device: str

    @property
    def adds_up(self) -> bool:
        """Whether the suggestions sum to the total, as those of the first release did not."""
        points = [element.suggestion for element in self.elements]
        return None not in points and sum(filter(None, points)) == self.total


class Finding(Frozen):
    """One number about one drawing from a site's own model, such as a grade or a distance."""

    label: str
    value: float
    text: str
    overlay: Overlay | None = None
    model: ModelCard
    device: str


class Assessment(Frozen):
    """Everything that the installed models say about a set of drawings, keyed by task id."""

    screening: Screening | None = None
    readings: dict[str, Reading] = Field(default_factory=dict)
    rocf: dict[str, RocfScore] = Field(default_factory=dict)
    findings: dict[str, tuple[Finding, ...]] = Field(default_factory=dict)
    declined: dict[str, str] = Field(default_factory=dict)
    """Why a drawing was not scored."""
