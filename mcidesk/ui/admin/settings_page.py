"""The settings. Each is saved as soon as it is changed."""

from PySide6.QtWidgets import QLayout, QLineEdit, QSpinBox, QWidget

from mcidesk.language import later, tr
from mcidesk.ui import theme
from mcidesk.ui.admin.fhir_site import FhirCard
from mcidesk.ui.admin.letterhead import Letterhead
from mcidesk.ui.admin.people import PeoplePanel
from mcidesk.ui.admin.security import Security
from mcidesk.ui.capture.protocol_panel import ProtocolPanel
from mcidesk.ui.desk import Desk
from mcidesk.ui.languages import language_card
from mcidesk.ui.model_status import ModelStatus
from mcidesk.ui.page import Header, Page
from mcidesk.ui.widgets import (
    STRETCH,
    Banner,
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

_TABS = {
    "clinic": later("Clinic"),
    "tests": later("Tests"),
    "findings": later("Findings"),
    "pen": later("Pen and screens"),
    "people": later("People"),
    "sharing": later("Sharing"),
    "security": later("Security"),
}


class SettingsPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.tabs = Choice({key: tr(title) for key, title in _TABS.items()}, kind="tab")
        self.tabs.chosen.connect(self.open)
        self._body = column()
        self.frame(Header(tr("Settings"), self.tabs), holder(self._body))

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
        elif self.tab == "sharing":
            from mcidesk.ui.admin.sharing import SharingPanel

            content = SharingPanel(self.desk)
        elif self.tab == "people":
            content = PeoplePanel(self.desk)
        elif self.tab == "findings":
            from mcidesk.ui.admin.findings_panel import FindingsPanel

            content = self._for_clinicians(column(FindingsPanel(self.desk)))
        elif self.tab == "tests":
            protocol = Card(tr("Giving the tests"), ProtocolPanel(self.door))
            cards = self._for_clinicians(row((protocol, 2), (self._scoring(), 1)))
            content = holder(column(ModelStatus(self.desk.assessor), cards))
        else:
            letterhead = self._for_clinicians(column(Letterhead(self.door)))
            fhir = self._for_clinicians(column(FhirCard(self.door)))
            content = holder(tiles([letterhead, language_card(), fhir], 2))
        self._body.addWidget(scrolled(column(content, STRETCH, margin=theme.MARGIN_PX)))

    def save(self) -> None:
        # A field saves when it loses the focus, which a tap on a button does not take from it.
        for number in self.findChildren(QSpinBox):
            number.interpretText()
        for editor in self.findChildren(QLineEdit):
            if editor.isModified():
                editor.setModified(False)
                editor.editingFinished.emit()

    def _for_clinicians(self, settings: QLayout) -> QWidget:
        shown = holder(settings)
        if self.door.may("set_up"):
            return shown
        shown.setEnabled(False)
        return holder(column(Banner(tr("Only a clinician can change these settings.")), shown))

    def _scoring(self) -> Card:
        preferences = self.desk.preferences
        order = Choice(
            {True: tr("My own scoring"), False: tr("The result")}, preferences.score_first
        )
        order.chosen.connect(lambda first: self.desk.prefer(score_first=first))
        device = Choice({"auto": tr("Automatic"), "cpu": "CPU", "gpu": "GPU"}, preferences.device)
        device.chosen.connect(lambda chosen: self.desk.prefer(device=chosen))
        return Card(
            tr("Scoring"),
            field(
                tr("After the last test, show"),
                order,
                tr("Scores that you give before seeing the result are recorded as blind."),
            ),
            field(
                tr("Run the models on"),
                device,
                tr("Automatic takes a GPU only if it passes the self-test and is faster."),
            ),
            STRETCH,
        )
