"""How much each drawing counted towards the screening estimate, and in which direction."""

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from mcidesk.language import later, tr
from mcidesk.reports.pdf import layout, style
from mcidesk.reports.pdf.layout import Cell, Graphic, gap
from mcidesk.reports.pdf.text import Text
from mcidesk.scoring import wording
from mcidesk.scoring.results import Screening
from mcidesk.tasks.catalog import TASKS

WEIGHTS_TITLE = later("What the estimate rests on")
_BAR = "#8496A6"


def weights_table(screening: Screening, width: float) -> list[Flowable]:
    contributions = screening.contributions or {}
    widest = max([1.0, *map(abs, contributions.values())])
    heads = [
        tr("Test"),
        tr("Weight"),
        "",
        *([tr("Effect on the estimate"), ""] if contributions else []),
    ]
    rows: list[list[Cell]] = [[Text(head, style.CELL.strong()) for head in heads]]
    for task, weight in screening.weights.items():
        title = tr(TASKS[task].title)
        row: list[Cell] = [
            Text(title, style.CELL),
            Text(f"{weight:.0%}", style.CELL),
            _bar(0, weight),
        ]
        if contributions:
            effect = contributions.get(task, 0.0)
            row.append(Text(wording.effect(effect), style.CELL))
            row.append(_bar(0.5, 0.5 + effect / widest / 2))
        rows.append(row)
    shares = (0.17, 0.08, 0.27, 0.21, 0.27) if contributions else (0.17, 0.08, 0.75)
    meaning = tr("Weight is the share of the model’s reliance on each drawing.")
    if contributions:
        meaning += " " + tr("Effect is in log-odds, against the average person it was fitted on.")
    return [
        layout.table(rows, [share * width for share in shares]),
        gap(3),
        Text(meaning, style.SMALL),
    ]


def _bar(start: float, end: float) -> Flowable:
    def paint(canvas: Canvas, width: float, height: float) -> None:
        room = width - style.GUTTER
        layout.block(canvas, (start * room, 1, (end - start) * room, height - 2), _BAR)
        layout.line(canvas, (start * room, -1, start * room, height + 1), style.INK, 0.6)

    return Graphic(8, paint)
