"""What every page shares: the records, the models, and the way to other pages."""

import atexit
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QGuiApplication

from mcidesk.ui.assessor import Assessor
from mcidesk.workflow.door import Door
from mcidesk.workflow.drafts import Drafts
from mcidesk.workflow.preferences import Preferences

if TYPE_CHECKING:
    from mcidesk.ui.sharer import Sharer

PageName = Literal["patients", "patient", "visit", "scans", "models", "audit", "settings"]

_KEEP_NO_COPY = {
    "CanIncludeInClipboardHistory": bytes(4),
    "CanUploadToCloudClipboard": bytes(4),
    "x-kde-passwordManagerHint": b"secret",
}
"""Windows and KDE would otherwise keep what is copied, or send it to the user's other devices."""


@dataclass(frozen=True)
class Place:
    """Where the user is. It names no patient, and is all that outlives a lock."""

    page: PageName = "patients"
    id: int = 0
    """Of the patient or the visit."""
    tab: str = ""
    drafts: Drafts = field(default_factory=Drafts, compare=False)
    """A visit's points and note, where they are not in the records yet."""


class Desk(QObject):
    place_asked = Signal(object)
    sitting_asked = Signal(int)
    """Give this visit's remaining tests."""
    lock_asked = Signal(str)
    """With the name of who is to unlock next, if that is known."""
    people_changed = Signal()
    backed_up = Signal()
    """Or an automatic backup failed."""
    records_changed = Signal()
    """Something other than the page on show changed the records."""
    records_replaced = Signal()
    sharing_set = Signal()
    """Sharing was begun or stopped, or its server or tablets changed."""
    joined = Signal()
    """The records are now a clinic's shared ones, and locked."""
    preferences_changed = Signal()
    notified = Signal(str)

    def __init__(self, door: Door, parent: QObject) -> None:
        super().__init__(parent)
        self.door = door
        self.assessor = Assessor(door, self)
        self.sharer: Sharer | None = None
        """While shared records are unlocked."""
        self._copied: int | None = None

    @property
    def preferences(self) -> Preferences:
        return self.door.settings.get(Preferences)

    def prefer(self, **changes: object) -> None:
        self.door.settings.put(Preferences.model_validate(dict(self.preferences) | changes))
        self.preferences_changed.emit()

    def go(self, page: PageName, id: int | None = None, tab: str = "") -> None:
        self.place_asked.emit(Place(page, id or 0, tab))

    def copy(self, text: str) -> None:
        """Put a patient's data on the clipboard, until `withdraw_copy`."""
        data = QMimeData()
        data.setText(text)
        for kind, value in _KEEP_NO_COPY.items():
            data.setData(kind, value)
        QGuiApplication.clipboard().setMimeData(data)
        if self._copied is None:
            atexit.register(self.withdraw_copy)  # Qt crashes if it holds the data after Python ends
        self._copied = hash(text)

    def withdraw_copy(self) -> None:
        if self._copied and hash(QGuiApplication.clipboard().text()) == self._copied:
            QGuiApplication.clipboard().clear()

    def notify(self, text: str) -> None:
        """Confirm in passing that something was done."""
        self.notified.emit(text)
