"""The examiner's side of a sitting: the steps, the script, the live ink, the timer and notes."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from mcidesk.records.models import Attempt
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.instructions import Instructions
from mcidesk.ui import theme
from mcidesk.ui.capture.page_view import PageView
from mcidesk.ui.capture.screens import ScreenChoice
from mcidesk.ui.capture.untestable import CAUSES
from mcidesk.ui.widgets import (
    STRETCH,
    Banner,
    Card,
    EmptyState,
    button,
    column,
    field,
    holder,
    label,
    pill,
    row,
    scrolled,
)
from mcidesk.workflow.sitting import Sitting

_STATUS_WORDS = {"drawing": "Under way", "finished": "Done", "not_testable": "Not testable"}
_STATUS_SIGNS = {"drawing": "●", "finished": "✓", "not_testable": "–"}
_CONCEALED = "Later test"
_SIDE_PX = 268
_STOPPED = {
    "suspended": "The computer slept or hung, so the test was paused. That time is left out.",
    "interrupted": "The app was cut off during this test, so its time may be a little short.",
}


def clock_text(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}"


def _is_blank(attempt: Attempt) -> bool:
    return attempt.status == "finished" and not attempt.ink.strokes


class ExaminerView(QWidget):
    """Shows a sitting and one chosen step of it. The page that owns it connects the controls."""

    def __init__(self, sitting: Sitting, instructions: Instructions) -> None:
        super().__init__()
        self._sitting, self._instructions = sitting, instructions
        self.leave = button("Save and leave")
        self.retry = button("Try again")
        self.trouble, self.advice = Banner("", "danger", self.retry), Banner()
        self.saved = label("", "caption", wrap=False)
        self.screen_choice = ScreenChoice()
        self.steps = QListWidget()
        self.steps.setAccessibleName("Tests")
        self.steps.setFixedWidth(_SIDE_PX)
        self.steps.setWordWrap(True)
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        middle = row(self.steps, (self._build_script(), 1), self._build_controls(), gap=16)
        body = column(self.trouble, (middle, 1), margin=16)
        self.setLayout(column(self._build_bar(), (body, 1), gap=0))

    def _build_bar(self) -> QFrame:
        patient = self._sitting.visit.patient
        name = label(patient.name or patient.record_number, "heading", wrap=False)
        name.setMinimumWidth(80)
        facts = (patient.record_number, self._instructions.name, f"{patient.hand}-handed")
        details = label(" · ".join(filter(None, facts)), "muted", wrap=False)
        details.setMinimumWidth(80)
        bar = QFrame()
        bar.setObjectName("bar")
        items = row(name, details, STRETCH, self.saved, self.screen_choice, self.leave)
        items.setContentsMargins(20, 10, 16, 10)
        bar.setLayout(items)
        return bar

    def _build_script(self) -> QWidget:
        self.title, self.status = label(role="title"), pill("")
        self.say, self.procedure = label(), label(role="muted")
        self.say.setFont(theme.font(19))
        origin = label(self._instructions.origin, "caption")
        self.script = Card("", label("Say", "caption"), self.say, self.procedure, origin, margin=16)
        self.script.body.setSpacing(6)
        self.live = PageView()
        self.live.setAccessibleName("The patient's page")
        self.live.setMinimumHeight(180)
        self.no_page = EmptyState("")
        page = Card("", self.live, self.no_page, margin=6)
        heading = row((self.title, 1), self.status)
        return scrolled(column(heading, self.advice, self.script, (page, 1)))

    def _build_controls(self) -> QWidget:
        self.timer, self.timer_caption = label(role="display"), label(role="muted")
        for line in (self.timer, self.timer_caption):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.go = button("", kind="primary")
        self.pause, self.finish = button("Pause"), button("Finish this test")
        self.skip = button("Skip the practice")
        self.repeat, self.not_testable = button("Repeat…"), button("Not testable…")
        self.note = QPlainTextEdit()
        self.note.setTabChangesFocus(True)
        self.note.setMinimumHeight(60)
        timer = Card("", column(self.timer, self.timer_caption, gap=0), margin=12)
        actions = (self.go, self.pause, self.finish, self.skip, self.repeat, self.not_testable)
        notes = field("Notes on this test", self.note)
        notes.setAlignment(Qt.AlignmentFlag(0))
        side = holder(column(timer, *actions, (notes, 1), gap=10))
        side.setFixedWidth(_SIDE_PX)
        return side

    def show_step(self, task: str, *, shared: bool) -> None:
        self._show_steps(task, shared)
        sitting, attempt = self._sitting, self._sitting.visit.attempt(task)
        is_open = attempt is not None and attempt.status == "drawing"
        running, waiting = is_open and sitting.running, sitting.wait_s(task) > 0
        practice, concealed = not TASKS[task].scored, self._concealed(task, shared)
        self.title.setText(_CONCEALED if concealed else TASKS[task].title)
        words = _STATUS_WORDS[attempt.status] if attempt else "Waiting" if waiting else "Ready"
        self.status.setText("Paused" if is_open and not running else words)
        theme.restyle(self.status, tone="info" if running else "neutral")
        text = self._instructions.tasks[task]
        self.say.setText(text.say)
        self.procedure.setText(text.procedure)
        self.script.setVisible(not concealed and (is_open or attempt is None))
        # On a shared screen the patient may be looking on, while the clock is stopped.
        live = is_open and not shared
        self.live.setVisible(live)
        self.no_page.setVisible(not live)
        for line, words in zip(
            (self.no_page.title, self.no_page.text), self._guidance(task, shared), strict=True
        ):
            line.setText(words)
        self.advice.say(self._advice(task), "warning")
        ended = attempt is not None and not is_open
        start = "Start early…" if waiting else "Start"
        self.go.setText("Continue" if ended else "Resume" if is_open else start)
        theme.restyle(self.go, kind="secondary" if waiting else "primary")
        self.go.setVisible(not running)
        self.pause.setVisible(running)
        self.finish.setVisible(is_open)
        self.skip.setVisible(practice and attempt is None)
        self.repeat.setVisible(attempt is not None)
        self.not_testable.setVisible(
            not practice and (is_open or attempt is None or _is_blank(attempt))
        )
        self.steps.setEnabled(sitting.open is None)
        self.screen_choice.setEnabled(not sitting.running)
        self.show_time(task)

    def show_time(self, task: str) -> None:
        sitting, attempt = self._sitting, self._sitting.visit.attempt(task)
        limit_s = attempt.time_limit_s if attempt else sitting.protocol.time_limit_s(task)
        seconds: float | None = 0
        caption = f"Stops at {clock_text(limit_s)}" if limit_s else "No time limit"
        if attempt and attempt.status == "drawing":
            seconds = sitting.drawing_s()
        elif attempt:
            seconds, caption = None, _STATUS_WORDS[attempt.status]
        elif (wait_s := sitting.wait_s(task)) > 0:
            seconds, caption = math.ceil(wait_s), "until this test is due"
        elif (since_s := sitting.since_copy(task).s) is not None:
            seconds, caption = since_s, "since the copy: due now"
        self.timer.setText("–" if seconds is None else clock_text(seconds))
        self.timer_caption.setText(caption)

    def show_saving(self) -> None:
        outbox = self._sitting.outbox
        held = "The ink is held in memory, and saving is tried again every few seconds."
        self.trouble.say(outbox.problem and f"Not saved. {outbox.problem} {held}", "danger")
        self.saved.setText("Not saved" if outbox.problem else "Every stroke is saved")

    def _concealed(self, task: str, shared: bool) -> bool:
        sitting = self._sitting
        if not (shared and sitting.protocol.conceal_recalls and TASKS[task].recall_of):
            return False
        due = sitting.remaining()[:1] == [task] and sitting.wait_s(task) == 0
        return sitting.visit.attempt(task) is None and not due

    def _show_steps(self, chosen: str, shared: bool) -> None:
        tasks = self._sitting.steps()
        self.steps.blockSignals(True)
        while self.steps.count() > len(tasks):
            self.steps.takeItem(0)
        for index, task in enumerate(tasks):
            item = self.steps.item(index) or QListWidgetItem(self.steps)
            attempt = self._sitting.visit.attempt(task)
            title = _CONCEALED if self._concealed(task, shared) else TASKS[task].title
            item.setText(f"{_STATUS_SIGNS[attempt.status] if attempt else '○'}  {title}")
            item.setToolTip(_STATUS_WORDS[attempt.status] if attempt else "")
            item.setData(Qt.ItemDataRole.UserRole, task)
            item.setForeground(QColor(theme.MUTED if attempt and task != chosen else theme.TEXT))
            if task == chosen:
                self.steps.setCurrentItem(item)
        self.steps.blockSignals(False)

    def _guidance(self, task: str, shared: bool) -> tuple[str, str]:
        attempt = self._sitting.visit.attempt(task)
        if attempt and attempt.status == "not_testable":
            causes = (CAUSES[attempt.cause] if attempt.cause else "", attempt.reason)
            return "Could not be tested", "\n".join(filter(None, causes))
        if attempt and _is_blank(attempt) and TASKS[task].scored:
            return (
                "The page was left blank",
                "If the patient was given the test and drew nothing, choose Continue: that counts "
                "as a result. If the pen failed or something else stood in the way, choose "
                "Repeat or Not testable.",
            )
        if attempt and attempt.status == "finished":
            return "This test is done", "To give it again, choose Repeat. This attempt is kept."
        if attempt and self._sitting.running:
            return "The patient is drawing", "Pause and resume to see their page again."
        if attempt:
            count = len(attempt.ink.strokes)
            kept = f"{count} stroke{'' if count == 1 else 's'} so far"
            return (
                f"Paused, with {kept}",
                "The page is hidden and the clock is stopped.",
            )
        if self._sitting.wait_s(task) > 0:
            return (
                "Not due yet",
                "You can leave, see another patient or close the app: the time keeps counting. "
                "Fill the wait with something other than drawing.",
            )
        if shared:
            return (
                "Read the script, press Start and hand over the pen",
                "To come back here, hold the pen on Examiner at the top, or press Esc.",
            )
        return (
            "Read the script and press Start",
            "The patient's page will appear here.",
        )

    def _advice(self, task: str) -> str:
        visit, copy = self._sitting.visit, TASKS[task].recall_of
        attempt = visit.attempt(task)
        if attempt and attempt.ink.source == "mouse":
            return (
                "This is a mouse, or a pen that acts as one, so there is no pressure. "
                "On Windows, turn on Windows Ink in the tablet's settings."
            )
        if attempt and attempt.status == "drawing" and not self._sitting.running:
            return " ".join(_STOPPED[each] for each in attempt.time_events if each in _STOPPED)
        if copy and not attempt and copy not in visit.remaining():
            since = self._sitting.since_copy(task)
            if since.s is None and since.events:
                return (
                    "The computer was restarted and its clock set back, so the delay is unknown. "
                    "Go by your own watch, and put the delay in the notes."
                )
            if since.s is None:
                return "No copy was timed in this visit, so the delay cannot be recorded."
            if self._sitting.is_late(task):
                return "This recall is late. Its real delay is listed as a limit on validity."
        return self._instructions.gap(task)
