"""How a site gives its tests, and from that, which test is due when."""

from pydantic import Field, NonNegativeInt

from mcidesk.records.models import Setting, Visit
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.practice import PRACTICE
from mcidesk.tasks.words import LEARNING, RECALL
from mcidesk.workflow.clocks import Elapsed, Moment, elapsed


class Protocol(Setting):
    key = "protocol"
    pen_practice: bool = True
    trail_practice: bool = True
    point_before_go: bool = True
    """Show a timed page with the clock stopped, until its start and end have been pointed out."""
    rotate_trails: bool = False
    """Give Trails A and B in another form at each of a patient's visits."""
    write_in_full: bool = False
    """Show what the patient is otherwise to hold in mind, which is the clock's time."""
    conceal_recalls: bool = True
    """Keep the names of recalls off a screen that the patient shares, until they are due."""
    delays_s: dict[str, NonNegativeInt] = Field(default_factory=dict)
    time_limits_s: dict[str, NonNegativeInt] = Field(default_factory=dict)
    """By task, where they differ from the task's own. A limit of 0 is no limit."""

    def delay_s(self, task: str) -> int:
        return self.delays_s.get(task, TASKS[task].delay_s)

    def time_limit_s(self, task: str) -> int:
        return self.time_limits_s.get(task, TASKS[task].time_limit_s or 0)


def steps(visit: Visit, protocol: Protocol) -> list[str]:
    """The battery, with the words to learn and each practice, if begun or still of use."""
    begun = {attempt.task for attempt in visit.attempts if not attempt.imported}
    pen_is_new = protocol.pen_practice and not begun
    order = [PRACTICE.id] if pen_is_new or PRACTICE.id in begun else []
    if LEARNING.id in begun or (RECALL.id in visit.battery and not visit.attempt(RECALL.id)):
        order.append(LEARNING.id)
    for task in visit.battery:
        untried = task not in begun and visit.attempt(task) is None
        practice = TASKS[task].practice
        if practice and (practice in begun or (protocol.trail_practice and untried)):
            order.append(practice)
        order.append(task)
    return order


def since_copy(visit: Visit, task: str, now: Moment) -> Elapsed:
    """For a recall, the time since its copy ended: unknown if that was on paper, or is not done."""
    copy = visit.attempt(TASKS[task].recall_of or "")
    if copy is None or copy.status != "finished" or copy.imported or copy.finished_at is None:
        return Elapsed(None)
    return elapsed(Moment(copy.finished_at, copy.finished_uptime), now)


def wait_s(visit: Visit, task: str, protocol: Protocol, now: Moment) -> float:
    """Until a test is due: 0 for all but a recall whose delay is still running."""
    elapsed_s = since_copy(visit, task, now).s
    if elapsed_s is None or visit.attempt(task):
        return 0.0
    return max(0.0, protocol.delay_s(task) - elapsed_s)
