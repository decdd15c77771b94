"""The one function that works out a visit's findings."""

from collections.abc import Callable, Iterator, Sequence
from typing import get_args

import numpy as np
from dateutil.relativedelta import relativedelta

from mcidesk.findings.alterations import alterations
from mcidesk.findings.change import compare
from mcidesk.findings.concerns import concerns, disagreement, headline
from mcidesk.findings.figure_order import Outlines, figure_order
from mcidesk.findings.limits import limits
from mcidesk.findings.norms import Norms
from mcidesk.findings.rules import Rules
from mcidesk.findings.values import Case, Findings, NamedFault, Standing, TaskFindings, Verdict
from mcidesk.records.models import Attempt, Clinic, ClinicianScore, Visit
from mcidesk.scoring.results import Assessment
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import FAULTS, checklist
from mcidesk.tasks.reading import Fault, Reading, Weight
from mcidesk.tasks.spec import Mark, Measured, Score, Task

Measurer = Callable[[Attempt, Reading], Measured]


def measure_attempt(attempt: Attempt, reading: Reading) -> Measured:
    from mcidesk.tasks.measures.measure import measure  # keeps OpenCV out of start-up

    task, pauses_ms = TASKS[attempt.task], attempt.pauses_ms
    return measure(task, attempt.drawing, pauses_ms, imported=attempt.imported, reading=reading)


def derive(
    visit: Visit,
    *,
    clinic: Clinic | None = None,
    rules: Rules | None = None,
    norms: Norms | None = None,
    earlier: Sequence[Case] = (),
    previous: Case | None = None,
    measure: Measurer = measure_attempt,
) -> Case:
    """`earlier` are the patient's visits before this one, and `previous` the version it amends.

    A visit that was read without its strokes has no pen measures, and is otherwise the same.
    """
    rules, norms, born = rules or Rules(), norms or Norms(), visit.patient.birth_date
    age_years = relativedelta(visit.started_at.date(), born).years if born else None
    given = dict.fromkeys([*visit.battery, *(attempt.task for attempt in visit.attempts)])
    tasks = [TASKS[task] for task in given if task in TASKS and TASKS[task].scored]
    scores = {task.id: _score(visit, task) for task in tasks}
    tests = {
        task.id: _test(visit, task, scores, measure).model_copy(
            update={"percentile": norms.place(visit, age_years, task.id, scores[task.id])}
        )
        for task in tasks
    }
    withheld = "withheld" if visit.conclusion.withheld_because else "shown"
    findings = Findings(
        letterhead=clinic or Clinic(),
        age_years=age_years,
        tests=tests,
        limits=tuple(limits(visit, tests)),
        concerns=tuple(concerns(visit, tests, rules)),
        estimate=withheld if rules.show_estimate else "off",
        base_rate=rules.base_rate,
    )
    case = Case(visit, findings)
    case = case.with_findings(disagreement=disagreement(case), headline=headline(case))
    return in_context(case, earlier, previous)


def in_context(alone: Case, earlier: Sequence[Case], previous: Case | None) -> Case:
    return alone.with_findings(
        change=compare([*earlier, alone] if earlier else []),
        alterations=tuple(alterations(previous, alone)) if previous else (),
    )


def _score(visit: Visit, task: Task) -> Score:
    """A test that could not be given has no points, even if it once had."""
    attempt, given = visit.attempt(task.id), visit.scores.get(task.id)
    untestable = attempt is not None and attempt.status == "not_testable"
    score = Score.of(task.rubric, given.points if given and not untestable else {})
    figure = visit.assessment.rocf.get(task.id) if visit.assessment else None
    return score.model_copy(
        update={
            "model_total": figure.total if figure else None,
            "cut_off_s": attempt and _cut_off_s(task, attempt, score.time_s),
        }
    )


def _cut_off_s(task: Task, attempt: Attempt, time_s: float | None) -> int | None:
    limit_s = attempt.time_limit_s
    if limit_s is None:
        # On paper the limit is unknown, but a test that was cut off is recorded at the usual one.
        return task.time_limit_s if time_s == task.time_limit_s else None
    if time_s is None and attempt.status == "finished":
        time_s = round(attempt.drawing_s or 0)
    return limit_s if limit_s and (time_s or 0) >= limit_s else None


def _test(visit: Visit, task: Task, scores: dict[str, Score], measure: Measurer) -> TaskFindings:
    attempt, assessment = visit.attempt(task.id), visit.assessment or Assessment()
    reading, figure = assessment.readings.get(task.id, Reading()), assessment.rocf.get(task.id)
    finished = attempt if attempt and attempt.status == "finished" else None
    measured = measure(finished, reading) if finished else Measured()
    suggested = dict(measured.suggested)
    if finished and any(fault.code == "blank" for fault in reading.faults):
        suggested |= {item.key: min(item.choices) for item in task.rubric if item.choices}
    read = finished and task.id in assessment.readings and checklist(task.kind)
    elements = {task.rubric[e.number - 1].key: e for e in figure.elements} if figure else {}
    suggested |= {key: e.suggestion for key, e in elements.items() if e.suggestion is not None}
    points = suggested | scores[task.id].points
    drawn = {e.number: e.lines_mm for key, e in elements.items() if points.get(key)}
    order = None
    if drawn and finished and not finished.imported and finished.ink.source != "paper":
        order = figure_order(reading.drawing_in(finished.ink), drawn, copied=not task.recall_of)
    derived = {each.key: each.derive(scores) for each in task.derivations}
    return TaskFindings(
        task=task.id,
        standing=_standing(attempt),
        score=scores[task.id],
        suggested=suggested,
        undecided=tuple(item.key for item in task.rubric if read and item.key not in suggested),
        deductions={key: each.reason for key, each in elements.items() if each.reason},
        doubtful=tuple(key for key, each in elements.items() if each.doubtful),
        order=order,
        derived={key: value for key, value in derived.items() if value},
        faults=_faults(reading, visit.scores.get(task.id)) if finished else (),
        measures=measured.measures,
        marks=(*measured.marks, *_element_numbers(drawn)),
        ignored=reading.ignored,
        turned_deg=figure.turned_deg if figure else _turn_deg(task, attempt, reading),
        delay_s=attempt and attempt.delay_s,
        form=_form(task, finished) if finished else "",
    )


def _form(task: Task, attempt: Attempt) -> str:
    return attempt.words.form if attempt.words else task.form_of(attempt.stimulus)


def _turn_deg(task: Task, attempt: Attempt | None, reading: Reading) -> int:
    """Only a page that was scanned sideways is put right: a tilt is the patient's own."""
    scanned = attempt is not None and attempt.imported and task.has_top
    return round(reading.turned_deg / 90) % 4 * 90 if scanned else 0


def _standing(attempt: Attempt | None) -> Standing:
    if attempt is None:
        return "not_given"
    if attempt.status == "finished":
        return "imported" if attempt.imported else "drawn"
    return "not_testable" if attempt.status == "not_testable" else "not_finished"


def _faults(reading: Reading, score: ClinicianScore | None) -> tuple[NamedFault, ...]:
    """A fault of the reader's that the clinician was never shown stays the reader's."""
    ticked, cleared = (score.faults or (), score.cleared) if score else ((), ())
    verdicts: dict[str, Verdict] = dict.fromkeys(cleared, "cleared")
    verdicts |= dict.fromkeys(ticked, "confirmed")
    named = [NamedFault(fault=f, verdict=verdicts.get(f.code, "read")) for f in reading.faults]
    read = {fault.code for fault in reading.faults}
    named += [NamedFault(fault=Fault(code=c), verdict="added") for c in ticked if c not in read]
    return tuple(sorted(named, key=lambda n: -get_args(Weight).index(FAULTS[n.fault.code].weight)))


def _element_numbers(drawn: Outlines) -> Iterator[Mark]:
    """A number on each element that was drawn, and never a line, which could pass for ink."""
    for number, outline in drawn.items():
        if lines := [line for line in outline if len(line) > 1]:
            # Off the middle, where several elements cross.
            x, y = np.average(lines[len(lines) // 2][:2], axis=0, weights=(0.3, 0.7)).round(2)
            yield Mark(points_mm=((x, y),), tone="guide", label=str(number))
