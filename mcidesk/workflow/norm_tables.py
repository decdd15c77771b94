"""Reading a site's norms from a spreadsheet, and the template for one."""

import re
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.files import atomic_file
from mcidesk.findings.norms import STANDARD, Norm, word_layout
from mcidesk.language import LANGUAGES, tr
from mcidesk.records.models import Sex
from mcidesk.reports.spreadsheet import write_csv
from mcidesk.tables import Row, heading_key, parse_number, read_table
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.spec import Score, Task
from mcidesk.workflow.word_recall import lists

MOST_ROWS = 2000
_MOST_YEARS = 130
_COLUMNS = {
    "test": ("task", "measure"),
    "layout": ("form",),
    "age_from": ("min age", "age min"),
    "age_to": ("max age", "age max"),
    "education_from": ("min education", "education min"),
    "education_to": ("max education", "education max"),
    "sex": ("gender",),
    "mean": ("m", "average"),
    "sd": ("standard deviation", "std"),
    "reliability": ("retest reliability", "r"),
    "source": ("reference",),
}
_PASSED_OVER = ("n", "note", "notes", "remarks", "comment", "comments", "sample_size", "page")
_SEXES: dict[Sex, tuple[str, ...]] = {
    "female": ("female", "f", "women", "woman"),
    "male": ("male", "m", "men", "man"),
    "": ("", "any", "all", "both"),
}
_NO_VALUE = {"", "-", "–", "—", "na", "n/a", "null", "none"}


def write_template(path: Path) -> None:
    """A row for each test and layout, without a single norm."""
    centiles = [f"p{rank}" for rank in (5, 10, 25, 50, 75, 90)]
    headings = [*_COLUMNS, *centiles]
    rows = [
        [task.id, layout, *[""] * (len(headings) - 2)]
        for task in TASKS.values()
        if task.scored
        for layout in _layouts(task)
    ]
    with atomic_file(path, overwrite=True) as file:
        write_csv(file, [headings, *rows])


def _layouts(task: Task) -> list[str]:
    if not task.drawn:
        return [word_layout(code, form) for code in LANGUAGES for form in lists(code)]
    return TASKS[task.recall_of or task.id].layouts() or [STANDARD]


def read_norms(path: Path) -> list[Norm]:
    """All of the file's norms or none: a Refusal names the first row that is wrong."""
    table = read_table(path, _COLUMNS, ("test", "layout", "age_from", "age_to"))
    # A column that is passed over in silence could put a group's norms on everyone.
    for name, heading in table.headings.items():
        known = name in _COLUMNS or name in _PASSED_OVER or _rank(name)
        if not known and any(row.cells[name] for row in table.rows):
            raise Refusal(
                tr("{path}: the column “{name}” is not in the template", path=path, name=heading)
            )
    if len(table.rows) > MOST_ROWS:
        raise Refusal(tr("{path}: more than {most} rows", path=path, most=MOST_ROWS))
    tables = defaultdict(list)
    for row in table.rows:
        try:
            if norm := _norm(row, path.stem):
                tables[norm.task, norm.layout.casefold()].append((row.number, norm))
        except Refusal as refusal:
            raise _at(path, row.number, str(refusal)) from None
    for rows in tables.values():
        by_age = sorted(rows, key=lambda row: row[1].ages)
        for place, (one_row, one) in enumerate(by_age):
            for other_row, other in by_age[place + 1 :]:
                if other.ages[0] > one.ages[1]:
                    break
                if _overlap(one, other):
                    first, second = sorted((one_row, other_row))
                    raise _at(path, second, tr("its group overlaps that of row {row}", row=first))
    if not tables:
        raise Refusal(tr("{path}: no row has been filled in", path=path))
    return [norm for rows in tables.values() for _, norm in rows]


def _at(path: Path, row: int, problem: str) -> Refusal:
    return Refusal(tr("{path}, row {row}: {problem}", path=path, row=row, problem=problem))


def _rank(column: str) -> int | None:
    """Of a column such as "p5" or "5th percentile"."""
    named = re.fullmatch(r"p_?(\d\d?)|(\d\d?)(?:st|nd|rd|th)(?:_percentile)?", column)
    return int(named[1] or named[2]) or None if named else None


def _norm(row: Row, file_name: str) -> Norm | None:
    """None for a row of the template that was left as it was."""
    cells = {name: text for name, text in row.cells.items() if text.casefold() not in _NO_VALUE}
    if cells.keys() <= {"test", "layout", *_PASSED_OVER}:
        return None

    def bad(name: str) -> Refusal:
        value = cells.get(name, "")
        return Refusal(tr("“{value}” will not do for {column}", value=value, column=name))

    def number(name: str, least: float, most: float, whole: bool = False) -> float | None:
        if name not in cells:
            return None
        value = parse_number(cells[name])
        if value is None or not least <= value <= most or (whole and value % 1):
            raise bad(name)
        return value

    def span(name: str, required: bool) -> tuple[float, float] | None:
        low, high = (number(f"{name}_{end}", 0, _MOST_YEARS, True) for end in ("from", "to"))
        if required and low is None:
            raise bad(f"{name}_from")
        if (required and high is None) or (high is not None and high < (low or 0)):
            raise bad(f"{name}_to")
        return None if low is high is None else (low or 0, _MOST_YEARS if high is None else high)

    named = heading_key(cells.get("test", ""))
    tasks = (t for t in TASKS.values() if t.scored and named in (t.id, heading_key(t.title)))
    task = next(tasks, None)
    sex = next((s for s, words in _SEXES.items() if cells.get("sex", "").lower() in words), None)
    if task is None or sex is None or "layout" not in cells:
        raise bad("test" if task is None else "sex" if sex is None else "layout")
    top = Score.of(task.rubric, {}).maximum
    most = top or 3600
    scores = ((_rank(name), name) for name in cells)
    centiles = sorted((rank, number(name, 0, most) or 0) for rank, name in scores if rank)
    mean, sd = number("mean", 0, most), number("sd", 1e-3, most)
    if len(centiles) == 1 or (not centiles and (mean is None or sd is None)):
        raise Refusal(tr("give a mean and an sd, or at least two percentiles"))
    if any((b - a if top else a - b) < 0 for (_, a), (_, b) in pairwise(centiles)):
        raise Refusal(tr("a higher percentile must have the better score, or the shorter time"))
    return Norm(
        task=task.id,
        layout=cells["layout"].casefold(),
        ages=span("age", True),
        education=span("education", False),
        sex=sex,
        mean=mean,
        sd=sd,
        centiles=centiles,
        reliability=number("reliability", 0, 0.999),
        source=cells.get("source", file_name),
    )


def _overlap(one: Norm, other: Norm) -> bool:
    spans = ((one.ages, other.ages), (one.education, other.education))
    return (not (one.sex and other.sex) or one.sex == other.sex) and all(
        a is None or b is None or (a[0] <= b[1] and b[0] <= a[1]) for a, b in spans
    )
