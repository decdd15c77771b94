"""A pen figure through the shipped models, the review page, signing and the technical report."""

import pytest
from PySide6.QtWidgets import QApplication, QLabel

from mcidesk.findings import derive
from mcidesk.scoring.scorer import Scorer
from mcidesk.ui.review.order_strip import StageView
from mcidesk.ui.review.page import ReviewPage
from mcidesk.workflow.drafts import Drafts
from tests.support.user import pdf_text
from tests.support.visits import add_visit, sign


@pytest.fixture
def visit(store):
    visit = add_visit(store, battery=("rocf_copy",), scored=False, probability=None, impairment=0.3)
    store.visits.save_assessment(visit, Scorer("cpu").assess(visit.drawings()))
    return store.visits.get(visit.id)


def shown(page):
    QApplication.processEvents()
    return [each.text() for each in page.findChildren(QLabel) if each.isVisible()]


def test_the_sheet_adds_up_and_the_order_shows_but_not_while_blind(qtbot, door, visit):
    page = ReviewPage(door, Drafts())
    qtbot.addWidget(page)
    page.show_case(door.visits.case(visit.id, results=False))
    page.show()
    assert not {"?", "absent"} & set(shown(page))
    page.attempt.tabs.buttons[1].click()
    assert "Order of drawing" not in shown(page) and not page.findChildren(StageView)
    page.reveal.click()
    said = " ".join(shown(page))
    assert "(Savage): 6 / 6" in said and "generated strokes only" in said
    assert len([each for each in page.findChildren(StageView) if each.isVisible()]) == 6
    page.attempt.tabs.buttons[0].click()
    figure = visit.assessment.rocf["rocf_copy"]
    assert f"Total {figure.total:g} / 36" in shown(page) and shown(page).count("absent") == 4
    assert shown(page).count("?") == sum(each.doubtful for each in figure.elements) > 0


def test_the_report_has_them_as_they_were_at_signing(store, door, visit, monkeypatch, tmp_path):
    sign(store, visit.id)
    monkeypatch.setattr(derive, "figure_order", lambda *_, **__: None)
    for deidentified in (False, True):
        path = tmp_path / "report.pdf"
        path.write_bytes(door.exports.report(visit.id, kind="technical", deidentified=deidentified))
        text = pdf_text(path)
        assert "Order of drawing: Copy" in text and "(Savage): 6 / 6" in text
        assert text.count("0 absent") == 4 + 1  # and once in the key


def test_imported_ink_has_no_order(visit):
    attempts = tuple(each.model_copy(update={"imported": True}) for each in visit.attempts)
    case = derive.derive(visit.model_copy(update={"attempts": attempts}))
    assert case.tests["rocf_copy"].deductions and case.tests["rocf_copy"].order is None
