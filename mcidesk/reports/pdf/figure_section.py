"""The complex figure: copy and recalls side by side, above the 18-element sheet."""

import numpy as np
from reportlab.lib.colors import HexColor
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, KeepTogether

from mcidesk.findings.values import Case, TaskFindings
from mcidesk.language import later, tr
from mcidesk.reports import faults, figure, summary
from mcidesk.reports.pdf import layout, sections, style
from mcidesk.reports.pdf.layout import Cell, Graphic, gap
from mcidesk.reports.pdf.panel import drawing_panel, stroke_lines
from mcidesk.reports.pdf.text import Text
from mcidesk.reports.summary import points_text
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.rocf import ELEMENTS, FIGURE

_TITLE = later("Complex figure")
_LABEL_WIDTH = 180
_KEY_WIDTH, _KEY_HEIGHT = 30, 13.5
_PANELS_HEIGHT = 350
"""Shared out like the width, so that panels keep their shape."""
_POINTS = later(
    "Points: 2 accurate and well placed, 1 one of the two, ½ only recognisable, 0 absent."
)
_NUMBERS = later(
    "Numbers on a drawing show where the model places the elements that earned points."
)
_STRICTER = later(
    "Its total is estimated from the whole drawing, and is stricter than the sum of the points"
    " that it suggests."
)
_STAGES, _STAGE_HEIGHT = 6, 70
_PALE = "#C3CAD1"


def figure_section(case: Case, tests: list[TaskFindings], width: float) -> list[Flowable]:
    count = max(len(tests), 2)
    panels = [_phase(case, test, _PANELS_HEIGHT / count) for test in tests]
    opening = [*layout.section_title(tr(_TITLE), width), *layout.even_columns(panels, width, count)]
    if case.assessment.rocf or any(test.score.points for test in tests):
        key = [_POINTS]
        if estimates := case.assessment.rocf.values():
            adds_up = all(each.adds_up for each in estimates)
            key += [_NUMBERS, figure.SUGGESTION_CAUTION if adds_up else _STRICTER]
        said = Text(" ".join(map(tr, key)), style.SMALL)
        opening += [gap(8), _sheet(case, tests, width), gap(3), said]
    section: list[Flowable] = [KeepTogether(opening)]
    section += _orders(case, tests, width)
    measured = [{tr(m.label): m.shown for m in test.measures if m.key != "pen"} for test in tests]
    if labels := dict.fromkeys(label for texts in measured for label in texts):
        rows: list[list[Cell]] = [[Text(tr("Pen"), style.CELL.strong()), *_heads(tests)]]
        for label in labels:
            cells = (Text(texts.get(label, "–"), style.CELL.centred()) for texts in measured)
            rows.append([Text(label, style.CELL), *cells])
        widths = [_LABEL_WIDTH, *[(width - _LABEL_WIDTH) / len(tests)] * len(tests)]
        section.append(KeepTogether([gap(8), layout.table(rows, widths)]))
    for test in tests:
        if overlays := sections.overlay_cells(case, test):
            heading = [gap(8), Text(tr(TASKS[test.task].phase), style.HEADING)]
            section.append(KeepTogether([*heading, *layout.even_columns(overlays, width, 3)]))
    for test in tests:
        section += sections.remarks(case, test.task, f"{tr(TASKS[test.task].phase)}: ")
    return section


def _heads(tests: list[TaskFindings]) -> list[Cell]:
    return [Text(tr(TASKS[test.task].phase), style.CELL.strong().centred()) for test in tests]


def _phase(case: Case, test: TaskFindings, height: float) -> Cell:
    title = tr(TASKS[test.task].phase)
    if test.delay_s is not None:
        title += ", " + tr("after {delay}", delay=summary.duration_text(test.delay_s))
    estimate = case.assessment.rocf.get(test.task)
    facts = {tr("Model"): summary.rocf_estimate_text(estimate)} if estimate else {}
    notes = [
        sections.scored_by(case, test),
        faults.turned_text(test),
        faults.marks_key([], bool(test.ignored)),
    ]
    return [
        Text(title, style.CELL.strong()),
        gap(2),
        drawing_panel(case, test, height, test.marks),
        gap(3),
        Text(summary.score_text(test), style.BODY.strong()),
        *(Text(f"{k}: {v}", style.CELL) for k, v in (facts | summary.derived_texts(test)).items()),
        *(Text(line.text, style.CELL) for line in faults.fault_lines(test)),
        *(Text(note, style.SMALL, most_lines=2) for note in notes),
    ]


def _sheet(case: Case, tests: list[TaskFindings], width: float) -> Flowable:
    given, model = style.CELL.strong().centred(), style.CELL.coloured(style.MUTED).centred()
    rows: list[list[Cell]] = [
        [[], [], *(cell for head in _heads(tests) for cell in (head, []))],
        [Text(tr("Element"), style.CELL.strong()), []],
    ]
    rows[1] += [
        Text(who, style.SMALL.centred()) for _ in tests for who in (tr("Clinician"), tr("Model"))
    ]
    for number, item in enumerate(tests[0].score.rubric, start=1):
        row: list[Cell] = [Text(tr(item.label), style.CELL), _key(number)]
        for test in tests:
            row.append(Text(points_text(test.score.points.get(item.key)), given))
            row.append(Text(_suggestion(test, item.key), model))
        rows.append(row)
    totals: list[Cell] = [
        Text(tr("Total, out of {top:g}", top=tests[0].score.maximum), style.CELL.strong()),
        [],
    ]
    for test in tests:
        estimate = case.assessment.rocf.get(test.task)
        totals.append(Text(points_text(test.score.total), given))
        totals.append(Text(summary.rocf_total_text(estimate) if estimate else "–", model))
    phase = (width - _LABEL_WIDTH) / len(tests)
    starts = range(2, 2 + 2 * len(tests), 2)
    return layout.table(
        [*rows, totals],
        [_LABEL_WIDTH - _KEY_WIDTH, _KEY_WIDTH, *[0.36 * phase, 0.64 * phase] * len(tests)],
        *(("SPAN", (column, 0), (column + 1, 0)) for column in starts),
        *(("BACKGROUND", (column, 2), (column, -1), HexColor(style.PANEL)) for column in starts),
        ("TOPPADDING", (0, 2), (-1, -2), 0.6),
        ("BOTTOMPADDING", (0, 2), (-1, -2), 0.6),
        ("LINEABOVE", (0, -1), (-1, -1), 0.6, HexColor(style.MUTED)),
        header_rows=2,
    )


def _suggestion(test: TaskFindings, key: str) -> str:
    points = points_text(test.suggested.get(key)) + "?" * (key in test.doubtful)
    return f"{points} {figure.deduction_text(test, key)}".strip()


def _orders(case: Case, tests: list[TaskFindings], width: float) -> list[Flowable]:
    strips = []
    for test in tests:
        if test.order and (pictures := figure.order_pictures(case, test)):
            title = f"{tr(figure.ORDER_TITLE)}: {tr(TASKS[test.task].phase)}"
            stages = layout.even_columns([_stage(each) for each in pictures], width, _STAGES)
            said = figure.organisation_text(test.order)
            strips.append([*layout.heading(title), *stages, gap(3), Text(said, style.CELL)])
    if strips:
        strips[0].append(Text(tr(figure.ORDER_KEY), style.SMALL))
    return [KeepTogether(strip) for strip in strips]


def _stage(picture: figure.Picture) -> Cell:
    def paint(canvas: Canvas, width: float, height: float) -> None:
        scale = 0.96 * min(width, height)
        canvas.setLineCap(1)
        canvas.setLineJoin(1)
        for lines, colour, weight in ((picture.earlier, _PALE, 0.4), (picture.new, style.KEY, 0.8)):
            placed = [line * (scale, -scale) + (width / 2, height / 2) for line in lines]
            stroke_lines(canvas, placed, colour, weight)

    return [Graphic(_STAGE_HEIGHT, paint), Text(picture.caption, style.SMALL.centred())]


def _key(number: int) -> Flowable:
    """The reference figure in miniature, with one element picked out, unlike ink, in blue."""

    def paint(canvas: Canvas, _width: float, height: float) -> None:
        scale = height / FIGURE.size_mm[1]
        for lines, colour, weight in (
            (FIGURE.lines_mm, _PALE, 0.2),
            (ELEMENTS[number].lines_mm, style.KEY, 0.6),
        ):
            placed = [np.array(line) * (scale, -scale) + (0, height) for line in lines]
            stroke_lines(canvas, placed, colour, weight)

    return Graphic(_KEY_HEIGHT, paint)
