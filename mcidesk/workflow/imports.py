"""Bringing drawings and lists of patients in from files."""

import time
from collections.abc import Callable
from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.paper.cleaning import whitened
from mcidesk.records.models import Visit
from mcidesk.tasks.spec import Drawing
from mcidesk.workflow.area import Area
from mcidesk.workflow.importing import Reading
from mcidesk.workflow.patient_list import Known, PatientList, read_patient_list

_PATIENTS_AT_A_TIME = 100
_GIVE_WAY_S = 0.002


class Imports(Area):
    """Each of these may take seconds, and so belongs on a worker."""

    def add_drawing(self, visit_id: int, reading: Reading) -> Visit:
        """Only strokes and bare pixels are kept: not the file, its name or its metadata."""
        picture = None if reading.cut is None else whitened(reading.cut)
        self._store.attempts.import_drawing(visit_id, reading.task, Drawing(reading.ink), picture)
        return self._store.visits.get(visit_id)

    def read_list(
        self,
        path: Path,
        *,
        day_first: bool | None = None,
        encoding: str | None = None,
        progress: Callable[[float], object] = lambda _: None,
    ) -> PatientList:
        """What `add_list` would add. It changes nothing."""
        return read_patient_list(self._store, path, day_first, encoding, progress)

    def add_list(
        self, listing: PatientList, progress: Callable[[float], object] = lambda _: None
    ) -> int:
        """Add the patients who are still new, and return how many.

        They go in by the hundred, so that the window never waits long for the records. If it is
        cut short, importing the list again adds the rest.
        """
        known = Known(self._store.patients.all())
        new = [patient for patient in listing.new if not known.match(patient)]
        for done in range(0, len(new), _PATIENTS_AT_A_TIME):
            progress(done / len(new))
            try:
                with self._store.together():
                    for patient in new[done : done + _PATIENTS_AT_A_TIME]:
                        self._store.patients.add(patient)
            except Refusal as refusal:
                so_far = f"{done:,} of the {len(new):,} were added; try again for the rest."
                raise Refusal(f"{refusal} {so_far}") from refusal
            time.sleep(_GIVE_WAY_S)  # or this thread would take the records straight back
        return len(new)
