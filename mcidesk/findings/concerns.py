"""What raises a concern, and how the estimate stands beside the concerns."""

from collections.abc import Iterator, Mapping

from mcidesk.findings.rules import PERCENTILE, Rules
from mcidesk.findings.values import Case, Concern, Disagreement, TaskFindings
from mcidesk.records.models import Headline, OutsideScore, Patient, Visit
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import FAULTS

_MOST_YEARS_FOR_THE_POINT = 12


def concerns(visit: Visit, tests: Mapping[str, TaskFindings], rules: Rules) -> Iterator[Concern]:
    """One at most for a test: by the first rule that holds, and on a clinician's word if any."""
    cut_offs = rules.in_force()
    for task, test in tests.items():
        domain = TASKS[task].domain
        if task in visit.not_grasped() and rules.not_grasped:
            yield Concern(domain=domain, rule="not_grasped", task=task)
        if test.standing in ("drawn", "imported"):
            found = (*_of_faults(test, rules), *_of_score(test, cut_offs))
            yield from sorted(found, key=lambda concern: concern.by_model)[:1]
    for score in visit.outside():
        cut_off = cut_offs.get(score.test, score.low_under)
        if cut_off and (total := _adjusted(score, visit.patient)) < cut_off:
            yield Concern(
                domain="general", rule="outside", key=score.key, value=total, cut_off=cut_off
            )


def _of_faults(test: TaskFindings, rules: Rules) -> Iterator[Concern]:
    failing = ("gross", "clear") if rules.clear_faults else ("gross",)
    domain = TASKS[test.task].domain
    for each in test.standing_faults:
        if FAULTS[code := each.fault.code].weight in failing:
            by_model = each.verdict == "read"
            yield Concern(domain=domain, rule="fault", task=test.task, key=code, by_model=by_model)


def _of_score(test: TaskFindings, cut_offs: Mapping[str, float]) -> Iterator[Concern]:
    task, score, placed = TASKS[test.task], test.score, test.percentile

    def concern(rule: str, value: float, key: str = "", by_model: bool = False) -> Concern:
        return Concern(
            domain=task.domain,
            rule=rule,
            task=task.id,
            key=key,
            value=value,
            cut_off=cut_offs[key or task.id],
            by_model=by_model,
        )

    cut_off, lowest = cut_offs[task.id], cut_offs[PERCENTILE]
    # Norms take the place of the plain cut-off, unless the table stops short of the rule.
    if placed and placed.rank and lowest and not (placed.bound == "under" and placed.rank > lowest):
        if placed.rank < lowest or placed.bound == "under":
            yield concern("percentile", placed.rank, PERCENTILE)
    elif score.maximum:
        total = score.model_total if score.total is None else score.total
        # A fault that says nothing of impairment, such as ticks for numerals, may cost a point.
        weights = [FAULTS[each.fault.code].weight for each in test.standing_faults]
        excused = len(weights) if set(weights) == {"note"} else 0
        if total is not None and round(total + excused, 1) < cut_off:
            yield concern("total", total, by_model=score.total is None)
    elif cut_off:
        timed = (test.suggested.get(item.key) for item in score.rubric if item.unit == "seconds")
        time_s = score.time_s or score.cut_off_s or next(timed, None)
        if score.cut_off_s:
            yield concern("stopped", score.cut_off_s)
        elif time_s and time_s > cut_off:
            yield concern("time", time_s, by_model=not score.time_s)
    for key, derived in test.derived.items():
        if cut_offs.get(key) and derived.value is not None and derived.value < cut_offs[key]:
            yield concern("derived", derived.value, key, derived.by_model)


def _adjusted(score: OutsideScore, patient: Patient) -> float:
    """The MoCA's cut-off is for a total that includes the education point."""
    years = patient.education_years
    due = years is not None and years <= _MOST_YEARS_FOR_THE_POINT
    return score.total + (due and score.education_point is False)


def disagreement(case: Case) -> Disagreement:
    band = case.screening and case.screening.band
    if band == "low" and case.worrying:
        return "outweighed"
    if band == "elevated" and case.visit.conclusion.impression == "none_found":
        return "overruled"
    return "unsupported" if band == "elevated" and not case.worrying else ""


def headline(case: Case) -> Headline:
    band = case.screening and case.screening.band
    if band != "elevated" and case.worrying:
        return "concern"
    if band != "elevated" and case.visit.conclusion.impression in (
        "uncertain",
        "not_interpretable",
    ):
        return "indeterminate"
    return band or ""
