"""A visit's findings, and what the models say of it."""

from mcidesk.findings.values import Case
from mcidesk.language import tr
from mcidesk.records.models import Visit
from mcidesk.reports import summary
from mcidesk.scoring import wording
from mcidesk.scoring.results import Assessment
from mcidesk.tasks.catalog import SCREEN
from mcidesk.ui.model_status import ModelStatus
from mcidesk.ui.page import footer
from mcidesk.ui.visit import result_cards
from mcidesk.ui.visit.step import Step
from mcidesk.ui.widgets import STRETCH, Banner, EmptyState, Item, button, label, row, tiles

_FEW_TESTS = 6


class ResultStep(Step):
    def show_case(self, case: Case) -> None:
        visit = case.visit
        if visit.assessment:
            self._show_result(case)
        elif self.door.visits.needs_assessing(visit.id):
            self._show_wait()
        elif case.worrying or (visit.scores and not visit.drawings()):
            self._show_result(case)
        elif visit.drawings():
            text = tr("The models were not ready then. To score it, amend the visit under Sign.")
            self.fill(EmptyState(tr("This visit was signed without a result"), text))
        else:
            tests = button(tr("Go to the tests"), lambda: self.go("tests"), "primary")
            self.fill(EmptyState(tr("No result yet"), tr("No drawing has been finished."), tests))

    def _show_wait(self) -> None:
        status = ModelStatus(self.desk.assessor)
        waiting = EmptyState(
            tr("Waiting for the models"),
            tr("The drawings are saved. The result appears here as soon as it is ready."),
        )
        self.fill(status, (waiting, 1))

    def _show_result(self, case: Case) -> None:
        visit, assessment, screening = case.visit, case.assessment, case.screening
        items = self._notices(visit, assessment)
        wide = len(case.tests) > _FEW_TESTS
        top = []
        if screening:
            top.append(result_cards.verdict(case, screening))
        elif case.findings.estimate != "off" and not (
            assessment.rocf and case.findings.estimate == "shown"
        ):
            top.append(result_cards.no_verdict(case))
        items.append(
            row((result_cards.findings(case, wide=wide), 1 + wide), *((card, 1) for card in top))
        )
        if limits := summary.limit_texts(case.findings.limits):
            items.append(Banner(" ".join(limits), "warning"))
        if screening:
            items.append((result_cards.Evidence(case, screening), 1))
        shown = {*(screening.weights if screening else ()), *assessment.rocf}
        cards = [
            result_cards.drawing(case, task)
            for task, test in case.tests.items()
            if (test.standing_faults or (task in SCREEN and not screening))
            and task in visit.drawings().keys() - shown
        ]
        cards += [result_cards.figure(case, task, each) for task, each in assessment.rocf.items()]
        for task, found in assessment.findings.items():
            cards += [result_cards.finding(case, task, each) for each in found]
        if cards:
            items.append(tiles(cards, 3))
        items += [label(line, "caption") for line in result_cards.small_print(assessment)]
        onward, text = (
            ("report", tr("Report")) if visit.signature else ("sign", tr("Continue to signing"))
        )
        going_on = button(text, lambda: self.go(onward), "primary")
        self.fill(*items, *([] if screening else [STRETCH]))
        self.body.addWidget(footer((label(tr(wording.DISCLAIMER), "caption"), 1), going_on))

    def _notices(self, visit: Visit, assessment: Assessment) -> list[Item]:
        if visit.signature:
            return []
        notices: list[Item] = []
        if visit.remaining():
            notices.append(
                Banner(tr("Some tests are still to be given, so this may change."), "warning")
            )
        assessor = self.desk.assessor
        used = [each.model for each in result_cards.results(assessment)]
        if assessor.state == "ready" and any(card not in assessor.cards for card in used):
            again = button(tr("Score again"), lambda: assessor.assess(visit))
            notices.append(Banner(tr("A model that is no longer in use gave this."), "info", again))
        return notices
