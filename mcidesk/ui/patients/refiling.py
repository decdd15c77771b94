"""Merging two records of one person, and moving a visit to the right patient."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLineEdit, QWidget

from mcidesk.errors import Refusal
from mcidesk.language import local_moment, tr, trn
from mcidesk.records.models import Patient
from mcidesk.ui import dialogs, words
from mcidesk.ui.desk import Desk
from mcidesk.ui.widgets import OneOf, button, clear, column, combo, field, label
from mcidesk.workflow.door import Door

_MOST_MATCHES = 4


def described(patient: Patient) -> str:
    return " · ".join(filter(None, (patient.name, words.identifiers(patient))))


def ask_to_merge(parent: QWidget, desk: Desk, patient: Patient) -> None:
    other = _Picker(desk.door, patient, desk.door.patients.duplicates(patient))
    dialogs.Dialog(
        parent,
        tr("Merge with another record"),
        other,
        action=tr("Compare"),
        then=lambda: compare(parent, desk, patient, other.chosen()),
        width_px=620,
    ).open()


def compare(parent: QWidget, desk: Desk, one: Patient, other: Patient) -> None:
    patients, pair = desk.door.patients, (one.id or 0, other.id or 0)

    def line(patient: Patient) -> str:
        visits = trn("{n} visit", "{n} visits", len(patients.visits(patient.id or 0)))
        return f"{described(patient)} · {visits}"

    def merge() -> None:
        kept = keep.required()
        patients.merge(sum(pair) - kept, kept)
        desk.go("patient", kept)

    def tell_apart() -> None:
        patients.tell_apart(*pair)
        dialog.reject()
        desk.records_changed.emit()

    keep = OneOf({each.id: line(each) for each in (one, other)})
    text = tr("Their visits are then shown together, under the details that you choose.")
    hint = tr("A merge can be undone. Research consent stays only if both records have it.")
    dialog = dialogs.Dialog(
        parent,
        tr("Is this the same person?"),
        label(text),
        keep,
        label(hint, "caption"),
        action=tr("Merge"),
        then=merge,
        width_px=680,
    )
    dialog.buttons.insertWidget(0, button(tr("They are two people"), tell_apart))
    dialog.open()


def ask_to_unmerge(parent: QWidget, desk: Desk, merged: Patient) -> None:
    def unmerge() -> None:
        desk.door.patients.unmerge(merged.id or 0)
        desk.records_changed.emit()

    text = tr(
        "{who} is a record of its own again, with the visits that were made for it. Visits begun "
        "since the merge stay here: move any that should not.",
        who=described(merged),
    )
    dialogs.confirm(parent, tr("Undo the merge?"), text, tr("Undo the merge"), unmerge)


def ask_to_move(parent: QWidget, desk: Desk, patient: Patient) -> None:
    patients, to, reason = desk.door.patients, _Picker(desk.door, patient), QLineEdit()
    visits = combo(
        {
            each.id: f"{local_moment(each.started_at)} · {words.battery(each.battery)}"
            for each in reversed(patients.visits(patient.id or 0))
        }
    )

    def move() -> None:
        if not visits.count():
            raise Refusal(tr("No visits yet"))
        right = to.chosen().id or 0
        patients.move_visit(visits.currentData(), right, reason.text())
        desk.go("patient", right)

    hint = tr("A signed visit is amended, and has to be signed again for the right patient.")
    form = field(tr("Visit"), visits, hint), to, field(tr("Reason"), reason)
    title = tr("Move a visit to another patient")
    dialogs.Dialog(parent, title, *form, action=tr("Move"), then=move, width_px=620).open()


class _Picker(QWidget):
    """A search for another patient. Nobody is chosen beforehand."""

    def __init__(self, door: Door, but: Patient, likely: Sequence[Patient] = ()) -> None:
        super().__init__()
        self._patients, self._but = door.patients, but
        search = QLineEdit(placeholderText=tr("Search by name, record number or year of birth"))
        search.textChanged.connect(self._search)
        self._found = column()
        self.setLayout(column(field(tr("The other patient"), search), self._found, gap=4))
        self._show(likely)

    def chosen(self) -> Patient:
        if not self._choice.buttons:
            raise Refusal(tr("Search for the other patient."))
        return self._patients.get(self._choice.required())

    def _search(self, text: str) -> None:
        self._show([each.patient for each in self._patients.search(text, limit=_MOST_MATCHES + 1)])

    def _show(self, patients: Sequence[Patient]) -> None:
        others = [each for each in patients if each.id != self._but.id][:_MOST_MATCHES]
        self._choice = OneOf({each.id: described(each) for each in others})
        clear(self._found)
        self._found.addWidget(self._choice)
