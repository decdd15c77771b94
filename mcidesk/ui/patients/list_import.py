"""Importing a patient list: settle its letters and dates, see what it would add, then add it."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from mcidesk.errors import Refusal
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
    "cp1252": "Western",
    "cp874": "Thai",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "mac_roman": "Older Mac",
}


def import_list(parent: QWidget, desk: Desk) -> None:
    kinds = "Spreadsheets (*.csv *.tsv *.txt *.xlsx *.xls *.ods)"
    dialogs.choose_file(parent, "Import a patient list", kinds, partial(_read, parent, desk))


def _read(parent: QWidget, desk: Desk, path: Path, **answers: Any) -> None:
    def read(progress: Reporter) -> PatientList | Refusal:
        try:
            return desk.door.imports.read_list(path, progress=progress, **answers)
        except (AmbiguousDates, UnknownEncoding) as question:
            return question

    def again(name: str, answer: object) -> None:
        _read(parent, desk, path, **answers | {name: answer})

    def done(found: PatientList | Refusal) -> None:
        if isinstance(found, AmbiguousDates):
            text = f"Birth dates such as “{found.example}” can be read two ways."
            orders = {True: "Day first", False: "Month first"}
            _ask(parent, "Day or month first?", text, orders, partial(again, "day_first"))
        elif isinstance(found, UnknownEncoding):
            text = (
                "The file is not in Unicode, and does not say which alphabet it uses. If none of "
                "these is right, save it again as “CSV UTF-8” or as a workbook."
            )
            sample = b", ".join(found.examples)[:_EXAMPLE_LETTERS]
            readings = {
                code: f"{sample.decode(code, 'replace')}  ({name})"
                for code, name in _ALPHABETS.items()
            }
            _ask(parent, "Which spelling is right?", text, readings, partial(again, "encoding"))
        elif isinstance(found, PatientList):
            _preview(parent, desk, found)

    wait_with_progress(parent, "Reading the list", read, done)


def _ask(
    parent: QWidget,
    title: str,
    text: str,
    options: Mapping[Any, str],
    then: Callable[[Any], object],
) -> None:
    choice = OneOf(options)
    dialog = dialogs.Dialog(
        parent, title, label(text), choice, action="Continue", then=choice.required, width_px=620
    )
    dialog.accepted.connect(lambda: then(choice.required()))
    dialog.open()


def _preview(parent: QWidget, desk: Desk, listing: PatientList) -> None:
    counts = [f"{words.count(len(listing.new), 'new patient')}"]
    if listing.duplicates:
        counts.append(f"{len(listing.duplicates):,} already listed, and left as they are")
    if listing.problems:
        counts.append(f"{words.count(len(listing.problems), 'row')} that cannot be added")
    items: list[Item] = [label(f"{'; '.join(counts)}.")]
    if listing.new:
        table = Table("New patients", {"Name": 0, "Record number": 180, "Born": 140})
        table.show_rows(
            (0, [patient.name, patient.record_number, words.born(patient)])
            for patient in listing.new[:_ROWS_PREVIEWED]
        )
        rows_px = min(len(listing.new), _ROWS_IN_VIEW) * table.rowHeight(0)
        table.setFixedHeight(table.horizontalHeader().sizeHint().height() + rows_px + 8)
        items.append(table)
    remarks = [*listing.notes, *listing.problems]
    remarks += [
        f"Already listed: {words.name(patient)} ({words.identifiers(patient)})"
        for patient in listing.duplicates[:_REMARKS_SHOWN]
    ]
    if left_out := len(remarks[_REMARKS_SHOWN:]) + len(listing.duplicates[_REMARKS_SHOWN:]):
        remarks[_REMARKS_SHOWN:] = [f"…and {left_out:,} more."]
    if remarks:
        details = QPlainTextEdit("\n".join(remarks), readOnly=True)
        details.setAccessibleName("Remarks")
        details.setFixedHeight(120)
        items.append(details)

    def done(added: int) -> None:
        desk.records_changed.emit()
        desk.notify(f"Added {words.count(added, 'patient')}")

    if not listing.new:
        dialogs.Dialog(parent, "Nobody to add", *items, width_px=680).open()
        return
    dialog: dialogs.SlowDialog[int] = dialogs.SlowDialog(
        parent,
        "Import these patients?",
        *items,
        action=f"Add {words.count(len(listing.new), 'patient')}",
        work=lambda: partial(desk.door.imports.add_list, listing, reporter(dialog)),
        done=done,
        width_px=680,
    )
    dialog.open()
