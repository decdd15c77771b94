"""One patient's results across visits, and what makes them less than comparable."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from mcidesk.findings.values import Case, Change, Compared, Series, Unlike
from mcidesk.tasks.catalog import TASKS

_BEST_MOCA = 30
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


def compare(cases: Sequence[Case]) -> Change:
    """Every result that at least one of the visits has. They are given oldest first."""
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
        series=tuple(s for s in _series(cases) if any(value is not None for value in s.values)),
        unlike=tuple(
            code for code, of in _SETTINGS.items() if len(set(filter(None, map(of, cases)))) > 1
        ),
    )


def _series(cases: Sequence[Case]) -> Iterator[Series]:
    chances = [case.screening and case.screening.probability for case in cases]
    yield Series(of="screening", maximum=1, values=chances)
    for task in TASKS:
        scores = [case.tests[task].score if task in case.tests else None for case in cases]
        # Totals on different scales, or from different scorers, never share a line: the step
        # between them would be read as a change in the person.
        for top in dict.fromkeys(score.maximum for score in scores if score):
            alike = [score if score and score.maximum == top else None for score in scores]
            yield Series(of="total", task=task, maximum=top, values=[s and s.total for s in alike])
            if any(s and s.total is None and s.model_total is not None for s in alike):
                estimates = [score and score.model_total for score in alike]
                yield Series(of="model_total", task=task, maximum=top, values=estimates)
        yield Series(of="time", task=task, maximum=None, values=[s and s.time_s for s in scores])
    yield Series(of="moca", maximum=_BEST_MOCA, values=[c.visit.moca_total for c in cases])
