"""The import page: open files, and add the drawings that are found, or cut them out by hand."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Floats, Ink
from mcidesk.language import later, listed, tr, trc
from mcidesk.paper.cutting import Cutting
from mcidesk.paper.pictures import Pixels
from mcidesk.records.models import Visit
from mcidesk.tasks.spec import Drawing
from mcidesk.ui import background, dialogs, widgets
from mcidesk.ui.importing.canvas import Canvas, Tool
from mcidesk.ui.importing.files import choose_scans, files_in
from mcidesk.ui.importing.open_page import OpenPage
from mcidesk.ui.importing.preview import Preview
from mcidesk.ui.importing.proposal_card import drawn_tests
from mcidesk.ui.importing.proposals_panel import ProposalsPanel
from mcidesk.ui.review.ink_view import InkView
from mcidesk.ui.widgets import STRETCH, button, column, label, row
from mcidesk.workflow.door import Door
from mcidesk.workflow.importing import FilePage, Reading, list_pages, read_as

_HINTS = {
    "crop": later("Drag a box around one drawing. A click selects the whole page again."),
    "straighten": later("Drag the four corners onto the corners of the paper."),
    "erase": later(
        "Rub out whatever the patient did not draw: print, names, the examiner's marks."
    ),
}
_BLANK = later("Nothing is drawn here. Add it only if the patient left this test blank.")
_ERASERS_PX = {12: later("Fine"), 28: later("Medium"), 72: later("Broad")}
_TOOLS = {"crop": later("Crop"), "straighten": later("Straighten"), "erase": later("Erase")}


class ImportPage(QWidget):
    imported = Signal(str, object)
    """The test and its Drawing, already saved."""
    finished = Signal()

    def __init__(
        self, door: Door, parent: QWidget | None = None, offers: QLayout | None = None
    ) -> None:
        """`offers` are other ways to go on, shown while no file is open."""
        super().__init__(parent)
        self.setAcceptDrops(True)
        self._door, self._titles = door, drawn_tests()
        self._visit: Visit | None = None
        self._open: OpenPage | None = None
        self._edits: dict[FilePage, OpenPage] = {}
        self._reading: Reading | None = None
        self._asked = 0
        self._busy = False

        self.news = widgets.Banner()
        self.empty = widgets.EmptyState(
            tr("Drop scans or photos here"),
            tr(
                "PDF, JPEG, HEIC, PNG, TIFF and other pictures, or pen strokes as InkML or "
                "JSON.\nOne page may hold several tests. The files themselves are not kept."
            ),
            button(tr("Choose files…"), self._choose, "primary"),
            widgets.holder(offers or row()),
            button(trc("button", "Done"), self.finished.emit),
        )
        self._work = widgets.holder(row((self._build_editor(), 1), self._build_result()))
        self._stack = QStackedWidget()
        self._stack.addWidget(widgets.Card("", self.empty))
        self._stack.addWidget(self._work)
        self.setLayout(column(self.news, (self._stack, 1)))

    def _build_editor(self) -> QWidget:
        self.pages = widgets.combo({})
        self.pages.setAccessibleName(tr("File and page"))
        self.pages.setSizeAdjustPolicy(
            self.pages.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.pages.currentIndexChanged.connect(self._load)
        self.canvas, self._ink_view = Canvas(), InkView()
        self.canvas.edited.connect(self._edit)
        self._views = QStackedWidget()
        for view in (self.canvas, self._ink_view, QWidget()):
            self._views.addWidget(view)
        self.tools = widgets.Choice({tool: tr(name) for tool, name in _TOOLS.items()}, "crop")
        self.tools.chosen.connect(self._use)
        self.erasers = widgets.Choice(
            {px: tr(name) for px, name in _ERASERS_PX.items()}, self.canvas.eraser_px
        )
        self.erasers.chosen.connect(lambda size_px: setattr(self.canvas, "eraser_px", size_px))
        self.turn_left = button(tr("Turn left"), lambda: self._turn(-1))
        self.turn_right = button(tr("Turn right"), lambda: self._turn(1))
        self.undo = button(tr("Undo"), self._undo)
        self.undo.setShortcut(QKeySequence(QKeySequence.StandardKey.Undo))
        self._hint = label("", "muted")
        self._tool_bar = widgets.holder(
            row(self.tools, STRETCH, self.turn_left, self.turn_right, self.undo, gap=6)
        )
        self._hint_bar = widgets.holder(row((self._hint, 1), self.erasers))
        self._use("crop")
        return widgets.Card("", self._tool_bar, (self._views, 1), self._hint_bar, margin=14)

    def _build_result(self) -> QWidget:
        self.task = widgets.combo(self._titles)
        self.task.setAccessibleName(tr("Test"))
        self.task.currentIndexChanged.connect(self._refresh)
        self.preview, self.notice = Preview(), widgets.Banner()
        self.add = button(tr("Add to the visit"), self._confirm_and_add, "primary")
        by_hand = column(
            label(tr("The traced drawing"), "strong"),
            (self.preview, 1),
            self.notice,
            row(label(tr("Test"), "strong", wrap=False), (self.task, 1)),
            self.add,
        )
        self.found = ProposalsPanel()
        self.found.add.clicked.connect(self._add_found)
        self.found.by_hand.clicked.connect(self._cut_by_hand)
        self.found.changed.connect(self._outline)
        self._panels = QStackedWidget()
        self._panels.addWidget(widgets.holder(by_hand))
        self._panels.addWidget(self.found)
        files = button(tr("Open…"), self._choose), button(trc("button", "Done"), self.finished.emit)
        card = widgets.Card("", row((self.pages, 1), *files, gap=6), (self._panels, 1), margin=14)
        card.setFixedWidth(390)
        return card

    def show_visit(self, visit: Visit) -> None:
        """Another visit starts with no files, so that one person's page cannot reach another."""
        another = self._visit is None or self._visit.id != visit.id
        self._visit = visit
        drawn = visit.drawings()
        for index, (task, title) in enumerate(self._titles.items()):
            self.task.setItemText(
                index, tr("{title} (has a drawing)", title=title) if task in drawn else title
            )
        if another:
            self._edits.clear()
            self.pages.clear()
            self.news.say("")
            self._offer_next_test()
        self._enable()

    def open_files(self, paths: Iterable[Path]) -> None:
        paths, visit = list(paths), self._visit

        def opened(result: tuple[list[FilePage], list[str]]) -> None:
            if visit is None or self._visit is None or self._visit.id != visit.id:
                return
            pages, problems = result
            more = [tr("…and {n:,} more.", n=len(problems) - 3)] if len(problems) > 3 else []
            self.news.say("\n".join(problems[:3] + more), "danger")
            first = self.pages.count()
            for page in pages:
                self.pages.addItem(page.title, page)
            if pages:
                self.pages.setCurrentIndex(first)

        background.run(self, lambda: list_pages(paths), opened)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(files_in(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_files(files_in(event))

    def _choose(self) -> None:
        choose_scans(self, self.open_files)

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
        if page is None or self._open or self._visit is None:
            return

        def loaded(opened: OpenPage) -> None:
            if self.pages.currentData() is page:
                self._open = self._edits[page] = opened
                if opened.task:
                    self.task.setCurrentIndex(self.task.findData(opened.task))
                self._refresh()

        def refused(refusal: Refusal) -> None:
            if self.pages.currentData() is page:
                self.notice.say(str(refusal), "danger")

        self.notice.say(tr("Opening…"))
        background.run(self, partial(OpenPage.of, page, self._visit), loaded, refused)

    def _use(self, tool: Tool) -> None:
        self.tools.set_value(tool)
        self.canvas.use(tool)
        self._hint.setText(tr(_HINTS[tool]))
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
        by_hand = self._open.offered is None

        def work() -> tuple[Pixels | None, Reading | Refusal | None]:
            page = None
            try:
                if isinstance(state, Ink):
                    return None, read_as(state, task)
                page = state.page()
                return page, read_as(state.cut_from(page), task) if by_hand else None
            except Refusal as refusal:
                return page, refusal
            finally:
                ended()

        def done(result: tuple[Pixels | None, Reading | Refusal | None]) -> None:
            if asked == self._asked:
                self._show(state, *result)

        def go_on() -> None:
            self._busy = False
            if asked != self._asked:
                self._refresh()

        self._busy, ended = True, background.relay(self, go_on)
        background.run(self, work, done)

    def _show(
        self, state: Cutting | Ink, page: Pixels | None, reading: Reading | Refusal | None
    ) -> None:
        assert self._open
        if isinstance(state, Ink):
            self._ink_view.show_drawing(Drawing(state))
        elif page is not None:
            self.canvas.show_cutting(state, page)
            self._outline()
        self._views.setCurrentWidget(self._ink_view if isinstance(state, Ink) else self.canvas)
        if isinstance(reading, Refusal):
            self.preview.show_ink(None)
            self.notice.say(tr("Cannot be added: {reading}.", reading=reading), "warning")
        elif reading:
            self._reading = reading
            self.preview.show_ink(reading.seen)
            removed = tr(
                "{n} printed targets were removed. Erase any words that are left.",
                n=reading.targets_removed,
            )
            blank = "" if reading.ink.strokes else tr(_BLANK)
            warning = self._open.warning and dialogs.sentence(self._open.warning)
            self.notice.say(warning or (removed if reading.targets_removed else blank), "warning")
        self._enable()

    def _outline(self) -> None:
        self.canvas.show_parts(self._open.outlines() if self._open else [])

    def _enable(self) -> None:
        is_picture = self._open is not None and isinstance(self._open.history[-1], Cutting)
        offered = self._open and self._open.offered
        if offered:
            self.found.show_lot(offered)
        self._panels.setCurrentIndex(1 if offered else 0)
        self._tool_bar.setEnabled(is_picture)
        self._hint_bar.setVisible(is_picture)
        self.undo.setEnabled(bool(self._open and self._open.history[1:]))
        self.add.setEnabled(bool(self._reading and self._visit and not self._visit.signature))

    def _confirm_and_add(self) -> None:
        reading, visit = self._reading, self._visit
        if reading is None or visit is None or self._open is None:
            return
        title = self._titles[reading.task]
        doubts = [
            tr(
                "This part of the page holds the drawing that was added as {task}.",
                task=self._titles[task],
            )
            for task in self._open.tests_in_area()
            if task != reading.task
        ]
        if self._open.warning:
            doubts.append(dialogs.sentence(self._open.warning))
        if not reading.ink.strokes:
            doubts.append(
                tr(
                    "No line was found. A blank page counts as a sign of impairment, so add it "
                    "only if the patient was given this test and drew nothing."
                )
            )
        if (earlier := visit.attempt(reading.task)) and not earlier.scores_only:
            doubts.append(
                tr(
                    "{title} already has an attempt in this visit. That one stays in the record, "
                    "marked as replaced.",
                    title=title,
                )
            )
        add = partial(self._add, visit.id, reading)
        if doubts:
            dialogs.confirm(
                self,
                tr("Add this as {title}?", title=title),
                "\n\n".join(doubts),
                tr("Add it"),
                add,
            )
        else:
            add()

    def _add(self, visit_id: int, reading: Reading) -> None:
        assert self._open
        add, areas = self._door.imports.add_drawing, {reading.task: self._open.area()}
        whole_page = not isinstance(state := self._open.history[-1], Cutting) or not state.crop_px
        added = partial(self._added, areas, whole_page)
        dialogs.wait_for(self, tr("Filing"), partial(add, visit_id, reading), added)

    def _add_found(self) -> None:
        if self._open and (lot := self._open.offered):
            areas = {each.task: self._open.areas[each] for each in lot.chosen}
            added = partial(self._added, areas, len(areas) == len(lot.proposals))
            try:
                lot.check()
            except Refusal as refusal:
                self.news.say(str(refusal), "danger")
            else:
                dialogs.wait_for(self, tr("Filing"), partial(self._door.imports.file, lot), added)

    def _cut_by_hand(self) -> None:
        if self._open and isinstance(cutting := self._open.history[-1], Cutting):
            self._edit(replace(cutting))  # as a step, so that Undo brings the proposals back

    def _added(self, areas: dict[str, Floats], page_is_done: bool, visit: Visit) -> None:
        self.show_visit(visit)
        tests = listed(self._titles[task] for task in areas)
        self.news.say(tr("Added to the visit: {tests}.", tests=tests), "good")
        for each in self._edits.values():
            each.added = {task: area for task, area in each.added.items() if task not in areas}
            each.lot = None  # its doubts were about the visit as it was
        assert self._open
        self._open.added |= areas
        if isinstance(cutting := self._open.history[-1], Cutting):
            self._open.history = [replace(cutting, crop_px=None)]
        self._use("crop")
        self._offer_next_test()
        if page_is_done and self.pages.currentIndex() + 1 < self.pages.count():
            self.pages.setCurrentIndex(self.pages.currentIndex() + 1)
        self._refresh()
        for task in areas:
            self.imported.emit(task, visit.drawings()[task])

    def _offer_next_test(self) -> None:
        assert self._visit
        waiting = [task for task in self._visit.remaining() if task in self._titles]
        if waiting:
            self.task.setCurrentIndex(self.task.findData(waiting[0]))
