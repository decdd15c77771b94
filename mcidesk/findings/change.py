"""One patient's results across visits, and whether each has moved by more than its error."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from math import hypot
from typing import NamedTuple

from mcidesk.findings.norms import layout_of
from mcidesk.findings.values import Case, Change, Compared, Series, Shift, Unlike
from mcidesk.scoring.wording import percent
from mcidesk.tasks.catalog import TASKS

_SETTINGS: dict[Unlike, Callable[[Case], Hashable]] = {
    "screening_model": lambda c: (s := c.screening) and (s.model.name, s.model.version),
    "drawings_used": lambda c: (s := c.screening) and frozenset(s.weights),
    "figure_model": lambda c: frozenset(
        (each.model.name, each.model.version) for each in c.assessment.rocf.values()
    ),
    "device": lambda c: frozenset(
        (each.ink.source, each.ink.device) for each in c.visit.drawings().values()
    ),
}
_AS_SHOWN: dict[str, Callable[[float], object]] = {
    "screening": percent,
    "model_total": round,
    "time": round,
}


class _Point(NamedTuple):
    value: float | None = None
    error: float | None = None
    """Of one score, such that two scores' errors add in squares to a 90% range for their gap."""
    basis: Hashable = None
    """Two results are comparable only on the same one."""
    not_grasped: bool = False


def compare(cases: Sequence[Case]) -> Change:
    """Every result that at least one of the visits has. They are given oldest first."""
    unlike = [code for code, of in _SETTINGS.items() if len(set(filter(None, map(of, cases)))) > 1]
    forms = (
        {layout_of(case.visit, task) for case in cases if task in case.visit.drawings()}
        for task in TASKS
    )
    return Change(
        visits=tuple(
            Compared(
                visit_id=visit.id,
                version=visit.version,
                started_at=visit.started_at,
                signed=visit.signature is not None,
            )
            for visit in (case.visit for case in cases)
        ),
        series=tuple(s for s in _every_series(cases) if any(v is not None for v in s.values)),
        unlike=(*unlike, *(["form"] if any(len(used) > 1 for used in forms) else [])),
    )


def _every_series(cases: Sequence[Case]) -> Iterator[Series]:
    for task in TASKS:
        scores = [case.tests[task].score for case in cases if task in case.tests]
        # Totals on different scales, or from different scorers, never share a line: the step
        # between them would be read as a change in the person.
        for top in dict.fromkeys(score.maximum for score in scores):
            given = [_given(case, task, top) for case in cases]
            yield _series(given, of="total" if top else "time", task=task, maximum=top or None)
            if any(s.total is None and s.model_total is not None for s in scores):
                estimated = [_estimated(case, task) for case in cases]
                yield _series(estimated, of="model_total", task=task, maximum=top)
    outside = [{(s.key, s.maximum): s for s in case.visit.outside()} for case in cases]
    for key, top in dict.fromkeys(scale for scores in outside for scale in scores):
        found = (scores.get((key, top)) for scores in outside)
        points = [_Point(s.total, basis=s.education_point) if s else _Point() for s in found]
        yield _series(points, of="outside", key=key, maximum=top)
    # An estimate that is not to be shown, or not to reassure, must not come back as a trend.
    if cases and (last := cases[-1].findings).estimate == "shown" and last.headline != "concern":
        chances = [
            _Point(s.probability, basis=(s.model, frozenset(s.weights), s.prevalence))
            if (s := case.screening)
            else _Point()
            for case in cases
        ]
        yield _series(chances, of="screening", maximum=1)


def _given(case: Case, task: str, top: float) -> _Point:
    test = case.tests.get(task)
    if test is None or test.score.maximum != top:
        return _Point()
    score, placed = test.score, test.percentile
    value = score.total if top else score.time_s or score.cut_off_s
    error = placed.error / 2**0.5 if placed and placed.error else None
    return _Point(value, error, not_grasped=task in case.visit.not_grasped())


def _estimated(case: Case, task: str) -> _Point:
    if (figure := case.assessment.rocf.get(task)) is None:
        return _Point()
    return _Point(figure.total, (figure.interval[1] - figure.interval[0]) / 2, figure.model)


def _series(points: Sequence[_Point], **about: object) -> Series:
    """The latest result is held against the one before it, and against the first."""
    series = Series(values=[point.value for point in points], **about)
    places = [n for n, point in enumerate(points) if point.value is not None or point.not_grasped]
    known = [n for n in places[:-1] if points[n].value is not None]
    shifts = tuple(
        Shift(since=n, to=places[-1], kind=_kind(series, points[n], points[places[-1]]))
        for n in dict.fromkeys(known[-1:] + known[:1])
    )
    return series.model_copy(update={"shifts": shifts})


def _kind(series: Series, was: _Point, now: _Point) -> str:
    if now.value is None or was.value is None:
        return "not_grasped"
    if None not in (was.basis, now.basis) and was.basis != now.basis:
        return "unlike"
    shown = _AS_SHOWN.get(series.of, float)
    if shown(was.value) == shown(now.value):
        return "same"
    better = (now.value > was.value) == series.higher_is_better
    if was.error is None or now.error is None:
        return "better" if better else "worse"
    if abs(now.value - was.value) <= hypot(was.error, now.error):
        return "within_error"
    return "improved" if better else "declined"
