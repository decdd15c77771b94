"""A test's rubric, filled in by pen or keyboard."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from PySide6.QtCore import QRegularExpression, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QRegularExpressionValidator
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from mcidesk.findings.values import TaskFindings
from mcidesk.language import tr
from mcidesk.reports.figure import deduction_text
from mcidesk.reports.summary import points_text
from mcidesk.tasks.spec import RubricItem
from mcidesk.ui import theme
from mcidesk.ui.widgets import STRETCH, Choice, column, label, pill, row

_HALF_KEYS = (".", ",", "5", "½")
_MOST_CHOICES_BESIDE_A_LABEL = 4


class ItemRow(QFrame):
    """One stop for the Tab key. A digit gives the points and moves on."""

    changed = Signal()
    entered = Signal()
    stepped = Signal(int)

    def __init__(self, item: RubricItem, with_hint: bool) -> None:
        super().__init__()
        self.item = item
        self.read_only = False
        self.setObjectName("item")
        self.setAccessibleName(tr(item.label))
        self.setAccessibleDescription(tr(item.hint))
        self.suggestion = label(role="caption")
        self.why = label(role="caption")
        self.look = pill("?", "warning")
        self.look.setToolTip(tr("Needs a look"))
        self.look.setAccessibleName(tr("Needs a look"))
        self.choice = Choice({points: points_text(points) for points in item.choices})
        self.number = QLineEdit()
        editor = self._choices() if item.choices else self._free_number()
        name = label(tr(item.label), "strong" if with_hint else "body")
        # The figure's 18 elements are a line each, so that they fit a 1080p screen.
        words = (
            column(name, self.suggestion, self.why, self.look, gap=0)
            if with_hint
            else row((column(name, self.why, gap=0), 1), self.look, self.suggestion, gap=4)
        )
        self.suggestion.setWordWrap(with_hint)
        if with_hint:
            words.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        beside = len(item.choices) <= _MOST_CHOICES_BESIDE_A_LABEL
        top = [row((words, 1), editor, gap=6)] if beside else [words, row(editor, STRETCH)]
        hint = [label(tr(item.hint), "caption")] if with_hint else []
        layout = column(*top, *hint, gap=4)
        layout.setContentsMargins(8, 6 * with_hint, 6, 6 * with_hint)
        self.setLayout(layout)

    def value(self) -> float | None:
        if self.item.choices:
            return self.choice.value()
        text = self.number.text().replace(",", ".")
        return float(text) if text else None

    def show_value(self, points: float | None, test: TaskFindings, read_only: bool) -> None:
        key = self.item.key
        suggested = test.suggested.get(key)
        if points != self.value():
            self.choice.set_value(points)
            self.number.setText("" if points is None else f"{points:g}")
        brief = not self.suggestion.wordWrap() and suggested is not None
        suggestion = (
            "" if suggested is None else tr("Suggested {points}", points=points_text(suggested))
        )
        if key in test.undecided:
            suggestion = tr("No suggestion: the reader is unsure")
        self.suggestion.setText(f"({points_text(suggested)})" if brief else suggestion)
        self.why.setText(deduction_text(test, key))
        self.why.setVisible(key in test.deductions)
        self.look.setVisible(key in test.doubtful)
        self.suggestion.setToolTip(suggestion)
        self.suggestion.setVisible(bool(suggestion))
        self.read_only = read_only
        self.choice.setEnabled(not read_only)
        self.number.setReadOnly(read_only)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.entered.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        typed = 0.5 if event.text() in _HALF_KEYS and 0.5 in self.item.choices else None
        if typed is None and event.text().isdecimal():
            typed = int(event.text())
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.stepped.emit(-1 if event.key() == Qt.Key.Key_Up else 1)
        elif self.read_only or not self.item.choices:
            event.ignore()
        elif typed in self.item.choices:
            self.choice.set_value(typed)
            self.changed.emit()
            self.stepped.emit(1)
        elif event.key() in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete):
            self.choice.set_value(None)
            self.changed.emit()
        else:
            event.ignore()

    def _choices(self) -> QWidget:
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for each in self.choice.buttons.values():
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            each.setFixedWidth(theme.TOUCH_PX)
        self.choice.chosen.connect(self._tapped)
        return self.choice

    def _free_number(self) -> QWidget:
        pattern = r"[0-9]{1,4}([.,][0-9]?)?" if self.item.unit == "seconds" else "[0-9]{1,3}"
        self.number.setValidator(QRegularExpressionValidator(QRegularExpression(pattern), self))
        self.number.setFixedWidth(96)
        self.number.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.number.setAccessibleName(tr(self.item.label))
        self.number.textEdited.connect(self.changed)
        self.setFocusProxy(self.number)
        return self.number

    def _tapped(self) -> None:
        self.setFocus()
        self.entered.emit()
        self.changed.emit()


class Sheet(QWidget):
    changed = Signal(str, object)
    """An item's key, and its points or None."""
    pointed_at = Signal(int)
    """The index of the item in hand."""

    def __init__(self, rubric: Sequence[RubricItem]) -> None:
        super().__init__()
        one_hint = len(rubric) > 1 and len({tr(item.hint) for item in rubric}) == 1
        self.rows = {item.key: ItemRow(item, with_hint=not one_hint) for item in rubric}
        for each in self.rows.values():
            each.changed.connect(self._announce)
            each.entered.connect(self._enter)
            each.stepped.connect(self._step)
        self.setStyleSheet(
            "QFrame#item { border-radius: 8px }"
            f'QFrame#item[current="true"] {{ background: {theme.ACCENT_TINT} }}'
            + "QPushButton { min-height: 33px }"
            * one_hint
        )
        hint = [label(tr(rubric[0].hint), "caption")] if one_hint else []
        self.setLayout(column(*hint, *self.rows.values(), STRETCH, gap=2))
        for one, following in pairwise(self.rows.values()):
            self.setTabOrder(one, following)

    def show_points(self, points: Mapping[str, float], test: TaskFindings, read_only: bool) -> None:
        for key, each in self.rows.items():
            each.show_value(points.get(key), test, read_only)

    def _sender_index(self) -> int:
        return list(self.rows.values()).index(self.sender())  # type: ignore[arg-type]

    def _announce(self) -> None:
        each = list(self.rows.values())[self._sender_index()]
        self.changed.emit(each.item.key, each.value())

    def _enter(self) -> None:
        self._point_at(self._sender_index())

    def _step(self, direction: int) -> None:
        index = self._sender_index() + direction
        if 0 <= index < len(self.rows):
            list(self.rows.values())[index].setFocus()
            self._point_at(index)

    def _point_at(self, index: int) -> None:
        for place, each in enumerate(self.rows.values()):
            if bool(each.property("current")) != (place == index):
                theme.restyle(each, current=place == index)
        self.pointed_at.emit(index)
