import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QDoubleSpinBox

from mcidesk.ui.capture.page import CapturePage
from mcidesk.ui.capture.pen_check import PenCheckPage
from mcidesk.ui.capture.ruler import Bar
from mcidesk.ui.dialogs import Dialog
from mcidesk.workflow.door import Door
from tests.support import pen
from tests.support.visits import add_visit


@pytest.fixture
def page(qtbot, door):
    page = PenCheckPage(door)
    qtbot.addWidget(page)
    page.resize(1180, 560)
    page.show()
    return page


def scribble(page, after_ms, device=pen.STYLUS):
    hand = pen.Hand(page.canvas)
    for step, pressure in enumerate(np.linspace(0.1, 0.9, 101).tolist()):
        kind = pen.MOVE if step else pen.PRESS
        hand.send(
            kind, 10 + step, 20, pressure=pressure, after_ms=after_ms, device=device, tilt=(5, 0)
        )
    live = page.pressure.value()
    page.canvas.lift()
    return live, [value.text() for value in page.facts.values()]


def test_a_good_pen_is_described(page):
    assert scribble(page, 5) == (90, ["Test pen", "200 a second", "10% to 90%", "Reported"])
    assert "ready" in page.verdict.message.text()


@pytest.mark.parametrize(
    ("device", "after_ms", "warning"),
    [(pen.MOUSE, 8, "Windows Ink"), (pen.PLAIN_STYLUS, 5, "pressure"), (pen.STYLUS, 50, "coarse")],
)
def test_a_poor_pen_is_explained(page, device, after_ms, warning):
    scribble(page, after_ms, device)
    assert warning in page.verdict.message.text() and page.verdict.property("tone") == "warning"


def test_the_ruler_sets_the_millimetres_of_the_next_test(qtbot, page, store):
    page.calibrate.click()
    dialog = page.findChild(Dialog)
    length = dialog.findChild(QDoubleSpinBox)
    assert dialog.rect().contains(dialog.findChild(Bar).geometry())
    length.setValue(12.5)
    dialog.action.click()
    assert "millimetres" in dialog.problem.message.text()
    length.setValue(125)
    bar_px = dialog.findChild(Bar).length_px
    dialog.action.click()
    assert page.scale_state.text() == "Calibrated"

    sitting = CapturePage(Door(store), add_visit(store, drawn=()).id)
    qtbot.addWidget(sitting)
    sitting.show()
    sitting.examiner.go.click()
    QApplication.processEvents()
    for kind, x in ((pen.PRESS, 10), (pen.MOVE, 10 + bar_px)):
        pen.send(sitting.patient.canvas, kind, QPointF(x, 50), stamp_ms=x)
    assert sitting.shut_down()
    ink = store.visits.get(sitting.sitting.visit.id).attempt("practice").ink
    assert ink.calibrated and ink.strokes[0].length_mm == pytest.approx(125)
