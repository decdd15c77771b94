"""The one window. It shows the gate, the workspace or a test, and only ever one of them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from mcidesk.errors import Refusal
from mcidesk.language import current, local_date, tr
from mcidesk.ui import background, dialogs
from mcidesk.ui.access.gate import Gate
from mcidesk.ui.desk import Desk, Place
from mcidesk.ui.idle import IdleWatch
from mcidesk.ui.widgets import clear, column
from mcidesk.workflow.door import Door

if TYPE_CHECKING:
    from mcidesk.ui.capture.page import CapturePage
    from mcidesk.ui.workspace import Workspace
    from mcidesk.workflow.sharing import Outcome

_USUAL_SIZE = QSize(1440, 900)
_BACKUP_CHECK_MS = 5 * 60_000


class Window(QWidget):
    def __init__(self, door: Door) -> None:
        super().__init__()
        self.setObjectName("window")
        self.setWindowTitle(tr("MCI Desk (demonstration)") if door.throwaway else "MCI Desk")
        self.desk = Desk(door, self)
        self.idle = IdleWatch(self)
        self.workspace: Workspace | None = None
        self.capture: CapturePage | None = None
        self._place = Place()
        self._layout = column(gap=0)
        self.setLayout(self._layout)
        self._language = current()
        self._backing_up = False
        self._backup_timer = QTimer(self, interval=_BACKUP_CHECK_MS)
        self._backup_timer.timeout.connect(self._back_up_if_due)
        self.idle.expired.connect(self.lock)
        self.desk.lock_asked.connect(self.lock)
        self.desk.sitting_asked.connect(self._give_tests)
        self.desk.records_replaced.connect(self._start_over)
        self.desk.sharing_set.connect(self._show_again)
        self.desk.joined.connect(self._joined)
        self.desk.preferences_changed.connect(self._apply_preferences)
        if door.locked:
            self._show_gate()
        else:
            self._show_workspace()

    def show_to_suit_screen(self) -> None:
        room = self.screen().availableSize()
        self.resize(_USUAL_SIZE.boundedTo(room))
        if room.width() <= _USUAL_SIZE.width() or room.height() <= _USUAL_SIZE.height():
            self.showMaximized()
        else:
            self.show()

    def lock(self, next_user: str = "") -> None:
        """Destroy everything that shows a patient, and close the records. Never during a test."""
        if self.workspace is None or self.desk.door.throwaway:
            return
        if self.capture and (self.capture.testing or not self.capture.shut_down()):
            return
        self._place = self.workspace.place
        self.workspace.save()
        _dismiss_dialogs()
        self.desk.withdraw_copy()
        self.idle.stop()
        self._stop_backing_up()
        shared, last_round = self.desk.sharer is not None, self._retire_sharer()
        gate = self._show_gate(self.workspace.reminder(), next_user)
        if background.is_idle() and not shared:
            self.desk.door.lock()
        else:  # the screen is safe already, and the work in hand still needs the records
            gate.setEnabled(False)
            background.after_all(gate, partial(self._lock_after, last_round), gate.admit)

    def _lock_after(self, last_round: Callable[[], None]) -> None:
        last_round()
        self.desk.door.lock()

    def showEvent(self, event: QShowEvent) -> None:
        self.idle.watch(self.windowHandle())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.LanguageChange and self._language != current():
            self._language = current()
            if self.workspace:
                self._show_again()
            elif self.isVisible():
                self._show_gate()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.capture and not self.capture.shut_down():
            event.ignore()
            text = tr(
                "Some strokes are not on disk yet. Put right what the page reports, then close."
            )
            dialogs.tell(self, tr("The drawing is not saved"), text)
            return
        if self.workspace:
            self.workspace.save()
        if loss := self._unsaved():
            event.ignore()
            if self.workspace:  # a sitting has been shut down by now, and cannot go on
                self._end_tests(self.workspace.place)
            dialogs.confirm(
                self, tr("Close without saving?"), loss, tr("Close"), self._close, "danger"
            )
            return
        self.idle.stop()
        self._stop_backing_up()
        _dismiss_dialogs()
        self.desk.withdraw_copy()
        self._empty()
        self.hide()
        background.finish()
        self._retire_sharer()()
        self.desk.door.close()

    def _unsaved(self) -> str:
        if self.workspace is None:
            return self._place.drafts.loss
        return self.workspace.page.unsaved() if self.workspace.page else ""

    def _close(self) -> None:
        self._place = Place()
        self._empty()
        self.close()

    def _empty(self) -> None:
        clear(self._layout)
        self.workspace = self.capture = None

    def _show_gate(self, reminder: str = "", name: str = "") -> Gate:
        self._empty()
        gate = Gate(self.desk.door, reminder, name)
        load = partial(_load_workspace, self.desk.door)
        gate.opened.connect(lambda: background.run(gate, load, self._enter))
        gate.restored.connect(self._start_over)
        self._layout.addWidget(gate)
        gate.show()
        return gate

    def _enter(self, _: None) -> None:
        if not (self.workspace or self.desk.door.locked):  # the window may have closed meanwhile
            self._show_workspace()

    def _show_workspace(self) -> None:
        from mcidesk.ui.workspace import Workspace

        self._empty()
        self.desk.door.people.remember_name()
        self._apply_preferences()
        self._start_sharer()
        self.workspace = Workspace(self.desk)
        self._layout.addWidget(self.workspace)
        place, self._place = self._place, Place()
        try:
            self.workspace.show_place(place)
        except Refusal:  # a restore that ended behind the lock has taken that patient away
            self.workspace.show_place(Place())
        self._backup_timer.start()
        self._back_up_if_due()

    def _start_over(self) -> None:
        self._place = Place()
        self._show_workspace()

    def _show_again(self) -> None:
        if self.workspace:
            self.workspace.save()
            self._place = self.workspace.place
            self._show_workspace()

    def _joined(self) -> None:
        self._place = Place()
        self.idle.stop()
        self._stop_backing_up()
        self._start_sharer()
        self._show_gate()

    def _start_sharer(self) -> None:
        """In place of any earlier one, if the records are shared."""
        desk = self.desk
        if desk.sharer:
            desk.sharer.stop()
        desk.sharer = None
        if not desk.door.locked and desk.door.is_shared:
            from mcidesk.ui.sharer import Sharer

            desk.sharer = Sharer(desk.door, self._is_busy, self)
            desk.sharer.received.connect(self._received)

    def _retire_sharer(self) -> Callable[[], None]:
        sharer, self.desk.sharer = self.desk.sharer, None
        return sharer.retire() if sharer else lambda: None

    def _is_busy(self) -> bool:
        """The pen has the records to itself, and nothing changes under a question or an entry."""
        entered = self.workspace and self.workspace.place.drafts.loss
        return bool(self.capture or entered or QApplication.activeModalWidget())

    def _received(self, outcome: "Outcome") -> None:
        if outcome.models_changed:
            self.desk.assessor.models_chosen()
        if "setting/preferences" in outcome.received:
            self._apply_preferences()
        if self.desk.door.account.disabled:
            self.lock()
        elif self.workspace:
            self.workspace.show_news(outcome)

    def _back_up_if_due(self) -> None:
        """Never during a test, nor behind a dialog, which may be a restore's."""
        door = self.desk.door
        busy = self.capture or self._backing_up or QApplication.activeModalWidget()
        if not (busy or door.locked) and door.backups.is_due():
            self._backing_up = True
            background.run(self, door.backups.run_automatic, self._backup_ended)

    def _backup_ended(self, _: None) -> None:
        self._backing_up = False
        if self.workspace and not self.desk.door.locked:
            self.desk.backed_up.emit()

    def _stop_backing_up(self) -> None:
        self._backup_timer.stop()
        self.desk.door.backups.stop_automatic()

    def _apply_preferences(self) -> None:
        preferences = self.desk.preferences
        self.desk.assessor.use_device(preferences.device)
        self.idle.start(preferences.idle_minutes)

    def _give_tests(self, visit_id: int) -> None:
        from mcidesk.ui.capture.page import CapturePage

        if self.workspace is None or self.capture:
            return
        self.desk.door.backups.stop_automatic()  # the pen's strokes have first call on the disk
        self.workspace.show_place(Place("visit", visit_id, "tests"))
        self.capture = CapturePage(self.desk.door, visit_id)
        self.capture.drawn.connect(self.desk.assessor.prepare)
        self.capture.patient.finish.activated.connect(self._prepare_open_drawing)
        self.capture.left.connect(lambda: self._end_tests(Place("visit", visit_id, "tests")))
        after = "score" if self.desk.preferences.score_first else "result"
        self.capture.completed.connect(lambda: self._end_tests(Place("visit", visit_id, after)))
        if self.desk.sharer:
            self.desk.sharer.tick()
        self.workspace.hide()
        self._layout.addWidget(self.capture)
        self.capture.setFocus()

    def _prepare_open_drawing(self) -> None:
        """While the patient is asked whether they have finished, which they nearly always have."""
        if self.capture and (attempt := self.capture.sitting.open):
            self.desk.assessor.prepare(attempt.task, attempt.drawing)

    def _end_tests(self, place: Place) -> None:
        if self.workspace is None or self.capture is None:
            return
        self.capture.shut_down()
        self.capture.hide()
        self.capture.deleteLater()
        self.capture = None
        self._apply_preferences()
        self.workspace.show_place(place)
        self.workspace.show()


def _load_workspace(door: Door) -> None:
    """On a worker, since the first import of these would hold the window still."""
    for name in ("ui.workspace", "workflow.sittings", *["ui.sharer"] * door.is_shared):
        import_module(f"mcidesk.{name}")
    local_date(door.now())  # the first date is slow, and so is the first record
    with suppress(Refusal):  # the list will say what is wrong
        door.patients.search("", limit=1)


def _dismiss_dialogs() -> None:
    for window in QApplication.topLevelWidgets():
        if isinstance(window, QDialog):
            window.done(QDialog.DialogCode.Rejected)
    while popup := QApplication.activePopupWidget():
        popup.close()
