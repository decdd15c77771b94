"""The settings for how a site gives its tests."""

from PySide6.QtWidgets import QCheckBox, QGridLayout, QSpinBox, QWidget

from mcidesk.language import later, tr
from mcidesk.tasks.catalog import TASKS
from mcidesk.ui.widgets import column, field
from mcidesk.workflow.door import Door
from mcidesk.workflow.protocol import Protocol

_SWITCHES = {
    "pen_practice": later("Begin each visit with pen practice"),
    "trail_practice": later("Give a practice before Trails A and B"),
    "point_before_go": later("Time Trails A and B from Go, not from when the page appears"),
    "rotate_trails": later("Give Trails A and B in another form at each visit"),
    "write_in_full": later("Show the clock's time in writing, as well as saying it"),
    "conceal_recalls": later("On a shared screen, hide recalls until they are due"),
}


class ProtocolPanel(QWidget):
    """Each change is saved at once, and applies from the next sitting."""

    def __init__(self, door: Door, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._door = door
        protocol = door.settings.get(Protocol)
        self.switches = {name: QCheckBox(tr(text)) for name, text in _SWITCHES.items()}
        for name, switch in self.switches.items():
            switch.setChecked(getattr(protocol, name))
            switch.toggled.connect(self._save)
        self.delays_min = {
            task.id: self._number(
                protocol.delay_s(task.id) // 60, 120, 1, tr(" min"), tr("At once")
            )
            for task in TASKS.values()
            if task.recall_of
        }
        self.limits_s = {
            task.id: self._number(protocol.time_limit_s(task.id), 900, 10, " s", tr("No limit"))
            for task in TASKS.values()
            if task.time_limit_s
        }
        grid = QGridLayout()
        groups = ((self.delays_min, tr("{}: delay")), (self.limits_s, tr("{} time limit")))
        for line, (editors, title) in enumerate(groups):
            for place, (task, editor) in enumerate(editors.items()):
                grid.addLayout(field(title.format(tr(TASKS[task].title)), editor), line, place)
        self.setLayout(column(column(*self.switches.values(), gap=0), grid))

    def _number(self, value: int, most: int, step: int, unit: str, zero: str) -> QSpinBox:
        editor = QSpinBox(maximum=most, singleStep=step, suffix=unit)
        editor.setSpecialValueText(zero)
        editor.setValue(value)
        editor.setKeyboardTracking(False)
        editor.valueChanged.connect(self._save)
        return editor

    def _save(self) -> None:
        values = {
            **{name: switch.isChecked() for name, switch in self.switches.items()},
            "delays_s": {task: 60 * editor.value() for task, editor in self.delays_min.items()},
            "time_limits_s": {task: editor.value() for task, editor in self.limits_s.items()},
        }
        self._door.settings.put(Protocol.model_validate(values))
