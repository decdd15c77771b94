"""The settings. Each is saved as soon as it is changed."""

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from mcidesk.ui import theme
from mcidesk.ui.admin.letterhead import Letterhead
from mcidesk.ui.admin.security import Security
from mcidesk.ui.capture.protocol_panel import ProtocolPanel
from mcidesk.ui.desk import Desk
from mcidesk.ui.model_status import ModelStatus
from mcidesk.ui.page import Header, Page
from mcidesk.ui.widgets import (
    STRETCH,
    Card,
    Choice,
    clear,
    column,
    field,
    holder,
    row,
    scrolled,
    tiles,
)
from mcidesk.workflow.preferences import remember_user, set_user

_TABS = {"clinic": "Clinic", "tests": "Tests", "pen": "Pen and screens", "security": "Security"}
_DEVICES = {"auto": "Automatic", "cpu": "CPU", "gpu": "GPU"}


class SettingsPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.tabs = Choice(_TABS, kind="tab")
        self.tabs.chosen.connect(self.open)
        self._body = column()
        self.frame(Header("Settings", self.tabs), holder(self._body))

    def open(self, tab: str) -> None:
        self.save()
        self.tab = tab or "clinic"
        self.tabs.set_value(self.tab)
        clear(self._body)
        if self.tab == "pen":
            from mcidesk.ui.capture.pen_check import PenCheckPage

            self._body.addLayout(column(PenCheckPage(self.door), margin=theme.MARGIN_PX))
            return
        if self.tab == "security":
            content: QWidget = Security(self.desk)
        elif self.tab == "tests":
            protocol = Card("Giving the tests", ProtocolPanel(self.door))
            cards = row((protocol, 2), (self._scoring(), 1))
            content = holder(column(ModelStatus(self.desk.assessor), cards))
        else:
            content = holder(tiles([Letterhead(self.store), self._examiner()], 2))
        self._body.addWidget(scrolled(column(content, STRETCH, margin=theme.MARGIN_PX)))

    def save(self) -> None:
        # A field saves when it loses the focus, which a tap on a button does not take from it.
        for number in self.findChildren(QSpinBox):
            number.interpretText()
        for editor in self.findChildren(QLineEdit):
            if editor.isModified():
                editor.setModified(False)
                editor.editingFinished.emit()

    def _examiner(self) -> Card:
        name = QLineEdit(self.store.account.name, maxLength=100)

        def changed() -> None:
            if name.text().strip():
                set_user(self.store, name.text())
                remember_user(self.store)
            name.setText(self.store.account.name)

        name.editingFinished.connect(changed)
        hint = "Goes on new visits, scores and the audit trail. It is asked at each unlocking."
        return Card("Examiner", field("Your name", name, hint), STRETCH)

    def _scoring(self) -> Card:
        preferences = self.desk.preferences
        order = Choice({True: "My own scoring", False: "The result"}, preferences.score_first)
        order.chosen.connect(lambda first: self.desk.prefer(score_first=first))
        device = Choice(_DEVICES, preferences.device)
        device.chosen.connect(lambda chosen: self.desk.prefer(device=chosen))
        return Card(
            "Scoring",
            field(
                "After the last test, show",
                order,
                "Scores that you give before seeing the result are recorded as blind.",
            ),
            field(
                "Run the models on",
                device,
                "Automatic takes a GPU only if it passes the self-test and is faster.",
            ),
            STRETCH,
        )
