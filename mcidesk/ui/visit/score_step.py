"""The clinician's own review and scoring."""

from collections.abc import Callable

from mcidesk.findings.values import Case
from mcidesk.ui import theme
from mcidesk.ui.desk import Desk
from mcidesk.ui.review.page import ReviewPage
from mcidesk.ui.visit.step import Step
from mcidesk.ui.widgets import column
from mcidesk.workflow.drafts import Drafts


class ScoreStep(Step):
    def __init__(self, desk: Desk, go: Callable[[str], object], drafts: Drafts) -> None:
        super().__init__(desk, go)
        self.review = ReviewPage(self.door, drafts)
        self.review.finished.connect(lambda: self.go("result"))
        self.review.retake.connect(lambda: desk.sitting_asked.emit(self._visit_id))
        self.body.addLayout(column(self.review, margin=theme.GAP_PX))

    def show_case(self, case: Case) -> None:
        self._visit_id = case.visit.id
        self.review.show_case(case)

    def take_focus(self) -> None:
        super().take_focus()
        if (panel := self.review.attempt.score).isVisibleTo(self) and panel.sheet.rows:
            panel.focus_sheet()
