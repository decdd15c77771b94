"""Bringing drawings, old scores and lists of patients in from files."""

import time
from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records.models import Visit
from mcidesk.tasks.catalog import TASKS
from mcidesk.workflow.area import Area
from mcidesk.workflow.importing import Reading
from mcidesk.workflow.patient_list import Known, PatientList, read_patient_list
from mcidesk.workflow.pile import Lot, Pile
from mcidesk.workflow.pile_reading import read_pile
from mcidesk.workflow.proposals import Proposal
from mcidesk.workflow.protocol import Protocol
from mcidesk.workflow.visit_dates import paper_moment
from mcidesk.workflow.visits import VisitRules

_PATIENTS_AT_A_TIME = 100
_GIVE_WAY_S = 0.002


class Imports(Area):
    """Each of these may take seconds, and so belongs on a worker."""

    def add_drawing(self, visit_id: int, reading: Reading) -> Visit:
        """Only strokes and bare pixels are kept: not the file, its name or its metadata."""
        with self._store.together():
            self._add(visit_id, Proposal.of(reading))
        return self._store.visits.get(visit_id)

    def read_pile(
        self,
        paths: Iterable[Path],
        *,
        day_first: bool | None = None,
        encoding: str | None = None,
        progress: Callable[[float], object] = lambda _: None,
    ) -> Pile:
        """Files, folders and spreadsheets, sorted by visit. It changes nothing."""
        return read_pile(self._store, paths, day_first, encoding, progress)

    def file(self, lot: Lot) -> Visit:
        """All that is chosen in the lot, or none of it."""
        lot.check()
        store, chosen = self._store, {each.task: each for each in lot.chosen}
        tasks = [task for task in TASKS if task in chosen or task in lot.scores]
        with store.together():
            visit = lot.visit or store.visits.start(
                lot.patient.id or 0,
                tasks,
                started_at=paper_moment(lot.patient, lot.day, store.now()),
            )
            for task in tasks:
                if task in chosen:
                    self._add(visit.id, chosen[task])
                else:
                    self.without_drawings(visit.id, [task])
                if points := lot.scores.get(task):
                    self._score(visit.id, task, points)
            if lot.moca_total is not None:
                store.visits.edit(visit.id, moca_total=lot.moca_total)
        time.sleep(_GIVE_WAY_S)
        return store.visits.get(visit.id)

    def without_drawings(self, visit_id: int, tasks: Iterable[str]) -> None:
        """Take tests as given on paper that is lost, so that their scores can be entered."""
        with self._store.together():
            visit = self._store.visits.get(visit_id, strokes=False)
            for task in (task for task in tasks if visit.attempt(task) is None):
                self._store.attempts.import_drawing(visit_id, task, None)

    def set_date(self, visit_id: int, day: date | None) -> None:
        visit = self._store.visits.get(visit_id, strokes=False)
        if day == visit.started_at.date():
            return
        if not all(each.imported or each.status == "not_testable" for each in visit.attempts):
            raise Refusal(tr("This visit was held on the tablet, which recorded its date."))
        moment = paper_moment(visit.patient, day, self._store.now())
        self._store.visits.edit(visit_id, started_at=moment)

    def set_delay(self, visit_id: int, task: str, delay_s: float | None) -> None:
        """For a recall on paper: the time that really passed since its copy."""
        planned_s = self._store.settings.get(Protocol).delay_s(task)
        self._store.attempts.set_delay(visit_id, task, delay_s, planned_s)

    def _add(self, visit_id: int, proposal: Proposal) -> None:
        task, visit = proposal.task, self._store.visits.get(visit_id, strokes=False)
        self._store.attempts.import_drawing(visit_id, task, proposal.drawing, proposal.scan)
        earlier, score = visit.attempt(task), visit.scores.get(task)
        if earlier and earlier.scores_only and score:  # the paper has turned up
            self._store.visits.score(visit_id, task, score)
        if proposal.points:
            self._score(visit_id, task, proposal.points)
        if proposal.delay_s is not None:
            self.set_delay(visit_id, task, proposal.delay_s)

    def _score(self, visit_id: int, task: str, points: dict[str, float]) -> None:
        saved = self._store.visits.get(visit_id, strokes=False).scores.get(task)
        VisitRules(self._store).score(visit_id, task, (saved.points if saved else {}) | points)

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
                so_far = tr(
                    "{done:,} of the {new:,} were added; try again for the rest.",
                    done=done,
                    new=len(new),
                )
                raise Refusal(f"{refusal} {so_far}") from refusal
            time.sleep(_GIVE_WAY_S)  # or this thread would take the records straight back
        return len(new)
