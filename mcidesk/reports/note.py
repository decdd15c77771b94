"""A visit as a few lines of plain text, to paste into the health record."""

from collections.abc import Iterable, Iterator

from mcidesk.findings.values import Case, TaskFindings
from mcidesk.records.models import Visit
from mcidesk.reports import faults, summary, trends
from mcidesk.scoring import wording
from mcidesk.scoring.results import ModelCard
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import checklist


def clinical_note(case: Case) -> str:
    """It names the patient, so that a paste into the wrong record shows."""
    visit = case.visit
    paragraphs = [
        [summary.status_text(case)],
        _heading(visit),
        screening_lines(case),
        _listed("Clinician's scores:", _score_lines(case)),
        _listed("Faults in the drawings:", fault_lines(case)),
        _listed("Limits on validity:", summary.limit_texts(case.findings.limits)),
        [f"Note: {visit.note.strip()}"] if visit.note.strip() else [],
        _listed(
            f"Version {visit.version}, amended: {visit.amendment_reason}",
            trends.alteration_texts(case),
        ),
        [_signature(visit), wording.DISCLAIMER],
    ]
    texts = ("\n".join(filter(None, lines)) for lines in paragraphs)
    return "\n\n".join(filter(None, texts)) + "\n"


def model_text(card: ModelCard) -> str:
    return f"{card.name}, version {card.version}"


def screening_lines(case: Case) -> list[str]:
    screening = case.screening
    if screening is None:
        return []
    return [
        f"Screening band: {wording.BAND_TITLES[screening.band]}. {wording.sentence(screening)}",
        f"Estimated chance of a MoCA under 25: {wording.estimate(screening)}.",
        *summary.caveats(case),
        f"Model: {model_text(screening.model)}.",
    ]


def fault_lines(case: Case) -> list[str]:
    """A line for each drawing that has faults, and one to explain any that are unconfirmed."""
    found = {task: faults.fault_lines(test) for task, test in case.tests.items()}
    return [
        f"{TASKS[task].title}: {'; '.join(line.text for line in lines)}."
        for task, lines in found.items()
        if lines
    ] + faults.reader_only_texts(case)


def _listed(heading: str, lines: Iterable[str]) -> list[str]:
    items = [f"- {line}" for line in lines]
    return [heading, *items] if items else []


def _heading(visit: Visit) -> list[str]:
    patient = visit.patient
    who = [
        patient.name,
        patient.record_number and f"record {patient.record_number}",
        patient.birth_date and f"born {summary.date_text(patient.birth_date)}",
    ]
    given_by = f", given by {visit.examiner}" if visit.examiner else ""
    return [
        f"Drawing tests (MCI Desk), {summary.date_text(visit.started_at)}{given_by}",
        ", ".join(part for part in who if part),
    ]


def _score_lines(case: Case) -> Iterator[str]:
    yield from (_test_line(case, test) for test in case.tests.values())
    yield from (f"{label}: {text}" for label, text in summary.other_scores(case).items())


def _test_line(case: Case, test: TaskFindings) -> str:
    parts = [f"{TASKS[test.task].title}: {summary.score_text(test)}"]
    estimate = case.assessment.rocf.get(test.task)
    if estimate and test.score.total is None:
        parts.append(f"the model estimates {summary.rocf_estimate_text(estimate)}")
    if checklist(TASKS[test.task].kind) and test.suggested and not test.score.points:
        suggestions = (
            f"{item.label} " * (len(test.score.rubric) > 1)
            + summary.suggestion_text(test, item.key)
            for item in test.score.rubric
        )
        parts.append(f"the reader suggests {', '.join(suggestions)}")
    if test.delay_s is not None:
        parts.append(f"after {summary.duration_text(test.delay_s)}")
    return "; ".join(parts)


def _signature(visit: Visit) -> str:
    if not (signature := visit.signature):
        return ""
    return f"Signed by {signature.by}, {summary.date_text(signature.at)} {signature.at:%H:%M}."
