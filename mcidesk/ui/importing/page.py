"""The import page: open files, cut each test out of its page, and add it to the visit."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QStackedWidget, QWidget

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Floats, Ink
from mcidesk.paper.cutting import Cutting, corners_of, encloses
from mcidesk.paper.pictures import Pixels
from mcidesk.paper.reading import DRAWING_SUFFIXES
from mcidesk.records.models import Visit
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.spec import Drawing
from mcidesk.ui import background, dialogs, widgets
from mcidesk.ui.importing.canvas import Canvas, Tool
from mcidesk.ui.importing.preview import Preview
from mcidesk.ui.review.ink_view import InkView
from mcidesk.ui.widgets import STRETCH, button, column, label, row
from mcidesk.workflow.door import Door
from mcidesk.workflow.importing import FilePage, Reading, list_pages, read_as

_HINTS = {
    "crop": "Drag a box around one drawing. A click selects the whole page again.",
    "straighten": "Drag the four corners onto the corners of the paper.",
    "erase": "Rub out whatever the patient did not draw: print, names, the examiner's marks.",
}
_BLANK = "Nothing is drawn here. Add it only if the patient left this test blank."
_ERASERS_PX = {12: "Fine", 28: "Medium", 72: "Broad"}
_SCORED = {task.id: task.title for task in TASKS.values() if task.scored and task.drawn}


@dataclass(eq=False)
class _OpenPage:
    history: list[Cutting | Ink]
    """Every state so far, the last being the present one."""
    added: dict[str, Floats] = field(default_factory=dict)
    """By test, the corners on the picture of the part that was added."""

    def area(self) -> Floats:
        """The corners of the part that is chosen now."""
        state = self.history[-1]
        if isinstance(state, Ink):
            return corners_of((0, 0, *state.page_mm))
        return state.to_picture(corners_of(state.box_px))

    def tests_in_area(self) -> list[str]:
        return [
            t for t, corners in self.added.items() if encloses(self.area(), corners.mean(axis=0))
        ]


class ImportPage(QWidget):
    imported = Signal(str, object)
    """The test and its Drawing, already saved."""
    finished = Signal()

    def __init__(self, door: Door, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAcceptDrops(True)
        self._door = door
        self._visit: Visit | None = None
        self._open: _OpenPage | None = None
        self._edits: dict[FilePage, _OpenPage] = {}
        self._reading: Reading | None = None
        self._asked = 0
        self._busy = False

        self.news = widgets.Banner()
        self.empty = widgets.EmptyState(
            "Drop scans or photos here",
            "PDF, JPEG, HEIC, PNG, TIFF and other pictures, or pen strokes as InkML or JSON.\n"
            "One page may hold several tests. The files themselves are not kept.",
            button("Choose files…", self._choose, "primary"),
            button("Done", self.finished.emit),
        )
        self._work = widgets.holder(row((self._build_editor(), 1), self._build_result()))
        self._stack = QStackedWidget()
        self._stack.addWidget(widgets.Card("", self.empty))
        self._stack.addWidget(self._work)
        self.setLayout(column(self.news, (self._stack, 1)))

    def _build_editor(self) -> QWidget:
        self.pages = widgets.combo({})
        self.pages.setAccessibleName("File and page")
        self.pages.setSizeAdjustPolicy(
            self.pages.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.pages.currentIndexChanged.connect(self._load)
        self.canvas, self._ink_view = Canvas(), InkView()
        self.canvas.edited.connect(self._edit)
        self._views = QStackedWidget()
        for view in (self.canvas, self._ink_view, QWidget()):
            self._views.addWidget(view)
        self.tools = widgets.Choice({tool: tool.title() for tool in _HINTS}, "crop")
        self.tools.chosen.connect(self._use)
        self.erasers = widgets.Choice(_ERASERS_PX, self.canvas.eraser_px)
        self.erasers.chosen.connect(lambda size_px: setattr(self.canvas, "eraser_px", size_px))
        self.turn_left = button("Turn left", lambda: self._turn(-1))
        self.turn_right = button("Turn right", lambda: self._turn(1))
        self.undo = button("Undo", self._undo)
        self.undo.setShortcut(QKeySequence(QKeySequence.StandardKey.Undo))
        self._hint = label("", "muted")
        self._tool_bar = widgets.holder(
            row(self.tools, STRETCH, self.turn_left, self.turn_right, self.undo, gap=6)
        )
        self._hint_bar = widgets.holder(row((self._hint, 1), self.erasers))
        self._use("crop")
        return widgets.Card("", self._tool_bar, (self._views, 1), self._hint_bar, margin=14)

    def _build_result(self) -> QWidget:
        self.task = widgets.combo(_SCORED)
        self.task.setAccessibleName("Test")
        self.task.currentIndexChanged.connect(self._refresh)
        self.preview, self.notice = Preview(), widgets.Banner()
        self.add = button("Add to the visit", self._confirm_and_add, "primary")
        card = widgets.Card(
            "",
            row((self.pages, 1), button("Open…", self._choose), gap=6),
            label("The traced drawing", "strong"),
            (self.preview, 1),
            self.notice,
            row(label("Test", "strong", wrap=False), (self.task, 1)),
            row((self.add, 1), button("Done", self.finished.emit), gap=6),
            margin=14,
        )
        card.setFixedWidth(370)
        return card

    def show_visit(self, visit: Visit) -> None:
        """Another visit starts with no files, so that one person's page cannot reach another."""
        another = self._visit is None or self._visit.id != visit.id
        self._visit = visit
        drawn = visit.drawings()
        for index, (task, title) in enumerate(_SCORED.items()):
            self.task.setItemText(index, f"{title} (has a drawing)" if task in drawn else title)
        if another:
            self._edits.clear()
            self.pages.clear()
            self.news.say("")
            self._offer_next_test()
        self._enable()

    def open_files(self, paths: Iterable[Path]) -> None:
        paths, visit = list(paths), self._visit

        def listed(result: tuple[list[FilePage], list[str]]) -> None:
            if visit is None or self._visit is None or self._visit.id != visit.id:
                return
            pages, problems = result
            more = [f"…and {len(problems) - 3} more."] if len(problems) > 3 else []
            self.news.say("\n".join(problems[:3] + more), "danger")
            first = self.pages.count()
            for page in pages:
                self.pages.addItem(page.title, page)
            if pages:
                self.pages.setCurrentIndex(first)

        background.run(self, lambda: list_pages(paths), listed)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.open_files(Path(url.toLocalFile()) for url in urls if url.isLocalFile())

    def _choose(self) -> None:
        suffixes = (*DRAWING_SUFFIXES, *map(str.upper, DRAWING_SUFFIXES))
        kinds = f"Drawings ({' '.join('*' + suffix for suffix in suffixes)})"
        dialogs.choose_files(self, "Import drawings", kinds, self.open_files)

    def _load(self) -> None:
        page: FilePage | None = self.pages.currentData()
        self._stack.setCurrentIndex(0 if page is None else 1)
        self._views.setCurrentIndex(2)
        self.preview.show_ink(None)
        self.notice.say("")
        self._open = self._edits.get(page) if page else None
        # A page is tens of megabytes, so only those that were worked on are remembered.
        self._edits = {
            key: each for key, each in self._edits.items() if each.history[1:] or each.added
        }
        self._refresh()
        if page is None or self._open:
            return

        def loaded(source: Cutting | Ink) -> None:
            if self.pages.currentData() is page:
                self._open = self._edits[page] = _OpenPage([source])
                self._refresh()

        def refused(refusal: Refusal) -> None:
            if self.pages.currentData() is page:
                self.notice.say(str(refusal), "danger")

        self.notice.say("Opening…")
        background.run(self, page.read, loaded, refused)

    def _use(self, tool: Tool) -> None:
        self.tools.set_value(tool)
        self.canvas.use(tool)
        self._hint.setText(_HINTS[tool])
        self.erasers.setVisible(tool == "erase")

    def _edit(self, cutting: Cutting) -> None:
        if self._open and cutting is not self._open.history[-1]:
            self._open.history.append(cutting)
            self._refresh()

    def _turn(self, turns: int) -> None:
        if self._open and isinstance(cutting := self._open.history[-1], Cutting):
            self._edit(cutting.turned(turns))

    def _undo(self) -> None:
        if self._open and self._open.history[1:]:
            self._open.history.pop()
            self._refresh()

    def _refresh(self) -> None:
        """Work out the page and its reading. Edits made meanwhile are worked out together."""
        self._asked += 1
        self._reading = None
        self._enable()
        if self._open is None or self._busy:
            return
        asked, state, task = self._asked, self._open.history[-1], self.task.currentData()

        def work() -> tuple[Pixels | None, Reading | Refusal]:
            page = None
            try:
                if isinstance(state, Ink):
                    return None, read_as(state, task)
                page = state.page()
                return page, read_as(state.cut_from(page), task)
            except Refusal as refusal:
                return page, refusal
            finally:
                ended()

        def done(result: tuple[Pixels | None, Reading | Refusal]) -> None:
            if asked == self._asked:
                self._show(state, *result)

        def go_on() -> None:
            self._busy = False
            if asked != self._asked:
                self._refresh()

        self._busy, ended = True, background.relay(self, go_on)
        background.run(self, work, done)

    def _show(self, state: Cutting | Ink, page: Pixels | None, reading: Reading | Refusal) -> None:
        assert self._open
        if isinstance(state, Ink):
            self._ink_view.show_drawing(Drawing(state))
        elif page is not None:
            added = [(_SCORED[task], corners) for task, corners in self._open.added.items()]
            self.canvas.show_cutting(state, page, added)
        self._views.setCurrentWidget(self._ink_view if isinstance(state, Ink) else self.canvas)
        if isinstance(reading, Refusal):
            self.preview.show_ink(None)
            self.notice.say(f"Cannot be added: {reading}.", "warning")
        else:
            self._reading = reading
            self.preview.show_ink(reading.seen)
            removed = (
                f"{reading.targets_removed} printed targets were removed. "
                "Erase any words or arrows that are left."
            )
            blank = "" if reading.ink.strokes else _BLANK
            self.notice.say(removed if reading.targets_removed else blank, "warning")
        self._enable()

    def _enable(self) -> None:
        is_picture = self._open is not None and isinstance(self._open.history[-1], Cutting)
        self._tool_bar.setEnabled(is_picture)
        self._hint_bar.setVisible(is_picture)
        self.undo.setEnabled(bool(self._open and self._open.history[1:]))
        self.add.setEnabled(bool(self._reading and self._visit and not self._visit.signature))

    def _confirm_and_add(self) -> None:
        reading, visit = self._reading, self._visit
        if reading is None or visit is None or self._open is None:
            return
        title = _SCORED[reading.task]
        doubts = [
            f"This part of the page holds the drawing that was added as {_SCORED[task]}."
            for task in self._open.tests_in_area()
            if task != reading.task
        ]
        if not reading.ink.strokes:
            doubts.append(
                "No line was found. A blank page counts as a sign of impairment, so add it only if "
                "the patient was given this test and drew nothing."
            )
        if visit.attempt(reading.task):
            doubts.append(
                f"{title} already has an attempt in this visit. "
                "That one stays in the record, marked as replaced."
            )
        add = partial(self._add, visit.id, reading)
        if doubts:
            dialogs.confirm(self, f"Add this as {title}?", "\n\n".join(doubts), "Add it", add)
        else:
            add()

    def _add(self, visit_id: int, reading: Reading) -> None:
        add = partial(self._door.imports.add_drawing, visit_id, reading)
        dialogs.wait_for(self, "Adding the drawing", add, partial(self._added, reading))

    def _added(self, reading: Reading, visit: Visit) -> None:
        self.show_visit(visit)
        self.news.say(f"Added to the visit: {_SCORED[reading.task]}.", "good")
        whole_page = True
        for each in self._edits.values():
            each.added.pop(reading.task, None)
        assert self._open
        self._open.added[reading.task] = self._open.area()
        if isinstance(cutting := self._open.history[-1], Cutting):
            self._open.history = [replace(cutting, crop_px=None)]
            whole_page = cutting.crop_px is None
        if whole_page and self.pages.currentIndex() + 1 < self.pages.count():
            self.pages.setCurrentIndex(self.pages.currentIndex() + 1)
        self._use("crop")
        self._offer_next_test()
        self._refresh()
        self.imported.emit(reading.task, Drawing(reading.ink))

    def _offer_next_test(self) -> None:
        assert self._visit
        waiting = [task for task in self._visit.remaining() if task in _SCORED]
        if waiting:
            self.task.setCurrentIndex(self.task.findData(waiting[0]))
