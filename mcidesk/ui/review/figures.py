"""The complex figure's copy and recalls side by side, with retention."""

from PySide6.QtWidgets import QHeaderView, QWidget

from mcidesk.findings.values import Case, TaskFindings
from mcidesk.ink.strokes import Point
from mcidesk.language import tr
from mcidesk.reports import summary
from mcidesk.reports.figure import deduction_text
from mcidesk.reports.summary import points_text
from mcidesk.tasks.catalog import TASKS
from mcidesk.ui.review.ink_view import InkView
from mcidesk.ui.table import Table
from mcidesk.ui.widgets import Card, add, clear, column, label, row


def figure_tests(case: Case) -> list[TaskFindings]:
    return [test for test in case.tests.values() if TASKS[test.task].phase]


def element_lines(case: Case, task: str, number: int) -> tuple[tuple[Point, ...], ...]:
    """Where the model places an element on a drawing; nowhere, without a model's result."""
    score = case.assessment.rocf.get(task)
    return next((e.lines_mm for e in score.elements if e.number == number), ()) if score else ()


class FiguresPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.views: dict[str, InkView] = {}
        self._case: Case | None = None
        self._cards = row()
        self.table = Table(tr("Points by element"), {tr("Element"): 290})
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.currentCellChanged.connect(self._highlight)
        self.setLayout(column((self._cards, 3), (self.table, 2)))

    def show_case(self, case: Case) -> None:
        self._case, self.views = case, {}
        tests = figure_tests(case)
        clear(self._cards)
        add(self._cards, *((self._card(case, test), 1) for test in tests))
        self.table.setColumnCount(len(tests) + 1)
        self.table.setHorizontalHeaderLabels(
            [tr("Element"), *(tr(TASKS[t.task].phase) for t in tests)]
        )
        for place in range(1, len(tests)):
            self.table.horizontalHeader().setSectionResizeMode(
                place, QHeaderView.ResizeMode.Stretch
            )
        self.table.show_rows(
            (number, [tr(item.label), *(_cell(test, item.key) for test in tests)])
            for number, item in enumerate(tests[0].score.rubric, start=1)
        )

    def _card(self, case: Case, test: TaskFindings) -> Card:
        view = self.views[test.task] = InkView.of(case, test.task)
        score, result = test.score, summary.score_text(test)
        if score.total is None and (estimate := case.assessment.rocf.get(test.task)):
            out_of = f"{summary.rocf_total_text(estimate)} / {score.maximum:g}"
            result = tr("{value} (model)", value=out_of)
        facts = [
            tr("Retention {value}", value=text) for text in summary.derived_texts(test).values()
        ]
        if test.delay_s is not None:
            facts.append(tr("after {delay}", delay=summary.duration_text(test.delay_s)))
        lines = column(label(result, "heading"), label(" · ".join(facts) or " ", "muted"), gap=0)
        return Card("", label(tr(TASKS[test.task].phase), "strong"), (view, 1), lines, margin=12)

    def _highlight(self, index: int) -> None:
        if self._case is not None:
            for task, view in self.views.items():
                view.highlight(element_lines(self._case, task, index + 1))


def _cell(test: TaskFindings, key: str) -> str:
    given, proposed = test.score.points.get(key), test.suggested.get(key)
    if proposed is None or proposed == given:
        return points_text(given)
    suggested = tr("suggested {points}", points=points_text(proposed))
    suggested = ", ".join(filter(None, [suggested, deduction_text(test, key)]))
    return suggested if given is None else f"{points_text(given)}   ({suggested})"
