"""Scanned pages, sorted by visit and waiting for a person to confirm them."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records.models import Patient, Visit
from mcidesk.tasks.catalog import TASKS
from mcidesk.workflow.proposals import Proposal


@dataclass(eq=False)
class Lot:
    """All that is to go into one visit."""

    patient: Patient
    day: date
    visit: Visit | None = None
    """None if it is to be a new one."""
    proposals: list[Proposal] = field(default_factory=list)
    scores: dict[str, dict[str, float]] = field(default_factory=dict)
    """By test, the points that a spreadsheet gives."""
    moca_total: int | None = None
    wanted: bool = True

    def add(self, proposal: Proposal) -> None:
        """Which of two pages for one test is the right one is never guessed."""
        self.proposals.append(proposal)
        alike = [each for each in self.proposals if each.task and each.task == proposal.task]
        earlier = self.visit and self.visit.attempt(proposal.task)
        if len(alike) > 1:
            for each in alike:
                each.question(tr("there is more than one page for this test"))
        elif earlier and not earlier.scores_only:
            proposal.question(tr("the visit has this test already, which this would replace"))

    @property
    def chosen(self) -> list[Proposal]:
        return [each for each in self.proposals if self.wanted and each.wanted and each.task]

    @property
    def is_empty(self) -> bool:
        return not (self.chosen or (self.wanted and (self.scores or self.moca_total is not None)))

    @property
    def missing(self) -> list[str]:
        """The visit's tests that still have no page."""
        have = {each.task for each in self.proposals} | self.scores.keys()
        remaining = self.visit.remaining() if self.visit else ()
        return [task for task in remaining if task not in have and TASKS[task].drawn]

    @property
    def needs_a_look(self) -> bool:
        return bool(self.missing) or any(each.doubt for each in self.proposals)

    def check(self) -> None:
        for task, count in Counter(each.task for each in self.chosen).items():
            if count > 1:
                raise Refusal(tr("Tick only one page for {test}.", test=tr(TASKS[task].title)))


@dataclass(frozen=True)
class Stray:
    """A page, a file or a row that goes into no visit."""

    where: str
    why: str
    picture_png: bytes = b""


@dataclass(eq=False)
class Pile:
    lots: list[Lot] = field(default_factory=list)
    strays: list[Stray] = field(default_factory=list)
    passed_over: int = 0
    """Practices, the examiner's pages and blank backs."""
    notes: list[str] = field(default_factory=list)
