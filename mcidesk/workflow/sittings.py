"""Starting visits and giving their tests."""

from collections.abc import Sequence
from datetime import datetime

from mcidesk.records.models import Visit
from mcidesk.workflow.area import Area
from mcidesk.workflow.waiting import Waiting, waiting_visits


class Sittings(Area):
    def start_visit(
        self, patient_id: int, battery: Sequence[str], *, started_at: datetime | None = None
    ) -> Visit:
        """`started_at` is for tests that were given on paper in the past."""
        examiner = self._store.account.name
        return self._store.visits.start(
            patient_id, battery, examiner=examiner, started_at=started_at
        )

    def waiting(self) -> list[Waiting]:
        return waiting_visits(self._store)
