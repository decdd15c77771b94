"""From dropped files, through the pointer, to drawings in a real store."""

import io
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QLineEdit, QPushButton

from mcidesk.ink.inkml import to_inkml
from mcidesk.records.store import Store
from mcidesk.ui import background
from mcidesk.ui.dialogs import Dialog
from mcidesk.ui.importing.page import ImportPage
from mcidesk.workflow.door import Door
from tests.support import paper
from tests.support.paper import house, mismatch, picture_of, saved, trail
from tests.support.visits import add_visit

LEFT = Qt.MouseButton.LeftButton
HOUSE = paper.enlarged(picture_of(house()), 2)
TRAIL = paper.enlarged(picture_of(trail()), 2)


class Desk:
    def __init__(self, qtbot, folder):
        self.qtbot, self.folder = qtbot, folder
        self.store = Store.in_memory()
        self.visit_id = add_visit(self.store, drawn=(), scored=False, probability=None).id
        self.page = ImportPage(Door(self.store))
        qtbot.addWidget(self.page)
        self.page.resize(1180, 560)
        self.page.show_visit(self.visit)
        self.page.show()

    @property
    def visit(self):
        return self.store.visits.get(self.visit_id)

    def settle(self):
        self.qtbot.waitUntil(background.is_idle, timeout=60_000)

    def drop(self, **files):
        for name, data in files.items():
            (self.folder / name).write_bytes(data)
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(self.folder / name) for name in files])
        copy, plain = Qt.DropAction.CopyAction, Qt.KeyboardModifier.NoModifier
        self.page.dropEvent(QDropEvent(QPointF(9, 9), copy, mime, LEFT, plain))
        self.settle()

    def click(self, button):
        assert button.isEnabled()
        button.click()
        self.settle()

    def drag(self, tool, *points_px):
        self.click(self.page.tools.buttons[tool])
        canvas = self.page.canvas
        points = [canvas.to_screen().map(QPointF(*point)).toPoint() for point in points_px]
        self.qtbot.mousePress(canvas, LEFT, pos=points[0])
        for point in points[1:]:
            self.qtbot.mouseMove(canvas, point)
        canvas.grab()
        self.qtbot.mouseRelease(canvas, LEFT, pos=points[-1])
        self.settle()

    def add(self, task):
        self.page.task.setCurrentIndex(self.page.task.findData(task))
        self.settle()
        self.click(self.page.add)
        return self.visit.attempt(task)


@pytest.fixture
def desk(qtbot, tmp_path):
    desk = Desk(qtbot, tmp_path)
    yield desk
    desk.settle()
    desk.store.close()


def test_two_tests_are_cropped_from_one_page(desk):
    announced = []
    desk.page.imported.connect(lambda task, drawing: announced.append(task))
    desk.drop(scan=saved(np.hstack([HOUSE, TRAIL])))
    desk.drag("crop", (5, 5), (510, 508))
    assert mismatch(desk.add("clock").ink, house()) < 0.01
    assert desk.page.task.currentData() == "cube"
    desk.drag("crop", (1020, 508), (515, 5))
    assert mismatch(desk.add("trail").ink, trail()) < 0.01
    assert announced == ["clock", "trail"]


def test_an_import_is_marked_and_keeps_nothing_of_the_file(desk):
    metadata = PngImagePlugin.PngInfo()
    metadata.add_text("Author", "Somebody")
    desk.drop(Somebody=saved(HOUSE, pnginfo=metadata))
    attempt = desk.add("clock")
    assert attempt.imported
    assert attempt.ink.source == "paper"
    png = desk.store.attempts.picture_png(attempt.id)
    assert Image.open(io.BytesIO(png)).info == {}
    assert "Somebody" not in repr(desk.store.audit.entries()) + repr(desk.visit)


def test_a_page_of_a_pdf_is_turned_upright(desk):
    sideways = Image.fromarray(np.rot90(HOUSE))
    desk.drop(scan=saved(TRAIL, "PDF", save_all=True, append_images=[sideways]))
    assert desk.page.pages.count() == 2
    desk.page.pages.setCurrentIndex(1)
    desk.settle()
    desk.click(desk.page.turn_right)
    assert mismatch(desk.add("cube").ink, house()) < 0.01


def test_erasing_can_be_undone_and_stays_put_when_the_page_is_turned(desk):
    marked = cv2.line(HOUSE.copy(), (100, 260), (250, 240), 0, 5)
    desk.drop(scan=saved(np.rot90(marked, 2)))
    before = desk.page.preview.image
    desk.drag("erase", (20, 20), (490, 490))
    assert desk.page.preview.image != before
    desk.click(desk.page.undo)
    assert desk.page.preview.image == before
    desk.click(desk.page.turn_left)
    desk.drag("erase", (412, 252), (262, 272))
    desk.click(desk.page.turn_left)
    assert mismatch(desk.add("clock").ink, house()) < 0.005


def test_perspective_is_straightened_by_its_corners(desk):
    flat = np.float32([(0, 0), (512, 0), (512, 512), (0, 512)])
    seen = np.float32([(130, 30), (400, 50), (500, 490), (20, 470)])
    matrix = cv2.getPerspectiveTransform(flat, seen)
    desk.drop(photo=saved(cv2.warpPerspective(HOUSE, matrix, (512, 512), borderValue=255)))
    for corner, place in zip(flat.tolist(), seen.tolist(), strict=True):
        desk.drag("straighten", corner, place)
    assert mismatch(desk.add("clock").ink, house()) < 0.01


def test_printed_targets_are_removed_with_a_notice(desk):
    desk.page.task.setCurrentIndex(desk.page.task.findData("trail"))
    desk.drop(scan=saved(paper.with_targets(picture_of(trail()))))
    assert "10 printed targets" in desk.page.notice.message.text()
    assert mismatch(desk.add("trail").ink, trail(), tolerance_px=4) < 0.02


def test_bad_files_are_named_and_a_blank_page_is_added_only_once_confirmed(desk):
    desk.drop(letter=b"Dear doctor", blank=saved(HOUSE | 255))
    assert "letter: not a picture" in desk.page.news.message.text()
    assert "blank" in desk.page.notice.message.text()
    assert desk.add("clock") is None
    desk.click(desk.page.findChild(Dialog).action)
    assert desk.visit.drawings()["clock"].ink.strokes == ()


def test_replacing_a_drawing_is_asked_about_and_keeps_the_first(desk):
    desk.drop(first=to_inkml(replace(house(), device="Somebody's pen")), second=saved(TRAIL))
    first = desk.add("clock")
    assert first.ink.device == ""
    assert desk.page.pages.currentText() == "second"
    assert desk.add("clock").id == first.id
    desk.click(desk.page.findChild(Dialog).action)
    assert [attempt.status for attempt in desk.visit.attempts] == ["repeated", "finished"]


def test_one_persons_page_is_not_offered_to_the_next(desk):
    desk.drop(scan=saved(HOUSE))
    desk.page.show_visit(add_visit(desk.store, drawn=(), scored=False, probability=None))
    desk.settle()
    assert desk.page.empty.isVisible()
    assert not desk.page.add.isEnabled()


@pytest.mark.parametrize("data", [saved(HOUSE), to_inkml(house())], ids=["picture", "ink"])
def test_a_second_tap_does_not_file_the_same_drawing_as_the_next_test(desk, data):
    desk.drop(scan=data)
    desk.add("clock")
    desk.click(desk.page.add)
    assert desk.page.findChild(Dialog).isVisible()
    assert list(desk.visit.drawings()) == ["clock"]


def test_several_files_can_be_chosen_at_once(desk):
    for name in ("a.png", "b.png"):
        (desk.folder / name).write_bytes(saved(HOUSE))
    desk.click(next(b for b in desk.page.findChildren(QPushButton) if b.text() == "Choose files…"))
    chooser = desk.page.findChild(QFileDialog)
    chooser.setDirectory(str(desk.folder))
    chooser.findChild(QLineEdit, "fileNameEdit").setText('"a.png" "b.png"')
    chooser.accept()
    desk.settle()
    assert [desk.page.pages.itemText(n) for n in range(2)] == ["a.png", "b.png"]
