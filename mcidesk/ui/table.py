"""A read-only table whose rows open with one tap or with Enter."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QScroller,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from mcidesk.language import tr
from mcidesk.ui import theme
from mcidesk.ui.widgets import Tone

_TAG = Qt.ItemDataRole.UserRole
_TAG_MARGIN_PX = 10


class Tag(NamedTuple):
    """A cell shown as a pill."""

    text: str
    tone: Tone = "neutral"


def _tag_px(text: str) -> int:
    return QFontMetrics(theme.font(12, bold=True)).horizontalAdvance(text) + 22


class _Tags(QStyledItemDelegate):
    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        if index.data(_TAG):
            option.text = ""

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        super().paint(painter, option, index)
        if tone := index.data(_TAG):
            colour, tint = theme.TONES[tone]
            font, cell = theme.font(12, bold=True), QRectF(option.rect)
            left, width = cell.left() + _TAG_MARGIN_PX, _tag_px(index.data())
            shape = QRectF(left, cell.center().y() - 12, width, 24)
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(tint))
            painter.drawRoundedRect(shape, 12, 12)
            painter.setPen(QColor(colour))
            painter.setFont(font)
            painter.drawText(shape, Qt.AlignmentFlag.AlignCenter, index.data())
            painter.restore()


class Table(QTableWidget):
    opened = Signal(int)
    """With the row's key."""

    def __init__(self, name: str, widths_px: dict[str, int]) -> None:
        """The titles are translated here.

        A column of width 0 shares the spare room. The others widen for a title or a pill.
        """
        super().__init__(0, len(widths_px))
        self._keys: list[int] = []
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels(list(map(tr, widths_px)))
        self.setItemDelegate(_Tags(self))
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(theme.TOUCH_PX + 6)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionsClickable(False)
        for index, width_px in enumerate(widths_px.values()):
            mode = QHeaderView.ResizeMode.Fixed if width_px else QHeaderView.ResizeMode.Stretch
            header.setSectionResizeMode(index, mode)
            header.resizeSection(index, max(width_px, header.sectionSizeHint(index)))
        QScroller.grabGesture(self.viewport(), QScroller.ScrollerGestureType.TouchGesture)
        self.cellClicked.connect(self._open)

    def show_rows(self, rows: Iterable[tuple[int, Sequence[str | Tag]]]) -> None:
        self.setRowCount(0)
        self._keys = []
        self.add_rows(rows)

    def add_rows(self, rows: Iterable[tuple[int, Sequence[str | Tag]]]) -> None:
        for key, cells in rows:
            line = len(self._keys)
            self._keys.append(key)
            self.insertRow(line)
            for index, cell in enumerate(cells):
                item = QTableWidgetItem(cell if isinstance(cell, str) else cell.text)
                item.setData(_TAG, None if isinstance(cell, str) else cell.tone)
                if index == 0:
                    item.setFont(theme.font(bold=True))
                self.setItem(line, index, item)
                if not isinstance(cell, str):
                    wanted_px = _tag_px(cell.text) + 2 * _TAG_MARGIN_PX
                    self.setColumnWidth(index, max(self.columnWidth(index), wanted_px))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._keys:
            self._open(max(0, self.currentRow()))
        else:
            super().keyPressEvent(event)

    def _open(self, line: int) -> None:
        self.opened.emit(self._keys[line])
