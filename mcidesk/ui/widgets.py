"""The small parts from which every page is built. Text given to them is never read as markup."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QRadioButton,
    QScrollArea,
    QSizePolicy,
    QStyledItemDelegate,
    QVBoxLayout,
    QWidget,
)

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.ui import theme

Role = Literal["body", "display", "title", "heading", "strong", "muted", "caption", "error", "key"]
Kind = Literal["secondary", "primary", "danger", "quiet", "choice", "tab", "menu"]
Tone = Literal["neutral", "info", "good", "warning", "danger"]
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or layout, alone or with its share of the spare room; or STRETCH."""

STRETCH = None


def label(text: str = "", role: Role = "body", *, wrap: bool = True) -> QLabel:
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setProperty("role", role)
    result.setWordWrap(wrap)
    return result


def pill(text: str, tone: Tone = "neutral") -> QLabel:
    """A word or two of status."""
    result = label(text, wrap=False)
    result.setObjectName("pill")
    result.setProperty("tone", tone)
    result.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return result


def button(
    text: str, on_click: Callable[[], object] | None = None, kind: Kind = "secondary"
) -> QPushButton:
    result = QPushButton(text.replace("&", "&&"))
    result.setProperty("kind", kind)
    result.setCursor(Qt.CursorShape.PointingHandCursor)
    # Enter presses the button that has the focus, unless it is one of a set of choices.
    result.setAutoDefault(kind != "choice")
    # The focus ring is for the keyboard; a tap should not leave one behind.
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if on_click is not None:
        result.clicked.connect(lambda: on_click())
    return result


class _Combo(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a page past it must not change an answer."""
        event.ignore()


def combo(options: Mapping[Any, str], current: object = None) -> QComboBox:
    """A drop-down list of titles by value; `currentData()` is the chosen value."""
    result = _Combo()
    result.setItemDelegate(QStyledItemDelegate(result))
    for value, title in options.items():
        result.addItem(title, value)
        if value == current:
            result.setCurrentIndex(result.count() - 1)
    return result


def rule() -> QFrame:
    result = QFrame()
    result.setObjectName("rule")
    result.setFixedHeight(1)
    return result


def row(*items: Item, gap: int = theme.GAP_PX, margin: int = 0) -> QBoxLayout:
    return _box(QHBoxLayout(), items, gap, margin)


def column(*items: Item, gap: int = theme.GAP_PX, margin: int = 0) -> QBoxLayout:
    return _box(QVBoxLayout(), items, gap, margin)


def field(title: str, editor: QWidget, hint: str = "") -> QBoxLayout:
    """An editor under its title, which is also its name for a screen reader."""
    editor.setAccessibleName(title)
    hints = [label(hint, "caption")] if hint else []
    result = column(label(title, "strong"), editor, *hints, gap=4)
    result.setAlignment(Qt.AlignmentFlag.AlignTop)
    return result


def facts(values: Mapping[str, str], gap: int = 8) -> QGridLayout:
    """Values beside their names."""
    grid = QGridLayout()
    grid.setHorizontalSpacing(16)
    grid.setVerticalSpacing(gap)
    grid.setColumnStretch(1, 1)
    for line, (name, value) in enumerate(values.items()):
        grid.addWidget(label(name, "muted", wrap=False), line, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(label(value), line, 1)
    return grid


def tiles(widgets: Sequence[QWidget], abreast: int) -> QGridLayout:
    """A grid of equally wide columns."""
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(theme.GAP_PX)
    for place in range(abreast):
        grid.setColumnStretch(place, 1)
    for number, widget in enumerate(widgets):
        grid.addWidget(widget, *divmod(number, abreast))
    return grid


def add(layout: QBoxLayout, *items: Item) -> None:
    for item in items:
        part, share = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, share)
        else:
            layout.addLayout(part, share)


def clear(layout: QLayout) -> None:
    """Remove and destroy all that a layout holds."""
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
        elif (inner := item.layout()) is not None:
            clear(inner)
            inner.deleteLater()


def holder(layout: QLayout) -> QWidget:
    """A layout as a widget, so that it can be hidden or given a width."""
    result = QWidget()
    result.setLayout(layout)
    return result


def scrolled(content: QWidget | QLayout) -> QScrollArea:
    """Content that scrolls when the window is too short for it."""
    inner = content if isinstance(content, QWidget) else holder(content)
    if not inner.objectName():
        inner.setObjectName("scrolled")
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    area.setWidget(inner)
    return area


def _box(layout: QBoxLayout, items: tuple[Item, ...], gap: int, margin: int) -> QBoxLayout:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    add(layout, *items)
    return layout


class Card(QFrame):
    """A white panel with an optional heading. More can be added to `body`."""

    def __init__(self, title: str = "", *items: Item, margin: int = 18) -> None:
        super().__init__()
        self.setObjectName("card")
        heading = [label(title, "heading")] if title else []
        self.body = column(*heading, *items, margin=margin)
        self.setLayout(self.body)


class Banner(QFrame):
    """A tinted sentence, perhaps with buttons. It is hidden while it has nothing to say."""

    def __init__(self, text: str = "", tone: Tone = "info", *actions: QWidget) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setProperty("tone", tone)
        self.message = label(text)
        layout = row((self.message, 1), *actions)
        layout.setContentsMargins(14, 10, 14, 10)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        if not text:
            self.hide()

    def sizeHint(self) -> QSize:
        """Which is also its greatest height, so it must suit the width that it really has."""
        hint = super().sizeHint()
        return QSize(hint.width(), max(hint.height(), self.heightForWidth(self.width())))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.updateGeometry()

    def say(self, text: str, tone: Tone = "info") -> None:
        self.message.setText(text)
        theme.restyle(self, tone=tone)
        if text and self.parent() is None:
            # Showing it now would open it as a window; it appears with the page that takes it in.
            self.setAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide, False)
        else:
            self.setVisible(bool(text))


class EmptyState(QWidget):
    """What a page shows in place of content: what is absent, and what to do about it."""

    def __init__(self, title: str, text: str = "", *actions: QWidget) -> None:
        super().__init__()
        self.title, self.text = label(title, "heading"), label(text, "muted")
        for line in (self.title, self.text):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(STRETCH, *actions, STRETCH)
        self.setLayout(column(STRETCH, self.title, self.text, buttons, STRETCH, margin=24))


class Choice(QWidget):
    """A row of buttons of which one is chosen. `chosen` fires for the user's choices only."""

    chosen = Signal(object)

    def __init__(
        self, options: Mapping[Any, str], current: object = None, kind: Kind = "choice"
    ) -> None:
        super().__init__()
        self.buttons = {value: button(title, kind=kind) for value, title in options.items()}
        self._group = QButtonGroup(self)
        for each in self.buttons.values():
            each.setCheckable(True)
            self._group.addButton(each)
        self._group.buttonClicked.connect(self._announce)
        self.setLayout(row(*self.buttons.values(), gap=0 if kind == "tab" else 6))
        self.set_value(current)

    def value(self) -> Any:
        return next((value for value, each in self.buttons.items() if each.isChecked()), None)

    def set_value(self, value: object) -> None:
        """Choose without firing `chosen`; a value that is not offered clears the choice."""
        self._group.setExclusive(False)
        for key, each in self.buttons.items():
            each.setChecked(key == value)
        self._group.setExclusive(True)

    def _announce(self) -> None:
        self.chosen.emit(self.value())


class OneOf(QWidget):
    """Answers one below another, of which none is chosen beforehand."""

    def __init__(self, options: Mapping[Any, str]) -> None:
        super().__init__()
        self.buttons = {
            value: QRadioButton(title.replace("&", "&&")) for value, title in options.items()
        }
        self.setLayout(column(*self.buttons.values(), gap=0))

    def required(self) -> Any:
        for value, each in self.buttons.items():
            if each.isChecked():
                return value
        raise Refusal(tr("Choose one of these."))
