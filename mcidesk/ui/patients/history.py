"""A patient's visits side by side, and the trend of each result."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from mcidesk.findings.change import compare
from mcidesk.findings.values import Case, Series
from mcidesk.language import local_date, tr
from mcidesk.reports import conclusion, faults, summary, trends
from mcidesk.scoring import wording
from mcidesk.tasks.catalog import TASKS
from mcidesk.ui import background, theme, words
from mcidesk.ui.desk import Desk
from mcidesk.ui.patients.trend_plot import TrendPlot
from mcidesk.ui.review.ink_view import InkView
from mcidesk.ui.widgets import (
    STRETCH,
    Banner,
    Card,
    EmptyState,
    Item,
    button,
    column,
    holder,
    label,
    pill,
    row,
    rule,
    scrolled,
    tiles,
)
from mcidesk.workflow.waiting import hidden_until_recalled

_VISITS_ABREAST = 4
_NEWER, _OLDER = 1, -1


class History(QWidget):
    def __init__(self, desk: Desk, patient_id: int) -> None:
        super().__init__()
        self._desk = desk
        self._layout = column()
        self.setLayout(self._layout)
        background.run(self, partial(desk.door.visits.history, patient_id), self._show)

    def _show(self, visits: list[Case]) -> None:
        if not visits:
            text = tr("Once there are visits, their drawings and results are compared here.")
            self._layout.addWidget(EmptyState(tr("No history yet"), text))
            return
        items: list[Item] = []
        change = compare(visits)
        if answers := trends.answers(change):
            lines = (label(each.text, "strong" if each.adverse else "body") for each in answers)
            items.append(Card(tr("Has there been a decline?"), column(*lines, gap=4)))
        if differences := trends.unlike_texts(change):
            items.append(Banner(" ".join(differences), "warning"))
        days = [visit.started_at.date() for visit in change.visits]
        plots = [
            Card("", _plot_title(series), TrendPlot(series, days), margin=14)
            for series in change.series
            if sum(value is not None for value in series.values) > 1
        ]
        if plots:
            items.append(tiles(plots, 4))
        else:
            items.append(
                Banner(tr("Trends appear once two visits have the same result."), "neutral")
            )
        items.append(_SideBySide(self._desk, visits))
        self._layout.addWidget(scrolled(column(*items, STRETCH, margin=theme.MARGIN_PX)))


class _SideBySide(Card):
    def __init__(self, desk: Desk, visits: Sequence[Case]) -> None:
        super().__init__()
        self._desk, self._visits = desk, visits
        self._end = len(visits)
        self._older = button(tr("Earlier"), partial(self._turn, _OLDER))
        self._newer = button(tr("Later"), partial(self._turn, _NEWER))
        paging = [self._older, self._newer] if len(visits) > _VISITS_ABREAST else []
        self.body.addLayout(row((label(tr("Side by side"), "heading"), 1), *paging))
        self._grid = QWidget()
        self.body.addWidget(self._grid)
        self._turn(0)

    def _turn(self, by: int) -> None:
        self._end += by
        start = max(0, self._end - _VISITS_ABREAST)
        self._older.setEnabled(start > 0)
        self._newer.setEnabled(self._end < len(self._visits))
        grid = holder(self._compare(self._visits[start : self._end]))
        self.body.replaceWidget(self._grid, grid)
        self._grid.hide()
        self._grid.deleteLater()
        self._grid = grid

    def _compare(self, visits: Sequence[Case]) -> QGridLayout:
        given = {task for case in visits for task in case.tests}
        lines = {tr("Conclusion"): [_conclusion(visit) for visit in visits]}
        if any(case.findings.estimate != "off" for case in visits):
            lines[tr("Screening estimate")] = [_screening(visit) for visit in visits]
        for task in TASKS.values():
            if task.id in given:
                lines[tr(task.title)] = [_test(visit, task.id) for visit in visits]
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(theme.GAP_PX)
        grid.setColumnMinimumWidth(0, 120)
        for place, visit in enumerate((case.visit for case in visits), start=1):
            opening = partial(self._desk.go, "visit", visit.id)
            day = button(local_date(visit.started_at), opening, "quiet")
            grid.addLayout(row(STRETCH, day, pill(*words.state(visit)), STRETCH, gap=2), 0, place)
            grid.setColumnStretch(place, 1)
        for line, (title, cells) in enumerate(lines.items(), start=1):
            grid.addWidget(rule(), 2 * line - 1, 0, 1, -1)
            grid.addWidget(label(title, "strong"), 2 * line, 0)
            for place, cell in enumerate(cells, start=1):
                grid.addWidget(cell, 2 * line, place)
        return grid


def _plot_title(series: Series) -> Item:
    better = tr("Higher is better") if series.higher_is_better else tr("Lower is better")
    return column(
        label(trends.series_label(series), "strong"), label(better, "caption"), STRETCH, gap=0
    )


def _conclusion(case: Case) -> QWidget:
    if case.blind:
        return _centred(tr("Not shown yet"))
    return _centred(conclusion.headline(case), *conclusion.detail_texts(case))


def _screening(case: Case) -> QWidget:
    if (screening := case.screening) is None:
        return _centred(
            tr("Not shown yet") if case.blind else summary.withheld_text(case) or tr("No result")
        )
    estimate = summary.band_title(case)
    if not case.outweighed:
        estimate += f", {wording.percent(screening.probability)}"
    version = f"{tr('Model')} {screening.model.version}"
    return _centred(estimate, wording.basis(screening), *summary.failed_texts(case), version)


def _test(case: Case, task: str) -> QWidget:
    if (test := case.tests.get(task)) is None:
        return _centred(tr("Not given"))
    if (
        not TASKS[task].drawn
        or task not in case.visit.drawings()
        or task in hidden_until_recalled(case.visit)
    ):
        return _centred(summary.score_text(test))
    view = InkView.of(case, task)
    view.setFixedHeight(150)
    captions = [line.text for line in faults.fault_lines(test)]
    below = _centred(summary.score_text(test), *captions, local_date(case.visit.started_at))
    return holder(column(view, below, STRETCH, gap=4))


def _centred(text: str, *captions: str) -> QWidget:
    lines = [label(text), *(label(caption, "caption") for caption in captions)]
    for line in lines:
        line.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return holder(column(*lines, gap=0))
