"""The visits that wait for a clinician's signature."""

from collections.abc import Sequence

from mcidesk.language import later, local_date, tr
from mcidesk.records.models import Visit
from mcidesk.ui import words
from mcidesk.ui.table import Table, Tag

_COLUMNS = {
    later("Patient"): 0,
    later("Record number"): 150,
    later("Date"): 130,
    later("Tests"): 0,
    later("Examiner"): 170,
    later("Status"): 140,
}


class ToSign(Table):
    """Its rows' keys are visits' ids."""

    def __init__(self) -> None:
        super().__init__(tr("Visits to sign"), _COLUMNS)

    def show_visits(self, visits: Sequence[Visit]) -> None:
        self.show_rows((visit.id, _cells(visit)) for visit in visits)


def _cells(visit: Visit) -> list[str | Tag]:
    if visit.version > 1:
        status = Tag(tr("Amendment"), "warning")
    elif visit.scores.keys() >= visit.drawings().keys() & set(visit.battery):
        status = Tag(tr("Scored"), "good")
    else:
        status = Tag(tr("To score"), "info")
    who = [visit.patient.name or words.NOTHING, visit.patient.record_number]
    return [
        *who,
        local_date(visit.started_at),
        words.battery(visit.battery),
        visit.examiner,
        status,
    ]
