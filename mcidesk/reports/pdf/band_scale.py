"""The three bands on a scale of probability, with the estimate and its interval."""

from reportlab.lib.colors import HexColor
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from mcidesk.language import tr
from mcidesk.reports.pdf import style
from mcidesk.reports.pdf.layout import Graphic, block, line
from mcidesk.reports.pdf.lettering import draw_line, line_width
from mcidesk.scoring.colours import BAND_COLOURS
from mcidesk.scoring.results import Screening
from mcidesk.scoring.wording import BAND_TITLES

_BAR_Y, _BAR_HEIGHT, _MARKER_Y = 11, 15, 34
_OTHER_BANDS = "#DCE1E6"


def band_scale(screening: Screening) -> Flowable:
    """Only the result's band is filled, so that it stands out without colour too."""

    def paint(canvas: Canvas, width: float, _height: float) -> None:
        edges = [0.0, *screening.thresholds, 1.0]
        for index, (band, title) in enumerate(BAND_TITLES.items()):
            left, right = edges[index] * width, edges[index + 1] * width
            chosen = band == screening.band
            box = (left, _BAR_Y, max(right - left - 1.5, 0), _BAR_HEIGHT)
            block(canvas, box, BAND_COLOURS[band] if chosen else _OTHER_BANDS)
            type_ = style.CELL.strong().coloured(style.WHITE) if chosen else style.CELL
            if line_width(tr(title), type_) + 4 < right - left:
                draw_line(canvas, (left + right) / 2, _BAR_Y + 4.6, tr(title), type_.centred())
        draw_line(canvas, 0, 2, "0%", style.SMALL)
        draw_line(canvas, width, 2, "100%", style.SMALL.right())
        free_from = 22.0
        for threshold in screening.thresholds:
            if free_from < threshold * width < width - 32:
                draw_line(canvas, threshold * width, 2, f"{threshold:.0%}", style.SMALL.centred())
                free_from = threshold * width + 20
        if screening.interval:
            low, high = (width * end for end in screening.interval)
            line(canvas, (low, _MARKER_Y, high, _MARKER_Y), style.INK, 0.9)
            for x in (low, high):
                line(canvas, (x, _MARKER_Y - 2.5, x, _MARKER_Y + 2.5), style.INK, 0.9)
        x = screening.probability * width
        line(canvas, (x, _MARKER_Y, x, _BAR_Y + _BAR_HEIGHT), style.INK, 1.2)
        canvas.setFillColor(HexColor(style.INK))
        canvas.circle(x, _MARKER_Y, 3.6, stroke=0, fill=1)

    return Graphic(_MARKER_Y + 5, paint)
