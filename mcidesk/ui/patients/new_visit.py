"""Choosing a visit's tests."""

from collections.abc import Sequence
from datetime import datetime

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from mcidesk.errors import Refusal
from mcidesk.language import later, tr
from mcidesk.records.models import Patient
from mcidesk.tasks.catalog import BATTERIES, TASKS
from mcidesk.tasks.words import RECALL
from mcidesk.ui import dialogs
from mcidesk.ui.date_field import DateField
from mcidesk.ui.desk import Desk
from mcidesk.ui.widgets import Choice, column, combo, field, holder, row
from mcidesk.workflow.visit_dates import paper_moment

_OWN = later("Your own choice")


class BatteryChooser(QWidget):
    """A named battery, or any set of tests. Those in `fixed` cannot be taken out."""

    def __init__(self, chosen: Sequence[str], fixed: Sequence[str] = ()) -> None:
        super().__init__()
        self._fixed = fixed
        self.battery = combo({title: tr(title) for title in [*BATTERIES, _OWN]})
        self.boxes = {task.id: QCheckBox(tr(task.title)) for task in TASKS.values() if task.rubric}
        grid = QGridLayout()
        grid.setSpacing(0)
        columns: dict[int, int] = {}
        for task, box in self.boxes.items():
            place = 2 if TASKS[task].phase else 1 if TASKS[task].has_targets else 0
            columns[place] = columns.get(place, -1) + 1
            grid.addWidget(box, columns[place], place)
            box.setEnabled(task not in fixed)
            box.clicked.connect(self._name_battery)
        self.battery.activated.connect(self._battery_chosen)
        self.setLayout(column(field(tr("Battery"), self.battery), grid, gap=6))
        self._tick(chosen)

    def value(self) -> tuple[str, ...]:
        chosen = self._ticked()
        if not chosen:
            raise Refusal(tr("Choose at least one test."))
        for task in chosen:
            copy = TASKS[task].recall_of or ""
            if copy in self.boxes and copy not in chosen and task not in self._fixed:
                later_one, first = tr(TASKS[task].title), tr(TASKS[copy].title).lower()
                raise Refusal(tr("{} needs {} before it.", later_one, first))
        return chosen

    def _ticked(self) -> tuple[str, ...]:
        return tuple(task for task, box in self.boxes.items() if box.isChecked())

    def _battery_chosen(self) -> None:
        if tasks := BATTERIES.get(self.battery.currentData()):
            self._tick(tasks)

    def _tick(self, tasks: Sequence[str]) -> None:
        for task, box in self.boxes.items():
            box.setChecked(task in tasks or task in self._fixed)
        self._name_battery()

    def _name_battery(self) -> None:
        same = (title for title, tasks in BATTERIES.items() if set(tasks) == set(self._ticked()))
        self.battery.setCurrentText(tr(next(same, _OWN)))


class NewVisit(dialogs.Dialog):
    def __init__(self, parent: QWidget, desk: Desk, patient: Patient, last: Sequence[str]) -> None:
        """`last` is the battery of the patient's last visit, the natural one to compare with."""
        self._desk, self._patient = desk, patient
        with_words = (each for each in BATTERIES.values() if set(each) == {*last, RECALL.id})
        self.tests = BatteryChooser(next(with_words, last) or next(iter(BATTERIES.values())))
        self.way = Choice({"pen": tr("On the tablet, now"), "paper": tr("On paper")}, "pen")
        self.day = DateField(tr("date of the tests"), desk.door.now().date())
        dating = holder(field(tr("Date of the tests"), self.day))
        dating.hide()
        self.way.chosen.connect(lambda way: dating.setVisible(way == "paper"))
        super().__init__(
            parent,
            tr("New visit"),
            self.tests,
            row((field(tr("Drawings"), self.way), 1), (dating, 1)),
            action=tr("Start"),
            then=self._start,
            width_px=700,
        )

    def _start(self) -> None:
        self._visit = self._desk.door.sittings.start_visit(
            self._patient.id or 0,
            self.tests.value(),
            started_at=self._paper_date() if self.way.value() == "paper" else None,
        )

    def _acted(self) -> None:
        self.accept()
        if self.way.value() == "paper":
            self._desk.go("visit", self._visit.id, "import")
        else:
            self._desk.sitting_asked.emit(self._visit.id)

    def _paper_date(self) -> datetime:
        return paper_moment(self._patient, self.day.value(), self._desk.door.now())
