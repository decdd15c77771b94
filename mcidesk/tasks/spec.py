"""What a drawing test is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from mcidesk.frozen import Frozen
from mcidesk.ink.strokes import Ink, Point
from mcidesk.language import filled, tr

if TYPE_CHECKING:
    from mcidesk.ink.canonical import Canonical, Frame
    from mcidesk.tasks.reading import Reading

Kind = Literal["clock", "cube", "trail", "long_trail", "rocf", "practice", "words", "other"]
"""What is drawn, which decides the models that read it. None reads `words` or `other`."""
Domain = Literal["memory", "visuospatial", "executive", "speed", "general"]
PIP = "•"
FORM_MARK = "/"
"""Between a layout's name and that of one of its forms."""
_DELAY_TOLERANCE = 1 / 3
_SHORTEST_DELAY_TOLERANCE_S = 180


class Target(Frozen):
    label: str
    centre_mm: Point
    radius_mm: float

    @property
    def pips_mm(self) -> list[Point]:
        """Where the dots go, as on a die, if the label is nothing but dots."""
        count = len(self.label) if set(self.label) == {PIP} else 0
        middle = [0j] if count in (1, 3, 5) else []
        round_it = count - len(middle)
        spots = middle + [0.55 * 1j ** (4 * step / round_it + 0.5) for step in range(round_it)]
        x, y = self.centre_mm
        return [(x + self.radius_mm * s.real, y + self.radius_mm * s.imag) for s in spots]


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
    unit: Literal["points", "seconds", "count"] = "points"


class Score(Frozen):
    """One test's points, with all that is needed to read them."""

    rubric: tuple[RubricItem, ...]
    points: dict[str, float]
    """The clinician's, by rubric item."""
    total: float | None
    """None unless every item that counts has been scored."""
    maximum: float
    """0 for a timed test, which has no total."""
    model_total: float | None = None
    cut_off_s: int | None = None
    """The time limit, if it was reached. Any time is then only a lower bound."""

    @classmethod
    def of(cls, rubric: Sequence[RubricItem], points: Mapping[str, float]) -> "Score":
        counted = [item for item in rubric if item.in_total and item.choices]
        whole = counted and all(item.key in points for item in counted)
        return cls(
            rubric=tuple(rubric),
            points=dict(points),
            total=sum(points[item.key] for item in counted) if whole else None,
            maximum=sum(max(item.choices) for item in counted),
        )

    @property
    def counted(self) -> dict[str, float | None]:
        """The points of the items that make up the total; None where not yet given."""
        return {i.key: self.points.get(i.key) for i in self.rubric if i.in_total and i.choices}

    @property
    def time_s(self) -> float | None:
        return next((self.points.get(i.key) for i in self.rubric if i.unit == "seconds"), None)


class Derived(Frozen):
    """A score worked out from those of several tests."""

    value: float | None
    """None where a time limit leaves it unknown."""
    by_model: bool = False
    implausible: bool = False
    """So unlikely that the clinician is asked about it before signing."""


@dataclass(frozen=True)
class Derivation:
    key: str
    """Its name in stored findings and in the table of visits."""
    label: str
    form: str
    """Words a value, such as `{:.0f}%`."""
    derive: Callable[[Mapping[str, Score]], Derived | None]
    """From the visit's scores by task; None if they do not suffice."""
    doubt: str = ""
    """What an implausible value suggests."""
    concern_at: float = 0
    """A value under this raises a concern, unless the site sets another. 0 is no rule."""


class Measure(Frozen):
    """One figure that a clinician can check by eye."""

    key: str
    label: str
    value: float | None
    """None when withheld."""
    text: str
    """In English: the value with its unit, or the reason why it is withheld."""
    group: Literal["shape", "pen"] = "shape"
    form: str = ""
    fills: tuple[float | str, ...] = ()
    """What `text` was made from, so that it can be made again in another language."""

    @property
    def shown(self) -> str:
        return tr(self.form, *self.fills) if self.form else tr(self.text)

    @property
    def is_time(self) -> bool:
        return self.key.endswith("_s")


class Mark(Frozen):
    """A line drawn on the ink to show what a measure found."""

    points_mm: tuple[Point, ...]
    tone: Literal["found", "fault", "guide", "missing"]
    """`missing` shows where an absent part belongs, and must never pass for the patient's ink."""
    label: str = ""

    @property
    def label_mm(self) -> Point:
        """Halfway along a line; the middle of a ring or a box."""
        points = self.points_mm
        ends = points[len(points) // 2], points[(len(points) - 1) // 2]
        across, down = zip(*(points if points[0] == points[-1] else ends), strict=True)
        return (min(across) + max(across)) / 2, (min(down) + max(down)) / 2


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
    shape_measures: "Callable[[Drawing], Measured | Reading] | None" = None
    """For a test that no reader reads: a reader's measures are in its `Reading`."""
    practice: str | None = None
    """The unscored task that comes just before this one."""
    time_limit_s: int | None = None
    recall_of: str | None = None
    """For a recall: the task from whose end the delay is counted."""
    delay_s: int = 0
    latest_s: int = 0
    """For a recall whose delay is filled by other tests: until when it is still on time."""
    part_times: "Callable[[Drawing, Reading], tuple[Measure, ...]] | None" = None
    """Pen times tied to the parts that a reader found, from ink without the examiner's pauses."""
    score_words: Callable[[Score], list[str]] = lambda _: []
    """What is said of a score besides its total."""
    impossible: Callable[[Mapping[str, float]], str] = lambda _: ""
    """Why points that are each on their scale cannot go together."""
    derivations: tuple[Derivation, ...] = ()
    domain: Domain = "general"
    concern_at: float = 0
    """A total under this, or a time over it, raises a concern, unless the site sets another."""
    phase: str = ""
    """For a figure that is scored element by element: "Copy", or which recall."""
    drawn: bool = True
    """False for a spoken test, whose attempts have no ink."""
    forms: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The titles of its other forms, by code. The standard form's code is empty."""
    has_top: bool = True
    """Whether the drawing itself shows which way up a scan of it should be."""
    has_targets: bool = False
    """Whether it is drawn over printed targets, which a scan shows along with the ink."""
    file_names: tuple[str, ...] = ()
    """What a file that holds this drawing may be called, less its suffix. The first is the
    public three-drawing set's, and is the one that is written."""
    cleared: Callable[[Ink], Ink] = lambda ink: ink
    """The ink less whatever no model of this test should see."""

    @property
    def scored(self) -> bool:
        """False for a practice."""
        return bool(self.rubric)

    def layouts(self) -> list[str]:
        """The names of the stimulus now in use, in each of its forms."""
        if self.stimulus is None:
            return []
        standard = self.stimulus((297, 210), False).layout
        return [standard, *(f"{standard}{FORM_MARK}{form}" for form in self.forms)]

    def form_of(self, stimulus: Stimulus | None) -> str:
        form = stimulus.layout.rpartition(FORM_MARK)[2] if stimulus else ""
        return form if form in self.forms else ""

    def is_on_time(self, delay_s: float, planned_s: float) -> bool:
        if self.latest_s:
            return planned_s / 2 <= delay_s <= max(self.latest_s, 2 * planned_s)
        tolerance_s = max(_DELAY_TOLERANCE * planned_s, _SHORTEST_DELAY_TOLERANCE_S)
        return abs(delay_s - planned_s) <= tolerance_s

    def image(self, ink: Ink, frame: "Frame | None" = None) -> "Canonical":
        """What a model of this test sees, in training and in the clinic."""
        from mcidesk.ink.canonical import CANONICAL, canonical  # keeps OpenCV out of start-up

        return canonical(self.cleared(ink), frame or CANONICAL)

    def score_text(self, score: Score) -> list[str]:
        """A score in a phrase or two, the chief one first; none if there is nothing to say."""
        if score.total is not None:
            total = [filled("{:g} / {:g}", score.total, score.maximum)]
        else:
            total = (
                [tr("Partly scored")] if any(p is not None for p in score.counted.values()) else []
            )
        return total + self.score_words(score)
