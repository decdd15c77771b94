"""A table with one row for each visit. Its columns are the same whatever the battery."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import BinaryIO, Literal, get_args

from mcidesk.findings.values import Case, Standing, Status, TaskFindings, Verdict
from mcidesk.records.models import Cause
from mcidesk.reports import summary
from mcidesk.reports.conclusion import DOMAINS, IMPRESSIONS, concern_texts
from mcidesk.reports.ids import lasting_id
from mcidesk.reports.note import fault_lines, model_text
from mcidesk.reports.spreadsheet import Cell, identifier, write_csv
from mcidesk.scoring.results import Band, Screening
from mcidesk.tasks.catalog import SCREEN, TASKS
from mcidesk.tasks.faults import checklist
from mcidesk.tasks.spec import Derivation, Domain, RubricItem, Score, Task


@dataclass(frozen=True)
class Column:
    name: str
    label: str
    value: Callable[[Case], Cell]
    kind: Literal["text", "notes", "integer", "number", "date", "yesno"] = "text"
    choices: Mapping[str, str] = field(default_factory=dict)
    """Labels by code, where only those codes occur."""
    bounds: tuple[float, float] | None = None
    identifies: bool = False
    is_id: bool = False
    """Text that may look like a number, and that a spreadsheet must leave as it is."""


def write_visits(file: BinaryIO, cases: Iterable[Case]) -> None:
    """The visits need no strokes. What was not tested or not scored is empty, never zero."""
    columns = [column for section in sections().values() for column in section]

    def cell(column: Column, case: Case) -> Cell:
        return identifier(str(column.value(case))) if column.is_id else column.value(case)

    rows = ([cell(column, case) for column in columns] for case in cases)
    write_csv(file, chain([[column.name for column in columns]], rows))


def sections() -> dict[str, list[Column]]:
    tests = {task.title: list(_test(task)) for task in TASKS.values() if task.scored}
    return {
        "Visit": _visit(),
        "Patient": _patient(),
        "Conclusion": _conclusion(),
        "Outside scores": list(_outside()),
        "Screening model": _screening(),
        **tests,
    }


def _named(*codes: str) -> dict[str, str]:
    return {code: code.replace("_", " ").capitalize() for code in codes}


def _visit() -> list[Column]:
    return [
        Column("visit_id", "Visit's id in MCI Desk", lambda c: lasting_id(c.visit)),
        Column(
            "visit_version", "Version (above 1 if amended)", lambda c: c.visit.version, "integer"
        ),
        Column("visit_status", "Status", lambda c: c.status, choices=_named(*get_args(Status))),
        Column(
            "visit_date", "Visit date", lambda c: c.visit.started_at.date(), "date", identifies=True
        ),
        Column("examiner", "Examiner", lambda c: c.visit.examiner, identifies=True),
        Column("signed", "Signed", lambda c: c.visit.signature is not None, "yesno"),
        Column(
            "signed_by",
            "Signed by",
            lambda c: c.visit.signature.by if c.visit.signature else None,
            identifies=True,
        ),
        Column(
            "moca_total",
            "MoCA total, given separately and entered by the clinician",
            lambda c: c.visit.moca_total,
            "integer",
            bounds=(0, 30),
        ),
        *(_derived(task, each) for task in TASKS.values() for each in task.derivations),
        Column(
            "validity_limits",
            "Limits on validity",
            lambda c: " ".join(summary.limit_texts(c.findings.limits, free_text=False)),
            "notes",
        ),
        Column("faults", "Faults in the drawings", lambda c: " ".join(fault_lines(c)), "notes"),
        Column("visit_note", "Note", lambda c: c.visit.note, "notes", identifies=True),
    ]


def _conclusion() -> list[Column]:
    def concern(domain: Domain, title: str) -> Column:
        def raised(case: Case) -> bool | None:
            found = case.findings.concerns
            return None if found is None else any(each.domain == domain for each in found)

        return Column(f"concern_{domain}", f"Concern: {title}", raised, "yesno")

    return [
        Column(
            "impression",
            "Clinician's impression",
            lambda c: c.visit.conclusion.impression,
            choices={str(code): title for code, title in IMPRESSIONS.items()},
        ),
        Column(
            "impression_words",
            "Impression, as typed",
            lambda c: c.visit.conclusion.impression_words,
            identifies=True,
        ),
        Column("next_steps", "Next steps", lambda c: " ".join(c.visit.conclusion.steps)),
        Column(
            "next_steps_words",
            "Next steps, as typed",
            lambda c: c.visit.conclusion.steps_words,
            identifies=True,
        ),
        *(concern(domain, title) for domain, title in DOMAINS.items()),
        Column(
            "concerns",
            "Concerns and their rules",
            lambda c: ". ".join(concern_texts(c)),
            "notes",
            identifies=True,
        ),
        Column(
            "estimate_status",
            "The model's estimate",
            lambda c: c.findings.estimate,
            choices=_named("shown", "withheld", "off"),
        ),
        Column(
            "withheld_because",
            "Why the estimate is withheld",
            lambda c: c.visit.conclusion.withheld_because,
            identifies=True,
        ),
        Column(
            "disagreement",
            "The band, against the other findings",
            lambda c: c.findings.disagreement,
            choices=_named("outweighed", "unsupported", "overruled"),
        ),
    ]


def _outside() -> Iterator[Column]:
    def of(test: str, name: str) -> Callable[[Case], Cell]:
        return lambda c: next((getattr(s, name) for s in c.visit.outside() if s.test == test), None)

    for test, title in summary.OUTSIDE_TESTS.items():
        if test != "moca":  # whose total is among the visit's columns
            yield Column(f"{test}_total", f"{title} total", of(test, "total"), "number")
        yield Column(f"{test}_version", f"{title} version", of(test, "version"))
        yield Column(f"{test}_date", f"{title} date", of(test, "day"), "date", identifies=True)
    yield Column(
        "moca_education_point",
        "The MoCA total includes the education point",
        of("moca", "education_point"),
        "yesno",
    )

    def others(case: Case) -> str:
        scores = (score for score in case.visit.outside() if score.test == "other")
        return "; ".join(f"{score.name}: {summary.outside_text(score)}" for score in scores)

    yield Column("other_scores", "Other tests", others, "notes", identifies=True)


def _of_test(task: Task, value: Callable[[TaskFindings], Cell]) -> Callable[[Case], Cell]:
    return lambda case: value(case.tests[task.id]) if task.id in case.tests else None


def _derived(task: Task, derivation: Derivation) -> Column:
    def value(test: TaskFindings) -> float | None:
        derived = test.derived.get(derivation.key)
        return derived.value if derived and not derived.by_model else None

    return Column(derivation.key, f"Clinician: {derivation.label}", _of_test(task, value), "number")


def _patient() -> list[Column]:
    def confound(key: str, words: str) -> Column:
        return Column(key, words.capitalize(), lambda c: key in c.visit.patient.confounds, "yesno")

    return [
        Column("patient_id", "Patient's id in MCI Desk", lambda c: lasting_id(c.visit.patient)),
        Column(
            "record_number",
            "Record number",
            lambda c: c.visit.patient.record_number,
            identifies=True,
            is_id=True,
        ),
        Column("name", "Name", lambda c: c.visit.patient.name, identifies=True),
        Column(
            "birth_date",
            "Birth date",
            lambda c: c.visit.patient.birth_date,
            "date",
            identifies=True,
        ),
        Column("age_years", "Age at the visit", lambda c: c.findings.age_years, "integer"),
        Column(
            "education_years",
            "Years of education",
            lambda c: c.visit.patient.education_years,
            "integer",
        ),
        Column("language", "Language of the instructions", lambda c: c.visit.patient.language),
        Column("sex", "Sex", lambda c: c.visit.patient.sex, choices=_named("female", "male")),
        Column("hand", "Hand", lambda c: c.visit.patient.hand, choices=_named("right", "left")),
        Column(
            "research_consent",
            "Consents to research",
            lambda c: c.visit.patient.research_consent,
            "yesno",
        ),
        *(confound(key, words) for key, words in summary.CONFOUNDS.items()),
    ]


def _screening() -> list[Column]:
    def of(value: Callable[[Screening], Cell]) -> Callable[[Case], Cell]:
        return lambda case: value(case.screening) if case.screening else None

    def share(name: str, label: str, value: Callable[[Screening], Cell]) -> Column:
        return Column(name, label, of(value), "number", bounds=(0, 1))

    def weight(task: Task) -> Column:
        return share(f"weight_{task.id}", f"Weight: {task.title}", lambda s: s.weights.get(task.id))

    return [
        Column(
            "results_withheld",
            "The models' results are left out, as nobody has looked at them yet",
            lambda c: c.blind,
            "yesno",
        ),
        Column("band", "Band", of(lambda s: s.band), choices=_named(*get_args(Band))),
        share("probability", "Estimated chance of MoCA under 25", lambda s: s.probability),
        share("probability_low", "Its 90% interval, from", lambda s: s.interval and s.interval[0]),
        share("probability_high", "Its 90% interval, to", lambda s: s.interval and s.interval[1]),
        share("base_rate", "Share assumed to score under 25", lambda s: s.prevalence),
        *(weight(TASKS[task]) for task in SCREEN),
        Column(
            "failed_tests",
            "Tests left blank or not understood, which counted as evidence",
            of(lambda s: " ".join(s.failed)),
        ),
        Column("screening_model", "Model and version", of(lambda s: model_text(s.model))),
    ]


def _test(task: Task) -> Iterator[Column]:
    def number(
        name: str,
        label: str,
        value: Callable[[TaskFindings], Cell],
        bounds: tuple[float, float] | None = None,
    ) -> Column:
        return Column(f"{task.id}_{name}", label, _of_test(task, value), "number", bounds=bounds)

    def points(
        item: RubricItem, suffix: str, whose: str, of: Callable[[TaskFindings], dict[str, float]]
    ) -> Column:
        return number(
            ("point" if item.key == task.id else item.key) + suffix,
            f"{whose}: {item.label}",
            lambda test: of(test).get(item.key),
            (min(item.choices), max(item.choices)) if item.choices else None,
        )

    def cause(case: Case) -> str | None:
        attempt = case.visit.attempt(task.id)
        return attempt.cause if attempt else None

    def faults(name: str, label: str, *verdicts: Verdict) -> Column:
        def codes(test: TaskFindings) -> str:
            return " ".join(each.fault.code for each in test.faults if each.verdict in verdicts)

        return Column(f"{task.id}_{name}", label, _of_test(task, codes))

    def model(case: Case) -> str | None:
        figure = case.assessment.rocf.get(task.id)
        return model_text(figure.model) if figure else None

    standing = _of_test(task, lambda test: test.standing)
    yield Column(f"{task.id}_status", "Status", standing, choices=_named(*get_args(Standing)))
    causes = _named(*get_args(Cause))
    yield Column(f"{task.id}_cause", "Why it could not be tested", cause, choices=causes)
    yield from (points(item, "", "Clinician", lambda t: t.score.points) for item in task.rubric)
    if (best := Score.of(task.rubric, {}).maximum) > 1:
        yield number("total", "Clinician: total", lambda test: test.score.total, (0, best))
    yield Column(
        f"{task.id}_percentile",
        "Percentile in the site's norms",
        _of_test(task, lambda t: summary.percentile_text(t.percentile) if t.percentile else None),
    )
    if checklist(task.kind):
        for item in task.rubric:
            yield points(item, "_reader", "Reader", lambda test: test.suggested)
        yield faults("faults", "Faults confirmed by the clinician", "confirmed", "added")
        yield faults("reader_faults", "Faults that only the reader found", "read")
    if task.phase:
        yield number("estimate", "Model: estimated total", lambda test: test.score.model_total)
        yield Column(f"{task.id}_model", "Model and version", model)
    if task.recall_of:
        yield number("delay_s", "Time since the copy ended (s)", lambda test: test.delay_s)
