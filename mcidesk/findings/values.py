"""Findings, as codes and numbers. Their words are in `reports`.

Signed findings are stored as this JSON for good: a new field needs a default, and no field or code
is ever renamed.
"""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Literal

from pydantic import Field

from mcidesk.findings.base_rate import at_base_rate
from mcidesk.frozen import Frozen
from mcidesk.records.models import Clinic, Headline, Visit
from mcidesk.scoring.results import Assessment, Deduction, Screening
from mcidesk.tasks.reading import Fault
from mcidesk.tasks.spec import Derived, Domain, Mark, Measure, Score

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
Unlike = Literal["screening_model", "drawings_used", "figure_model", "device", "form"]
Disagreement = Literal["", "outweighed", "unsupported", "overruled"]
"""A low estimate beside a concern or the clinician's word; an elevated one without either; an
elevated one of a person in whom the clinician found nothing."""


class NamedFault(Frozen):
    fault: Fault
    verdict: Verdict


class Percentile(Frozen):
    """Where a score stands in the site's norms; higher is better, for a time too."""

    layout: str
    rank: float | None = None
    bound: Literal["", "under", "over"] = ""
    """The score lies beyond the end of the table, which is at `rank`."""
    unplaced: Literal["", "layout", "range", "stopped"] = ""
    """Why there is no rank, though the site has norms for the test."""
    error: float | None = None
    """The gap between two testings that 90% of unchanged people stay within."""
    source: str = ""


class Concern(Frozen):
    domain: Domain
    rule: Literal[
        "not_grasped", "fault", "total", "time", "stopped", "derived", "percentile", "outside"
    ]
    task: str = ""
    key: str = ""
    """The fault's code, the derived score's key, or the outside test's."""
    value: float | None = None
    cut_off: float | None = None
    by_model: bool = False
    """It rests on what the app read or estimated, and no clinician has confirmed that."""


class Stage(Frozen):
    elements: tuple[int, ...]
    """Those finished in it, in order."""
    strokes: int
    """How many had been drawn by its end, not counting the ignored."""


class FigureOrder(Frozen):
    stages: tuple[Stage, ...]
    units: tuple[int, ...] = ()
    """Of the elements that Savage's score credits, those drawn as one unit."""
    organisation: int | None = None
    """That score, for a copy."""


class TaskFindings(Frozen):
    task: str
    standing: Standing
    score: Score
    suggested: dict[str, float] = Field(default_factory=dict)
    undecided: tuple[str, ...] = ()
    """The rubric items on which the reader was unsure, and so suggests nothing."""
    deductions: dict[str, Deduction] = Field(default_factory=dict)
    """By rubric item, why less than full marks are suggested."""
    doubtful: tuple[str, ...] = ()
    """The rubric items whose suggestions most need a look."""
    order: FigureOrder | None = None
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
    form: str = ""
    """The code of an alternate form, or of a list of words."""
    percentile: Percentile | None = None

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


class Shift(Frozen):
    """How a result moved between two of the visits compared, which are given by their places."""

    since: int
    to: int
    kind: Literal[
        "same", "worse", "better", "within_error", "declined", "improved", "unlike", "not_grasped"
    ]
    """`worse` and `better` where the measurement error is unknown; `declined` and `improved`
    where the move is beyond it."""


class Series(Frozen):
    """One result across visits. Higher is better, save for a time and the screening estimate."""

    of: Literal["screening", "total", "model_total", "time", "outside"]
    task: str = ""
    key: str = ""
    """An outside test's."""
    maximum: float | None
    """The top of the scale, which starts at 0; None for times."""
    values: tuple[float | None, ...]
    """One for each of the visits compared."""
    shifts: tuple[Shift, ...] = ()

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
    concerns: tuple[Concern, ...] | None = None
    """None where they were not looked for: in a blind case, or one that version 0.1 signed."""
    estimate: Literal["shown", "withheld", "off"] = "shown"
    """Withheld by the clinician, or switched off by the site."""
    base_rate: float | None = None
    disagreement: Disagreement = ""
    headline: Headline = ""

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

    def with_findings(self, **changes: object) -> "Case":
        return replace(self, findings=self.findings.model_copy(update=changes))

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
    def concerns(self) -> tuple[Concern, ...]:
        return self.findings.concerns or ()

    @property
    def worrying(self) -> bool:
        return bool(self.concerns) or self.visit.conclusion.impression in ("mild", "marked")

    @property
    def outweighed(self) -> bool:
        """Whether the estimate is low, and must not be given as reassurance."""
        return self.findings.disagreement == "outweighed"

    @cached_property
    def assessment(self) -> Assessment:
        """What may be shown of all that the models said, at the site's base rate."""
        said, rate = self.visit.assessment or Assessment(), self.findings.base_rate
        screening = said.screening if self.findings.estimate == "shown" else None
        return said.model_copy(
            update={"screening": at_base_rate(screening, rate) if screening and rate else screening}
        )

    @property
    def screening(self) -> Screening | None:
        return self.assessment.screening
