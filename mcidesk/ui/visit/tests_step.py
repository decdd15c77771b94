"""The visit's tests: which are done, and the ways to give the rest."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from mcidesk.findings.values import Case
from mcidesk.language import tr, trn
from mcidesk.records.models import Cause, Visit
from mcidesk.reports import summary
from mcidesk.tasks.catalog import TASKS
from mcidesk.ui import dialogs, words
from mcidesk.ui.capture import untestable
from mcidesk.ui.capture.paper_words import enter_words
from mcidesk.ui.importing.paper_menu import paper_menu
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
        cards = [self._card(case, task) for task in case.tests]
        self.fill(
            row((column(title, self._progress, gap=0), 1), *self._actions(visit)),
            tiles(cards, 3 if len(cards) in (1, 2, 3, 5, 6, 9) else 4),
            STRETCH,
        )

    def _card(self, case: Case, task: str) -> Card:
        card, visit = _card(case, task), case.visit
        if not (TASKS[task].drawn or visit.signature) and task in visit.remaining():
            enter = partial(enter_words, self, self.door, visit, lambda: self.go("tests"))
            card.body.addWidget(button(tr("Enter from paper…"), enter))
        return card

    def _actions(self, visit: Visit) -> list[QWidget]:
        if visit.signature:
            return []
        more: dict[str, Callable[[], object]] = {tr("Add or remove tests…"): self._change_tests}
        for task in visit.remaining():
            more[tr("{test} could not be tested…", test=summary.title(task))] = partial(
                self._ask_why, task
            )
        if visit.version == 1:
            more[tr("Delete this visit…")] = self._ask_to_delete
        if visit.remaining():
            text = tr("Continue on the tablet") if visit.attempts else tr("Start on the tablet")
            onward = button(text, lambda: self.desk.sitting_asked.emit(visit.id), "primary")
        else:
            onward = button(tr("Score the drawings"), lambda: self.go("score"), "primary")
        paper = button(tr("Import from paper…"), lambda: self.go("import"))
        sheets = paper_menu(self, self.desk, visit, self.go)
        return [menu_button(tr("More"), more), sheets, paper, onward]

    def _tick(self) -> None:
        if self.isVisible():
            self._show_progress()

    def _show_progress(self) -> None:
        visit = self._visit
        done = len(visit.battery) - len(visit.remaining())
        parts = [
            trn(
                "{done} of {n} test done", "{done} of {n} tests done", len(visit.battery), done=done
            )
        ]
        if (due := self.door.sittings.wait_of(visit)) and due.is_timed:
            parts.append(tr("recall {when}", when=due.when))
        if visit.examiner:
            parts.append(tr("examiner: {name}", name=visit.examiner))
        self._progress.setText(" · ".join(parts))

    def _change_tests(self) -> None:
        visit = self._visit
        tests = BatteryChooser(visit.battery, fixed=[each.task for each in visit.attempts])

        def change() -> None:
            self.door.visits.edit(visit.id, battery=tests.value())
            self.go("tests")

        title = tr("Add or remove tests")
        dialogs.Dialog(self, title, tests, action=tr("Save"), then=change, width_px=700).open()

    def _ask_why(self, task: str) -> None:
        def record(cause: Cause, reason: str) -> None:
            self.door.sittings.not_testable(self._visit.id, task, cause, reason)
            self.go("tests")

        untestable.ask_why(self, record)

    def _ask_to_delete(self) -> None:
        def delete() -> None:
            self.door.visits.delete(self._visit.id)
            self.desk.go("patient", self._visit.patient.id)
            self.desk.notify(tr("The visit was deleted"))

        drawings = sum(bool(a.ink.strokes) for a in self._visit.attempts)
        text = trn(
            "It is erased for good, with its {n} drawing.",
            "It is erased for good, with its {n} drawings.",
            drawings,
        )
        dialogs.confirm(
            self, tr("Delete this visit?"), text, tr("Delete for good"), delete, "danger"
        )


def _card(case: Case, task: str) -> Card:
    visit = case.visit
    attempt = visit.attempt(task)
    if attempt is None or attempt.status == "not_testable":
        why = attempt and summary.reason_text(attempt.cause or "", attempt.reason)
        picture: QWidget = EmptyState("", dialogs.sentence(why) if why else tr("Not given yet"))
    elif not (attempt.ink.strokes or task in visit.drawings()):
        picture = EmptyState("", summary.form_text(case.tests[task]))
    elif task in hidden_until_recalled(visit):
        picture = EmptyState("", tr("Hidden until the recalls are done"))
    else:
        picture = view = InkView()
        view.show_drawing(attempt.drawing)
    picture.setFixedHeight(_THUMBNAIL_PX)
    heading = row((label(tr(TASKS[task].title), "strong"), 1), pill(*_status(visit, task)))
    notes = (
        [summary.score_text(case.tests[task])] if attempt and attempt.status == "finished" else []
    )
    if repeats := sum(a.task == task and a.status == "repeated" for a in visit.attempts):
        notes.append(trn("{n} earlier attempt kept", "{n} earlier attempts kept", repeats))
    return Card("", heading, picture, label(" · ".join(notes), "muted"), STRETCH, margin=14)


def _status(visit: Visit, task: str) -> Tag:
    attempt = visit.attempt(task)
    if attempt is None:
        return Tag(tr("Not given") if visit.signature else tr("To give"))
    if attempt.status == "finished":
        return Tag(tr("Imported") if attempt.imported else tr("Done"), "good")
    return (
        Tag(tr("Paused"), "info")
        if attempt.status == "drawing"
        else Tag(tr("Not testable"), "warning")
    )
