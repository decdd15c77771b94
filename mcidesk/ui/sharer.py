"""Sharing in the background, for as long as the records are unlocked."""

import time
from collections.abc import Callable
from threading import Event, Thread

from PySide6.QtCore import QObject, QTimer, Signal

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records.refusals import Locked
from mcidesk.ui import background
from mcidesk.workflow.door import Door
from mcidesk.workflow.sharing import Outcome

_TICK_MS = 200
_BETWEEN_S = 1
_AFTER_A_FAILURE_S = 4
_LAST_ROUND_S = 3


class Sharer(QObject):
    """Each round has a daemon thread, so that neither locking nor closing waits for the network."""

    changed = Signal()
    """`state` has."""
    received = Signal(object)
    """With the `Outcome` of a round that changed something here."""

    def __init__(self, door: Door, busy: Callable[[], bool], parent: QObject) -> None:
        """Nothing is shared while someone is `busy` with what a change could upset."""
        super().__init__(parent)
        self._sharing, self._busy = door.sharing, busy
        self.state = self._sharing.state()
        self._round: Thread | None = None
        self._due_s = 0.0
        self._held, self._stopped = Event(), Event()
        self._tell = background.relay(self, self._ended)
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self.tick)
        self._timer.start()

    def tick(self) -> None:
        if self._busy():
            self._held.set()
            return
        self._held.clear()
        if not self._round and time.monotonic() >= self._due_s:
            self._round = self._begin()

    def hurry(self) -> None:
        self._due_s = 0
        self.refresh()

    def refresh(self) -> None:
        if (state := self._sharing.state()) != self.state:
            self.state = state
            self.changed.emit()

    def stop(self) -> None:
        self._timer.stop()
        self._stopped.set()
        self.deleteLater()

    def retire(self) -> Callable[[], None]:
        """`stop`, but first the call returned, on any thread, sends what is left if it can."""
        self._timer.stop()
        self._held.clear()
        self.deleteLater()

        def last_round() -> None:
            if not self.state.problem:
                self._begin().join(_LAST_ROUND_S)
            self._stopped.set()
            Thread(target=self._sharing.hang_up, daemon=True).start()

        return last_round

    def _begin(self) -> Thread:
        thread = Thread(target=self._share, name="sharing", daemon=True)
        thread.start()
        return thread

    def _share(self) -> None:
        outcome, error = Outcome(), None
        try:
            self._sharing.exchange(go_on=self._go_on, outcome=outcome)
        except Exception as failure:
            error = failure
        if not self._stopped.is_set():
            self._tell(outcome, error)

    def _go_on(self) -> None:
        if self._held.is_set() or self._stopped.is_set():
            raise Locked(tr("Sharing is held."))

    def _ended(self, outcome: Outcome, error: Exception | None) -> None:
        if not self._timer.isActive():
            return
        failed = error and not isinstance(error, Locked)
        self._round = None
        self._due_s = time.monotonic() + (_AFTER_A_FAILURE_S if failed else _BETWEEN_S)
        if error and not isinstance(error, Refusal):
            self._due_s = float("inf")  # or the fault would be shown again and again
            raise error
        if outcome.received or outcome.went_back or outcome.models_changed:
            self.received.emit(outcome)
        if self._timer.isActive() and not isinstance(error, Locked):
            self.refresh()
