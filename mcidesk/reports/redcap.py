"""The table of visits for REDCap, with global ids and text as typed, and its data dictionary."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import BinaryIO

from mcidesk.findings.values import Case
from mcidesk.reports.ids import lasting_id
from mcidesk.reports.spreadsheet import Cell, write_csv
from mcidesk.reports.visits_csv import Column, sections

_FORM = "mci_desk_visit"
_HEADINGS = (
    "Variable / Field Name",
    "Form Name",
    "Section Header",
    "Field Type",
    "Field Label",
    "Choices, Calculations, OR Slider Labels",
    "Field Note",
    "Text Validation Type OR Show Slider Number",
    "Text Validation Min",
    "Text Validation Max",
    "Identifier?",
    "Branching Logic (Show field only if...)",
    "Required Field?",
    "Custom Alignment",
    "Question Number (surveys only)",
    "Matrix Group Name",
    "Matrix Ranking?",
    "Field Annotation",
)
_VALIDATIONS = {"integer": "integer", "number": "number", "date": "date_ymd"}
_CLEARING = (
    "Import with blank values overwriting saved ones, so that an amendment can clear a value."
)


def write_records(file: BinaryIO, cases: Iterable[Case]) -> None:
    """Every row has every column, so a blank is always a value that is not there."""
    columns = [column for section in _sections().values() for column in section]
    rows = ([column.value(case) for column in columns] for case in cases)
    write_csv(file, chain([[column.name for column in columns]], rows), exact=True)


def write_dictionary(file: BinaryIO) -> None:
    rows: list[list[Cell]] = [list(_HEADINGS)]
    for title, columns in _sections().items():
        for column in columns:
            # REDCap's first field is its record id, which cannot open a section.
            opens_section = column is columns[0] and len(rows) > 1
            rows.append(_row(column, title if opens_section else ""))
    write_csv(file, rows)


def _sections() -> dict[str, list[Column]]:
    ids = {"visit_id": lambda c: c.visit.uid, "patient_id": lambda c: c.visit.patient.uid}
    found = {
        title: [replace(each, value=ids.get(each.name, each.value)) for each in columns]
        for title, columns in sections().items()
    }
    found["Visit"].append(Column("former_visit_id", "Its id in version 0.1", _former_id))
    return found


def _former_id(case: Case) -> Cell:
    return None if (id_ := lasting_id(case.visit)) == case.visit.uid else id_


def _row(column: Column, section: str) -> list[Cell]:
    plain_type = column.kind if column.kind in ("notes", "yesno") else "text"
    cells: list[Cell] = [
        column.name,
        _FORM,
        section,
        "dropdown" if column.choices else plain_type,
        column.label,
        " | ".join(f"{code}, {label}" for code, label in column.choices.items()),
        _CLEARING if column.name == "visit_id" else None,
        _VALIDATIONS.get(column.kind),
        *(column.bounds or (None, None)),
        "y" if column.identifies else None,
    ]
    return cells + [None] * (len(_HEADINGS) - len(cells))
