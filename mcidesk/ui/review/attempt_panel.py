"""One test under review: its attempts' ink on one side, and the sheet and tables on the other."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from mcidesk.errors import Refusal
from mcidesk.findings.derive import measure_attempt
from mcidesk.findings.values import Case, TaskFindings
from mcidesk.language import later, tr
from mcidesk.records.models import Attempt, Visit
from mcidesk.reports import summary
from mcidesk.reports.faults import fault_marks, turned_text
from mcidesk.scoring.results import Assessment, Overlay
from mcidesk.scoring.wording import OVERLAY_TITLES
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.reading import Reading
from mcidesk.tasks.rocf import ELEMENTS, REFERENCE
from mcidesk.ui.review import facts
from mcidesk.ui.review.figures import element_lines
from mcidesk.ui.review.ink_view import InkView
from mcidesk.ui.review.order_strip import order_strip
from mcidesk.ui.review.score_panel import ScorePanel
from mcidesk.ui.review.viewer import Viewer
from mcidesk.ui.widgets import Banner, Card, Choice, EmptyState, column, combo, row, scrolled
from mcidesk.workflow.door import Door
from mcidesk.workflow.drafts import Drafts, SheetKey
from mcidesk.workflow.marking import Marking

_SIDE_PX = (400, 560)
_TABS = {0: later("Score"), 1: later("Measures"), 2: later("Details")}
_MEASURES_TAB, _DETAILS_TAB = 1, 2


class AttemptPanel(QWidget):
    confirmed = Signal()
    """The sheet is saved, or had nothing new to save."""
    edited = Signal()

    def __init__(self, door: Door, reference: InkView, drafts: Drafts) -> None:
        super().__init__()
        self._door, self._reference = door, reference
        self._reference.show_drawing(REFERENCE)
        self._attempts: list[Attempt] = []
        self._attempt: Attempt | None = None
        self._shown: tuple[object, ...] | None = None
        self._element = 0
        self._sheets = drafts.sheets
        self.viewer, self.score, self.notice = Viewer(), ScorePanel(), Banner()
        self.no_ink, self.no_sheet = EmptyState(""), EmptyState("")
        self.attempts = combo({})
        self.attempts.setAccessibleName(tr("Attempt"))
        self.measures, self.details = scrolled(QWidget()), scrolled(QWidget())
        self.tabs = Choice({tab: tr(title) for tab, title in _TABS.items()}, 0, "tab")
        self._pages = QStackedLayout()
        for page in (self.score, self.measures, self.details, self.no_sheet):
            self._pages.addWidget(page)
        self._side = Card("", self.tabs, (self._pages, 1), margin=10)
        self._side.body.setSpacing(6)
        self._side.setMinimumWidth(_SIDE_PX[0])
        self._side.setMaximumWidth(_SIDE_PX[1])
        top = row(self.attempts, (self.notice, 1), gap=8)
        middle = column(top, (self.viewer, 1), (self.no_ink, 1), gap=8)
        self.setLayout(row((middle, 7), (self._side, 4)))
        self.tabs.chosen.connect(self._show_tab)
        self.attempts.activated.connect(self._show_attempt)
        self.score.confirmed.connect(self._confirm)
        self.score.edited.connect(self.edited)
        self.score.pointed_at.connect(self._point_at)

    def show_test(self, case: Case, test: TaskFindings) -> None:
        self._case, self._test = case, test
        attempts = [attempt for attempt in case.visit.attempts if attempt.task == test.task]
        ids = [attempt.id for attempt in attempts]
        same = ids == [attempt.id for attempt in self._attempts]
        index = self.attempts.currentIndex() if same else len(attempts) - 1
        self._attempts = attempts
        self.attempts.clear()
        self.attempts.addItems(
            [tr("Attempt {n} of {total}", n=n + 1, total=len(ids)) for n in range(len(ids))]
        )
        self.attempts.setCurrentIndex(index)
        self.attempts.setVisible(len(attempts) > 1)
        self._show_attempt()

    def is_unsaved(self, visit: Visit, task: str) -> bool:
        attempt = visit.attempt(task)
        marking = self._sheets.get(SheetKey.of(visit, attempt)) if attempt else None
        return marking is not None and marking.unsaved

    def forget(self) -> None:
        """Another visit, or another version of this one, is about to be shown."""
        self._attempts, self._shown = [], None

    def _counts(self) -> bool:
        return self._attempt is not None and self._attempt.status == "finished"

    def _assessment(self) -> Assessment | None:
        return self._case.assessment if self._counts() else None

    def _show_attempt(self) -> None:
        attempt = self._attempt = (
            self._attempts[self.attempts.currentIndex()] if self._attempts else None
        )
        drawn = self._counts() and self._test.task in self._case.visit.drawings()
        has_page = attempt is not None and (bool(attempt.ink.strokes) or drawn)
        self.viewer.setVisible(has_page)
        self.no_ink.setVisible(not has_page)
        self._side.setVisible(attempt is not None)
        self._reference.setVisible(bool(TASKS[self._test.task].phase))
        title, text = _standing(attempt)
        for state in (self.no_ink, self.no_sheet):
            state.title.setText(title)
            state.text.setText(text)
        assessment = self._assessment()
        said = facts.model_sentence(self._test.task, assessment) if assessment else ""
        if self._counts() or not has_page:
            self.notice.say(f"{said} {turned_text(self._test)}".strip())
        else:
            self.notice.say(f"{title}. {text}", "warning")
        if attempt is not None:
            self._show_ink(attempt, assessment)
            self._show_sheet(attempt)
            self._show_tab()

    def _show_ink(self, attempt: Attempt, assessment: Assessment | None) -> None:
        test = self._test
        turned_deg, ignored = (test.turned_deg, test.ignored) if self._counts() else (0, ())
        if self._shown != (attempt.id, turned_deg, ignored):
            self._shown, self._element = (attempt.id, turned_deg, ignored), 0
            scan_png = self._door.visits.scan_png(attempt.id)
            self.viewer.show_attempt(attempt, turned_deg, ignored, scan_png)
        overlays = _overlays(test.task, assessment) if assessment else {}
        # An overlay's orange would pass for a fault's.
        self.viewer.offer_overlays(overlays, shown=not test.standing_faults)
        self._highlight()

    def _show_sheet(self, attempt: Attempt) -> None:
        visit, test, blind = self._case.visit, self._test, self._case.blind
        if self._counts():
            marking = self._sheets.setdefault(SheetKey.of(visit, attempt), Marking(test))
            marking.test, marking.saved = test, visit.scores.get(test.task)
            self.score.show_marking(marking, read_only=bool(visit.signature), blind=blind)

    def _show_tab(self) -> None:
        sheet, tab = self.score if self._counts() else self.no_sheet, self.tabs.value()
        if self._attempt is not None:
            self._fill_table(self._attempt, tab)
        self._pages.setCurrentWidget((sheet, self.measures, self.details)[tab])
        parts = self._test.marks if tab == _MEASURES_TAB else ()
        self.viewer.offer_marks([*parts, *fault_marks(self._test)] if self._counts() else ())

    def _fill_table(self, attempt: Attempt, tab: int) -> None:
        """Only the one on show, as they are slow to lay out."""
        if tab == _MEASURES_TAB:
            measured = self._test if self._counts() else measure_attempt(attempt, Reading())
            strip = order_strip(self._case, self._test) if self._counts() else []
            table = facts.measures_table(measured.measures, self._case.blind, strip)
            self.measures.setWidget(table)
        elif tab == _DETAILS_TAB:
            scores = self._door.visits.scores_given(self._case.visit.id, self._test.task)
            self.details.setWidget(facts.details_table(attempt, self._assessment(), scores))

    def _point_at(self, index: int) -> None:
        self._element = index + 1
        self._highlight()

    def _highlight(self) -> None:
        task = self._test.task
        element = ELEMENTS.get(self._element) if TASKS[task].phase else None
        self._reference.highlight(element.lines_mm if element else ())
        placed = element_lines(self._case, task, self._element) if self._counts() else ()
        self.viewer.ink.highlight(placed)

    def _confirm(self) -> None:
        marking = self.score.marking
        if marking.differs_from_saved:
            try:
                self._door.visits.score(
                    self._case.visit.id,
                    self._test.task,
                    marking.score.points,
                    faults=marking.faults,
                    cleared=marking.cleared,
                    reason=marking.reason,
                )
            except Refusal as refusal:
                self.score.refuse(str(refusal))
                return
        marking.forget_entries()
        self.confirmed.emit()


def _overlays(task: str, assessment: Assessment) -> dict[str, Overlay]:
    screening = assessment.screening.overlays.get(task, ()) if assessment.screening else ()
    found = {tr(OVERLAY_TITLES[overlay.kind]): overlay for overlay in screening}
    for finding in assessment.findings.get(task, ()):
        if finding.overlay:
            title = tr(finding.label)
            found[f"{title} ({finding.model.name})" if title in found else title] = finding.overlay
    return found


def _standing(attempt: Attempt | None) -> tuple[str, str]:
    """Why there is nothing to score."""
    if attempt is None:
        return tr("Not given"), tr("Give this test, or enter it from paper, under Tests.")
    if attempt.status == "drawing":
        return tr("Not finished"), tr("Resume the tests to finish it.")
    if attempt.status == "finished":
        return summary.title(attempt.task), tr("There is no drawing; only the score is kept.")
    title = tr("Set aside") if attempt.status == "repeated" else tr("Could not be tested")
    return title, tr(
        "Reason: {reason}", reason=summary.reason_text(attempt.cause or "", attempt.reason)
    )
