"""One patient: their details, their visits and their history."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from mcidesk.errors import Refusal
from mcidesk.language import later, local_date, tr, trn
from mcidesk.records.models import Patient
from mcidesk.reports.summary import CONFOUNDS
from mcidesk.tasks.instructions import languages
from mcidesk.ui import dialogs, theme, words
from mcidesk.ui.desk import Desk
from mcidesk.ui.page import Header, Page, menu_button
from mcidesk.ui.patients.intake import Intake
from mcidesk.ui.patients.new_visit import NewVisit
from mcidesk.ui.patients.refiling import ask_to_merge, ask_to_move, ask_to_unmerge, described
from mcidesk.ui.table import Table
from mcidesk.ui.widgets import (
    STRETCH,
    Banner,
    Card,
    Choice,
    EmptyState,
    button,
    clear,
    column,
    facts,
    field,
    holder,
    label,
    row,
    scrolled,
)

_COLUMNS = {
    later("Date"): 130,
    later("Tests"): 0,
    later("Examiner"): 170,
    later("Status"): 135,
    later("Screening"): 145,
}
_SET_ASIDE = later(
    "Records that a restore set aside on this computer may hold them too. Those "
    "can only be erased whole, with anything about other patients that was not in "
    "the restored backup."
)


class PatientPage(Page):
    def __init__(self, desk: Desk, patient_id: int) -> None:
        super().__init__(desk)
        self._patient = self.door.patients.view(patient_id)
        self._id = patient_id
        self.tabs = Choice({"visits": tr("Visits"), "history": tr("History")}, kind="tab")
        self.tabs.chosen.connect(self.open)
        more = {
            tr("Edit details…"): self._edit,
            tr("Audit trail"): lambda: desk.go("audit", self._id),
        }
        if self.door.may("refile"):
            more[tr("Merge with another record…")] = lambda: ask_to_merge(self, desk, self._patient)
            more[tr("Move a visit…")] = lambda: ask_to_move(self, desk, self._patient)
        if self.door.may("delete"):
            more[tr("Delete patient…")] = self._ask_to_delete
        new = button(tr("New visit"), self._new_visit, "primary")
        new.setShortcut(QKeySequence.StandardKey.New)
        self._header = Header(
            "", self.tabs, menu_button(tr("More"), more), new, back=partial(desk.go, "patients")
        )
        self._body = column()
        self.frame(self._header, holder(self._body))

    def open(self, tab: str) -> None:
        self._patient = self.door.patients.home(self._id)
        self._id = self._patient.id or 0
        self._header.title.setText(words.name(self._patient))
        self._header.detail.setText(words.identifiers(self._patient))
        self.tab = tab or "visits"
        self.tabs.set_value(self.tab)
        clear(self._body)
        if self.tab == "history":
            from mcidesk.ui.patients.history import History

            self._body.addWidget(History(self.desk, self._id))
        else:
            details = scrolled(column(self._details(self._patient), *self._refiled(), STRETCH))
            details.setFixedWidth(290)
            self._body.addLayout(row(details, (self._visits(), 1), gap=16, margin=theme.MARGIN_PX))

    def _details(self, patient: Patient) -> QWidget:
        years = patient.education_years
        confounds = ", ".join(tr(CONFOUNDS[each]) for each in patient.confounds)
        shown = {
            tr("Born"): words.born(patient),
            tr("Education"): tr("Not known")
            if years is None
            else trn("{n} year", "{n} years", years),
            tr("Language"): languages().get(patient.language, patient.language),
            tr("Hand"): tr("Left") if patient.hand == "left" else tr("Right"),
            tr("Confounds"): confounds.capitalize() or tr("None noted"),
            tr("Research"): tr("Consents") if patient.research_consent else tr("No consent"),
        }
        return Card(tr("Details"), facts(shown), button(tr("Edit details…"), self._edit))

    def _refiled(self) -> list[QWidget]:
        cards: list[QWidget] = []
        for merged in self.door.patients.merged(self._id):
            undo = button(tr("Undo the merge…"), partial(ask_to_unmerge, self, self.desk, merged))
            undo.setEnabled(self.door.may("refile"))
            cards.append(Card(tr("Merged into this record"), label(described(merged)), undo))
        visits = self.door.patients.visits(self._id)
        if moved := [f"{local_date(v.started_at)}: {v.moved}" for v in visits if v.moved]:
            cards.append(Card(tr("Visits moved here"), *map(label, moved)))
        return cards

    def _visits(self) -> QWidget:
        visits = self.door.patients.visits(self._id)
        if not visits:
            start = button(tr("New visit"), self._new_visit, "primary")
            text = tr("Give the tests on the tablet, or import ones that were done on paper.")
            return Card("", EmptyState(tr("No visits yet"), text, start))
        table = Table(tr("Visits"), _COLUMNS)
        table.show_rows(
            (
                visit.id,
                [
                    local_date(visit.started_at),
                    words.battery(visit.battery),
                    visit.examiner,
                    words.state(visit),
                    words.signed_band(visit),
                ],
            )
            for visit in reversed(visits)
        )
        table.opened.connect(partial(self.desk.go, "visit"))
        return table

    def _new_visit(self) -> None:
        visits = self.door.patients.visits(self._id)
        NewVisit(self, self.desk, self._patient, visits[-1].battery if visits else ()).open()

    def _edit(self) -> None:
        Intake(self, self.door, self._patient, lambda _: self.open(self.tab)).open()

    def _ask_to_delete(self) -> None:
        typed = QLineEdit()
        erase = QCheckBox(tr("Erase the set-aside records too"))
        visits = trn("{n} visit", "{n} visits", len(self.door.patients.visits(self._id)))

        def delete() -> Callable[[], None]:
            if typed.text().strip().casefold() != tr("delete"):
                raise Refusal(tr("Type the word delete to confirm."))
            return partial(self.door.patients.delete, self._id, with_set_aside=erase.isChecked())

        def deleted(_: None) -> None:
            self.desk.go("patients")
            self.desk.notify(tr("The patient was deleted"))

        text = tr(
            "{patient}, their {visits} and every drawing are erased for good. Earlier "
            "backups and exported files still hold them.",
            patient=words.name(self._patient),
            visits=visits,
        )
        everywhere = [label(tr("They are erased on every tablet."))] if self.door.is_shared else []
        dialog = dialogs.SlowDialog(
            self,
            tr("Delete this patient?"),
            label(text),
            *everywhere,
            *(
                [Banner(tr(_SET_ASIDE), "warning"), erase]
                if self.door.patients.has_set_aside
                else []
            ),
            field(tr("Type delete to confirm"), typed),
            action=tr("Delete for good"),
            work=delete,
            done=deleted,
        )
        theme.restyle(dialog.action, kind="danger")
        dialog.action.setDefault(False)
        dialog.open()
