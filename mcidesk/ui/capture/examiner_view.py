"""The examiner's side of a sitting: the steps, the script, the live ink, the timer and notes."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from mcidesk.language import later, tr, trn
from mcidesk.records.models import Attempt
from mcidesk.tasks.catalog import SCREEN, TASKS
from mcidesk.tasks.instructions import Instructions, for_examiner
from mcidesk.ui import theme
from mcidesk.ui.capture.page_view import PageView
from mcidesk.ui.capture.screens import ScreenChoice
from mcidesk.ui.capture.untestable import CAUSES
from mcidesk.ui.capture.word_ticks import WordTicks
from mcidesk.ui.widgets import (
    STRETCH,
    Banner,
    Card,
    EmptyState,
    button,
    column,
    combo,
    field,
    holder,
    label,
    pill,
    row,
    scrolled,
)
from mcidesk.workflow.sitting import Sitting

_STATUS_WORDS = {
    "drawing": later("Under way"),
    "finished": later("Done"),
    "not_testable": later("Not testable"),
}
_STATUS_SIGNS = {"drawing": "●", "finished": "✓", "not_testable": "–"}
_CONCEALED = later("Later test")
_SIDE_PX = 268
_STOPPED = {
    "suspended": later(
        "The computer slept or hung, so the test was paused. That time is left out."
    ),
    "interrupted": later(
        "The app was cut off during this test, so its time may be a little short."
    ),
}


def clock_text(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}"


def _is_blank(attempt: Attempt) -> bool:
    return attempt.status == "finished" and not (attempt.ink.strokes or attempt.words)


class Script(Card):
    """What the examiner says, and what they do."""

    def __init__(self, origin: str) -> None:
        say, procedure = label(), label(role="muted")
        super().__init__("", label(tr("Say"), "caption"), say, procedure, margin=16)
        self.say, self.procedure = say, procedure
        say.setFont(theme.font(19))
        self.body.setSpacing(6)
        self.body.addWidget(label(tr(origin), "caption"))

    def show_text(self, say: str, procedure: str) -> None:
        self.say.setText(say)
        self.procedure.setText(procedure)


class ExaminerView(QWidget):
    """Shows a sitting and one chosen step of it. The page that owns it connects the controls."""

    def __init__(self, sitting: Sitting, instructions: Instructions) -> None:
        super().__init__()
        self._sitting, self._instructions = sitting, instructions
        self._examiners = for_examiner(instructions, sitting.visit.patient.language)
        self.leave = button(tr("Save and leave"))
        self.retry = button(tr("Try again"))
        self.trouble, self.advice = Banner("", "danger", self.retry), Banner()
        self.saved = label("", "caption", wrap=False)
        self.screen_choice = ScreenChoice()
        self.steps = QListWidget()
        self.steps.setAccessibleName(tr("Tests"))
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
        hand = tr("left-handed") if patient.hand == "left" else tr("right-handed")
        facts = (patient.record_number, self._instructions.name, hand)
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
        self.form = combo({})
        self.form.setAccessibleName(tr("Form of this test"))
        self.form.setSizeAdjustPolicy(self.form.SizeAdjustPolicy.AdjustToContents)
        self.script, self.ticks = Script(self._instructions.origin), WordTicks()
        self.live = PageView()
        self.live.setAccessibleName(tr("The patient's page"))
        self.live.setMinimumHeight(180)
        self.no_page = EmptyState("")
        page = Card("", self.live, self.ticks, self.no_page, margin=6)
        heading = row((self.title, 1), self.form, self.status)
        return scrolled(column(heading, self.advice, self.script, (page, 1)))

    def _build_controls(self) -> QWidget:
        self.timer, self.timer_caption = label(role="display"), label(role="muted")
        for line in (self.timer, self.timer_caption):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.go = button("", kind="primary")
        self.pause, self.finish = button(tr("Pause")), button(tr("Finish this test"))
        self.skip = button(tr("Skip the practice"))
        self.repeat, self.not_testable = button(tr("Repeat…")), button(tr("Not testable…"))
        self.note = QPlainTextEdit()
        self.note.setTabChangesFocus(True)
        self.note.setMinimumHeight(60)
        timer = Card("", column(self.timer, self.timer_caption, gap=0), margin=12)
        actions = (self.go, self.pause, self.finish, self.skip, self.repeat, self.not_testable)
        notes = field(tr("Notes on this test"), self.note)
        notes.setAlignment(Qt.AlignmentFlag(0))
        side = holder(column(timer, *actions, (notes, 1), gap=10))
        side.setFixedWidth(_SIDE_PX)
        return side

    @property
    def chosen_form(self) -> str:
        return self.form.currentData() or ""

    def offer_forms(self, task: str) -> None:
        spec, attempt = TASKS[task], self._sitting.visit.attempt(task)
        self.form.clear()
        for code, title in {"": later("Standard form"), **spec.forms}.items():
            self.form.addItem(tr(title), code)
        usual = spec.form_of(attempt.stimulus) if attempt else self._sitting.usual_form(task)
        self.form.setCurrentIndex(self.form.findData(usual))
        self.form.setVisible(bool(spec.forms))

    def script_of(self, task: str) -> tuple[str, str]:
        """What to say, in the patient's language, and what to do, in the examiner's."""
        return self._instructions.of(task, self.chosen_form).say, self._procedure(task)

    def show_step(self, task: str, *, shared: bool) -> None:
        self._show_steps(task, shared)
        sitting, attempt = self._sitting, self._sitting.visit.attempt(task)
        is_open = attempt is not None and attempt.status == "drawing"
        running, waiting = is_open and sitting.running, sitting.wait_s(task) > 0
        practice, concealed = TASKS[task].kind == "practice", self.concealed(task, shared)
        self.title.setText(tr(_CONCEALED if concealed else TASKS[task].title))
        self.form.setEnabled(attempt is None)
        words = (
            tr(_STATUS_WORDS[attempt.status])
            if attempt
            else tr("Waiting")
            if waiting
            else tr("Ready")
        )
        self.status.setText(tr("Paused") if is_open and not running else words)
        theme.restyle(self.status, tone="info" if running else "neutral")
        self.script.show_text(*self.script_of(task))
        self.script.setVisible(not concealed and (is_open or attempt is None))
        # On a shared screen the patient may be looking on, while the clock is stopped.
        trial = attempt.words if attempt and is_open else None
        live = is_open and not shared and not trial
        self.live.setVisible(live)
        self.ticks.setVisible(bool(trial and running))
        self.no_page.setVisible(not (live or (trial and running)))
        if trial:
            self.ticks.show_trial(trial, recall=bool(TASKS[task].recall_of))
        for line, words in zip(
            (self.no_page.title, self.no_page.text), self._guidance(task, shared), strict=True
        ):
            line.setText(words)
        self.advice.say(self._advice(task), "warning")
        ended = attempt is not None and not is_open
        start = tr("Start early…") if waiting else tr("Start")
        onward = tr("Go") if running else tr("Resume")
        self.go.setText(tr("Continue") if ended else onward if is_open else start)
        theme.restyle(self.go, kind="secondary" if waiting else "primary")
        self.go.setVisible(not running or sitting.held)
        self.pause.setVisible(running)
        self.finish.setVisible(is_open and not sitting.held)
        self.finish.setEnabled(not trial or trial.complete)
        theme.restyle(self.finish, kind="primary" if trial and running else "secondary")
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
        caption = tr("Stops at {}", clock_text(limit_s)) if limit_s else tr("No time limit")
        if attempt and attempt.status == "drawing":
            seconds = sitting.drawing_s()
        elif attempt:
            seconds, caption = None, tr(_STATUS_WORDS[attempt.status])
        elif (wait_s := sitting.wait_s(task)) > 0:
            seconds, caption = math.ceil(wait_s), tr("until this test is due")
        elif (since_s := sitting.since_copy(task).s) is not None:
            seconds, caption = since_s, tr("of delay: due now")
        self.timer.setText("–" if seconds is None else clock_text(seconds))
        self.timer_caption.setText(caption)

    def show_saving(self) -> None:
        outbox = self._sitting.outbox
        held = tr("The ink is held in memory, and saving is tried again every few seconds.")
        self.trouble.say(
            outbox.problem and tr("Not saved. {problem} {held}", problem=outbox.problem, held=held),
            "danger",
        )
        self.saved.setText(tr("Not saved") if outbox.problem else tr("Every stroke is saved"))

    def concealed(self, task: str, shared: bool) -> bool:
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
            title = tr(_CONCEALED if self.concealed(task, shared) else TASKS[task].title)
            item.setText(f"{_STATUS_SIGNS[attempt.status] if attempt else '○'}  {title}")
            item.setToolTip(tr(_STATUS_WORDS[attempt.status]) if attempt else "")
            item.setData(Qt.ItemDataRole.UserRole, task)
            item.setForeground(QColor(theme.MUTED if attempt and task != chosen else theme.TEXT))
            if task == chosen:
                self.steps.setCurrentItem(item)
        self.steps.blockSignals(False)

    def _guidance(self, task: str, shared: bool) -> tuple[str, str]:
        attempt = self._sitting.visit.attempt(task)
        if attempt and attempt.status == "not_testable":
            causes = (tr(CAUSES[attempt.cause]) if attempt.cause else "", attempt.reason)
            return tr("Could not be tested"), "\n".join(filter(None, causes))
        if attempt and _is_blank(attempt) and TASKS[task].scored:
            return (
                tr("The page was left blank"),
                tr(
                    "If the patient was given the test and drew nothing, choose Continue: that "
                    "counts as a result. If the pen failed or something else stood in the way, "
                    "choose Repeat or Not testable."
                ),
            )
        if attempt and attempt.status == "finished":
            return tr("This test is done"), tr(
                "To give it again, choose Repeat. This attempt is kept."
            )
        if attempt and self._sitting.running:
            return tr("The patient is drawing"), tr("Pause and resume to see their page again.")
        if attempt and attempt.words:
            return tr("Paused"), tr("The words are hidden.")
        if attempt:
            count = len(attempt.ink.strokes)
            return (
                trn("Paused, with {n} stroke so far", "Paused, with {n} strokes so far", count),
                tr("The page is hidden and the clock is stopped."),
            )
        if self._sitting.wait_s(task) > 0:
            return (
                tr("Not due yet"),
                tr(
                    "You can leave, see another patient or close the app: the time keeps counting. "
                    "Fill the wait with something other than drawing."
                ),
            )
        if not TASKS[task].drawn:
            return tr("Press Start to see the words"), tr(
                "Keep this screen out of the patient's sight."
            )
        if shared:
            return (
                tr("Read the script, press Start and hand over the pen"),
                tr("To come back here, hold the pen on Examiner at the top, or press Esc."),
            )
        return (
            tr("Read the script and press Start"),
            tr("The patient's page will appear here."),
        )

    def _procedure(self, task: str) -> str:
        steps = self._examiners.of(task, self.chosen_form)
        if not TASKS[task].time_limit_s:
            return steps.procedure
        if self._sitting.protocol.point_before_go:
            return tr(
                "Point to Start and End, then say go and start the clock. {}", steps.procedure
            )
        return tr("Timing starts when the page appears. {}", steps.procedure)

    def _advice(self, task: str) -> str:
        visit, copy = self._sitting.visit, TASKS[task].recall_of
        attempt = visit.attempt(task)
        if attempt and attempt.ink.source == "mouse":
            return tr(
                "This is a mouse, or a pen that acts as one, so there is no pressure. On "
                "Windows, turn on Windows Ink in the tablet's settings."
            )
        if attempt and attempt.status == "drawing" and not self._sitting.running:
            return " ".join(tr(_STOPPED[each]) for each in attempt.time_events if each in _STOPPED)
        if copy and not attempt and copy not in self._sitting.remaining():
            since = self._sitting.since_copy(task)
            if since.s is None and since.events:
                return tr(
                    "The computer was restarted and its clock set back, so the delay is unknown. "
                    "Go by your own watch, and put the delay in the notes."
                )
            if since.s is None:
                return tr("No copy was timed in this visit, so the delay cannot be recorded.")
            if self._sitting.is_late(task):
                return tr("This recall is late. Its real delay is listed as a limit on validity.")
        if self.chosen_form and task in SCREEN:
            return tr(
                "The estimate will leave this test out: the model knows only the standard form."
            )
        return self._instructions.gap(task, self.chosen_form)
