"""How the window names patients, visits and their state."""

from collections.abc import Sequence

from mcidesk.language import local_date, tr
from mcidesk.records.models import Patient, Visit, VisitSummary
from mcidesk.scoring.results import Band
from mcidesk.scoring.wording import BAND_TITLES
from mcidesk.tasks.catalog import BATTERIES, TASKS
from mcidesk.tasks.words import RECALL
from mcidesk.ui.table import Tag
from mcidesk.ui.widgets import Tone

NOTHING = "–"
_BAND_TONES: dict[Band, Tone] = {"low": "info", "indeterminate": "neutral", "elevated": "warning"}


def name(patient: Patient) -> str:
    return patient.name or patient.record_number


def born(patient: Patient) -> str:
    return local_date(patient.birth_date) if patient.birth_date else NOTHING


def identifiers(patient: Patient) -> str:
    parts = [
        patient.record_number,
        tr("born {day}", day=born(patient)) if patient.birth_date else "",
    ]
    return " · ".join(filter(None, parts))


def battery(tasks: Sequence[str]) -> str:
    for title, each in BATTERIES.items():
        if set(each) == set(tasks):
            return tr(title)
        if set(each) == {*tasks, RECALL.id}:
            return tr("{battery}, without words", battery=tr(title))
    return ", ".join(tr(TASKS[task].title) for task in tasks)


def state(visit: Visit | VisitSummary) -> Tag:
    if isinstance(visit, Visit):
        signed, remaining = visit.signature is not None, visit.remaining()
    else:
        signed, remaining = visit.signed, visit.remaining
    if signed:
        return Tag(tr("Signed") if visit.version == 1 else tr("Amended"), "good")
    return Tag(tr("Tests to give"), "info") if remaining else Tag(tr("To sign"), "warning")


def signed_band(visit: VisitSummary) -> Tag | str:
    """Lists show no result before signing, so that a clinician can still score blind."""
    if visit.headline == "concern":
        return Tag(tr("Concern"), "warning")
    return (
        Tag(tr(BAND_TITLES[visit.headline]), _BAND_TONES[visit.headline])
        if visit.headline
        else NOTHING
    )
