"""The faults of one drawing, for the clinician to confirm, clear or add to."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from mcidesk.findings.values import TaskFindings
from mcidesk.language import tr
from mcidesk.reports.faults import fault_lines
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import FAULTS, checklist, fault_text
from mcidesk.ui.widgets import button, clear, column, label, row, rule

_INDENT_PX = 34


class Checklist(QWidget):
    """It lists the faults that anyone has named. The rest of the test's list is in a menu."""

    ticked = Signal(str, bool)

    def __init__(self, test: TaskFindings) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self._kinds = checklist(TASKS[test.task].kind)
        self._test: TaskFindings | None = None
        self._rows = column(gap=0)
        self._none = label(role="caption")
        self.add = button(tr("Add a fault"), kind="menu")
        self._menu = QMenu(self.add)
        self.add.setMenu(self._menu)
        title = column(label(tr("Faults"), "strong"), self._none, gap=0)
        layout = column(row((title, 1), self.add), self._rows, rule(), gap=4)
        layout.setContentsMargins(8, 2, 6, 4)
        self.setLayout(layout)

    def show_faults(
        self, test: TaskFindings, ticked: Collection[str], *, read_only: bool, blind: bool
    ) -> None:
        if test is not self._test:
            self._test, self.boxes = test, {}
            clear(self._rows)
        for code in [*(each.fault.code for each in test.faults), *sorted(ticked)]:
            if code not in self.boxes:
                self._list(test, code)
        for code, box in self.boxes.items():
            box.setChecked(code in ticked)
            box.setEnabled(not read_only)
        self._fill_menu()
        self.add.setVisible(not (read_only or self._menu.isEmpty()))
        self._none.setText(tr("The reader's are hidden for now.") if blind else tr("None named."))
        self._none.setVisible(blind or not self.boxes)
        self.setHidden(not (self._kinds or self.boxes))

    def _list(self, test: TaskFindings, code: str) -> None:
        numbers = "".join(f"({line.number}) " for line in fault_lines(test) if line.code == code)
        box = self.boxes[code] = QCheckBox(numbers + tr(FAULTS[code].label))
        box.setObjectName("fault")
        box.setAccessibleName(tr(FAULTS[code].label))
        box.clicked.connect(lambda on: self.ticked.emit(code, on))
        self._rows.addWidget(box)
        read = [n.fault for n in test.faults if n.fault.code == code and n.verdict != "added"]
        if read:
            said = "; ".join(map(fault_text, read))
            words = label(
                tr("Found by the reader")
                if said == tr(FAULTS[code].label)
                else tr("Reader: {said}", said=said),
                "caption",
            )
            words.setContentsMargins(_INDENT_PX, 0, 0, 4)
            self._rows.addWidget(words)

    def _fill_menu(self) -> None:
        self._menu.clear()
        unlisted = {code: kind for code, kind in self._kinds.items() if code not in self.boxes}
        for family in dict.fromkeys(kind.family for kind in unlisted.values()):
            self._menu.addSeparator()
            for code, kind in unlisted.items():
                if kind.family == family:
                    self._menu.addAction(tr(kind.label), partial(self.ticked.emit, code, True))
