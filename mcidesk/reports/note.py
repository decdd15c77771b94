"""A visit as a few lines of plain text, to paste into the health record."""

from collections.abc import Iterable, Iterator

from mcidesk.findings.values import Case, TaskFindings
from mcidesk.language import local_date, local_moment, tr
from mcidesk.records.models import Visit
from mcidesk.reports import conclusion, faults, summary, trends
from mcidesk.scoring import wording
from mcidesk.scoring.results import ModelCard
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import checklist


def clinical_note(case: Case) -> str:
    """It names the patient, so that a paste into the wrong record shows."""
    visit = case.visit
    amended = tr(
        "Version {version}, amended: {reason}", version=visit.version, reason=visit.amendment_reason
    )
    paragraphs = [
        [summary.status_text(case)],
        _heading(case),
        conclusion.conclusion_lines(case),
        _listed(f"{tr('Findings')}:", _score_lines(case)),
        _listed(f"{tr('Faults in the drawings')}:", fault_lines(case)),
        screening_lines(case),
        _listed(f"{tr('Change since earlier visits')}:", trends.change_texts(case)),
        _listed(f"{tr('Limits on validity')}:", summary.limit_texts(case.findings.limits)),
        [f"{tr('Note')}: {visit.note.strip()}"] if visit.note.strip() else [],
        _listed(amended, trends.alteration_texts(case)),
        [_signature(visit), tr(wording.DISCLAIMER)],
    ]
    texts = ("\n".join(filter(None, lines)) for lines in paragraphs)
    return "\n\n".join(filter(None, texts)) + "\n"


def model_text(card: ModelCard) -> str:
    return f"{card.name}, {tr('version {version}', version=card.version)}"


def screening_lines(case: Case) -> list[str]:
    screening = case.screening
    if screening is None:
        withheld = summary.withheld_text(case)
        return [f"{tr('Screening estimate')}. {withheld.rstrip('.')}."] if withheld else []
    return [
        f"{tr('Screening band')}: {summary.band_title(case)}. {summary.band_sentence(case)}",
        summary.chance_text(case),
        *summary.caveats(case),
        f"{tr('Model')}: {model_text(screening.model)}.",
    ]


def fault_lines(case: Case) -> list[str]:
    """A line for each drawing that has faults, and one to explain any that are unconfirmed."""
    found = {task: faults.fault_lines(test) for task, test in case.tests.items()}
    return [
        f"{summary.title(task)}: {'; '.join(line.text for line in lines)}."
        for task, lines in found.items()
        if lines
    ] + faults.reader_only_texts(case)


def _listed(heading: str, lines: Iterable[str]) -> list[str]:
    items = [f"- {line}" for line in lines]
    return [heading, *items] if items else []


def _heading(case: Case) -> list[str]:
    visit, patient = case.visit, case.visit.patient
    what = [
        tr("Drawing tests (MCI Desk), {day}", day=local_date(visit.started_at)),
        visit.examiner and tr("given by {name}", name=visit.examiner),
    ]
    who = [
        patient.name,
        patient.record_number and tr("record {number}", number=patient.record_number),
        patient.birth_date and tr("born {day}", day=local_date(patient.birth_date)),
    ]
    return [
        *(", ".join(part for part in parts if part) for parts in (what, who)),
        f"{tr('Language of testing')}: {summary.language_name(case)}",
    ]


def _score_lines(case: Case) -> Iterator[str]:
    yield from (_test_line(case, test) for test in case.tests.values())
    for score in case.visit.outside():
        yield f"{summary.outside_name(score.key)}: {summary.outside_text(score)}"


def _test_line(case: Case, test: TaskFindings) -> str:
    line = conclusion.line_of(case, test).text
    if not (checklist(TASKS[test.task].kind) and test.suggested) or test.score.points:
        return line
    suggestions = (
        f"{tr(item.label)} " * (len(test.score.rubric) > 1)
        + summary.suggestion_text(test, item.key)
        for item in test.score.rubric
    )
    return f"{line}; {tr('the reader suggests {points}', points=', '.join(suggestions))}"


def _signature(visit: Visit) -> str:
    if not (signature := visit.signature):
        return ""
    return f"{tr('Signed by {name}', name=signature.by)}, {local_moment(signature.at)}."
