"""The image that a model would be given."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from mcidesk.language import tr
from mcidesk.paper.pictures import Pixels
from mcidesk.ui import painting, theme
from mcidesk.ui.importing.canvas import image_of


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("The traced drawing"))
        self.setMinimumHeight(120)
        self.image: QImage | None = None

    def sizeHint(self) -> QSize:
        return QSize(256, 256)

    def show_ink(self, seen: Pixels | None) -> None:
        self.image = None if seen is None else image_of(seen)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        room = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        with painting.painter_on(self, QTransform()) as painter:
            if self.image is None:
                painter.fillRect(room, QColor(theme.CANVAS))
                painter.setPen(QColor(theme.MUTED))
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter, tr("Nothing to show"))
                return
            box = (0, 0, self.image.width(), self.image.height())
            place = painting.fit(box, room).mapRect(painting.rectangle(box))
            painter.drawImage(place, self.image)
            painter.setPen(QColor(theme.LINE))
            painter.drawRect(place)
