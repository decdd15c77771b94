"""Starting visits and giving their tests."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from mcidesk.records.models import Cause, Visit
from mcidesk.records.transitions import NO_PAGE
from mcidesk.tasks.words import RECALL, WordTrial
from mcidesk.workflow import word_recall
from mcidesk.workflow.area import Area
from mcidesk.workflow.sitting import Sitting
from mcidesk.workflow.waiting import Waiting, waiting, waiting_visits


class Sittings(Area):
    def start_visit(
        self, patient_id: int, battery: Sequence[str], *, started_at: datetime | None = None
    ) -> Visit:
        """`started_at` is for tests that were given on paper in the past."""
        examiner = self._store.account.name
        return self._store.visits.start(
            patient_id, battery, examiner=examiner, started_at=started_at
        )

    def open(self, visit_id: int, saved: Callable[[], object] = lambda: None) -> Sitting:
        """`saved` is called, on the saving thread, whenever saving has caught up or failed."""
        return Sitting(self._store, visit_id, saved)

    def repeat(self, visit_id: int, task: str, reason: str) -> None:
        """Outside a sitting: set a test's attempt aside, so that the test is due again."""
        self._store.attempts.repeat(visit_id, task, reason)

    def not_testable(self, visit_id: int, task: str, cause: Cause, reason: str = "") -> None:
        """Outside a sitting, as for a test that was tried on paper."""
        self._store.attempts.not_testable(visit_id, task, reason, cause=cause)

    def words_from_paper(
        self, visit_id: int, points: Mapping[str, float], trial: WordTrial
    ) -> None:
        with self._store.together():
            self._store.attempts.import_drawing(visit_id, RECALL.id, NO_PAGE, words=trial)
            word_recall.keep_score(self._store, visit_id, points)

    def wait_of(self, visit: Visit) -> Waiting | None:
        return waiting(self._store, visit)

    def waiting(self) -> list[Waiting]:
        return waiting_visits(self._store)
