"""Printing a visit's sheets, and dropping them on the window."""

from datetime import date

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from mcidesk.records.models import Patient
from mcidesk.tasks.catalog import SCREEN
from mcidesk.ui.workspace import Workspace
from tests.support import forms, paper, printing
from tests.support.visits import make_drawing

MENU = "On paper"


def visit_of(user, battery, name="Ann Ash"):
    patient = user.store.patients.add(Patient(name=name))
    return user.store.visits.start(patient.id, battery)


def drop(user, path, on=None):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(path)])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    event = QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, mime, *keys)
    (on or user.window.findChild(Workspace)).dropEvent(event)


def import_page(user, visit, picture, tmp_path):
    (tmp_path / "page.png").write_bytes(paper.saved(picture, compress_level=1))
    user.go("visit", visit.id, "import")
    drop(user, tmp_path / "page.png", user.window.findChild(Workspace).page.step.importer)
    user.wait()


def test_what_the_printer_gets_comes_back_to_its_visit_with_its_delay(user, tmp_path):
    visit = visit_of(user, ["rocf_copy", "rocf_delayed"])
    user.go("visit", visit.id, "tests")
    user.pick(MENU, "Print the sheets…")
    user.print_to(tmp_path / "printed.pdf")
    recall = printing.printed((tmp_path / "printed.pdf").read_bytes(), 2)
    recall = printing.drawn_on(
        recall, printing.fitted(make_drawing("rocf_copy").ink, (40, 90), 120)
    )
    (tmp_path / "pile.pdf").write_bytes(printing.as_pdf([recall[::-1, ::-1], paper.printed_page()]))
    user.go("patients")
    drop(user, tmp_path / "pile.pdf")
    user.wait()
    for words in ("Ann Ash", "No page for: Complex figure copy.", "Not filed", "Page 2 of 2"):
        assert words in user.sees()
    user.fill({"Minutes since the copy": "45"})
    user.press("File 1 visit")
    assert user.store.visits.get(visit.id).attempt("rocf_delayed").delay_s == 45 * 60
    assert "Page 2 of 2" in user.sees() and "Ann Ash" not in user.sees()
    limits = user.door.visits.case(visit.id).findings.limits
    assert [limit.numbers for limit in limits if limit.code == "delay"] == [(2700, 1800)]


def test_reading_can_be_cancelled(user, tmp_path):
    (tmp_path / "pile.pdf").write_bytes(printing.as_pdf([paper.printed_page()] * 60))
    drop(user, tmp_path / "pile.pdf")
    QApplication.processEvents()
    user.press("Cancel")
    assert "Drop scans" in user.sees() and "Not filed" not in user.sees()


def test_leaving_the_page_stops_the_reading(user, tmp_path):
    (tmp_path / "pile.pdf").write_bytes(printing.as_pdf([paper.printed_page()] * 60))
    drop(user, tmp_path / "pile.pdf")
    QApplication.processEvents()
    page = user.window.findChild(Workspace).page
    page.hide()
    user.wait()
    assert not page.pile.strays


def test_another_clinics_sheet_takes_one_press(user, tmp_path):
    visit, inks = visit_of(user, SCREEN), {task: make_drawing(task).ink for task in SCREEN}
    page = forms.form(inks, np.random.default_rng(0))
    import_page(user, visit, np.rot90(page), tmp_path)
    user.press("Cut by hand", "Undo", "Add 3 drawings")
    drawings = user.store.visits.get(visit.id).drawings()
    assert all(paper.mismatch(inks[task], drawings[task].ink, 8) < 0.1 for task in SCREEN)


def test_the_import_page_does_not_take_another_visits_sheet(user, tmp_path):
    ann, bob = visit_of(user, SCREEN), visit_of(user, SCREEN, "Bob Birch")
    lines = printing.fitted(make_drawing("clock").ink, (40, 40), 100)
    import_page(user, ann, printing.filled_in("clock", lines, bob.uid), tmp_path)
    assert "printed for another visit" in user.sees()
    assert not user.button("Add 0 drawings").isEnabled()
    user.press("Cut by hand", "Add to the visit")
    assert "printed for another visit" in user.sees() and not user.store.visits.get(ann.id).attempts


def test_an_old_visit_has_scores_alone_and_its_date_corrected(user):
    visit = visit_of(user, ["cube"])
    user.go("visit", visit.id, "tests")
    user.pick(MENU, "Enter scores without drawings…")
    user.press("Enter the scores")
    user.qtbot.keyClicks(user.window.focusWidget(), "0")
    user.press("Confirm and next")
    user.go("visit", visit.id, "tests")
    user.pick(MENU, "Correct the date or delays…")
    user.fill({"date of the tests: year": "2019", "date of the tests: day": "24"})
    user.press("Save")
    visit = user.store.visits.get(visit.id)
    assert visit.started_at.date() == date(2019, user.door.now().month, 24)
    assert (visit.scores["cube"].points, visit.assessment) == ({"cube": 0}, None)
