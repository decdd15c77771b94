"""Findings, as codes and numbers. Their words are in `reports`.

Signed findings are stored as this JSON for good: a new field needs a default, and no field or code
is ever renamed.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import Field

from mcidesk.frozen import Frozen
from mcidesk.records.models import Clinic, Visit
from mcidesk.scoring.results import Assessment, Screening
from mcidesk.tasks.reading import Fault
from mcidesk.tasks.spec import Derived, Mark, Measure, Score

Standing = Literal["drawn", "imported", "not_testable", "not_finished", "not_given"]
Verdict = Literal["read", "confirmed", "added", "cleared"]
"""The reader's alone; the reader's and the clinician's; the clinician's alone; overruled."""
Status = Literal["draft", "signed", "amended", "superseded"]
LimitCode = Literal[
    "confound",
    "not_testable",
    "not_finished",
    "stopped",
    "repeated",
    "paused",
    "clock_changed",
    "suspended",
    "interrupted",
    "restarted",
    "mouse",
    "imported",
    "not_given",
    "delay",
    "implausible",
    "declined",
]
Unlike = Literal["screening_model", "drawings_used", "figure_model", "device"]


class NamedFault(Frozen):
    fault: Fault
    verdict: Verdict


class TaskFindings(Frozen):
    task: str
    standing: Standing
    score: Score
    suggested: dict[str, float] = Field(default_factory=dict)
    undecided: tuple[str, ...] = ()
    """The rubric items on which the reader was unsure, and so suggests nothing."""
    derived: dict[str, Derived] = Field(default_factory=dict)
    """By the key of one of the task's derivations."""
    faults: tuple[NamedFault, ...] = ()
    """The gravest first."""
    measures: tuple[Measure, ...] = ()
    marks: tuple[Mark, ...] = ()
    """Of the parts found. Each fault has its own."""
    ignored: tuple[int, ...] = ()
    """The strokes that are not the drawing."""
    turned_deg: int = 0
    """How far clockwise the page is turned for showing."""
    delay_s: float | None = None

    @property
    def standing_faults(self) -> tuple[NamedFault, ...]:
        """All but those that the clinician cleared."""
        return tuple(each for each in self.faults if each.verdict != "cleared")


class Limit(Frozen):
    """One thing about the person or the sitting that should temper the results."""

    code: LimitCode
    task: str = ""
    detail: str = ""
    """A code: the confound, why a test could not be given, or the derived score's key."""
    numbers: tuple[float, ...] = ()
    reason: str = ""
    """Free text, which may hold a name."""


class Compared(Frozen):
    visit_id: int
    version: int
    started_at: datetime
    signed: bool


class Series(Frozen):
    """One result across visits. Higher is better, save for a time and the screening estimate."""

    of: Literal["screening", "total", "model_total", "time", "moca"]
    task: str = ""
    maximum: float | None
    """The top of the scale, which starts at 0; None for times."""
    values: tuple[float | None, ...]
    """One for each of the visits compared."""

    @property
    def higher_is_better(self) -> bool:
        return self.of not in ("screening", "time")


class Change(Frozen):
    visits: tuple[Compared, ...] = ()
    """Oldest first."""
    series: tuple[Series, ...] = ()
    unlike: tuple[Unlike, ...] = ()
    """What, other than the person, differed between the visits."""


class Alteration(Frozen):
    """One difference between an amendment and the version before. It holds no free text."""

    of: Literal["points", "fault", "drawing", "standing", "estimate", "moca", "visit", "patient"]
    task: str = ""
    key: str = ""
    """The rubric item, the fault's code or the field's name."""
    before: float | str | None = None
    after: float | str | None = None


class Findings(Frozen):
    format: Literal[1] = 1
    letterhead: Clinic
    age_years: int | None
    tests: dict[str, TaskFindings]
    """In the order given, without the practices."""
    limits: tuple[Limit, ...]
    change: Change = Change()
    """Earlier visits and then this one; empty for a first visit."""
    alterations: tuple[Alteration, ...] = ()

    @property
    def doubts(self) -> tuple[Limit, ...]:
        """What the clinician must look into before signing."""
        return tuple(limit for limit in self.limits if limit.code == "implausible")


@dataclass(frozen=True)
class Case:
    """A version of a visit with its findings: all that any page or export is made from."""

    visit: Visit
    findings: Findings
    superseded_by: int | None = None
    """The visit's newest version, if that is not this one."""
    blind: bool = False
    """Whether what the models said has been left out, as nobody has asked to see it yet."""
    withheld: frozenset[str] = frozenset()
    """The tests whose ink has been left out, as it may hold a name."""

    @property
    def status(self) -> Status:
        if self.superseded_by:
            return "superseded"
        if self.visit.signature is None:
            return "draft"
        return "amended" if self.visit.version > 1 else "signed"

    @property
    def tests(self) -> dict[str, TaskFindings]:
        return self.findings.tests

    @property
    def assessment(self) -> Assessment:
        """An empty one if the models have said nothing that may be shown."""
        return self.visit.assessment or Assessment()

    @property
    def screening(self) -> Screening | None:
        return self.assessment.screening
