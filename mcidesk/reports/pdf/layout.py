"""Columns, tables and headings, from which every page is built."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Any

from reportlab.lib.colors import HexColor
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Spacer, Table

from mcidesk.reports.pdf import style
from mcidesk.reports.pdf.fonts import bundled
from mcidesk.reports.pdf.style import GUTTER
from mcidesk.reports.pdf.text import Text

Cell = Flowable | Sequence[Flowable]
Command = tuple[Any, ...]
ALL = ((0, 0), (-1, -1))
_SECTION_GAP = 16


class Graphic(Flowable):
    """As wide as its column; `paint` is given the canvas, the width and the height."""

    def __init__(self, height: float, paint: Callable[[Canvas, float, float], None]) -> None:
        super().__init__()
        self.height, self._paint = height, paint

    def wrap(self, width: float, _height: float) -> tuple[float, float]:
        self.width = width
        return width, self.height

    def draw(self) -> None:
        self._paint(self.canv, self.width, self.height)


def gap(height: float) -> Flowable:
    return Spacer(0, height)


def rule(colour: str = style.RULE, weight: float = 0.5, space: float = 0) -> Flowable:
    return Graphic(2 * space, lambda c, w, h: line(c, (0, h / 2, w, h / 2), colour, weight))


def line(canvas: Canvas, ends: tuple[float, ...], colour: str, weight: float) -> None:
    canvas.setStrokeColor(HexColor(colour))
    canvas.setLineWidth(weight)
    canvas.line(*ends)


def block(canvas: Canvas, box: tuple[float, float, float, float], colour: str) -> None:
    """Fill a box: left, bottom, width, height."""
    canvas.setFillColor(HexColor(colour))
    canvas.rect(*box, stroke=0, fill=1)


def grid(
    rows: Sequence[Sequence[Cell]],
    widths: Sequence[float],
    *commands: Command,
    header_rows: int = 0,
) -> Table:
    bare: list[Command] = [
        ("FONT", *ALL, bundled(False).name),
        ("VALIGN", *ALL, "TOP"),
        *padding(0, 0),
    ]
    return Table(
        [list(row) for row in rows],
        widths,
        style=[*bare, *commands],
        hAlign="LEFT",
        repeatRows=header_rows,
    )


def padding(across: float, down: float) -> list[Command]:
    sides = {"LEFT": across, "RIGHT": across, "TOP": down, "BOTTOM": down}
    return [(f"{side}PADDING", *ALL, amount) for side, amount in sides.items()]


def column_width(width: float, count: int) -> float:
    return (width - GUTTER * (count - 1)) / count


def columns(cells: Sequence[Cell], widths: Sequence[float], *commands: Command) -> Table:
    """Side by side with a gutter between; spare widths stay empty."""
    row = [part for cell in cells for part in (cell, [])][:-1]
    spaced = [part for width in widths[: len(cells)] for part in (width, GUTTER)][:-1]
    return grid([row], spaced, *commands)


def even_columns(cells: Sequence[Cell], width: float, count: int) -> list[Flowable]:
    """As many rows of `count` equal columns as the cells need."""
    widths = [column_width(width, count)] * count
    rows = [columns(cells[i : i + count], widths) for i in range(0, len(cells), count)]
    return [part for row in rows for part in (gap(7), row)][1:]


def table(
    rows: Sequence[Sequence[Cell]],
    widths: Sequence[float],
    *commands: Command,
    header_rows: int = 1,
) -> Table:
    """Ruled between rows, more heavily under the headings."""
    last_header = header_rows - 1
    return grid(
        rows,
        widths,
        *padding(0, 1.0),
        ("VALIGN", *ALL, "MIDDLE"),
        ("LINEBELOW", (0, header_rows), (-1, -1), 0.3, HexColor(style.RULE)),
        ("LINEBELOW", (0, last_header), (-1, last_header), 0.6, HexColor(style.MUTED)),
        *commands,
        header_rows=header_rows,
    )


def heading(title: str) -> list[Flowable]:
    return [gap(12), Text(title, style.HEADING), gap(3)]


def height_of(parts: Sequence[Flowable], width: float) -> float:
    return sum(part.wrap(width, inf)[1] for part in parts)


def shrunk(parts: Sequence[Flowable], height: float, by: float) -> Flowable:
    """Parts that were made for a box `by` times as large, from its top down."""

    def paint(canvas: Canvas, width: float, height: float) -> None:
        canvas.scale(1 / by, 1 / by)
        y = by * height
        for part in parts:
            y -= part.wrapOn(canvas, by * width, inf)[1]
            part.drawOn(canvas, 0, y)

    return Graphic(height, paint)


def section_title(title: str, width: float, aside: str = "") -> list[Flowable]:
    row = [Text(title, style.TITLE), Text(aside, style.BODY.strong().right())]
    underline = ("LINEBELOW", *ALL, 1, HexColor(style.ACCENT))
    spacing = [("VALIGN", *ALL, "BOTTOM"), ("BOTTOMPADDING", *ALL, 2)]
    heading = grid(
        [row], [width * 0.45, width * 0.55] if aside else [width, 0], underline, *spacing
    )
    heading.spaceBefore = _SECTION_GAP
    return [heading, gap(7)]


def bullets(items: Sequence[str], width: float, type_: style.Style = style.BODY) -> Table:
    rows = [[Text("•", type_.coloured(style.MUTED)), Text(item, type_)] for item in items]
    table = grid(rows, [type_.size, width - type_.size])
    table.splitInRow = 1
    return table


def labelled(label: str, text: str) -> list[Flowable]:
    """Free text of any length under a small label; nothing if there is none."""
    return [gap(5), Text(label, style.SMALL), Text(text)] if text.strip() else []
