"""Patients, visits and attempts, as values."""

from datetime import date, datetime
from typing import ClassVar, Literal
from uuid import uuid4

from pydantic import ConfigDict, Field

from mcidesk.frozen import Frozen
from mcidesk.ink.strokes import Ink
from mcidesk.records.events import Action
from mcidesk.scoring.results import Assessment, Band
from mcidesk.tasks.spec import Drawing, Stimulus
from mcidesk.tasks.words import WordTrial

Confound = Literal["tremor", "poor_sight", "poor_hearing", "other_hand", "little_schooling"]
AttemptStatus = Literal["drawing", "finished", "repeated", "not_testable"]
Cause = Literal["not_grasped", "declined", "physical", "technical", "other"]
"""Why a test could not be given. Only `not_grasped` is evidence about the person's cognition."""
TimeEvent = Literal["clock_changed", "suspended", "interrupted", "restarted"]
"""What befell a test's timing: the computer's clock was set; it slept; the app was cut off; or it
was restarted in a recall's delay, which only its wall clock could then measure."""
Role = Literal["administrator", "clinician", "assistant"]
Sex = Literal["female", "male", ""]
Impression = Literal["none_found", "uncertain", "mild", "marked", "not_interpretable"]
NextStep = Literal[
    "assess", "refer", "causes", "informant", "repeat_6_months", "repeat_12_months", "if_worried"
]
OutsideTest = Literal["moca", "mmse", "rudas", "ace3", "other"]
Headline = Band | Literal["concern", ""]
"""A visit in one word. It is never `low` beside a concern, or against the clinician's word."""

LONGEST_TEXT = 200
LONGEST_ACCOUNT_NAME = 100
SHORTEST_PASSPHRASE = 8
BACKUP_SUFFIX = ".mcibackup"
INVITATION_SUFFIX = ".mciinvite"


def new_uid() -> str:
    """An id that no other computer, restore or export will ever give to anything else."""
    return str(uuid4())


class Account(Frozen):
    """Someone who works with the records."""

    uid: str = Field(default_factory=new_uid)
    name: str
    role: Role
    disabled: bool = False
    shares_passphrase: bool = False
    """It still has the one passphrase that everyone used before there were accounts."""


class Patient(Frozen):
    id: int | None = None
    """The number in these records; None until stored. Outside them, use `uid`."""
    uid: str = ""
    record_number: str = ""
    name: str = ""
    birth_date: date | None = None
    education_years: int | None = Field(default=None, ge=0, le=40)
    sex: Sex = ""
    """Only to choose among a site's norms."""
    language: str = "en"
    hand: Literal["right", "left"] = "right"
    confounds: tuple[Confound, ...] = ()
    research_consent: bool = False


class Uptime(Frozen):
    """A moment by a clock that nobody can set, and that runs until the computer is restarted."""

    boot: str
    """Tells one start of one computer from every other."""
    s: float


class Attempt(Frozen):
    """One go at one test. A repeated attempt is kept, with the reason."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    id: int
    uid: str = Field(default_factory=new_uid)
    task: str
    status: AttemptStatus
    ink: Ink
    stimulus: Stimulus | None = None
    words: WordTrial | None = None
    """For a spoken test, which has no ink."""
    started_at: datetime
    finished_at: datetime | None = None
    finished_uptime: Uptime | None = None
    finished_ms: float | None = None
    pauses_ms: tuple[tuple[float, float], ...] = ()
    """From and to. Like `finished_ms`, on the strokes' clock."""
    time_events: tuple[TimeEvent, ...] = ()
    """While it was drawn or, for a recall, since its copy. Each is a limit on validity."""
    delay_s: float | None = None
    """For a recall: the time that really passed since the copy ended."""
    planned_delay_s: int | None = None
    time_limit_s: int | None = None
    """The delay and the limit in force at the time, which are a site's settings.

    A limit of 0 is no limit; None is a limit that is unknown, as it is for a test on paper.
    """
    imported: bool = False
    scores_only: bool = False
    """It was given on paper that is no longer at hand. Its lack of ink is no blank page."""
    cause: Cause | None = None
    reason: str = ""
    """Why it was repeated or could not be tested, in the examiner's words."""
    note: str = ""

    @property
    def drawing(self) -> Drawing:
        return Drawing(self.ink, self.stimulus)

    @property
    def drawing_s(self) -> float | None:
        """How long the patient had the page, pauses left out. None unless it was timed here."""
        if self.imported or self.finished_at is None:
            return None
        by_wall_ms = 1000 * (self.finished_at.timestamp() - self.started_at.timestamp())
        until_ms = by_wall_ms if self.finished_ms is None else self.finished_ms
        return (until_ms - sum(end - start for start, end in self.pauses_ms)) / 1000


class ClinicianScore(Frozen):
    """The clinician's points for one test, kept beside what the app suggested."""

    points: dict[str, float]
    suggested: dict[str, float] = Field(default_factory=dict)
    faults: tuple[str, ...] | None = None
    """The codes of the faults that the clinician confirmed; None if there was no checklist."""
    cleared: tuple[str, ...] = ()
    """Those of the reader's faults that the clinician was shown and rejected."""
    author: str
    reason: str = ""
    blind: bool = False
    """Entered before the model's result was shown."""
    at: datetime


class Conclusion(Frozen):
    """What the clinician makes of a visit. Any part may be left out."""

    impression: Impression | None = None
    impression_words: str = ""
    steps: tuple[NextStep, ...] = ()
    steps_words: str = ""
    withheld_because: str = ""
    """With a reason here, the model's estimate is in no output."""


class OutsideScore(Frozen):
    """The total of a test that was given separately."""

    test: OutsideTest
    total: float = Field(ge=0)
    maximum: float = Field(gt=0)
    version: str = ""
    day: date | None = None
    education_point: bool | None = None
    """For the MoCA: whether the total includes it. None where that was not recorded."""
    name: str = ""
    low_under: float | None = None
    """Like `name`, for a test that the app does not know."""

    @property
    def key(self) -> str:
        return self.name if self.test == "other" else self.test


class Signature(Frozen):
    by: str
    at: datetime
    account_uid: str = ""
    """Empty where the name was typed, before there were accounts."""


class Sealed(Frozen):
    """What was said of a version when it was signed."""

    findings_json: str
    pdf: bytes | None = None


class Move(Frozen):
    """Of a visit that was filed under the wrong patient."""

    first_uid: str
    """The patient for whom it was begun."""
    to_uid: str
    reason: str


class Visit(Frozen):
    """One version of a visit. Signing freezes it; an amendment is the next version."""

    id: int
    uid: str = Field(default_factory=new_uid)
    version: int = 1
    patient: Patient
    started_at: datetime
    examiner: str = ""
    battery: tuple[str, ...]
    attempts: tuple[Attempt, ...] = ()
    scores: dict[str, ClinicianScore] = Field(default_factory=dict)
    assessment: Assessment | None = None
    moca_total: int | None = Field(default=None, ge=0, le=30)
    """From a MoCA given separately and entered by the clinician; never a model's output."""
    outside_scores: tuple[OutsideScore, ...] = ()
    conclusion: Conclusion = Conclusion()
    note: str = ""
    amendment_reason: str = ""
    moved: Move | None = None
    signature: Signature | None = None

    def attempt(self, task: str) -> Attempt | None:
        """The attempt that counts for a test."""
        current = [a for a in self.attempts if a.task == task and a.status != "repeated"]
        return current[-1] if current else None

    def drawings(self) -> dict[str, Drawing]:
        """The finished drawings that count, by task."""
        finished = (a for a in self.attempts if a.status == "finished")
        return {a.task: a.drawing for a in finished if not (a.words or a.scores_only)}

    def outside(self) -> tuple[OutsideScore, ...]:
        """The outside scores, among them a MoCA of which only the total is known."""
        scores = self.outside_scores
        if self.moca_total is None or any(score.test == "moca" for score in scores):
            return scores
        return (OutsideScore(test="moca", total=self.moca_total, maximum=30), *scores)

    def not_grasped(self) -> tuple[str, ...]:
        """The tests that could not be given because the person did not understand them."""
        counted = (self.attempt(task) for task in self.battery)
        return tuple(a.task for a in counted if a and a.cause == "not_grasped")

    def remaining(self) -> tuple[str, ...]:
        """The battery's tests that are neither finished nor marked as not testable."""
        settled = {a.task for a in self.attempts if a.status in ("finished", "not_testable")}
        return tuple(task for task in self.battery if task not in settled)


class VisitSummary(Frozen):
    """What a list shows of a visit's newest version."""

    id: int
    version: int
    started_at: datetime
    examiner: str
    battery: tuple[str, ...]
    remaining: tuple[str, ...]
    signed: bool
    band: Band | None
    headline: Headline = ""
    """As signed; empty until then."""
    moved: str = ""
    """The reason, if it was moved from another patient."""


class PatientListing(Frozen):
    """A row of the patient list."""

    patient: Patient
    visit_count: int
    last_visit: VisitSummary | None


class AuditEntry(Frozen):
    id: int
    at: datetime
    user: str
    action: Action
    code: str
    patient_id: int | None
    visit_id: int | None
    patient: str
    """The name or record number as it is now; empty for nobody, and "Deleted patient 7" after."""
    what: str
    """The code in words."""
    tablet: str = ""
    """Where it happened, if on another tablet."""


class TrailCheck(Frozen):
    """Whether the audit trail is as it was written."""

    sound_entries: int
    """All of them, or those before the first fault."""
    fault: Literal["edit", "gap"] | None
    seal: str
    """The start of the newest entry's hash, which depends on every entry."""


class RestorePreview(Frozen):
    """What a backup holds, and what restoring it would lose."""

    made_at: datetime
    patients: int
    visits: int
    unreadable: bool = False
    """There are present records, but they are damaged or have another key, so nothing is known."""
    partly_read: bool = False
    """They are damaged, so more may be lost than is counted; but their audit trail is whole."""
    lost_patients: tuple[Patient, ...] = ()
    lost_visits: int = 0
    lost_signatures: int = 0
    changed_visits: int = 0
    changed_patients: int = 0
    deletions: int = 0
    withdrawals: int = 0
    """Of the backup's patients, how many have since been deleted, or withdrawn their consent."""


class Setting(Frozen):
    """A group of settings, stored under `key`, which never changes. Every field has a default."""

    key: ClassVar[str]


class Withdrawals(Setting):
    """Of consent, that a restore took out of shared records before the other tablets had heard."""

    key = "sharing_withdrawals"
    uids: tuple[str, ...] = ()


class Clinic(Setting):
    """The letterhead of reports."""

    key = "clinic"
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str = ""
    logo_png: bytes | None = None
    paper: Literal["A4", "Letter"] = "A4"
