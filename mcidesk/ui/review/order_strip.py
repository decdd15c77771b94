"""The order in which a complex figure was drawn, in small pictures."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from mcidesk.findings.values import Case, TaskFindings
from mcidesk.language import tr
from mcidesk.reports import figure
from mcidesk.ui import painting, theme
from mcidesk.ui.widgets import Item, column, holder, label, tiles

_ABREAST = 3
_HEIGHT_PX = 104
_NEW = "#0072B2"


class StageView(QWidget):
    def __init__(self, picture: figure.Picture) -> None:
        super().__init__()
        self.picture = picture
        self.setFixedHeight(_HEIGHT_PX)
        self.setAccessibleName(f"{tr(figure.ORDER_TITLE)}: {picture.caption}")

    def paintEvent(self, event: QPaintEvent) -> None:
        to_px = painting.fit((-0.52, -0.52, 0.52, 0.52), QRectF(self.rect()))
        with painting.painter_on(self, to_px) as painter:
            for lines, colour, px in (
                (self.picture.earlier, theme.EDGE, 1.0),
                (self.picture.new, _NEW, 1.6),
            ):
                painter.setPen(painting.pen(colour, px / painting.px_per_mm(to_px)))
                for line in lines:
                    painting.paint_line(painter, line)


def order_strip(case: Case, test: TaskFindings) -> list[Item]:
    pictures = figure.order_pictures(case, test)
    if not (test.order and pictures):
        return []
    stages = []
    for picture in pictures:
        caption = label(picture.caption, "caption")
        caption.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        stages.append(holder(column(StageView(picture), (caption, 1), gap=0)))
    organisation = figure.organisation_text(test.order)
    return [
        label(tr(figure.ORDER_TITLE), "strong"),
        tiles(stages, _ABREAST),
        *([label(organisation)] if organisation else []),
        label(tr(figure.ORDER_KEY), "caption"),
    ]
