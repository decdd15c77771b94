"""The clinician's own review and scoring."""

from collections.abc import Callable

from mcidesk.records.models import Visit
from mcidesk.ui import theme
from mcidesk.ui.desk import Desk
from mcidesk.ui.review.page import ReviewPage
from mcidesk.ui.visit.step import Step
from mcidesk.ui.widgets import column
from mcidesk.workflow import blinding
from mcidesk.workflow.marking import Markings


class ScoreStep(Step):
    def __init__(self, desk: Desk, go: Callable[[str], object], markings: Markings) -> None:
        super().__init__(desk, go)
        self.review = ReviewPage(self.store, markings)
        self.review.revealed.connect(self._reveal)
        self.review.finished.connect(lambda: self.go("result"))
        self.review.retake.connect(lambda: desk.sitting_asked.emit(self._visit.id))
        self.body.addLayout(column(self.review, margin=theme.GAP_PX))

    def show_visit(self, visit: Visit) -> None:
        self._visit = visit
        self.review.show_visit(visit, self.store.account.name, blinding.is_seen(self.store, visit))

    def take_focus(self) -> None:
        super().take_focus()
        if (panel := self.review.attempt.score).isVisibleTo(self) and panel.sheet.rows:
            panel.focus_sheet()

    def _reveal(self) -> None:
        blinding.mark_seen(self.store, self._visit)
        self.go("score")
