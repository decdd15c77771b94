"""A PDF in memory as pictures, for the screen or a printer."""

from collections.abc import Iterator

import numpy as np
import pypdfium2
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QWidget

from mcidesk.errors import Refusal
from mcidesk.paper.pictures import PDFIUM_LOCK
from mcidesk.ui import theme
from mcidesk.ui.painting import picture

_PRINT_WIDTH_PX = 2480
"""300 dots an inch on A4."""


def page_pictures(pdf: bytes, width_px: int) -> Iterator[QImage]:
    with PDFIUM_LOCK, pypdfium2.PdfDocument(pdf) as document:
        for page in document:
            bitmap = page.render(scale=width_px / page.get_width())
            yield picture(np.asarray(bitmap.to_pil().convert("RGBA")))


def print_pdf(pdf: bytes, printer: QPrinter) -> None:
    printer.setFullPage(True)
    painter = QPainter()
    if not painter.begin(printer):
        raise Refusal("The printer did not accept the report.")
    with painter:
        sheet = QRectF(painter.viewport())
        for number, page in enumerate(page_pictures(pdf, _PRINT_WIDTH_PX)):
            if number:
                printer.newPage()
            size = page.size().toSizeF().scaled(sheet.size(), Qt.AspectRatioMode.KeepAspectRatio)
            painter.drawImage(QRectF(sheet.topLeft(), size), page)


class Sheet(QWidget):
    def __init__(self, page: QImage, width_px: int, name: str) -> None:
        super().__init__()
        self._page = page
        self.setFixedSize(QSize(width_px, round(width_px * page.height() / page.width())))
        self.setAccessibleName(name)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.rect(), self._page)
            painter.setPen(QColor(theme.EDGE))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
