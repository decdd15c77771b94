"""The visits that wait for a clinician's signature."""

from collections.abc import Sequence

from mcidesk.records.models import Visit
from mcidesk.reports.summary import date_text
from mcidesk.ui import words
from mcidesk.ui.table import Table, Tag

_COLUMNS = {
    "Patient": 0,
    "Record number": 150,
    "Date": 130,
    "Tests": 0,
    "Examiner": 170,
    "Status": 140,
}


class ToSign(Table):
    """Its rows' keys are visits' ids."""

    def __init__(self) -> None:
        super().__init__("Visits to sign", _COLUMNS)

    def show_visits(self, visits: Sequence[Visit]) -> None:
        self.show_rows((visit.id, _cells(visit)) for visit in visits)


def _cells(visit: Visit) -> list[str | Tag]:
    if visit.version > 1:
        status = Tag("Amendment", "warning")
    elif visit.scores.keys() >= visit.drawings().keys() & set(visit.battery):
        status = Tag("Scored", "good")
    else:
        status = Tag("To score", "info")
    who = [visit.patient.name or words.NOTHING, visit.patient.record_number]
    return [*who, date_text(visit.started_at), words.battery(visit.battery), visit.examiner, status]
