"""Visits that were begun and still have a test to give."""

import math
from dataclasses import dataclass

from mcidesk.language import tr
from mcidesk.records.models import Visit
from mcidesk.records.store import Store
from mcidesk.tasks.catalog import TASKS
from mcidesk.workflow import clocks, protocol
from mcidesk.workflow.protocol import Protocol

_SAME_SITTING_S = 6 * 3600
"""After this long a recall that was never given is an unfinished visit, not someone waiting."""


@dataclass(frozen=True)
class Waiting:
    visit: Visit
    due_in_s: float | None
    """For a recall of today's copy; negative once it is overdue."""

    @property
    def is_timed(self) -> bool:
        return self.due_in_s is not None

    @property
    def is_due(self) -> bool:
        return self.due_in_s is not None and self.due_in_s <= 0

    @property
    def when(self) -> str:
        if self.due_in_s is None:
            return ""
        if self.due_in_s > 0:
            return tr("in {n} min", n=math.ceil(self.due_in_s / 60))
        late_min = int(-self.due_in_s // 60)
        return tr("{n} min late", n=late_min) if late_min else tr("due now")


def waiting_visits(store: Store) -> list[Waiting]:
    """Recalls by when they are due, then the others, newest first."""
    found = [each for visit in store.visits.under_way() if (each := waiting(store, visit))]
    return sorted(found, key=lambda each: math.inf if each.due_in_s is None else each.due_in_s)


def waiting(store: Store, visit: Visit) -> Waiting | None:
    if visit.signature or not visit.remaining():
        return None
    rules, now = store.settings.get(Protocol), clocks.moment(store.now())
    task = min(visit.remaining(), key=lambda task: protocol.wait_s(visit, task, rules, now))
    since_s = protocol.since_copy(visit, task, now).s
    if since_s is None or since_s > _SAME_SITTING_S or visit.attempt(task):
        return Waiting(visit, None)
    return Waiting(visit, rules.delay_s(task) - since_s)


def hidden_until_recalled(visit: Visit) -> set[str]:
    """The drawings that would prompt a patient who still has a recall to come."""
    pending = set() if visit.signature else {TASKS[task].recall_of for task in visit.remaining()}
    copies = {task for task in pending if task}
    return copies | {task.id for task in TASKS.values() if task.recall_of in copies}
