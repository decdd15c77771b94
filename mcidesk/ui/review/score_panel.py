"""The sheet for one test, with its total, its reason and the button that saves it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from mcidesk.language import later, local_moment, tr
from mcidesk.records.models import ClinicianScore
from mcidesk.reports.figure import SUGGESTION_CAUTION
from mcidesk.tasks.catalog import TASKS
from mcidesk.ui import theme
from mcidesk.ui.review.checklist import Checklist
from mcidesk.ui.review.sheet import Sheet
from mcidesk.ui.widgets import button, column, holder, label, row, scrolled
from mcidesk.workflow.marking import Marking


class ScorePanel(QWidget):
    confirmed = Signal()
    edited = Signal()
    pointed_at = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._marking: Marking | None = None
        self._read_only = self._blind = True
        self.sheet = Sheet(())
        self._area = scrolled(self.sheet)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.state, self.total = label(role="caption"), label(role="heading", wrap=False)
        self.reason = QLineEdit(maxLength=500)
        self.reason.setAccessibleName(tr("Reason"))
        self.reason.textEdited.connect(self._reason_typed)
        self.save = button("", self.confirmed.emit, "primary")
        footer = row((self.total, 1), self.save)
        self.setLayout(column((self._area, 1), self.state, self.reason, footer, gap=6))

    @property
    def marking(self) -> Marking:
        assert self._marking
        return self._marking

    def show_marking(self, marking: Marking, *, read_only: bool, blind: bool) -> None:
        if marking is not self._marking:
            self.sheet, self.checklist = Sheet(marking.test.score.rubric), Checklist(marking.test)
            self.sheet.changed.connect(self._edit)
            self.sheet.pointed_at.connect(self._point_at)
            self.checklist.ticked.connect(self._tick)
            content = holder(column(self.checklist, (self.sheet, 1), gap=0))
            content.setObjectName("scrolled")
            self._area.setWidget(content)
            content.setAutoFillBackground(False)
            self.setTabOrder(list(self.sheet.rows.values())[-1], self.reason)
            self.setTabOrder(self.reason, self.save)
        self._marking, self._read_only, self._blind = marking, read_only, blind
        if self.reason.text() != marking.reason:
            self.reason.setText(marking.reason)
        self._refresh()

    def focus_sheet(self) -> None:
        if first := next(iter(self.sheet.rows.values()), None):
            first.setFocus()
            first.number.selectAll()

    def refuse(self, message: str) -> None:
        self._say(message, "error")
        self.reason.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self._read_only:
            self.save.click()
        else:
            event.ignore()

    def _edit(self, key: str, points: float | None) -> None:
        self.marking.edits[key] = points
        self._refresh()
        self.edited.emit()

    def _tick(self, code: str, ticked: bool) -> None:
        self.marking.ticks[code] = ticked
        self._refresh()
        self.edited.emit()

    def _reason_typed(self, text: str) -> None:
        self.marking.reason = text

    def _point_at(self, index: int) -> None:
        self._area.ensureWidgetVisible(list(self.sheet.rows.values())[index], 0, 0)
        self.pointed_at.emit(index)

    def _refresh(self) -> None:
        marking, test, editable = self.marking, self.marking.test, not self._read_only
        score = marking.score if editable else test.score
        points, left = score.points, list(score.counted.values()).count(None)
        self.sheet.show_points(points, test, self._read_only)
        ticked = marking.faults if editable else {*((marking.saved and marking.saved.faults) or ())}
        self.checklist.show_faults(test, ticked, read_only=self._read_only, blind=self._blind)
        if score.total is None:
            self.total.setText(tr("{n} to score", n=left) if left else "")
        else:
            self.total.setText(
                tr("Total {total:g} / {top:g}", total=score.total, top=score.maximum)
            )
        changed = editable and marking.differs_from_saved
        overridden = any(points.get(key, value) != value for key, value in test.suggested.items())
        self.reason.setVisible(changed and (marking.needs_reason or overridden))
        self.reason.setPlaceholderText(
            tr("Reason for the change") if marking.needs_reason else tr("Why you differ (optional)")
        )
        self.save.setText(tr("Confirm and next") if changed else tr("Next"))
        self.save.setVisible(editable)
        theme.restyle(self.save, kind="primary" if changed else "secondary")
        if marking.saved and not changed:
            self._say(signed_off(marking.saved))
        elif editable and any(each.verdict == "read" for each in test.faults):
            self._say(tr("Untick any fault that is not there, then confirm."))
        elif editable and not marking.saved and test.suggested:
            said = [tr("Pre-filled suggestions count only once you confirm them.")]
            if TASKS[test.task].phase:
                said.append(tr("They are in brackets."))
                if len(test.suggested) == len(score.rubric):
                    said.append(tr(SUGGESTION_CAUTION))
                else:  # stored by the first release
                    said.append(tr("They tend to be lenient."))
            self._say(" ".join(said))
        else:
            self._say(
                tr("Tap the points or type them; Enter confirms.")
                if editable
                else tr("Not scored.")
            )

    def _say(self, text: str, role: str = "caption") -> None:
        self.state.setText(text)
        theme.restyle(self.state, role=role)


def signed_off(score: ClinicianScore) -> str:
    form = later("Scored by {name} on {when}, after seeing the model.")
    if score.blind:
        form = later("Scored by {name} on {when}, before seeing the model.")
    said = tr(form, name=score.author or tr("the examiner"), when=local_moment(score.at))
    return f"{said} {tr('Reason: {reason}', reason=score.reason)}" if score.reason else said
