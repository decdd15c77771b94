"""A PDF in memory as pictures, for the screen or a printer."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pypdfium2
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QWidget

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.paper.pictures import PDFIUM_LOCK
from mcidesk.ui import theme

_PRINT_WIDTH_PX = 2480
"""300 dots an inch on A4."""
_STRIP_PX = 300
"""Qt holds Python's lock while it prints a picture, so a whole page would freeze the window."""
_CALM_PX = 12


def page_pictures(pdf: bytes, width_px: int) -> Iterator[QImage]:
    with PDFIUM_LOCK, pypdfium2.PdfDocument(pdf) as document:
        for page in document:
            bitmap = page.render(scale=width_px / page.get_width(), prefer_bgrx=True)
            size = bitmap.width, bitmap.height, bitmap.stride
            yield QImage(memoryview(bitmap.buffer), *size, QImage.Format.Format_RGB32).copy()


def print_pdf(pdf: bytes, printer: QPrinter) -> None:
    printer.setFullPage(True)
    painter = QPainter()
    if not painter.begin(printer):
        raise Refusal(tr("The printer did not accept the report."))
    with painter:
        sheet = QRectF(painter.viewport())
        for number, page in enumerate(page_pictures(pdf, _PRINT_WIDTH_PX)):
            if number:
                printer.newPage()
            scale = min(sheet.width() / page.width(), sheet.height() / page.height())
            painter.setTransform(QTransform.fromScale(scale, scale))
            for top, bottom in pairwise([0, *_cuts(page), page.height()]):
                # One row more, so that no seam shows between the strips.
                height = min(bottom + 1, page.height()) - top
                painter.drawImage(0, top, page.copy(0, top, page.width(), height))


def _cuts(page: QImage) -> Iterator[int]:
    """Rows between the lines of print, since a printer may round each strip's place differently."""
    rows = np.frombuffer(page.constBits(), np.uint32).reshape(page.height(), -1)[:, ::4]
    for top in range(_STRIP_PX // 2, page.height() - _STRIP_PX, _STRIP_PX):
        window = rows[top : top + _STRIP_PX]
        detail = (window[1:] != window[:-1]).sum(axis=1)
        yield top + int(np.convolve(detail, np.ones(_CALM_PX), "valid").argmin()) + _CALM_PX // 2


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
