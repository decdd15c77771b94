"""The limits on a visit's validity."""

from collections.abc import Iterator, Mapping

from mcidesk.findings.values import Limit, LimitCode, TaskFindings
from mcidesk.records.models import Attempt, Patient, Visit
from mcidesk.tasks.catalog import TASKS

_FEW_SCHOOL_YEARS = 6
_QUICKEST_S = 8
"""Nobody joins 25 targets in less."""


def limits(visit: Visit, tests: Mapping[str, TaskFindings]) -> Iterator[Limit]:
    yield from _of_person(visit.patient)
    for task, test in tests.items():
        attempt = visit.attempt(task)
        # One import in place of another is a better crop or the right file, not a second try.
        yield from (
            Limit(code="repeated", task=task, reason=earlier.reason)
            for earlier in visit.attempts
            if (earlier.task, earlier.status) == (task, "repeated")
            and not (earlier.imported and test.standing == "imported")
        )
        yield from _of_attempt(attempt, test) if attempt else [Limit(code="not_given", task=task)]
        for key, derived in test.derived.items():
            if derived.implausible:
                yield Limit(code="implausible", task=task, detail=key, numbers=(derived.value,))
        if (time_s := test.score.time_s) is not None and time_s < _QUICKEST_S:
            yield Limit(code="implausible", task=task, numbers=(time_s,))
    for task, reason in visit.assessment.declined.items() if visit.assessment else ():
        yield Limit(code="declined", task=task, reason=reason)


def _of_person(patient: Patient) -> Iterator[Limit]:
    years = patient.education_years
    unschooled = ["little_schooling"] if years is not None and years < _FEW_SCHOOL_YEARS else []
    for confound in dict.fromkeys([*patient.confounds, *unschooled]):
        yield Limit(code="confound", detail=confound)


def _of_attempt(attempt: Attempt, test: TaskFindings) -> Iterator[Limit]:
    task = attempt.task
    if attempt.status != "finished":
        yield Limit(
            code=test.standing, task=task, detail=attempt.cause or "", reason=attempt.reason
        )
        return
    holds: dict[LimitCode, object] = {
        "stopped": test.score.cut_off_s and test.score.time_s is None,
        "paused": attempt.pauses_ms,
        "mouse": attempt.ink.source == "mouse",
        "imported": attempt.imported,
    }
    yield from (Limit(code=code, task=task) for code, held in holds.items() if held)
    yield from (Limit(code=event, task=task) for event in attempt.time_events)
    planned_s = TASKS[task].delay_s if attempt.planned_delay_s is None else attempt.planned_delay_s
    if attempt.delay_s is not None and not TASKS[task].is_on_time(attempt.delay_s, planned_s):
        yield Limit(code="delay", task=task, numbers=(attempt.delay_s, planned_s))
