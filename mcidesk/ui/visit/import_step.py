"""Bringing in drawings that were made on paper."""

from collections.abc import Callable

from mcidesk.findings.values import Case
from mcidesk.ui import theme
from mcidesk.ui.desk import Desk
from mcidesk.ui.importing.page import ImportPage
from mcidesk.ui.importing.paper_menu import paper_menu
from mcidesk.ui.visit.step import Step
from mcidesk.ui.widgets import clear, column


class ImportStep(Step):
    def __init__(self, desk: Desk, go: Callable[[str], object]) -> None:
        super().__init__(desk, go)
        self._offers = column()
        self.importer = ImportPage(self.door, offers=self._offers)
        self.importer.imported.connect(desk.assessor.prepare)
        self.importer.imported.connect(lambda: self.go("import"))
        self.importer.finished.connect(lambda: self.go(""))
        self.body.addLayout(column(self.importer, margin=theme.GAP_PX))

    def show_case(self, case: Case) -> None:
        self.importer.show_visit(case.visit)
        clear(self._offers)
        self._offers.addWidget(paper_menu(self, self.desk, case.visit, self.go))
