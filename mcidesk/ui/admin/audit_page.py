"""Who viewed, changed, signed, exported or deleted what."""

from functools import partial

from mcidesk.records.events import Action
from mcidesk.records.models import TrailCheck
from mcidesk.ui import background, theme, words
from mcidesk.ui.desk import Desk
from mcidesk.ui.page import Header, Page
from mcidesk.ui.table import Table, Tag
from mcidesk.ui.widgets import Banner, button, column, combo, holder, label, row
from mcidesk.workflow.audit import verdict

_ROWS_AT_A_TIME = 200
_ACTIONS: dict[Action, Tag] = {
    "view": Tag("View"),
    "edit": Tag("Edit", "info"),
    "sign": Tag("Signature", "good"),
    "export": Tag("Export", "warning"),
    "delete": Tag("Deletion", "danger"),
    "access": Tag("Access"),
}
_COLUMNS = {"When": 190, "Who": 200, "Kind": 115, "What": 0, "Patient": 220, "Visit": 70}


class AuditPage(Page):
    def __init__(self, desk: Desk, patient_id: int | None) -> None:
        super().__init__(desk)
        self._patient_id = patient_id
        self._oldest_id: int | None = None
        self.kind = combo({None: "Every kind"} | {key: tag.text for key, tag in _ACTIONS.items()})
        self.kind.setAccessibleName("Kind of entry")
        self.kind.currentIndexChanged.connect(lambda: self.open(""))
        self.table = Table("Audit trail", _COLUMNS)
        self._count = label("", "muted")
        self._older = button("Show older entries", self._add_older)
        if patient_id is None:
            header = Header("Audit trail", self.kind)
        else:
            who = words.name(self.door.patients.get(patient_id))
            back = partial(desk.go, "patient", patient_id)
            header = Header("Audit trail", self.kind, back=back, detail=who)
        self._altered, self._sound = Banner(), label("Checking the trail…", "muted", wrap=False)
        foot = row((self._count, 1), self._sound, self._older)
        body = column(self._altered, (self.table, 1), foot, margin=theme.MARGIN_PX)
        self.frame(header, holder(body))
        background.run(self, self.door.audit.check, self._checked)

    def _checked(self, check: TrailCheck) -> None:
        self._altered.say(verdict(check) if check.fault else "", "danger")
        self._sound.setText("" if check.fault else verdict(check))

    def open(self, tab: str) -> None:
        self._oldest_id = None
        self.table.show_rows([])
        self._add_older()

    def _add_older(self) -> None:
        entries = self.door.audit.entries(
            patient_id=self._patient_id,
            action=self.kind.currentData(),
            before_id=self._oldest_id,
            limit=_ROWS_AT_A_TIME,
        )
        self.table.add_rows(
            (
                entry.id,
                [
                    words.moment(entry.at),
                    " · ".join(filter(None, (entry.user, entry.tablet))),
                    _ACTIONS[entry.action],
                    entry.what,
                    entry.patient,
                    str(entry.visit_id or ""),
                ],
            )
            for entry in entries
        )
        if entries:
            self._oldest_id = entries[-1].id
        shown = self.table.rowCount()
        self._count.setText(
            f"{words.count(shown, 'entry', 'entries')}, newest first"
            if shown
            else "Nothing of this kind has happened yet."
        )
        self._older.setVisible(len(entries) == _ROWS_AT_A_TIME)
