"""Running a sitting on one screen or two."""

import math

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QScreen, QShowEvent
from PySide6.QtWidgets import QApplication, QListWidgetItem, QWidget

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Stroke
from mcidesk.language import tr
from mcidesk.records.models import Cause
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.instructions import instructions
from mcidesk.tasks.words import Answer
from mcidesk.ui import background, dialogs, painting
from mcidesk.ui.capture import patient_view, screens, untestable
from mcidesk.ui.capture.examiner_view import ExaminerView, Script, clock_text
from mcidesk.ui.capture.patient_view import PatientView
from mcidesk.ui.capture.screens import Screens
from mcidesk.ui.widgets import Banner, column
from mcidesk.workflow.door import Door
from mcidesk.workflow.recorder import Device
from mcidesk.workflow.sitting import TICK_MS

_RETRY_MS = 3000
_NOTE_SAVE_MS = 4000


class CapturePage(QWidget):
    """Takes up a visit wherever it stands: at the start, in a pause, or after a crash."""

    drawn = Signal(str, object)
    """A scored test's id and Drawing, as soon as it is finished."""
    completed = Signal()
    """Every test is done and saved, and the patient no longer has the examiner's screen."""
    left = Signal()

    def __init__(self, door: Door, visit_id: int, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.sitting = door.sittings.open(visit_id, background.relay(self, self._saving_stopped))
        person = self.sitting.visit.patient
        self._instructions = instructions(person.language)
        self._screens = door.settings.get(Screens)
        self._task = (self.sitting.remaining() or self.sitting.steps())[0]
        self._notes = {
            a.task: a.note for a in self.sitting.visit.attempts if a.status != "repeated"
        }
        self._was_waiting = False
        self._staying = False
        self._ended = False
        self.examiner = ExaminerView(self.sitting, self._instructions)
        self.patient = PatientView(self, self._instructions.phrases, person.hand == "left")
        self.setLayout(column(self.examiner))
        self._ticker = QTimer(self, interval=TICK_MS)
        self._retrier = QTimer(self, interval=_RETRY_MS, singleShot=True)
        self._note_saver = QTimer(self, interval=_NOTE_SAVE_MS, singleShot=True)
        self._connect()
        self._list_screens()
        self._choose(self._task)
        self.examiner.show_saving()
        self._ticker.start()

    @property
    def testing(self) -> bool:
        """Whether locking or closing now would disturb a patient or lose ink."""
        holding = self._shared() and self.patient.isVisible()
        return self.sitting.running or holding or self.sitting.outbox.unsaved > 0

    def shut_down(self) -> bool:
        """Pause and save. False if something could not be saved, and the page must stay."""
        self._pause()
        self._save_note()
        self._file_loose_notes()
        if not self.sitting.outbox.flush():
            self._saving_stopped()
            return False
        self._close_down()
        return True

    def showEvent(self, event: QShowEvent) -> None:
        if not self._ended:
            # Settled now, so that a screen plugged in during a test does not take the page.
            self._screens = self._screens.for_now(self.screen())
            self._list_screens()
            self._refresh()
            if not self.sitting.running:
                self._rest(self._instructions.phrases.wait)
                self.examiner.go.setFocus()
            self._retry()

    def _connect(self) -> None:
        view, canvas = self.examiner, self.patient.canvas
        for signal, slot in (
            (view.go.clicked, self._go),
            (view.pause.clicked, self._pause),
            (view.finish.clicked, self._finish),
            (view.skip.clicked, self._skip),
            (view.repeat.clicked, self._ask_to_repeat),
            (view.not_testable.clicked, self._ask_why_not_testable),
            (view.leave.clicked, self._leave),
            (view.retry.clicked, self._retry),
            (view.steps.currentItemChanged, self._step_chosen),
            (view.screen_choice.activated, self._screen_chosen),
            (view.note.textChanged, self._note_typed),
            (view.form.activated, self._form_chosen),
            (view.ticks.ticked, self._word_ticked),
            (self.patient.started, self._start_clock),
            (self.patient.finished, self._finish),
            (canvas.touched, self._start_clock),
            (self.patient.examiner_called, self._take_back),
            (canvas.stroke_finished, self._add_stroke),
            (canvas.appeared, self._page_appeared),
            (canvas.point_added, view.live.add_point),
            (canvas.line_removed, view.live.remove_last_line),
            (self._ticker.timeout, self._tick),
            (self._retrier.timeout, self._retry),
            (self._note_saver.timeout, self._save_note),
        ):
            signal.connect(slot)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.screenAdded.connect(self._list_screens)
        app.screenRemoved.connect(self._screen_lost, Qt.ConnectionType.QueuedConnection)

    def _screen(self) -> QScreen:
        return self._screens.for_patient(self.screen())

    def _shared(self) -> bool:
        return screens.is_shared(self._screen(), self.screen())

    def _list_screens(self) -> None:
        self.examiner.screen_choice.offer(self._screen())

    def _screen_chosen(self) -> None:
        self._screens = self.examiner.screen_choice.applied_to(self._screens)
        self.sitting.keep_setting(self._screens)
        self.patient.hide()
        self._rest(self._instructions.phrases.wait)
        self._refresh()

    def _screen_lost(self) -> None:
        if not self._ended:
            self.patient.hide()
            self._pause()
            self._list_screens()

    def _step_chosen(self, item: QListWidgetItem) -> None:
        self._choose(item.data(Qt.ItemDataRole.UserRole))

    def _choose(self, task: str) -> None:
        self._save_note()
        self._task, self._staying = task, False
        self.examiner.offer_forms(task)
        self.examiner.note.setPlainText(self._notes.get(task, ""))
        if attempt := self.sitting.open:
            self.examiner.live.show_page(attempt.drawing)
        self._refresh()

    def _form_chosen(self) -> None:
        self._refresh()

    def _word_ticked(self, place: int, answer: Answer) -> None:
        self.sitting.answer(place, answer)
        self._refresh()

    def _refresh(self) -> None:
        self._was_waiting = self.sitting.wait_s(self._task) > 0
        self.examiner.show_step(self._task, shared=self._shared())

    def _tick(self) -> None:
        was_running = self.sitting.running
        self.sitting.tick(self.patient.canvas.recorder)
        if was_running and not self.sitting.running:
            self._pause()
        elif self.sitting.out_of_time():
            self._finish()
        elif self._was_waiting and self.sitting.wait_s(self._task) == 0:
            QApplication.alert(self.window())
            self._refresh()
        else:
            self.examiner.show_time(self._task)

    def _go(self) -> None:
        wait_s = self.sitting.wait_s(self._task)
        if self.sitting.open is None and self.sitting.visit.attempt(self._task):
            self._advance()
        elif self.sitting.held and self.sitting.running:
            self._start_clock()
        elif wait_s > 0 or self.examiner.concealed(self._task, self._shared()):
            due = tr("It is due in {}. The real delay will be recorded.", clock_text(wait_s))
            script = Script(self._instructions.origin)
            script.show_text(*self.examiner.script_of(self._task))
            dialogs.Dialog(
                self,
                tr("Start this test early?"),
                Banner(due if wait_s else ""),
                script,
                action=tr("Start now"),
                then=self._start,
            ).open()
        else:
            self._start()

    def _start_clock(self) -> None:
        if self.sitting.held:
            self.sitting.go()
            self.patient.show_held(False)
            self._refresh()
            self.examiner.note.setFocus()

    def _start(self) -> None:
        sitting, screen = self.sitting, self._screen()
        px_per_mm = self._screens.px_per_mm(screen)
        try:
            if sitting.open is None:
                page_mm = patient_view.page_mm(screen, px_per_mm)
                calibrated, form = self._screens.calibrated(screen), self.examiner.chosen_form
                sitting.begin(self._task, page_mm, calibrated=calibrated, form=form, hold=True)
        except Refusal as refusal:
            self.examiner.advice.say(str(refusal), "danger")
            return
        attempt = sitting.open
        assert attempt is not None
        self._save_note()
        text = self._instructions.of(attempt.task, self.examiner.chosen_form)
        if attempt.words:
            self._rest(text.patient)
        else:
            deaf = "poor_hearing" in sitting.visit.patient.confounds
            in_full = text.in_full if deaf or sitting.protocol.write_in_full else ""
            self.patient.canvas.use_clock(sitting.clock_ms)
            self.patient.take_screen(screen, shared=self._shared())
            self.patient.show_page(in_full or text.patient, attempt.drawing, px_per_mm)
            self.patient.show_held(sitting.held)
            self.examiner.live.show_page(attempt.drawing)
        sitting.resume()
        self._refresh()
        (self.examiner.go if sitting.held else self.examiner.note).setFocus()

    def _add_stroke(self, stroke: Stroke, device: Device) -> None:
        if attempt := self.sitting.open:
            self.sitting.add_stroke(stroke, device)
            if not self._is_true_to_scale():
                self.sitting.doubt_scale()
            if device.source != attempt.ink.source:
                self._refresh()

    def _is_true_to_scale(self) -> bool:
        """Not so if the screen was turned or changed, and the page has had to shrink."""
        screen, shown = self._screen(), painting.px_per_mm(self.patient.canvas.to_px())
        true = self._screens.px_per_mm(screen)
        return self._screens.calibrated(screen) and math.isclose(shown, true, rel_tol=0.01)

    def _page_appeared(self) -> None:
        if not self.patient.canvas.recorder.drawing:
            self.sitting.page_appeared()

    def _pause(self) -> None:
        self.patient.canvas.lift()
        self.sitting.pause()
        self._rest(self._instructions.phrases.paused)
        self._refresh()
        self.examiner.go.setFocus()

    def _rest(self, message: str) -> None:
        """Between pages: a calm message on the patient's own screen, or the examiner's view."""
        self.patient.show_message(message)
        if self._shared() or self._ended:
            self.patient.hide()
        else:
            self.patient.take_screen(self._screen(), shared=False)

    def _take_back(self) -> None:
        self._pause()
        self.window().activateWindow()
        self._complete_if_done()

    def _finish(self) -> None:
        if self.sitting.open is None:
            return
        self.patient.canvas.lift()
        attempt = self.sitting.finish()
        # On a shared screen this stays up until the examiner takes the screen back.
        phrases = self._instructions.phrases
        self.patient.show_message(phrases.wait if attempt.words else phrases.thanks)
        is_drawing = TASKS[attempt.task].scored and not attempt.words
        if is_drawing:
            self.drawn.emit(attempt.task, attempt.drawing)
        # Moving on would cut off, or misfile, a note that the examiner is in the middle of.
        writing = self._note_saver.isActive() and self.examiner.note.hasFocus()
        # A blank page counts against the patient, so the examiner must see that it was one.
        self._staying = writing or (is_drawing and not attempt.ink.strokes)
        if self._staying:
            self._refresh()
        else:
            self._advance()

    def _advance(self) -> None:
        self._choose((self.sitting.remaining() or [self._task])[0])
        if not self.sitting.remaining():
            self._file_loose_notes()
        if self._shared() or not self.examiner.note.hasFocus():
            self.examiner.go.setFocus()
        self._complete_if_done()

    def _skip(self) -> None:
        self.sitting.skip(self._task)
        self._advance()

    def _ask_to_repeat(self) -> None:
        self._pause()
        question = tr("Why? The first attempt is kept, with this reason.")
        dialogs.ask_text(self, tr("Repeat this test"), question, tr("Repeat"), self._repeat)

    def _repeat(self, reason: str) -> None:
        self._save_note()
        self.sitting.repeat(self._task, reason)
        self._notes.pop(self._task, None)
        self._choose(self._task)

    def _ask_why_not_testable(self) -> None:
        self._pause()
        untestable.ask_why(self, self._not_testable)

    def _not_testable(self, cause: Cause, reason: str) -> None:
        self.sitting.not_testable(self._task, cause, reason)
        self._advance()

    def _note_typed(self) -> None:
        note = self.examiner.note.toPlainText()
        if note != self._notes.get(self._task, ""):
            self._notes[self._task] = note
            self._note_saver.start()

    def _save_note(self) -> None:
        if self._task in self._notes:
            self.sitting.set_note(self._task, self._notes[self._task])

    def _file_loose_notes(self) -> None:
        """A note on a test that has not been begun has no attempt to go with."""
        for task in [task for task in self._notes if self.sitting.visit.attempt(task) is None]:
            if note := self._notes.pop(task).strip():
                self.sitting.add_to_visit_note(f"{tr(TASKS[task].title)}: {note}")

    def _retry(self) -> None:
        self.sitting.outbox.retry()

    def _saving_stopped(self) -> None:
        if self._ended:
            return
        self.examiner.show_saving()
        failed = bool(self.sitting.outbox.problem)
        self.patient.show_trouble(failed)
        if failed:
            self._retrier.start()
        self._complete_if_done()

    def _complete_if_done(self) -> None:
        if not (self._ended or self._staying or self.sitting.remaining() or self.testing):
            self._close_down()
            self.completed.emit()

    def _leave(self) -> None:
        if self.shut_down():
            self.left.emit()
            return
        text = tr(
            "{problem} What was drawn since then will be lost for good.",
            problem=self.sitting.outbox.problem,
        )
        dialogs.confirm(
            self, tr("Leave without saving?"), text, tr("Lose it"), self._abandon, "danger"
        )

    def _abandon(self) -> None:
        self.sitting.outbox.discard()
        self._close_down()
        self.left.emit()

    def _close_down(self) -> None:
        self._ended = True
        for timer in (self._ticker, self._retrier, self._note_saver):
            timer.stop()
        self.patient.hide()
