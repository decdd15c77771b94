"""One visit, under a header that names the patient and leads through the steps."""

from contextlib import suppress
from functools import partial

from mcidesk.errors import Refusal
from mcidesk.findings.values import Case
from mcidesk.language import later, local_date, tr
from mcidesk.records.models import Visit
from mcidesk.reports.summary import status_text
from mcidesk.ui import theme, words
from mcidesk.ui.desk import Desk
from mcidesk.ui.page import Header, Page
from mcidesk.ui.visit.result_step import ResultStep
from mcidesk.ui.visit.score_step import ScoreStep
from mcidesk.ui.visit.sign_step import SignStep
from mcidesk.ui.visit.step import Step
from mcidesk.ui.visit.tests_step import TestsStep
from mcidesk.ui.widgets import Banner, Choice, column, combo, holder, pill
from mcidesk.workflow.drafts import Drafts

_TABS = {
    "tests": later("Tests"),
    "score": later("Score"),
    "result": later("Result"),
    "sign": later("Sign"),
    "report": later("Report"),
}
_SHOWING_RESULTS = ("result", "sign", "report")


class VisitPage(Page):
    def __init__(self, desk: Desk, visit_id: int, drafts: Drafts) -> None:
        super().__init__(desk)
        self._drafts = drafts
        self.case: Case = self.door.visits.view(visit_id)
        self.step: Step | None = None
        self._steps: dict[str, Step] = {}
        self._version: int | None = None
        """None for the newest."""
        self.tabs = Choice({tab: tr(title) for tab, title in _TABS.items()}, kind="tab")
        self.tabs.chosen.connect(self.open)
        self.versions = combo({})
        self.versions.setAccessibleName(tr("Version"))
        self.versions.activated.connect(self._version_chosen)
        self._state = pill("")
        back = partial(desk.go, "patient", self.visit.patient.id)
        self._header = Header("", self.tabs, self.versions, self._state, back=back)
        self._superseded = Banner()
        self._body = column(self._superseded, gap=0)
        self.frame(self._header, holder(self._body))
        desk.assessor.assessed.connect(self._assessed)
        desk.assessor.changed.connect(self._assess)

    @property
    def visit(self) -> Visit:
        return self.case.visit

    def open(self, tab: str) -> None:
        self.save()
        read = partial(self.door.visits.case, self.visit.id, self._version)
        self.case = read(results=tab in _SHOWING_RESULTS)
        self.tab = tab or self._most_useful_tab()
        if self.tab in _SHOWING_RESULTS and self.case.blind:
            self.case = read(results=True)
        if self.tab == "import" and self.visit.signature:
            self.tab = "tests"
        if self._version is None:
            self._drafts.drop_outdated(self.visit)
        self._assess()
        self._show_header()
        if self.tab not in self._steps:
            self._steps[self.tab] = self._make_step()
            self._steps[self.tab].hide()
            self._body.addWidget(self._steps[self.tab], 1)
        self._steps[self.tab].show_case(self.case)
        before, self.step = self.step, self._steps[self.tab]
        if self.step is not before:
            if not any(each.hasFocus() for each in self.tabs.buttons.values()):
                self.step.take_focus()
            if before:
                before.hide()
            self.step.show()

    def save(self) -> None:
        with suppress(Refusal):  # the text stays in the drafts, and `unsaved` tells of it
            self._drafts.save_typed(self.door.visits, self.visit.id)

    def unsaved(self) -> str:
        self.save()
        loss = self._drafts.loss
        return loss if loss and self.door.visits.exists(self.visit) else ""

    def _go(self, tab: str) -> None:
        self._version = None
        self.open(tab)

    def _make_step(self) -> Step:
        if self.tab == "report":
            from mcidesk.ui.visit.report_step import ReportStep

            return ReportStep(self.desk, self.open)
        if self.tab == "import":
            from mcidesk.ui.visit.import_step import ImportStep

            return ImportStep(self.desk, self.open)
        if self.tab == "sign":
            return SignStep(self.desk, self._go, self._drafts)
        if self.tab == "score":
            return ScoreStep(self.desk, self.open, self._drafts)
        kind = {"tests": TestsStep, "result": ResultStep}[self.tab]
        return kind(self.desk, self.open)

    def _most_useful_tab(self) -> str:
        if self.visit.signature:
            return "result"
        if self.visit.remaining():
            return "tests"
        return "score" if self.desk.preferences.score_first else "result"

    def _show_header(self) -> None:
        visit = self.visit
        self._header.title.setText(words.name(visit.patient))
        details = [
            words.identifiers(visit.patient),
            tr("visit of {day}", day=local_date(visit.started_at)),
        ]
        self._header.detail.setText(" · ".join(filter(None, details)))
        self.tabs.set_value("tests" if self.tab == "import" else self.tab)
        newest = self.case.superseded_by or visit.version
        self.versions.clear()
        for version in range(newest, 0, -1):
            self.versions.addItem(
                tr("Version {n}", n=version), None if version == newest else version
            )
        self.versions.setCurrentIndex(newest - visit.version)
        self.versions.setVisible(newest > 1)
        text, tone = words.state(visit) if visit.version == newest else (tr("Superseded"), "danger")
        self._superseded.say(status_text(self.case) if self.case.superseded_by else "", "danger")
        self._state.setText(text)
        theme.restyle(self._state, tone=tone)

    def _version_chosen(self) -> None:
        self._version = self.versions.currentData()
        self.door.visits.view(self.visit.id, self._version)
        self.open(self.tab)

    def _assess(self) -> None:
        if not (self.visit.signature or self.door.locked) and self.door.visits.needs_assessing(
            self.visit.id
        ):
            self.desk.assessor.assess(self.visit)

    def _assessed(self, visit_id: int) -> None:
        if visit_id == self.visit.id and self.isVisible() and self.tab not in ("tests", "import"):
            self.open(self.tab)
