"""Whose an old file is, and of which day: by its name, or by a row of a spreadsheet."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path, PurePosixPath

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records.models import Patient
from mcidesk.records.patients import name_key, number_key, search_words
from mcidesk.records.store import Store
from mcidesk.tables import Row, heading_key, parse_number, read_table
from mcidesk.tasks.catalog import TASKS
from mcidesk.workflow.birth_dates import read_date
from mcidesk.workflow.patient_list import COLUMNS, AmbiguousDates, given
from mcidesk.workflow.pile import Stray
from mcidesk.workflow.visit_dates import paper_moment

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_MOST_ROWS = 5000
_SHORTEST_NUMBER = 4
"""Fewer digits may be a scanner's count, so they must match a record number zeros and all."""
_DATE = re.compile(
    r"(?<![^\W_])(?:\d{4}([-_./ ]?)\d\d\1\d\d|\d\d?([-_. ])\d\d?\2\d{4}"
    r"|\d\d?[-_. ]?[a-z]{3,9}[-_. ]?\d{4})(?!\d)",
    re.IGNORECASE,
)
_A_DATE = " 0x0 "
"""Stands in for one, so that the time of day after it cannot pass for a record number."""
_TASK_NAMES = {
    heading_key(name): task.id
    for task in TASKS.values()
    if task.scored and task.drawn
    for name in (task.id, task.title, *task.file_names)
}
_ITEMS = {
    f"{task.id}_{'point' if item.key == task.id else item.key}": (task.id, item)
    for task in TASKS.values()
    for item in task.rubric
    if task.drawn
}
_COLUMNS = {
    "file": ["file name", "path", "scan", "image"],
    "record_number": [*COLUMNS["record_number"], "patient id"],
    "name": COLUMNS["name"],
    "date": ["visit date", "test date", "date of visit", "date of test", "fecha"],
    "test": ["task"],
    "moca_total": ["moca", "moca score"],
    **{column: [f"{task}_{item.key}"] for column, (task, item) in _ITEMS.items()},
}


@dataclass(frozen=True)
class Label:
    patient: Patient
    day: date
    task: str = ""
    where: str = ""
    scores: dict[str, dict[str, float]] = field(default_factory=dict)
    moca_total: int | None = None
    doubt: str = ""


class Archive:
    """Nothing is matched by likeness: a number or a whole name fits one patient, or none does."""

    def __init__(self, store: Store, files: Mapping[Path, str], day_first: bool | None) -> None:
        self._files, self._day_first, self._now = files, day_first, store.now()
        self._by_number: defaultdict[str, list[Patient]] = defaultdict(list)
        self._by_name: defaultdict[str, list[Patient]] = defaultdict(list)
        for patient in store.patients.all():
            self._by_number[number_key(patient)].append(patient)
            self._by_name[name_key(patient)].append(patient)
        self._name_words = {word for name in self._by_name for word in name.split() if word[2:]}
        self._by_ending: defaultdict[str, list[Path]] = defaultdict(list)
        for path, name in files.items():
            parts = PurePosixPath(name.casefold()).parts
            for ending in {path.stem.casefold(), *("/".join(parts[n:]) for n in range(len(parts)))}:
                self._by_ending[ending].append(path)
        self._whole_names = {name.casefold() for name in files.values()}
        self._counts = {_count_of(name) for name in files.values()}
        self._listed: dict[Path, Label | str] = {}
        """What a spreadsheet says of a file, or what is wrong with its row."""
        self.scored: list[Label] = []
        self.notes: list[str] = []

    def label_of(self, path: Path) -> Label:
        listed = self._listed.get(path)
        if isinstance(listed, str):
            raise Refusal(listed)
        if listed:
            return listed
        name, days = self._undated(path)
        patient = self._named_in(name)
        days -= {patient.birth_date}
        if len(days) != 1:
            raise Refusal(tr("its name needs one date, such as 2019-03-24"))
        doubt = tr("it could belong to more than one patient") if self._is_counted(path) else ""
        return Label(patient, self._checked(patient, days.pop()), _task_in(name), doubt=doubt)

    def label_if_any(self, path: Path) -> Label | None:
        with suppress(Refusal):
            label = self.label_of(path)
            return None if label.doubt else label
        return None

    def ask_about_date(self, path: Path) -> None:
        """Raises AmbiguousDates now, before any page is read, if the answer will be needed."""
        if path in self._listed:
            return
        with suppress(_Nobody):
            self._named_in(_DATE.sub(_A_DATE, self._files[path].rpartition(".")[0]))
            self._undated(path)

    def read_table(self, path: Path, encoding: str | None) -> list[Stray]:
        """Returns the rows that cannot be used."""
        table = read_table(path, _COLUMNS, ["date"], encoding)
        if len(table.rows) > _MOST_ROWS:
            raise Refusal(tr("{path}: the limit is {n:,} rows", path=path, n=_MOST_ROWS))
        self.notes += table.notes
        if unused := [text for name, text in table.headings.items() if name not in _COLUMNS]:
            self.notes.append(tr("These columns were not used: {names}.", names=", ".join(unused)))
        strays = []
        for row in table.rows:
            where = tr("{path}, row {row}", path=path.name, row=row.number)
            cells = dict.fromkeys(_COLUMNS, "") | {k: given(v) for k, v in row.cells.items()}
            files = self._files_called(cells["file"])
            try:
                label = self._from_row(path, Row(row.number, cells), where)
                if cells["file"] and len(files) != 1:
                    raise Refusal(tr("“{name}” is not the name of one file", name=cells["file"]))
                if files and files[0] in self._listed:
                    raise Refusal(tr("the file is listed twice"))
            except AmbiguousDates:
                raise
            except Refusal as refusal:
                self._listed |= dict.fromkeys(files, f"{where}: {refusal}")
                strays += [] if files else [Stray(where, str(refusal))]
            else:
                self._listed |= dict.fromkeys(files, label)
                self.scored += [label] if label.scores or label.moca_total is not None else []
        return strays

    def _is_counted(self, path: Path) -> bool:
        """Whether all that names its patient is a number in a run, as a scanner's counter is."""
        if not (count := _count_of(self._files[path])):
            return False
        with suppress(_Nobody):
            self._named_in(self._undated(path)[0].rpartition("/")[0])
            return False
        folder, number = count
        return any((folder, number + step) in self._counts for step in (-1, 1))

    def _files_called(self, written: str) -> list[Path]:
        parts = written.casefold().replace("\\", "/").split("/")
        endings = ("/".join(parts[n:]) for n in range(len(parts)))
        # A folder that the row names is never dropped, unless it lies above the one chosen.
        usable = (e for n, e in enumerate(endings) if not n or e in self._whole_names)
        return next(filter(None, map(self._by_ending.get, usable)), [])

    def _from_row(self, path: Path, row: Row, where: str) -> Label:
        cells = row.cells
        said = Patient(record_number=cells["record_number"], name=cells["name"])
        number, name = number_key(said), name_key(said)
        patient = _only(self._by_number[number] if number else self._by_name[name or "?"])
        theirs = set(search_words(patient.name))
        if name and theirs and not (theirs <= set(name.split()) or theirs >= set(name.split())):
            raise Refusal(tr("the record number and the name belong to different patients"))
        day = self._day(cells["date"], path, row.number)
        if day is None:
            raise Refusal(tr("“{text}” is not a date such as 2019-03-24", text=cells["date"]))
        task = _TASK_NAMES.get(heading_key(cells["test"]), "")
        if cells["test"] and not task:
            raise Refusal(tr("there is no test called “{name}”", name=cells["test"]))
        scores: dict[str, dict[str, float]] = {}
        for column, (of, item) in _ITEMS.items():
            if cells[column]:
                scores.setdefault(of, {})[item.key] = _points(cells, column, item.choices)
        moca = int(_points(cells, "moca_total", tuple(range(31)))) if cells["moca_total"] else None
        task = task or _task_in(cells["file"].rpartition(".")[0] or cells["file"])
        return Label(patient, self._checked(patient, day), task, where, scores, moca)

    def _undated(self, path: Path) -> tuple[str, set[date | None]]:
        """The file's name less its suffix and dates, and those dates."""
        days = set()

        def taken_out(written: re.Match[str]) -> str:
            is_number = written[0].isdigit() and written[0].lstrip("0") in self._by_number
            day = None if is_number else self._day(written[0].replace("_", "-"), path, 0)
            days.add(day)
            return _A_DATE if day else written[0]

        return _DATE.sub(taken_out, self._files[path].rpartition(".")[0]), days - {None}

    def _day(self, text: str, path: Path, row: int) -> date | None:
        written = read_date(text, self._now.year)
        if not written.ambiguous:
            return written.day_first or written.month_first
        if self._day_first is None:
            raise AmbiguousDates(path, row, text)
        return written.day_first if self._day_first else written.month_first

    def _checked(self, patient: Patient, day: date | None) -> date:
        return paper_moment(patient, day, self._now).date()

    def _named_in(self, name: str) -> Patient:
        """By a record number that begins the name or a folder's, or by a whole name anywhere."""
        words = search_words(name)
        numbered = {each.id: each for part in name.split("/") for each in self._numbered(part)}
        runs = (
            words[a:b] for a in range(len(words)) for b in range(a + 2, min(a + 6, len(words) + 1))
        )
        named = {p.id: p for run in runs for p in self._by_name.get(" ".join(sorted(run)), ())}
        patient = _only(list((numbered or named).values()))
        theirs = set(search_words(patient.name))
        anothers = self._name_words.intersection(words) - theirs - _TASK_NAMES.keys()
        if (named and patient.id not in named) or (anothers and not theirs & set(words)):
            raise _Nobody(tr("the record number and the name belong to different patients"))
        return patient

    def _numbered(self, part: str) -> Iterator[Patient]:
        words = search_words(part)
        for start in ("".join(words[:count]) for count in range(1, len(words) + 1)):
            key = start.lstrip("0") or start
            may_be_a_count = key.isdigit() and len(key) < _SHORTEST_NUMBER
            for patient in self._by_number.get(key, ()):
                if not may_be_a_count or start == patient.record_number:
                    yield patient


class _Nobody(Refusal):
    pass


def _only(patients: list[Patient]) -> Patient:
    if len(patients) > 1:
        raise _Nobody(tr("it could belong to more than one patient"))
    if not patients:
        raise _Nobody(tr("nothing on it or in its name matches a patient in the records"))
    return patients[0]


def _count_of(name: str) -> tuple[PurePosixPath, int] | None:
    """The folder and number of a file that is named by a number and nothing else."""
    path = PurePosixPath(name)
    return (path.parent, int(path.stem)) if path.stem.isdecimal() else None


def _task_in(name: str) -> str:
    """Only where one test is named. "clock copy" may be a file's duplicate, and so names none."""
    words = f"_{heading_key(name.rpartition('/')[2])}_"
    found = [each for each in _TASK_NAMES if f"_{each}_" in words]
    longest = [
        each for each in found if not any(each != other and each in other for other in found)
    ]
    return _TASK_NAMES[longest[0]] if len(longest) == 1 and longest != ["clock_copy"] else ""


def _points(cells: Mapping[str, str], column: str, choices: tuple[float, ...]) -> float:
    points = parse_number(cells[column].removesuffix("s").strip())
    if points is None or points < 0 or (choices and points not in choices):
        raise Refusal(
            tr("“{text}” is not on the scale of {column}", text=cells[column], column=column)
        )
    return points
