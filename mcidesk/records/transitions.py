"""How an attempt may pass from one status to another.

A sitting applies these to what it shows, ahead of the disk, and the store to what it keeps.

    drawing ─▶ finished ─▶ not_testable ─▶ repeated      Any step may be skipped; none is undone.
"""

from datetime import datetime

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink
from mcidesk.language import tr
from mcidesk.records.models import Attempt, Cause, Uptime, Visit
from mcidesk.tasks.spec import Drawing

NO_PAGE = Drawing(Ink((), (297.0, 210.0)))
"""For the attempt that records a test which was never begun."""


def require_untried(visit: Visit, task: str) -> None:
    if visit.attempt(task):
        raise Refusal(tr("This test has an attempt already. Repeat it to draw again."))


def attempt_to_repeat(visit: Visit, task: str) -> Attempt:
    if not (attempt := visit.attempt(task)):
        raise Refusal(tr("This test has no attempt to repeat."))
    return attempt


def finished(
    attempt: Attempt, at: datetime, uptime: Uptime | None = None, ms: float | None = None
) -> Attempt:
    """With or without ink: a page left blank is a result."""
    if attempt.status != "drawing":
        raise Refusal(tr("This attempt has ended already."))
    return _ended(attempt, at, status="finished", finished_uptime=uptime, finished_ms=ms)


def not_testable(attempt: Attempt, at: datetime, cause: Cause, reason: str) -> Attempt:
    return _ended(attempt, at, status="not_testable", cause=cause, reason=reason.strip())


def repeated(attempt: Attempt, at: datetime, reason: str) -> Attempt:
    if not reason.strip():
        raise Refusal(tr("Please give a reason."))
    reasons = "; ".join(filter(None, [attempt.reason, reason.strip()]))
    return _ended(attempt, at, status="repeated", reason=reasons)


def _ended(attempt: Attempt, at: datetime, **changes: object) -> Attempt:
    return attempt.model_copy(update={"finished_at": attempt.finished_at or at, **changes})
