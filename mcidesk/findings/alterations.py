"""What an amendment changed."""

from collections.abc import Iterator

from mcidesk.findings.values import Alteration, Case
from mcidesk.records.models import OutsideScore

_VISIT_FIELDS = ("started_at", "examiner", "note", "conclusion")
_PATIENT_FIELDS = (
    "name",
    "record_number",
    "birth_date",
    "education_years",
    "sex",
    "language",
    "hand",
    "confounds",
)


def alterations(before: Case, after: Case) -> Iterator[Alteration]:
    """Of the details of a patient or a visit, only the name of the field is kept."""
    was, now = _results(before), _results(after)
    if after.findings.estimate != "shown":  # or it would be given away as what it was before
        was = {name: value for name, value in was.items() if name[:2] != ("estimate", "")}
    for of, task, key in now | was:
        if (old := was.get((of, task, key))) != (new := now.get((of, task, key))):
            yield Alteration(of=of, task=task, key=key, before=old, after=new)
    for task in after.tests:
        first, second = before.visit.attempt(task), after.visit.attempt(task)
        if first and second and first.id != second.id:
            yield Alteration(of="drawing", task=task)
    if _but_a_bare_moca(before) != _but_a_bare_moca(after):
        yield Alteration(of="visit", key="outside_scores")
    for of, fields, earlier, later in (
        ("visit", _VISIT_FIELDS, before.visit, after.visit),
        ("patient", _PATIENT_FIELDS, before.visit.patient, after.visit.patient),
    ):
        changed = (name for name in fields if getattr(earlier, name) != getattr(later, name))
        yield from (Alteration(of=of, key=name) for name in changed)


def _but_a_bare_moca(case: Case) -> list[OutsideScore]:
    """A change in the MoCA's total has a line of its own."""
    return [score for score in case.visit.outside() if score.test != "moca" or score.day]


def _results(case: Case) -> dict[tuple[str, str, str], float | str | None]:
    """By what each is, its task and its key."""
    results: dict[tuple[str, str, str], float | str | None] = {}
    if screening := case.screening:
        results["estimate", "", "band"] = "outweighed" if case.outweighed else screening.band
        results["estimate", "", "probability"] = screening.probability
    for task, test in case.tests.items():
        results["standing", task, ""] = test.standing
        results |= {("points", task, key): given for key, given in test.score.points.items()}
        results |= {("fault", task, each.fault.code): each.verdict for each in test.faults}
        results["estimate", task, "total"] = test.score.model_total
    return results | {("moca", "", ""): case.visit.moca_total}
