"""For the referring doctor: every drawing with its faults, and what moved the estimate."""

from reportlab.platypus import Flowable

from mcidesk.findings.values import Case, TaskFindings
from mcidesk.language import tr
from mcidesk.reports import faults, summary
from mcidesk.reports.pdf import layout, sections, style
from mcidesk.reports.pdf.layout import Cell, gap, heading
from mcidesk.reports.pdf.panel import drawing_panel, legend
from mcidesk.reports.pdf.text import Text
from mcidesk.reports.pdf.weights import WEIGHTS_TITLE
from mcidesk.scoring import wording
from mcidesk.scoring.results import Screening
from mcidesk.tasks.catalog import TASKS

_OVERLAY_HEIGHT = 110
_COLUMNS = {4: 4, 7: 4, 8: 4}
"""By the number of drawings, so that the rows are about as full as each other."""
_TITLE_WIDTH = 90


def drawings(case: Case, width: float, tallest: float) -> list[Flowable]:
    tests = [test for task, test in case.tests.items() if TASKS[task].drawn]
    if not any(test.task in case.visit.drawings() for test in tests):
        return []
    count = _COLUMNS.get(len(tests), 3)
    height = min(layout.column_width(width, count), tallest)
    cells = [_drawing(case, test, height) for test in tests]
    return [
        *heading(tr("Drawings")),
        *layout.even_columns(cells, width, count),
        *_faults(case, width),
    ]


def _drawing(case: Case, test: TaskFindings, height: float) -> Cell:
    panel = drawing_panel(case, test, height, faults.fault_marks(test, small=True))
    own = (f"{tr(f.label)}: {f.text}" for f in case.assessment.findings.get(test.task, ()))
    return [panel, gap(2), *(Text(text, style.CELL) for text in (summary.title(test.task), *own))]


def _faults(case: Case, width: float) -> list[Flowable]:
    faulty = [test for test in case.tests.values() if test.standing_faults]
    marks = [mark for test in faulty for mark in faults.fault_marks(test)]
    set_aside = any(test.ignored for test in case.tests.values())
    meanings = [faults.marks_key(marks, set_aside), *faults.reader_only_texts(case)]
    key = [gap(2), Text(" ".join(meanings).strip(), style.SMALL)]
    if not faulty:
        return key
    rows: list[list[Cell]] = [
        [
            Text(summary.title(test.task), style.BODY.strong()),
            sections.fault_list(test, width - _TITLE_WIDTH),
        ]
        for test in faulty
    ]
    table = layout.grid(rows, [_TITLE_WIDTH, width - _TITLE_WIDTH], *layout.padding(0, 1))
    return [*heading(tr("Faults in the drawings")), table, *key]


def evidence(case: Case, screening: Screening, width: float) -> list[Flowable]:
    """Each drawing under its first overlay, with its weight and the direction of its effect."""
    overlays = {task: each[0] for task, each in screening.overlays.items() if each}
    cells: list[Cell] = []
    for task, weight in screening.weights.items():
        effect = (screening.contributions or {}).get(task)
        cells.append(
            [
                drawing_panel(case, case.tests[task], _OVERLAY_HEIGHT, overlay=overlays.get(task)),
                gap(2),
                Text(
                    tr("{test}: weight {weight:.0%}", test=summary.title(task), weight=weight),
                    style.CELL.strong(),
                ),
                Text("" if effect is None else wording.effect(effect, plain=True), style.CELL),
            ]
        )
    keys = [legend(kind) for kind in dict.fromkeys(each.kind for each in overlays.values())]
    meaning = Text(tr("Weight is the share of the model’s reliance on each drawing."), style.SMALL)
    return [
        *heading(tr(WEIGHTS_TITLE)),
        *layout.even_columns(cells, width, 3),
        gap(3),
        *layout.even_columns([*keys, [gap(3), meaning]], width, 2),
    ]
