"""A case without whatever could name the patient, on the page or off it."""

from collections.abc import Collection
from dataclasses import replace
from typing import TypeVar

from mcidesk.findings.values import Case
from mcidesk.frozen import Frozen
from mcidesk.ink.strokes import Ink
from mcidesk.records.models import Clinic, Visit
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import WRITING

Value = TypeVar("Value", bound=Frozen)


def drawings_only(visit: Visit, tasks: Collection[str]) -> dict[str, Ink]:
    """By task, each finished drawing without the other ink on its page, such as a name.

    One that cannot be parted from its writing, or that no reader can check, is left out.
    """
    from mcidesk.scoring.shipped import reading_of  # keeps the models out of start-up

    stored = visit.assessment.readings if visit.assessment else {}
    inks = {}
    for task, drawing in visit.drawings().items():
        reading = task in tasks and (stored.get(task) or reading_of(TASKS[task].kind, drawing))
        if reading and not any(fault.code in WRITING for fault in reading.faults):
            inks[task] = TASKS[task].cleared(reading.drawing_in(drawing.ink))
    return inks


def anonymous(case: Case) -> Case:
    """Anything that a person typed may hold a name, and a refusal may quote a file's.

    Dates are still there: it is for whoever renders the case to leave them out.
    """
    visit, findings = case.visit, case.findings
    inks = drawings_only(visit, case.tests)
    attempts = tuple(
        _with(a, reason="", note="", ink=inks.get(a.task) or replace(a.ink, strokes=()))
        for a in visit.attempts
    )
    visit = _with(
        visit,
        patient=_with(visit.patient, name="", record_number=""),
        attempts=attempts,
        scores={task: _with(score, author="", reason="") for task, score in visit.scores.items()},
        signature=visit.signature and _with(visit.signature, by=""),
        assessment=visit.assessment
        and _with(visit.assessment, declined=dict.fromkeys(visit.assessment.declined, "")),
        examiner="",
        note="",
        amendment_reason="",
        conclusion=_with(
            visit.conclusion, impression_words="", steps_words="", withheld_because=""
        ),
        outside_scores=tuple(_with(s, version="", day=None) for s in visit.outside_scores),
    )
    findings = _with(
        findings,
        letterhead=Clinic(paper=findings.letterhead.paper),
        tests={
            task: _with(
                test, ignored=(), percentile=test.percentile and _with(test.percentile, source="")
            )
            for task, test in findings.tests.items()
        },
        limits=tuple(_with(limit, reason="") for limit in findings.limits),
    )
    withheld = frozenset(visit.drawings().keys() - inks.keys())
    return replace(case, visit=visit, findings=findings, withheld=withheld)


def _with(value: Value, **changes: object) -> Value:
    return value.model_copy(update=changes)
