"""The frame of a page: a header, and content that the workspace can ask to save or refresh."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QMenu, QPushButton, QSizePolicy, QWidget

from mcidesk.language import tr
from mcidesk.paths import resource
from mcidesk.ui.desk import Desk
from mcidesk.ui.widgets import Item, Role, button, column, row

_HEADER_PX = 68


def icon(name: str) -> QIcon:
    return QIcon(str(resource("icons", f"{name}.svg")))


def menu_button(text: str, entries: Mapping[str, Callable[[], object]]) -> QPushButton:
    result = button(text, kind="menu")
    menu = QMenu(result)
    for title, action in entries.items():
        menu.addAction(title.replace("&", "&&"), action)
    result.setMenu(menu)
    return result


def footer(*items: Item) -> QFrame:
    """A strip that stays in view under content that scrolls."""
    strip = QFrame()
    strip.setObjectName("footer")
    layout = row(*items, gap=24)
    layout.setContentsMargins(24, 8, 24, 8)
    strip.setLayout(layout)
    return strip


class OneLine(QLabel):
    """Text that is cut short, rather than widening the window, when it does not fit."""

    def __init__(self, text: str = "", role: Role = "body") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class Header(QFrame):
    def __init__(
        self, title: str, *items: Item, back: Callable[[], object] | None = None, detail: str = ""
    ) -> None:
        super().__init__()
        self.setObjectName("bar")
        self.setFixedHeight(_HEADER_PX)
        self.title = OneLine(title, "heading" if back else "title")
        self.detail = OneLine(detail, "caption")
        names = column(self.title, *([self.detail] if back else []), gap=0)
        names.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        leading = []
        if back:
            leading = [button("", back, "quiet")]
            leading[0].setIcon(icon("back"))
            leading[0].setIconSize(QSize(22, 22))
            leading[0].setAccessibleName(tr("Back"))
            leading[0].setToolTip(tr("Back (Alt+Left)"))
            leading[0].setShortcut("Alt+Left")
        layout = row(*leading, (names, 1), *items, gap=10)
        layout.setContentsMargins(12 if back else 24, 0, 24, 0)
        self.setLayout(layout)


class Page(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.door = desk.door
        self.tab = ""

    def frame(self, header: Header, content: QWidget) -> None:
        self.setLayout(column(header, (content, 1), gap=0))

    def open(self, tab: str) -> None:
        """Read the records again and show them, on this tab or on the most useful one."""

    def unsaved(self) -> str:
        """What leaving would lose, if anything."""
        return ""

    def save(self) -> None:
        """Store what has been typed, because the page is about to go."""
