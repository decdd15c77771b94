"""Bringing in a list of patients from a CSV file or a workbook: first a preview, then adding."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal, TypeVar

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records.models import Patient
from mcidesk.records.patients import name_key, number_key, search_words
from mcidesk.records.store import Store
from mcidesk.tables import Row, Table, heading_key, is_rounded, parse_number, read_table
from mcidesk.tasks.instructions import languages
from mcidesk.workflow.birth_dates import read_birth_date

Meaning = TypeVar("Meaning")

MOST_ROWS = 50_000
_ROWS_A_STEP = 500
COLUMNS = {
    "record_number": [
        "record no", "record", "mrn", "medical record number", "hospital number", "hn", "nhc",
        "chart number", "patient number", "patient no", "hospital no", "hospital num", "hosp no",
        "hospital id", "chart no", "medical record no", "medical record", "case number", "case no",
        "file number", "file no", "unit number", "unit no", "urn", "historia clinica",
    ],
    "nhs_number": ["nhs no"],
    "patient_id": [],
    "id": [],
    "name": ["patient name", "full name", "patient", "nombre completo"],
    "first_name": ["given name", "given names", "forename", "forenames", "first", "nombre"],
    "middle_name": ["middle names", "middle", "middle initial"],
    "last_name": ["surname", "family name", "last", "apellido", "apellidos"],
    "birth_date": ["date of birth", "dob", "born", "birthday", "fecha de nacimiento"],
    "education_years": ["education", "years of education", "schooling", "years of schooling"],
    "language": ["preferred language", "idioma"],
    "hand": ["handedness", "dominant hand"],
    "research_consent": ["consent to research", "research"],
}  # fmt: skip
_NUMBER_COLUMNS = ("record_number", "nhs_number", "patient_id", "id")
"""The first of these that a list has is taken as the record number."""
_NOTHING = {"", "n_a", "na", "null", "none", "nan", "unknown"}
_DATABASE_BLANKS = {"NULL", "null", "(null)", "\\N", "N/A", "n/a", "#N/A", "NaN", "nan", "None"}
"""Spelled exactly, because Null, Nan and Na are people's names."""
_NO_MIDDLE_NAME = {"NA", "NMN", "none", "NONE", "-"}
_HANDS: dict[str, Literal["right", "left"]] = {
    "right": "right", "r": "right", "right_handed": "right",
    "left": "left", "l": "left", "left_handed": "left",
}  # fmt: skip
_ANSWERS = dict.fromkeys(["yes", "y", "true", "1", "si"], True) | dict.fromkeys(
    ["no", "n", "false", "0"], False
)
_LANGUAGE_NAMES = {"spanish": "es", "thai": "th"}


class AmbiguousDates(Refusal):
    """Ask whether the day or the month comes first, and read the list again."""

    def __init__(self, path: Path, row: int, example: str) -> None:
        where = tr("{path}, row {row}", path=path, row=row) if row else path
        question = tr("in “{date}”, does the day or the month come first?", date=example)
        super().__init__(f"{where}: {question}")
        self.example = example


@dataclass(frozen=True)
class PatientList:
    new: list[Patient] = field(default_factory=list)
    duplicates: list[Patient] = field(default_factory=list)
    """They seem to be in the records already, or higher in the list, and are not added."""
    problems: list[str] = field(default_factory=list)
    """For each row that cannot be added, its number and why."""
    notes: list[str] = field(default_factory=list)
    """What was assumed."""


class Known:
    """People against whom a row is checked."""

    def __init__(self, patients: Iterable[Patient]) -> None:
        self._by_number: dict[str, Patient] = {}
        self._by_name: defaultdict[tuple[str, bool], dict[date | None, Patient]] = defaultdict(dict)
        """By name and whether they have a record number, then by birth date."""
        for patient in patients:
            self.add(patient)

    def add(self, patient: Patient) -> None:
        if number := number_key(patient):
            self._by_number.setdefault(number, patient)
        if name := name_key(patient):
            self._by_name[name, bool(number)].setdefault(patient.birth_date, patient)

    def match(self, patient: Patient) -> Patient | None:
        """Record numbers decide. Only where one is lacking do the name and birth date."""
        number = number_key(patient)
        found = self._by_number.get(number) or self._namesake(patient, numbered=False)
        return found or (None if number else self._namesake(patient, numbered=True))

    def has_double(self, patient: Patient) -> bool:
        """Whether someone with a record number has this very name and birth date."""
        namesakes = self._by_name.get((name_key(patient), True), {})
        return patient.birth_date is not None and patient.birth_date in namesakes

    def _namesake(self, patient: Patient, *, numbered: bool) -> Patient | None:
        namesakes = self._by_name.get((name_key(patient), numbered), {})
        if patient.birth_date is None:
            return next(iter(namesakes.values()), None)
        return namesakes.get(patient.birth_date) or namesakes.get(None)


def read_patient_list(
    store: Store,
    path: Path,
    day_first: bool | None,
    encoding: str | None,
    progress: Callable[[float], object],
) -> PatientList:
    table = read_table(path, COLUMNS, encoding=encoding)
    if not table.headings.keys() & {*_NUMBER_COLUMNS, "name", "last_name"}:
        raise Refusal(tr("{path}: no column is headed “Name” or “Record number”", path=path))
    if len(table.rows) > MOST_ROWS:
        raise Refusal(
            tr(
                "{path}: more than {most_rows:,} rows, the limit for a patient list",
                path=path,
                most_rows=MOST_ROWS,
            )
        )
    listing = PatientList(notes=list(table.notes))
    number_column = _number_column(table)
    used = COLUMNS.keys() - _NUMBER_COLUMNS | {number_column}
    if unused := [text for name, text in table.headings.items() if name not in used]:
        listing.notes.append(tr("These columns were not used: {names}.", names=", ".join(unused)))
    reader = _RowReader(path, store.now().date(), day_first, number_column)
    known = Known(store.patients.all())
    for done, row in enumerate(filter(_is_a_person, table.rows)):
        if done % _ROWS_A_STEP == 0:
            progress(done / len(table.rows))
        try:
            patient = reader.patient(row)
            store.patients.check(patient)
            match = known.match(patient)
            if match and _are_strangers(match, patient):
                raise Refusal(
                    tr(
                        "The record number {record_number} is {name}’s.",
                        record_number=patient.record_number,
                        name=match.name,
                    )
                )
        except AmbiguousDates:
            raise
        except Refusal as refusal:
            listing.problems.append(
                tr("Row {number}: {refusal}", number=row.number, refusal=refusal)
            )
            continue
        if match:
            listing.duplicates.append(patient)
            continue
        if known.has_double(patient):
            listing.notes.append(
                tr(
                    "Row {number}: someone with another record number has the same name and birth "
                    "date. They are taken to be two people.",
                    number=row.number,
                )
            )
        known.add(patient)
        listing.new.append(patient)
    listing.notes.extend(sorted(reader.assumptions - {""}))
    return listing


def _is_a_person(row: Row) -> bool:
    return heading_key(next(filter(None, row.cells.values()))) not in ("total", "totals")


def _number_column(table: Table) -> str:
    """Beside names, an "ID" that runs 1, 2, 3 only counts the rows, as the next list's will."""
    column = next((name for name in _NUMBER_COLUMNS if name in table.headings), "")
    if column != "id" or not table.headings.keys() & {"name", "last_name"}:
        return column
    ids = [row.cells["id"] for row in filter(_is_a_person, table.rows)]
    return "" if ids == [str(place + 1) for place in range(len(ids))] else column


def _are_strangers(one: Patient, other: Patient) -> bool:
    """Whether both have names, with no word in common."""
    ones, others = (set(search_words(patient.name)) for patient in (one, other))
    return bool(ones and others and not ones & others)


class _RowReader:
    def __init__(self, path: Path, today: date, day_first: bool | None, number_column: str) -> None:
        self._number_column = number_column
        self._path = path
        self._today = today
        self._day_first = day_first
        offered = languages()
        self._languages = {
            **{heading_key(word): code for code, name in offered.items() for word in (code, name)},
            **_LANGUAGE_NAMES,
        }
        self.assumptions: set[str] = set()

    def patient(self, row: Row) -> Patient:
        cells = dict.fromkeys(COLUMNS, "") | row.cells
        number = given(row.cells.get(self._number_column, ""))
        if is_rounded(number):
            raise Refusal(
                tr(
                    "A spreadsheet has rounded the record number to {number}. Format the column as "
                    "text and enter it again.",
                    number=number,
                )
            )
        return Patient(
            record_number=number,
            name=_name(cells),
            birth_date=self._birth_date(row, given(cells["birth_date"])),
            education_years=_education_years(given(cells["education_years"])),
            language=self._language(given(cells["language"])),
            hand=_meaning(cells["hand"], _HANDS, "right", tr("The hand is right or left")),
            research_consent=_meaning(
                cells["research_consent"], _ANSWERS, False, tr("Research consent is yes or no")
            ),
        )

    def _birth_date(self, row: Row, text: str) -> date | None:
        if not text:
            return None
        written = read_birth_date(text, self._today)
        if not (written.day_first or written.month_first):
            raise Refusal(tr("“{text}” is not a whole date. Write it like 1948-05-17.", text=text))
        self.assumptions.add(written.assumption)
        if self._day_first is None:
            if written.ambiguous:
                raise AmbiguousDates(self._path, row.number, text)
            return written.day_first or written.month_first
        if day := written.day_first if self._day_first else written.month_first:
            return day
        raise Refusal(
            tr("“{text}” is not a date with the day first.", text=text)
            if self._day_first
            else tr("“{text}” is not a date with the month first.", text=text)
        )

    def _language(self, text: str) -> str:
        key = heading_key(text) or "en"
        code = self._languages.get(key) or self._languages.get(key.split("_")[0])
        if code is None:
            self.assumptions.add(
                tr("There are no instructions in “{text}”, so English is set.", text=text)
            )
        return code or "en"


def given(text: str) -> str:
    return "" if text in _DATABASE_BLANKS or heading_key(text) in _NOTHING else text


def _name(cells: Mapping[str, str]) -> str:
    whole, first, middle, last = (
        " ".join(word for word in cells[part].split() if word not in _DATABASE_BLANKS)
        for part in ("name", "first_name", "middle_name", "last_name")
    )
    # Beside "Surname", a column headed "Name" may hold the whole name or only the first.
    if whole and set(search_words(last)) <= set(search_words(whole)):
        return whole
    return " ".join(
        filter(None, [first or whole, "" if middle in _NO_MIDDLE_NAME else middle, last])
    )


def _education_years(text: str) -> int | None:
    if not text:
        return None
    years = parse_number(text.lower().removesuffix("years").strip())
    if years is None or not 0 <= years <= 40:
        raise Refusal(tr("Education is a number of years from 0 to 40, not “{text}”.", text=text))
    return int(years)


def _meaning(text: str, meanings: Mapping[str, Meaning], default: Meaning, rule: str) -> Meaning:
    if not given(text):
        return default
    if heading_key(text) not in meanings:
        raise Refusal(tr("{rule}, not “{text}”.", rule=rule, text=text))
    return meanings[heading_key(text)]
