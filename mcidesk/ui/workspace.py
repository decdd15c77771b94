"""The unlocked app: a rail of sections, and the page on show."""

from dataclasses import replace
from datetime import timedelta
from functools import partial
from html import escape
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QFontMetrics, QIcon, QShortcut
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QMenu, QSizePolicy, QToolButton, QWidget

from mcidesk.errors import Refusal
from mcidesk.language import later, tr
from mcidesk.paths import resource
from mcidesk.ui import dialogs, theme
from mcidesk.ui.desk import Desk, PageName, Place
from mcidesk.ui.importing.files import files_in
from mcidesk.ui.page import Page, icon
from mcidesk.ui.patients.list_page import PatientsPage
from mcidesk.ui.widgets import STRETCH, clear, column, label, pill, row
from mcidesk.workflow.waiting import Waiting

if TYPE_CHECKING:
    from mcidesk.workflow.sharing import Outcome

_SECTIONS: dict[PageName, str] = {
    "patients": later("Patients"),
    "models": later("Models"),
    "audit": later("Audit"),
    "settings": later("Settings"),
}
_RAIL_PX = 88
_TOAST_MS = 4000
_RECALL_CHECK_MS = 5000


class Workspace(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._place = Place()
        self.setAcceptDrops(True)
        self.page: Page | None = None
        self._pages = column(gap=0)
        self._sections = {name: _rail_button(tr(title), name) for name, title in _SECTIONS.items()}
        self._recall = _rail_button("", "recall")
        self._next_recall: Waiting | None = None
        self._sharing = _rail_button("", "sharing")
        self._sharing.setAccessibleName(tr("Sharing"))
        self._sharing.clicked.connect(lambda: desk.go("settings", None, "sharing"))
        if desk.sharer:
            desk.sharer.changed.connect(self._show_sharing)
            self._show_sharing()
        else:
            self._sharing.hide()
        self._account = _rail_button("", "account")
        self._account.setAccessibleName(tr("Switch user"))
        self._account.setMenu(QMenu(self._account))
        self._account.setStyleSheet("::menu-indicator { image: none; }")
        self._account.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._show_account()
        self.setLayout(row(self._rail(), (self._pages, 1), gap=0))
        self._toast = label(wrap=False)
        self._toast.setParent(self)
        self._toast.setObjectName("toast")
        self._toast.hide()
        self._toast_timer = QTimer(self, singleShot=True, interval=_TOAST_MS)
        self._toast_timer.timeout.connect(self._toast.hide)
        recall_timer = QTimer(self, interval=_RECALL_CHECK_MS)
        recall_timer.timeout.connect(self._check_recalls)
        recall_timer.start()
        desk.place_asked.connect(self._leave_for)
        desk.records_changed.connect(self._refresh)
        desk.people_changed.connect(self._show_account)
        desk.notified.connect(self._notify)

    @property
    def place(self) -> Place:
        return replace(self._place, tab=self.page.tab if self.page else "")

    def show_place(self, place: Place) -> None:
        if self.page:
            self.page.save()
        if self.page is None or (place.page, place.id) != (self._place.page, self._place.id):
            page = _page(self._desk, place)
            self.setFocus()  # or the old page would hand it to the rail
            clear(self._pages)
            self._pages.addWidget(page)
            page.setFocus()
            self.page, self._place = page, place
        self._mark_section()
        self.page.open(place.tab)
        self._show_next_recall()

    def show_news(self, outcome: "Outcome") -> None:
        """Read the page again, if what came from other tablets bears on it."""
        kinds, place = {key.partition("/")[0] for key in outcome.received}, self.place
        if outcome.went_back:
            self._notify(tr("The server had gone back in time. What it lacked was sent again."))
        if "account" in kinds:
            self._show_account()
        if place.page == "visit":
            stale = self._desk.door.sharing.bears_on(outcome, place.id)
        elif place.page in ("patients", "patient"):
            stale = bool(kinds & {"patient", "visit"})
        else:
            stale = bool(kinds & {"setting", "account"}) and place.tab != "pen"
        try:
            if stale:
                self.show_place(place)
        except Refusal:
            self.show_place(Place())
            self._notify(tr("That record was deleted on another tablet."))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(files_in(event)) and not (self.page and self.page.unsaved()))

    def dropEvent(self, event: QDropEvent) -> None:
        """Scans may be dropped on any page."""
        self.show_place(Place("scans"))
        assert self.page
        self.page.dropEvent(event)

    def save(self) -> None:
        """Before locking or closing, neither of which a full disk may prevent."""
        try:
            if self.page:
                self.page.save()
        except Refusal as refusal:
            self._notify(str(refusal))

    def reminder(self) -> str:
        """For the lock screen, since a recall's delay is longer than most idle times."""
        now = self._desk.door.now()
        try:
            due_in_s = [each.due_in_s for each in self._desk.door.sittings.waiting()]
        except Refusal:  # damaged records must still lock
            return ""
        times = [f"{now + timedelta(seconds=s):%H:%M}" for s in due_in_s if s is not None]
        return tr("Recall due at {times}.", times=tr(" and at ").join(times)) if times else ""

    def _leave_for(self, place: Place) -> None:
        self._mark_section()
        if self.page and (loss := self.page.unsaved()):
            leave = partial(self.show_place, place)
            dialogs.confirm(self, tr("Leave without saving?"), loss, tr("Leave"), leave, "danger")
        else:
            self.show_place(place)

    def _mark_section(self) -> None:
        section = self._place.page if self._place.page in _SECTIONS else "patients"
        for name, each in self._sections.items():
            each.setChecked(name == section)

    def _refresh(self) -> None:
        self.show_place(self.place)

    def _rail(self) -> QFrame:
        mark = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        mark.setPixmap(QIcon(str(resource("icons", "mcidesk.png"))).pixmap(42))
        mark.setFixedHeight(54)
        for number, (name, each) in enumerate(self._sections.items(), start=1):
            each.setCheckable(True)
            each.clicked.connect(partial(self._go, name))
            each.setToolTip(f"Ctrl+{number}")
            QShortcut(f"Ctrl+{number}", self, each.click)
        self._recall.setObjectName("recall")
        self._recall.clicked.connect(self._open_next_recall)
        if self._desk.door.throwaway:
            last: QWidget = pill(tr("Demo"), "warning")
            last.setToolTip(tr("The patients are made up, and nothing is kept."))
        else:
            last = lock = _rail_button(tr("Lock"), "lock")
            lock.setToolTip("Ctrl+L")
            lock.clicked.connect(lambda: self._desk.lock_asked.emit(""))
            QShortcut("Ctrl+L", self, lock.click)
        rail = QFrame()
        rail.setObjectName("rail")
        rail.setFixedWidth(_RAIL_PX)
        sections = self._sections.values()
        foot = self._recall, self._sharing, self._account, row(last)
        rail.setLayout(column(mark, *sections, STRETCH, *foot, gap=8, margin=8))
        return rail

    def _show_sharing(self) -> None:
        assert self._desk.sharer
        state = self._desk.sharer.state
        at, waiting = state.shared_at, state.patients_waiting + state.visits_waiting
        if state.problem or at is None:
            lines = [tr("Offline") if state.offline else tr("Not shared")]
        else:
            lines = [tr("Shared")]
        if at:
            today = at.date() == self._desk.door.now().date()
            lines.append(f"{at:%H:%M}" if today else f"{at:%Y-%m-%d}")
        if waiting:
            lines.append(tr("{n:,} waiting", n=waiting))
        self._sharing.setText("\n".join(lines))
        self._sharing.setToolTip(escape(state.problem))
        theme.restyle(self._sharing, troubled=bool(state.problem))

    def _show_account(self) -> None:
        """Who is at the desk, with a menu of the others to hand it to."""
        door, menu = self._desk.door, self._account.menu()
        own, metrics = door.account, QFontMetrics(theme.font(12))
        short = metrics.elidedText(own.name, Qt.TextElideMode.ElideRight, _RAIL_PX - 22)
        self._account.setText(short.replace("&", "&&"))
        self._account.setToolTip(f"<nobr>{escape(own.name)}, {tr(own.role)}</nobr>")
        menu.clear()
        for other in door.people.all():
            if other.uid != own.uid and not other.disabled:
                switch = partial(self._desk.lock_asked.emit, other.name)
                menu.addAction(tr("Switch to {name}", name=other.name).replace("&", "&&"), switch)
        menu.addAction(tr("People…"), partial(self._desk.go, "settings", None, "people"))

    def _go(self, name: PageName, _checked: bool = False) -> None:
        self._desk.go(name)

    def _check_recalls(self) -> None:
        if self.isVisible() and not QApplication.activeModalWidget():  # as during a restore
            self._show_next_recall()

    def _show_next_recall(self) -> None:
        """Nameless, since another patient may be sitting in front of the screen."""
        recalls = [each for each in self._desk.door.sittings.waiting() if each.is_timed]
        self._next_recall = recalls[0] if recalls else None
        self._recall.setVisible(bool(recalls))
        if recalls:
            self._recall.setText(f"Recall\n{recalls[0].when}")

    def _open_next_recall(self) -> None:
        if self._next_recall:
            self._desk.go("visit", self._next_recall.visit.id, "tests")

    def _notify(self, text: str) -> None:
        metrics = self._toast.fontMetrics()
        self._toast.setText(metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, 800))
        self._toast.adjustSize()
        left = (self.width() + _RAIL_PX - self._toast.width()) // 2
        self._toast.move(left, self.height() - self._toast.height() - 24)
        self._toast.show()
        self._toast.raise_()
        self._toast_timer.start()


def _rail_button(title: str, icon_name: str) -> QToolButton:
    result = QToolButton()
    result.setText(title)
    result.setIcon(icon(icon_name))
    result.setIconSize(QSize(24, 24))
    result.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    result.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    result.setCursor(Qt.CursorShape.PointingHandCursor)
    return result


def _page(desk: Desk, place: Place) -> Page:
    """Each is imported when first opened, to keep its libraries out of the launch."""
    match place.page:
        case "patient":
            from mcidesk.ui.patients.patient_page import PatientPage

            return PatientPage(desk, place.id)
        case "visit":
            from mcidesk.ui.visit.page import VisitPage

            return VisitPage(desk, place.id, place.drafts)
        case "scans":
            from mcidesk.ui.importing.pile_page import PilePage

            return PilePage(desk)
        case "models":
            from mcidesk.ui.admin.models_page import ModelsPage

            return ModelsPage(desk)
        case "audit":
            from mcidesk.ui.admin.audit_page import AuditPage

            return AuditPage(desk, place.id or None)
        case "settings":
            from mcidesk.ui.admin.settings_page import SettingsPage

            return SettingsPage(desk)
        case "patients":
            return PatientsPage(desk)
