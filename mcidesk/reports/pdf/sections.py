"""A section for each test: the ink, what the model saw in it, and what was measured."""

from collections.abc import Sequence

from reportlab.platypus import Flowable, KeepTogether

from mcidesk.findings.values import Case, TaskFindings
from mcidesk.language import tr
from mcidesk.reports import faults, summary
from mcidesk.reports.pdf import layout, style
from mcidesk.reports.pdf.layout import Cell, gap
from mcidesk.reports.pdf.lettering import line_width
from mcidesk.reports.pdf.panel import drawing_panel, legend
from mcidesk.reports.pdf.text import Text
from mcidesk.reports.summary import points_text
from mcidesk.scoring.wording import OVERLAY_TITLES
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.spec import Measure

_PANEL_HEIGHT = 240
_OVERLAY_HEIGHT, _LONE_OVERLAY_HEIGHT = 92, 158
_OVERLAYS_BESIDE = 2
_WITHHELD_WIDTH = 54


def task_section(case: Case, test: TaskFindings, width: float) -> list[Flowable]:
    title = layout.section_title(tr(TASKS[test.task].title), width, summary.score_text(test))
    said = remarks(case, test.task)
    if test.task not in case.visit.drawings() or not TASKS[test.task].drawn:
        return [KeepTogether([*title, *said[:3]]), *said[3:]] if said else []
    overlays = overlay_cells(case, test)
    column = layout.column_width(width, 3)
    shape = [m for m in test.measures if m.group == "shape"] + [
        Measure(key="", label=label, value=0, text=text)
        for label, text in summary.derived_texts(test).items()
    ]
    on_ink = _measures_table(tr("Measured on the ink"), shape, column)
    pen = _measures_table(tr("Pen"), [m for m in test.measures if m.group == "pen"], column)
    rubric = _rubric(case, test, column if overlays else width - column - style.GUTTER)
    marks = [*test.marks, *faults.fault_marks(test)]
    drawn = [
        Text(tr("As read") if marks else tr("As drawn"), style.CELL.strong()),
        gap(2),
        drawing_panel(case, test, _PANEL_HEIGHT, marks),
        gap(2),
        Text(faults.marks_key(marks, bool(test.ignored)), style.SMALL),
        Text(faults.turned_text(test), style.SMALL),
    ]
    if test.faults:
        title += [*fault_list(test, width), Text(faults.cleared_text(test), style.SMALL), gap(6)]
    widths = [width - column - style.GUTTER, column]
    if overlays:
        stacked = [part for cell in overlays[:_OVERLAYS_BESIDE] for part in (*cell, gap(4))]
        body: list[Flowable] = [layout.columns([drawn, stacked], widths)]
        tables = [table for table in (on_ink, pen, rubric) if table]
        for row in (overlays[_OVERLAYS_BESIDE:], tables):
            body += [gap(4), *layout.even_columns(row, width, 3)]
    else:
        beside: list[Cell] = [[*drawn, gap(7), *rubric], [*on_ink, gap(7 * bool(on_ink)), *pen]]
        body = [layout.columns(beside, widths)]
    return [KeepTogether([*title, *body]), *said]


def fault_list(test: TaskFindings, width: float) -> list[Flowable]:
    """Each under the number that it has on the ink, with whose word it rests on."""
    rows: list[list[Cell]] = [
        [
            Text(f"({line.number})", style.BODY.strong().coloured(style.FAULT)),
            Text(line.words),
            Text(tr(faults.VERDICTS[line.verdict]), style.CELL.coloured(style.MUTED).right()),
        ]
        for line in faults.fault_lines(test)
    ]
    return [layout.grid(rows, [18, width - 128, 110])] if rows else []


def overlay_cells(case: Case, test: TaskFindings) -> list[list[Flowable]]:
    """The screening model's overlays, the default first, then those of a site's own models."""
    overlays = case.screening.overlays.get(test.task, ()) if case.screening else ()
    titled = [(tr(OVERLAY_TITLES[overlay.kind]), overlay) for overlay in overlays]
    titled += [
        (tr(f.label), f.overlay) for f in case.assessment.findings.get(test.task, ()) if f.overlay
    ]
    height = _OVERLAY_HEIGHT if len(titled) > 1 else _LONE_OVERLAY_HEIGHT
    return [
        [
            Text(title, style.CELL.strong(), most_lines=1),
            gap(2),
            drawing_panel(case, test, height, overlay=overlay),
            *legend(overlay.kind),
        ]
        for title, overlay in titled
    ]


def _measures_table(title: str, measures: Sequence[Measure], width: float) -> list[Flowable]:
    if not measures:
        return []
    rows: list[list[Cell]] = [[Text(title, style.CELL.strong()), []]]
    for row in measures:
        type_ = style.SMALL if row.value is None else style.CELL
        rows.append([Text(tr(row.label), style.CELL), Text(row.shown, type_.right())])
    # The reason why a measure is withheld may wrap, so that it does not squeeze every label.
    widest = max(
        min(line_width(row.shown, style.CELL), _WITHHELD_WIDTH if row.value is None else width)
        for row in measures
    )
    values = min(widest + 3, width / 2)
    return [layout.table(rows, [width - values, values])]


def _rubric(case: Case, test: TaskFindings, width: float) -> list[Flowable]:
    given = test.score.points
    head, muted = style.CELL.strong(), style.CELL.coloured(style.MUTED)
    rows = [
        [
            Text(tr("Points"), head),
            Text(tr("Suggested"), head.right()),
            Text(tr("Clinician"), head.right()),
        ]
    ]
    rows += [
        [
            Text(tr(item.label), style.CELL),
            Text(summary.suggestion_text(test, item.key), muted.right()),
            Text(points_text(given.get(item.key)), head.right()),
        ]
        for item in test.score.rubric
        if item.key in {*given, *test.suggested, *test.undecided}
    ]
    author = Text(scored_by(case, test), style.SMALL, most_lines=2)
    return [layout.table(rows, [width - 92, 46, 46]), gap(2), author] if len(rows) > 1 else []


def remarks(case: Case, task: str, prefix: str = "") -> list[Flowable]:
    """What was typed about a test, and what other models found: any of it may run over a page."""
    assessment, score = case.assessment, case.visit.scores.get(task)
    rows = [
        (f"{tr(finding.label)} ({finding.model.name} {finding.model.version})", finding.text)
        for finding in assessment.findings.get(task, ())
    ]
    rows.append((tr("Not scored by the model"), tr(assessment.declined.get(task, ""))))
    for attempt in (attempt for attempt in case.visit.attempts if attempt.task == task):
        repeated = attempt.status == "repeated"
        rows.append((tr("Repeated because") if repeated else tr("Reason"), attempt.reason))
        rows.append(
            (tr("Note on the earlier attempt") if repeated else tr("Examiner’s note"), attempt.note)
        )
    if score:
        rows.append((tr("Reason for the score"), score.reason))
    return [part for label, text in rows for part in layout.labelled(prefix + label, text)]


def scored_by(case: Case, test: TaskFindings) -> str:
    score = case.visit.scores.get(test.task)
    if score is None or not test.score.points or not (score.author or score.blind):
        return ""
    by = tr("Scored by {name}.", name=score.author) if score.author else ""
    return f"{by} {tr('Scored before seeing the model.') if score.blind else ''}".strip()
