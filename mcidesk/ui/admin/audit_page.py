"""Who viewed, changed, signed, exported or deleted what."""

from functools import partial

from mcidesk.language import later, local_moment, tr, trn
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
    "view": Tag(later("View")),
    "edit": Tag(later("Change"), "info"),
    "sign": Tag(later("Signature"), "good"),
    "export": Tag(later("Export"), "warning"),
    "delete": Tag(later("Deletion"), "danger"),
    "access": Tag(later("Access")),
}
_COLUMNS = {
    later("When"): 190,
    later("Who"): 200,
    later("Kind"): 115,
    later("What"): 0,
    later("Patient"): 220,
    later("Visit"): 70,
}


def _tag(action: Action) -> Tag:
    return Tag(tr(_ACTIONS[action].text), _ACTIONS[action].tone)


class AuditPage(Page):
    def __init__(self, desk: Desk, patient_id: int | None) -> None:
        super().__init__(desk)
        self._patient_id = patient_id
        self._oldest_id: int | None = None
        self.kind = combo({None: tr("Every kind")} | {key: _tag(key).text for key in _ACTIONS})
        self.kind.setAccessibleName(tr("Kind of entry"))
        self.kind.currentIndexChanged.connect(lambda: self.open(""))
        self.table = Table(tr("Audit trail"), _COLUMNS)
        self._count = label("", "muted")
        self._older = button(tr("Show older entries"), self._add_older)
        if patient_id is None:
            header = Header(tr("Audit trail"), self.kind)
        else:
            who = words.name(self.door.patients.get(patient_id))
            back = partial(desk.go, "patient", patient_id)
            header = Header(tr("Audit trail"), self.kind, back=back, detail=who)
        self._altered, self._sound = Banner(), label(tr("Checking the trail…"), "muted", wrap=False)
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
                    local_moment(entry.at),
                    " · ".join(filter(None, (entry.user, entry.tablet))),
                    _tag(entry.action),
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
            trn("{n:,} entry, newest first", "{n:,} entries, newest first", shown)
            if shown
            else tr("Nothing of this kind has happened yet.")
        )
        self._older.setVisible(len(entries) == _ROWS_AT_A_TIME)
