"""The visit's tests: which are done, and the ways to give the rest."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from mcidesk.findings.values import Case
from mcidesk.records.models import Cause, Visit
from mcidesk.reports import summary
from mcidesk.tasks.catalog import TASKS
from mcidesk.ui import dialogs, words
from mcidesk.ui.capture import untestable
from mcidesk.ui.page import menu_button
from mcidesk.ui.patients.new_visit import BatteryChooser
from mcidesk.ui.review.ink_view import InkView
from mcidesk.ui.table import Tag
from mcidesk.ui.visit.step import Step
from mcidesk.ui.widgets import STRETCH, Card, EmptyState, button, column, label, pill, row, tiles
from mcidesk.workflow.waiting import hidden_until_recalled

_THUMBNAIL_PX = 190
_CLOCK_MS = 5000


class TestsStep(Step):
    def show_case(self, case: Case) -> None:
        self._visit = visit = case.visit
        self._progress = label("", "muted")
        self._show_progress()
        timer = QTimer(self._progress, interval=_CLOCK_MS)
        timer.timeout.connect(self._tick)
        timer.start()
        title = label(words.battery(visit.battery), "heading")
        cards = [_card(case, task) for task in case.tests]
        self.fill(
            row((column(title, self._progress, gap=0), 1), *self._actions(visit)),
            tiles(cards, 3 if len(cards) in (1, 2, 3, 5, 6, 9) else 4),
            STRETCH,
        )

    def _actions(self, visit: Visit) -> list[QWidget]:
        if visit.signature:
            return []
        more: dict[str, Callable[[], object]] = {"Add or remove tests…": self._change_tests}
        for task in visit.remaining():
            more[f"{TASKS[task].title} could not be tested…"] = partial(self._ask_why, task)
        if visit.version == 1:
            more["Delete this visit…"] = self._ask_to_delete
        if visit.remaining():
            text = "Continue on the tablet" if visit.attempts else "Start on the tablet"
            onward = button(text, lambda: self.desk.sitting_asked.emit(visit.id), "primary")
        else:
            onward = button("Score the drawings", lambda: self.go("score"), "primary")
        paper = button("Import from paper…", lambda: self.go("import"))
        return [menu_button("More", more), paper, onward]

    def _tick(self) -> None:
        if self.isVisible():
            self._show_progress()

    def _show_progress(self) -> None:
        visit = self._visit
        done = len(visit.battery) - len(visit.remaining())
        parts = [f"{done} of {words.count(len(visit.battery), 'test')} done"]
        if (due := self.door.sittings.wait_of(visit)) and due.is_timed:
            parts.append(f"recall {due.when}")
        if visit.examiner:
            parts.append(f"examiner: {visit.examiner}")
        self._progress.setText(" · ".join(parts))

    def _change_tests(self) -> None:
        visit = self._visit
        tests = BatteryChooser(visit.battery, fixed=[each.task for each in visit.attempts])

        def change() -> None:
            self.door.visits.edit(visit.id, battery=tests.value())
            self.go("tests")

        title = "Add or remove tests"
        dialogs.Dialog(self, title, tests, action="Save", then=change, width_px=700).open()

    def _ask_why(self, task: str) -> None:
        def record(cause: Cause, reason: str) -> None:
            self.door.sittings.not_testable(self._visit.id, task, cause, reason)
            self.go("tests")

        untestable.ask_why(self, record)

    def _ask_to_delete(self) -> None:
        def delete() -> None:
            self.door.visits.delete(self._visit.id)
            self.desk.go("patient", self._visit.patient.id)
            self.desk.notify("The visit was deleted")

        drawings = words.count(sum(bool(a.ink.strokes) for a in self._visit.attempts), "drawing")
        text = f"It is erased for good, with its {drawings}."
        dialogs.confirm(self, "Delete this visit?", text, "Delete for good", delete, "danger")


def _card(case: Case, task: str) -> Card:
    visit = case.visit
    attempt = visit.attempt(task)
    if attempt is None or attempt.status == "not_testable":
        why = attempt and summary.reason_text(attempt.cause or "", attempt.reason)
        picture: QWidget = EmptyState("", dialogs.sentence(why) if why else "No drawing yet")
    elif task in hidden_until_recalled(visit):
        picture = EmptyState("", "Hidden until the recalls are done")
    else:
        picture = view = InkView()
        view.show_drawing(attempt.drawing)
    picture.setFixedHeight(_THUMBNAIL_PX)
    heading = row((label(TASKS[task].title, "strong"), 1), pill(*_status(visit, task)))
    notes = (
        [summary.score_text(case.tests[task])] if attempt and attempt.status == "finished" else []
    )
    if repeats := sum(a.task == task and a.status == "repeated" for a in visit.attempts):
        notes.append(f"{words.count(repeats, 'earlier attempt')} kept")
    return Card("", heading, picture, label(" · ".join(notes), "muted"), STRETCH, margin=14)


def _status(visit: Visit, task: str) -> Tag:
    attempt = visit.attempt(task)
    if attempt is None:
        return Tag("Not given" if visit.signature else "To give")
    if attempt.status == "finished":
        return Tag("Imported" if attempt.imported else "Done", "good")
    return Tag("Paused", "info") if attempt.status == "drawing" else Tag("Not testable", "warning")
