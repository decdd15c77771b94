"""Importing a patient list: settle its letters and dates, see what it would add, then add it."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from mcidesk.errors import Refusal
from mcidesk.language import later, tr, trn
from mcidesk.tables import UnknownEncoding
from mcidesk.ui import dialogs, words
from mcidesk.ui.desk import Desk
from mcidesk.ui.progress import Reporter, reporter, wait_with_progress
from mcidesk.ui.table import Table
from mcidesk.ui.widgets import Item, OneOf, label
from mcidesk.workflow.patient_list import AmbiguousDates, PatientList

_ROWS_PREVIEWED = 200
_ROWS_IN_VIEW = 5
_REMARKS_SHOWN = 500
_EXAMPLE_LETTERS = 50
_ALPHABETS = {
    "cp1252": later("Western"),
    "cp874": later("Thai"),
    "cp1250": later("Central European"),
    "cp1251": later("Cyrillic"),
    "cp1253": later("Greek"),
    "mac_roman": later("Older Mac"),
}


def import_list(parent: QWidget, desk: Desk) -> None:
    kinds = tr("Spreadsheets") + " (*.csv *.tsv *.txt *.xlsx *.xls *.ods)"
    dialogs.choose_file(parent, tr("Import a patient list"), kinds, partial(_read, parent, desk))


def _read(parent: QWidget, desk: Desk, path: Path, **answers: Any) -> None:
    def read(progress: Reporter) -> PatientList | Refusal:
        try:
            return desk.door.imports.read_list(path, progress=progress, **answers)
        except (AmbiguousDates, UnknownEncoding) as question:
            return question

    def done(found: PatientList | Refusal) -> None:
        if isinstance(found, PatientList):
            _preview(parent, desk, found)
        else:
            ask_about(parent, found, lambda **more: _read(parent, desk, path, **answers | more))

    wait_with_progress(parent, tr("Reading the list"), read, done)


def ask_about(parent: QWidget, question: Refusal, again: Callable[..., object]) -> None:
    """What a file leaves open. `again` is given the answer as `day_first` or `encoding`."""
    if isinstance(question, AmbiguousDates):
        text = tr("Dates such as “{example}” can be read two ways.", example=question.example)
        orders = {True: tr("Day first"), False: tr("Month first")}
        _ask(parent, tr("Day or month first?"), text, orders, lambda first: again(day_first=first))
    elif isinstance(question, UnknownEncoding):
        text = tr(
            "The file is not in Unicode, and does not say which alphabet it uses. If none "
            "of these is right, save it again as “CSV UTF-8” or as a workbook."
        )
        sample = b", ".join(question.examples)[:_EXAMPLE_LETTERS]
        readings = {
            code: f"{sample.decode(code, 'replace')}  ({tr(name)})"
            for code, name in _ALPHABETS.items()
        }
        _ask(
            parent,
            tr("Which spelling is right?"),
            text,
            readings,
            lambda code: again(encoding=code),
        )


def _ask(
    parent: QWidget,
    title: str,
    text: str,
    options: Mapping[Any, str],
    then: Callable[[Any], object],
) -> None:
    choice = OneOf(options)
    dialog = dialogs.Dialog(
        parent,
        title,
        label(text),
        choice,
        action=tr("Continue"),
        then=choice.required,
        width_px=620,
    )
    dialog.accepted.connect(lambda: then(choice.required()))
    dialog.open()


def _preview(parent: QWidget, desk: Desk, listing: PatientList) -> None:
    counts = [trn("{n:,} new patient", "{n:,} new patients", len(listing.new))]
    if listing.duplicates:
        counts.append(tr("{n:,} already listed, and left as they are", n=len(listing.duplicates)))
    if listing.problems:
        counts.append(
            trn(
                "{n:,} row that cannot be added",
                "{n:,} rows that cannot be added",
                len(listing.problems),
            )
        )
    items: list[Item] = [label(f"{'; '.join(counts)}.")]
    if listing.new:
        table = Table(
            tr("New patients"), {tr("Name"): 0, tr("Record number"): 180, tr("Born"): 140}
        )
        table.show_rows(
            (0, [patient.name, patient.record_number, words.born(patient)])
            for patient in listing.new[:_ROWS_PREVIEWED]
        )
        rows_px = min(len(listing.new), _ROWS_IN_VIEW) * table.rowHeight(0)
        table.setFixedHeight(table.horizontalHeader().sizeHint().height() + rows_px + 8)
        items.append(table)
    remarks = [*listing.notes, *listing.problems]
    remarks += [
        tr(
            "Already listed: {patient} ({details})",
            patient=words.name(patient),
            details=words.identifiers(patient),
        )
        for patient in listing.duplicates[:_REMARKS_SHOWN]
    ]
    if left_out := len(remarks[_REMARKS_SHOWN:]) + len(listing.duplicates[_REMARKS_SHOWN:]):
        remarks[_REMARKS_SHOWN:] = [tr("…and {n:,} more.", n=left_out)]
    if remarks:
        details = QPlainTextEdit("\n".join(remarks), readOnly=True)
        details.setAccessibleName(tr("Remarks"))
        details.setFixedHeight(120)
        items.append(details)

    def done(added: int) -> None:
        desk.records_changed.emit()
        desk.notify(trn("Added {n:,} patient", "Added {n:,} patients", added))

    if not listing.new:
        dialogs.Dialog(parent, tr("Nobody to add"), *items, width_px=680).open()
        return
    dialog: dialogs.SlowDialog[int] = dialogs.SlowDialog(
        parent,
        tr("Import these patients?"),
        *items,
        action=trn("Add {n:,} patient", "Add {n:,} patients", len(listing.new)),
        work=lambda: partial(desk.door.imports.add_list, listing, reporter(dialog)),
        done=done,
        width_px=680,
    )
    dialog.open()
