"""A walk through every page, tab and dialog of the window, in whatever language it is in."""

from functools import partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QListWidget,
    QMenu,
    QScrollArea,
    QTableWidget,
    QToolButton,
    QWidget,
)

from mcidesk.language import tr
from mcidesk.ui.page import OneLine

SCREEN_PX = (1280, 720)
TITLE_BAR_PX = 40
_ALSO_OPEN = ("New patient", "New visit", "Measures", "Details")


def tour(user, places, look):
    """Calls `look` with a name at each stop."""
    for place in places:
        user.go(*place)
        explore(user, "-".join(map(str, place)), look)


def explore(user, name, look):
    look(name)
    for number in range(len(_openers(user))):
        for press in _openers(user)[number : number + 1]:
            press()
            user.wait()
            if not isinstance(user.front, QFileDialog | QPrintDialog):
                look(f"{name}-{number}")
            while user.front is not user.window:
                user.front.reject()
                user.wait()


def _openers(user):
    """What shows something else and changes nothing: dialogs, tabs and the rows of a list."""
    buttons = [
        each
        for each in user.visible(QAbstractButton)
        if each.isEnabled() and not isinstance(each, QToolButton)
    ]
    found = [(each.text(), each.click) for each in buttons]
    menus = [each.menu() for each in buttons if getattr(each, "menu", lambda: None)()]
    found += [(action.text(), action.trigger) for menu in menus for action in menu.actions()]
    named = tuple(map(tr, _ALSO_OPEN))
    lists = user.visible(QListWidget)
    rows = [partial(each.setCurrentRow, row) for each in lists for row in range(each.count())]
    again = [press for text, press in found if text.endswith("…") or text in named]
    return [*rows[::-1], *again]


def texts(window):
    """Every string that the window shows, would show on a tap or a hover, or reads aloud."""
    found = []
    for each in [window, *window.findChildren(QWidget)]:
        if isinstance(each, QMenu):
            found += [action.text() for action in each.actions()]
        if not each.isVisible():
            continue
        found += [each.toolTip(), each.accessibleName()]
        if isinstance(each, QLabel | QAbstractButton | QAbstractSpinBox):
            found.append(each.text())
        elif isinstance(each, QLineEdit):
            found.append(each.placeholderText())
        elif isinstance(each, QComboBox):
            found += [each.itemText(index) for index in range(each.count())]
        elif isinstance(each, QListWidget):
            found += [each.item(row).text() for row in range(each.count())]
        elif isinstance(each, QTableWidget):
            for column in range(each.columnCount()):
                cells = [each.item(row, column) for row in range(each.rowCount())]
                found += [cell.text() for cell in (each.horizontalHeaderItem(column), *cells)]
    return set(filter(None, found))


def clipped(window):
    """The texts that are cut off, or that push the window past a small screen."""
    width, height = SCREEN_PX
    if window.width() > width or window.height() > height - TITLE_BAR_PX:
        yield f"the window is {window.width()} × {window.height()}"
    for each in window.findChildren(QWidget):
        if not each.isVisible() or each.window() is not window:
            continue
        if isinstance(each, QScrollArea) and each.horizontalScrollBar().maximum():
            yield f"{each.horizontalScrollBar().maximum()} px must be scrolled sideways"
        elif isinstance(each, QLabel | QAbstractButton) and each.text() and not _fits(each):
            yield each.text()


def _fits(widget):
    if isinstance(widget, OneLine | QToolButton):
        lines = widget.text().splitlines()
        return max(map(widget.fontMetrics().horizontalAdvance, lines)) <= widget.width()
    if not (isinstance(widget, QLabel) and widget.wordWrap()):
        return widget.sizeHint().width() <= widget.width()
    room = widget.contentsRect()
    needed = widget.fontMetrics().boundingRect(
        QRect(0, 0, room.width(), 0), Qt.TextFlag.TextWordWrap, widget.text()
    )
    return needed.width() <= room.width() + 1 and needed.height() <= room.height() + 1
