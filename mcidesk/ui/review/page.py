"""Reviewing a visit test by test, before or after seeing what the models say."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem, QStackedLayout, QWidget

from mcidesk.findings.values import Case, TaskFindings
from mcidesk.language import tr, trn
from mcidesk.records.models import Visit
from mcidesk.reports import summary
from mcidesk.tasks.catalog import TASKS
from mcidesk.ui import dialogs
from mcidesk.ui.review.attempt_panel import AttemptPanel
from mcidesk.ui.review.figures import FiguresPanel, figure_tests
from mcidesk.ui.review.ink_view import InkView
from mcidesk.ui.review.two_lines import TwoLines
from mcidesk.ui.widgets import EmptyState, button, column, holder, row
from mcidesk.workflow.door import Door
from mcidesk.workflow.drafts import Drafts

COMPARISON = "comparison"
_LIST_PX = 200


class ReviewPage(QWidget):
    scored = Signal(str)
    """A test's score has been saved."""
    finished = Signal()
    """The last test has been confirmed."""
    retake = Signal(str)
    """A test's attempt has been set aside, and the test is due again."""

    def __init__(self, door: Door, drafts: Drafts) -> None:
        """The points are entered into `drafts`, so that they can outlast this page."""
        super().__init__()
        self._door = door
        self._case: Case | None = None
        self._entries: list[str] = []
        self.tests = QListWidget()
        self.tests.setAccessibleName(tr("Tests"))
        self.tests.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.tests.setItemDelegate(TwoLines(self.tests))
        self.reference = InkView()
        self.reference.setAccessibleName(tr("The figure that was shown"))
        self.reference.setFixedHeight(156)
        self.reveal = button(tr("Show the model"), self._reveal)
        self.reveal.setToolTip(tr("Scores confirmed before this are recorded as blind."))
        self.repeat = button(tr("Repeat this test…"), self._ask_to_repeat, "quiet")
        self.attempt, self.figures = AttemptPanel(door, self.reference, drafts), FiguresPanel()
        self._nothing = EmptyState(tr("Nothing to review"), tr("This visit has no tests yet."))
        self._pages = QStackedLayout()
        for page in (self._nothing, self.attempt, self.figures):
            self._pages.addWidget(page)
        self._side = holder(
            column((self.tests, 1), self.reference, self.reveal, self.repeat, gap=8)
        )
        self._side.setFixedWidth(_LIST_PX)
        self.setLayout(row(self._side, (self._pages, 1)))
        self.tests.currentRowChanged.connect(self._show_entry)
        # Or the digits that are typed next would go to the list, and be lost.
        self.tests.clicked.connect(self.attempt.score.focus_sheet)
        self.tests.installEventFilter(self)
        self.attempt.confirmed.connect(self._go_on)
        self.attempt.edited.connect(self._list_tests)

    def show_case(self, case: Case) -> None:
        """Showing the same visit again keeps the place and any points not yet confirmed."""
        before = self._case.visit if self._case else None
        place = self.entry if before and before.id == case.visit.id else ""
        if before is None or _identity(before) != _identity(case.visit):
            self.attempt.forget()
        self._case = case
        self._list_tests()
        self.show_entry(place)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Points typed while the list has the keyboard go to the sheet."""
        pressed = event.type() == QEvent.Type.KeyPress
        typed = event.text() if pressed and isinstance(event, QKeyEvent) else ""
        if not (typed.isprintable() and typed.strip()):
            return False
        panel = self.attempt.score
        if panel.isVisible() and (first := next(iter(panel.sheet.rows.values()), None)):
            panel.focus_sheet()
            QApplication.sendEvent(first.focusProxy() or first, event)
        return True

    @property
    def entry(self) -> str:
        """The task that is shown, or COMPARISON."""
        return self._entries[self.tests.currentRow()] if self._entries else ""

    def show_entry(self, entry: str) -> None:
        self.tests.blockSignals(True)
        self.tests.setCurrentRow(self._entries.index(entry) if entry in self._entries else 0)
        self.tests.blockSignals(False)
        self._show_entry()

    def unsaved_tasks(self) -> list[str]:
        """The tests with points that were entered but not confirmed."""
        case = self._case
        return [t for t in self._entries if case and self.attempt.is_unsaved(case.visit, t)]

    def _list_tests(self) -> None:
        case = self._case
        if case is None:
            return
        self._entries = [*case.tests] + [COMPARISON] * (len(figure_tests(case)) > 1)
        unsaved = self.unsaved_tasks()
        self.tests.blockSignals(True)
        while self.tests.count() > len(self._entries):
            self.tests.takeItem(0)
        for index, entry in enumerate(self._entries):
            if entry == COMPARISON:
                text = tr("Figures side by side\nwith retention")
            else:
                state = tr("Not confirmed") if entry in unsaved else _state(case.tests[entry])
                text = f"{_title(entry)}\n{state}"
            (self.tests.item(index) or QListWidgetItem(self.tests)).setText(text)
        self.tests.blockSignals(False)

    def _show_entry(self) -> None:
        case, entry = self._case, self.entry
        self._side.setVisible(bool(entry))
        if case is None or not entry:
            self._pages.setCurrentWidget(self._nothing)
            return
        self.reveal.setVisible(case.blind)
        self.repeat.setVisible(not case.visit.signature and case.visit.attempt(entry) is not None)
        if entry == COMPARISON:
            self.reference.hide()
            self.figures.show_case(case)
            self._pages.setCurrentWidget(self.figures)
        else:
            self.attempt.show_test(case, case.tests[entry])
            self._pages.setCurrentWidget(self.attempt)
        self.tests.scrollTo(self.tests.currentIndex())

    def _reveal(self) -> None:
        if self._case is not None:
            self._door.visits.reveal(self._case.visit.id)
            self.show_case(self._door.visits.case(self._case.visit.id))

    def _go_on(self) -> None:
        if self._case is None:
            return
        task, before = self.entry, self._case.visit
        self._case = self._door.visits.case(before.id)
        visit = self._case.visit
        later = self._entries[self._entries.index(task) + 1 :]
        following = [entry for entry in later if entry in visit.drawings()] + self.unsaved_tasks()
        self._list_tests()
        self.show_entry(following[0] if following else task)
        self.attempt.score.focus_sheet()
        if visit.scores.get(task) != before.scores.get(task):
            self.scored.emit(task)
        if not following:
            self.finished.emit()

    def _ask_to_repeat(self) -> None:
        question = tr("Why? This attempt is kept with the reason, but no longer counts.")
        dialogs.ask_text(self, tr("Repeat this test"), question, tr("Repeat"), self._repeat)

    def _repeat(self, reason: str) -> None:
        if self._case is not None:
            task, visit_id = self.entry, self._case.visit.id
            self._door.sittings.repeat(visit_id, task, reason)
            self.show_case(self._door.visits.case(visit_id))
            self.retake.emit(task)


def _identity(visit: Visit) -> tuple[int, int, bool]:
    return visit.id, visit.version, visit.signature is not None


def _title(task: str) -> str:
    phase = tr(TASKS[task].phase)
    return tr("Figure {phase}", phase=phase.lower()) if phase else summary.title(task)


def _state(test: TaskFindings) -> str:
    unconfirmed = sum(each.verdict == "read" for each in test.faults)
    if unconfirmed and test.score.points:
        return trn("{n} fault to confirm", "{n} faults to confirm", unconfirmed)
    return summary.score_phrases(test)[0]
