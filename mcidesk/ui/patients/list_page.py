"""The first page: finding a patient, and who is waiting."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QLineEdit, QStackedLayout, QWidget

from mcidesk.language import current, later, local_date, tr, trn
from mcidesk.records.models import Patient, PatientListing
from mcidesk.ui import dialogs, theme, words
from mcidesk.ui.admin.backups import BackupReminder
from mcidesk.ui.admin.people import SharingReminder
from mcidesk.ui.desk import Desk
from mcidesk.ui.model_status import ModelStatus
from mcidesk.ui.page import Header, OneLine, Page, icon, menu_button
from mcidesk.ui.patients.intake import Intake
from mcidesk.ui.patients.to_sign import ToSign
from mcidesk.ui.table import Table, Tag
from mcidesk.ui.widgets import (
    STRETCH,
    Card,
    Choice,
    EmptyState,
    add,
    button,
    clear,
    column,
    holder,
    label,
    pill,
    row,
)
from mcidesk.workflow.waiting import Waiting

_MOST_ROWS = 100
_MOST_WAITING = 3
_WAITING_CHECK_MS = 5000
_COLUMNS = {
    later("Name"): 0,
    later("Record number"): 170,
    later("Born"): 130,
    later("Visits"): 70,
    later("Last visit"): 130,
    later("Status"): 140,
    later("Screening"): 150,
}


class PatientsPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.search = QLineEdit(
            placeholderText=tr("Search by name, record number or year of birth")
        )
        self.search.setAccessibleName(tr("Search"))
        self.search.setClearButtonEnabled(True)
        self.search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.textChanged.connect(self._list)
        self.search.returnPressed.connect(self._open_match)
        self.table = Table(tr("Patients"), _COLUMNS)
        self.table.opened.connect(partial(desk.go, "patient"))
        self._found: list[PatientListing] = []
        self._empty = EmptyState("", "", button(tr("New patient"), self._add, "primary"))
        self._either = QStackedLayout()
        self._either.addWidget(self.table)
        self._either.addWidget(Card("", self._empty))
        self._count = label("", "muted", wrap=False)
        self._waiting = row()
        self._waiting_shown: list[tuple[int, str]] = []
        self._waiting_strip = holder(self._waiting)
        status = ModelStatus(desk.assessor)
        new = button(tr("New patient"), self._add, "primary")
        new.setShortcut(QKeySequence.StandardKey.New)
        exports: dict[str, Callable[[], object]] = {
            tr("All visits as a table (CSV)…"): self._export_visits,
            tr("All visits for REDCap…"): partial(self._export_folder, "redcap"),
            tr("Signed visits as FHIR…"): partial(self._export_folder, "fhir"),
        }
        export = menu_button(tr("Export"), exports)
        export.setEnabled(self.door.may("export_all"))
        self.tabs = Choice({"all": tr("Everyone"), "to_sign": tr("To sign")}, "all", kind="tab")
        self.tabs.chosen.connect(self.open)
        scans = button(tr("Import scans"), partial(desk.go, "scans"))
        header = Header(
            tr("Patients"),
            self.tabs,
            scans,
            button(tr("Import a list…"), self._import),
            export,
            new,
        )
        searching = row((self.search, 1), self._count, gap=16)
        self._to_sign = ToSign()
        self._to_sign.opened.connect(partial(desk.go, "visit"))
        self._views = QStackedLayout()
        self._views.addWidget(holder(column(searching, (self._either, 1))))
        self._views.addWidget(self._to_sign)
        self._views.addWidget(
            Card(
                "",
                EmptyState(
                    tr("Nothing to sign"), tr("A visit comes here once its tests are given.")
                ),
            )
        )
        notices = status, SharingReminder(desk), BackupReminder(desk), self._waiting_strip
        body = column(*notices, (self._views, 1), margin=theme.MARGIN_PX)
        self._sharing = None
        if desk.sharer:
            from mcidesk.ui.patients.settling import SharingNotices

            self._sharing = SharingNotices(desk)
            body.insertWidget(0, self._sharing)
        self.frame(header, holder(body))
        QShortcut(QKeySequence.StandardKey.Find, self, partial(self.open, "all"))
        timer = QTimer(self, interval=_WAITING_CHECK_MS)
        timer.timeout.connect(self._check_waiting)
        timer.start()

    def open(self, tab: str) -> None:
        self.tab = tab or "all"
        self.tabs.set_value(self.tab)
        unsigned = self.door.patients.count_to_sign()
        self.tabs.buttons["to_sign"].setText(
            tr("To sign ({unsigned:,})", unsigned=unsigned) if unsigned else tr("To sign")
        )
        self._show_waiting()
        if self._sharing:
            self._sharing.look_again()
        if self.tab == "to_sign":
            self._to_sign.show_visits(self.door.patients.to_sign(limit=_MOST_ROWS))
            self._views.setCurrentIndex(1 if unsigned else 2)
        else:
            self._list()
            self._views.setCurrentIndex(0)
            self.search.setFocus()

    def _list(self) -> None:
        text = self.search.text().strip()
        self._found = self.door.patients.search(text, limit=_MOST_ROWS)
        self.table.show_rows((each.patient.id or 0, _cells(each)) for each in self._found)
        total, shown = self.door.patients.count(), len(self._found)
        everyone = trn("{n:,} patient", "{n:,} patients", total)
        self._count.setText(
            everyone
            if shown == total
            else tr("Showing {shown} of {everyone}", shown=shown, everyone=everyone)
        )
        self._either.setCurrentIndex(0 if self._found else 1)
        self._empty.title.setText(tr("Nobody matches") if total else tr("No patients yet"))
        self._empty.text.setText(
            tr("Try a part of the name or the record number, or add them.")
            if total
            else tr("Add the first one, or import your list from a spreadsheet.")
        )

    def _open_match(self) -> None:
        if len(self._found) == 1:
            self.desk.go("patient", self._found[0].patient.id)
        elif self._found:
            self.table.setFocus()
            self.table.selectRow(0)

    def _check_waiting(self) -> None:
        if self.isVisible() and not QApplication.activeModalWidget():
            self._show_waiting()

    def _show_waiting(self) -> None:
        everyone = self.door.sittings.waiting()
        self._waiting_strip.setVisible(bool(everyone))
        state = [(each.visit.id, each.when) for each in everyone]
        if state != self._waiting_shown:
            self._waiting_shown = state
            clear(self._waiting)
            cards = [(self._waiting_card(each), 1) for each in everyone[:_MOST_WAITING]]
            add(self._waiting, *cards, *[STRETCH] * (_MOST_WAITING - len(cards)))
            if others := everyone[_MOST_WAITING:]:
                entries = {
                    f"{number}. {words.name(each.visit.patient)}: {_next(each).text}": partial(
                        self._open_visit, each
                    )
                    for number, each in enumerate(others, start=_MOST_WAITING + 1)
                }
                self._waiting.addWidget(
                    menu_button(tr("{others} more", others=len(others)), entries)
                )

    def _waiting_card(self, waiting: Waiting) -> QWidget:
        who = OneLine(words.name(waiting.visit.patient), "strong")
        resume = button(tr("Resume"), partial(self._open_visit, waiting))
        about = column(who, row(pill(*_next(waiting)), STRETCH), gap=4)
        return Card("", row((about, 1), resume), margin=12)

    def _open_visit(self, waiting: Waiting) -> None:
        self.desk.go("visit", waiting.visit.id, "tests")

    def _add(self) -> None:
        blank = Patient(language=current())
        Intake(self, self.door, blank, lambda new: self.desk.go("patient", new.id)).open()

    def _import(self) -> None:
        from mcidesk.ui.patients.list_import import import_list

        import_list(self, self.desk)

    def _export_visits(self) -> None:
        def export(path: Path) -> None:
            dialogs.wait_for(
                self,
                tr("Exporting the visits"),
                lambda: self.door.exports.visits_csv(path, overwrite=True),
                lambda rows: self.desk.notify(
                    tr(
                        "Saved {rows} in {path}",
                        rows=trn("{n} visit", "{n} visits", rows),
                        path=path,
                    )
                ),
            )

        dialogs.choose_destination(self, tr("Export visits"), f"visits-{date.today()}.csv", export)

    def _export_folder(self, kind: Literal["redcap", "fhir"]) -> None:
        def done(folder: Path, count: int) -> None:
            saved = trn(
                "Saved {n} visit in {path}.", "Saved {n} visits in {path}.", count, path=folder
            )
            advice = tr(
                "In REDCap, let blank values overwrite saved ones. Do not open the file in a "
                "spreadsheet, which would alter record numbers and run formulas."
            )
            dialogs.tell(
                self, tr("Exported"), f"{saved}\n\n{advice}" if kind == "redcap" else saved
            )

        def export(parent: Path) -> None:
            exports, folder = (
                self.door.exports,
                parent / f"{kind}-{self.door.now():%Y-%m-%d-%H%M%S}",
            )
            work = partial(exports.redcap if kind == "redcap" else exports.fhir_folder, folder)
            dialogs.wait_for(self, tr("Exporting the visits"), work, partial(done, folder))

        dialogs.choose_folder(self, tr("Export visits"), export)


def _cells(listing: PatientListing) -> list[str | Tag]:
    patient, last = listing.patient, listing.last_visit
    visit = (
        [local_date(last.started_at), words.state(last), words.signed_band(last)]
        if last
        else [words.NOTHING, "", ""]
    )
    who = [patient.name or words.NOTHING, patient.record_number, words.born(patient)]
    return [*who, str(listing.visit_count), *visit]


def _next(waiting: Waiting) -> Tag:
    if waiting.is_timed:
        return Tag(tr("Recall {when}", when=waiting.when), "warning" if waiting.is_due else "info")
    return Tag(trn("{n} test to give", "{n} tests to give", len(waiting.visit.remaining())))
