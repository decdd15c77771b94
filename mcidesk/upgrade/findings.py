"""The findings of a version that the first release signed, with the values that it showed."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mcidesk.findings.derive import derive, in_context
from mcidesk.findings.values import Case, Findings, TaskFindings
from mcidesk.ink.kinematics import without_pauses
from mcidesk.records.models import Attempt, Clinic, Visit
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.measures.measure import measure
from mcidesk.tasks.measures.pen import pen_measures
from mcidesk.tasks.reading import Reading
from mcidesk.tasks.spec import Drawing, Kind, Measured
from mcidesk.upgrade.clock import measure_clock
from mcidesk.upgrade.cube import measure_cube
from mcidesk.upgrade.strays import without_strays
from mcidesk.upgrade.trail import measure_long_trail, measure_trail

_SHAPES: dict[Kind, Callable[[Drawing], Measured]] = {
    "clock": measure_clock,
    "cube": measure_cube,
    "trail": measure_trail,
    "long_trail": measure_long_trail,
}


def released_findings(
    visit: Visit, *, clinic: Clinic, earlier: Sequence[Case], previous: Case | None
) -> Findings:
    """Its signer was shown no concerns, so none are put over their name."""
    limited = tuple(_with_usual_limit(visit, attempt) for attempt in visit.attempts)
    visit = visit.model_copy(update={"attempts": limited})
    case = derive(visit, clinic=clinic, measure=_measure)
    as_signed = case.with_findings(
        tests={task: _as_shown(visit, test) for task, test in case.tests.items()},
        limits=tuple(limit for limit in case.findings.limits if limit not in case.findings.doubts),
        concerns=None,
        disagreement="",
        headline=case.screening.band if case.screening else "",
    )
    return in_context(as_signed, earlier, previous).findings


def _with_usual_limit(visit: Visit, attempt: Attempt) -> Attempt:
    """It held any time against the test's usual limit, unless another had been set."""
    if attempt.task not in visit.scores or "time_s" not in visit.scores[attempt.task].points:
        return attempt
    limit_s = attempt.time_limit_s or TASKS[attempt.task].time_limit_s
    return attempt.model_copy(update={"time_limit_s": limit_s})


def _measure(attempt: Attempt, reading: Reading) -> Measured:
    task = TASKS[attempt.task]
    task = replace(task, shape_measures=_SHAPES.get(task.kind))
    pauses_ms = attempt.pauses_ms
    measured = measure(task, attempt.drawing, pauses_ms, imported=attempt.imported, reading=reading)
    if not attempt.ink.strokes:
        return measured
    ink = without_pauses(attempt.ink, pauses_ms)
    pen = {each.key: each for each in pen_measures(ink, without_strays(ink), spread_ties=False)}
    measures = tuple(pen.get(each.key, each) for each in measured.measures)
    return measured.model_copy(update={"measures": measures})


def _as_shown(visit: Visit, test: TaskFindings) -> TaskFindings:
    """It queried no score, and printed the suggestions that had been saved with one."""
    score = visit.scores.get(test.task)
    saved = score.suggested if score and test.score.model_total is None else {}
    derived = {
        k: each.model_copy(update={"implausible": False}) for k, each in test.derived.items()
    }
    shown = {"suggested": saved or test.suggested, "derived": derived, "order": None}
    return test.model_copy(update=shown)
