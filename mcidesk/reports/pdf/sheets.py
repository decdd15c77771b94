"""Test sheets to print: the examiner's pages, and then a page for each drawing."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from mcidesk.ink.strokes import Point
from mcidesk.language import tr
from mcidesk.paper.markers import BAND_MM, CODE_MM, MARKER_MM, code_cells, marker_cells
from mcidesk.paper.pictures import Pixels
from mcidesk.reports.pdf.fonts import REPORTLAB_LOCK
from mcidesk.reports.pdf.lettering import draw_line, printable
from mcidesk.reports.pdf.style import BODY, HEADING, LEAD, NAME, SMALL, Style
from mcidesk.reports.pdf.text import Text
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.instructions import instructions
from mcidesk.tasks.sheets import COVER, Sheet, tag_of
from mcidesk.tasks.spec import Task

_BLACK = "#000000"
_LINE_MM = 0.5
_INSET_MM = MARKER_MM + 5
_BESIDE_CODE_MM = _INSET_MM + CODE_MM + 4
_INSTRUCTION_SIZES = (18, 16, 14, 12, 10)
_BLANK = "_" * 14
_BLOCK_GAP_MM = 4
_FORM = replace(BODY, leading=19)


def render_sheets(
    tasks: Sequence[str],
    language: str,
    paper: str = "A4",
    *,
    visit_uid: str = "",
    whose: str = "",
    word_list: str = "",
    in_full: bool = False,
) -> bytes:
    """`whose` names the patient, on the examiner's pages alone."""
    file, paper_pt = io.BytesIO(), LETTER if paper == "Letter" else A4
    cover, words = Sheet(COVER, language, visit_uid), instructions(language)
    sheets = [replace(cover, task=task) for task in tasks if TASKS[task].drawn]
    with REPORTLAB_LOCK:
        canvas = Canvas(file, paper_pt, invariant=True)
        canvas.setTitle(tr("Test sheets"))
        canvas.setViewerPreference("PrintScaling", "None")
        canvas.setViewerPreference("Duplex", "Simplex")
        for blocks in _cover_pages(cover, tasks, word_list):
            _begin(canvas, cover, paper_pt, tr("For the examiner"))
            top_mm = _write(canvas, Text(tr("For the examiner"), NAME), _INSET_MM, 0, 130)
            name = whose or f"{tr('Name or number')}: {_BLANK * 3}"
            _write(canvas, Text(name, LEAD, most_lines=2), _INSET_MM, top_mm + 2, 130)
            top_mm = BAND_MM
            for block in blocks:
                for text in block:
                    top_mm = _write(canvas, text, 0, top_mm, cover.frame.size_mm[0]) + 0.5
                top_mm += _BLOCK_GAP_MM
            canvas.showPage()
        for number, sheet in enumerate(sheets, 1):
            # By number, since a title would name the shape or give warning of a recall.
            _begin(canvas, sheet, paper_pt, tr("Sheet {number}", number=number))
            instruction = words.of(sheet.task)
            _instruct(canvas, sheet, (in_full and instruction.in_full) or instruction.patient)
            left, top = sheet.frame.page_corner_mm
            canvas.translate(left * mm, -top * mm)
            _draw_stimulus(canvas, sheet)
            canvas.showPage()
        canvas.save()
    return file.getvalue()


def render_stimulus(sheet: Sheet) -> bytes:
    """Just the part that is drawn on, exactly as it is printed."""
    file, (width, height) = io.BytesIO(), sheet.frame.page_mm
    with REPORTLAB_LOCK:
        canvas = Canvas(file, (width * mm, height * mm))
        canvas.translate(0, height * mm)
        _draw_stimulus(canvas, sheet)
        canvas.showPage()
        canvas.save()
    return file.getvalue()


def _begin(canvas: Canvas, sheet: Sheet, paper_pt: Point, title: str) -> None:
    """Draw the frame, and leave the origin at its top left. A wide one lies sideways."""
    frame, (width, height) = sheet.frame, sheet.frame.size_mm
    canvas.translate(paper_pt[0] / 2, paper_pt[1] / 2)
    canvas.rotate(90 * frame.wide)
    canvas.translate(-width / 2 * mm, height / 2 * mm)
    for number, corner in frame.markers_mm.items():
        _draw_cells(canvas, marker_cells(number), corner, MARKER_MM)
    for corner in frame.codes_mm:
        _draw_cells(canvas, code_cells(sheet.code), corner, CODE_MM)
    lines = [" · ".join(filter(None, ["MCI Desk", tag_of(sheet.visit_uid), title]))]
    if not sheet.visit_uid and sheet.task != COVER:
        lines.insert(0, f"{tr('Name or number')}: {_BLANK * 3}")
    for place, line in enumerate(reversed(lines)):
        y_mm = height - 1 - 7 * place
        draw_line(canvas, _BESIDE_CODE_MM * mm, -y_mm * mm, printable(line), SMALL)


def _draw_cells(canvas: Canvas, cells: Pixels, corner_mm: Point, side_mm: float) -> None:
    """As one shape, or a viewer would leave hairlines between the cells."""
    step, path = side_mm / len(cells) * mm, canvas.beginPath()
    for down, across in np.argwhere(cells == 0).tolist():
        path.rect(corner_mm[0] * mm + across * step, -corner_mm[1] * mm - down * step, step, -step)
    canvas.setFillGray(0)
    canvas.drawPath(path, stroke=0, fill=1)


def _write(canvas: Canvas, text: Text, left_mm: float, top_mm: float, width_mm: float) -> float:
    """Returns where it ends."""
    height = text.wrap(width_mm * mm, 0)[1]
    text.drawOn(canvas, left_mm * mm, -top_mm * mm - height)
    return top_mm + height / mm


def _instruct(canvas: Canvas, sheet: Sheet, words: str) -> None:
    width_mm = sheet.frame.size_mm[0] - _INSET_MM - _BESIDE_CODE_MM
    for size in _INSTRUCTION_SIZES:
        leading = 1.4 * size
        text = Text(words, Style(size, leading), most_lines=int(CODE_MM * mm / leading))
        text.wrap(width_mm * mm, 0)
        if not text.is_cut:
            break
    _write(canvas, text, _INSET_MM, 0, width_mm)


def _draw_stimulus(canvas: Canvas, sheet: Sheet) -> None:
    if sheet.stimulus is None:
        return
    canvas.setLineWidth(_LINE_MM * mm)
    canvas.setLineCap(1)
    canvas.setLineJoin(1)
    for first, *rest in sheet.stimulus.lines_mm:
        path = canvas.beginPath()
        path.moveTo(first[0] * mm, -first[1] * mm)
        for x, y in rest or [first]:
            path.lineTo(x * mm, -y * mm)
        canvas.drawPath(path)

    def centred(words: str, x_mm: float, y_mm: float, size_mm: float) -> None:
        style = Style(size_mm * mm, 0, colour=_BLACK).centred()
        draw_line(canvas, x_mm * mm, -(y_mm + 0.36 * size_mm) * mm, printable(words), style)

    targets = sheet.stimulus.targets
    for target in targets:
        x, y = target.centre_mm
        canvas.circle(x * mm, -y * mm, target.radius_mm * mm)
        centred(target.label, x, y, 1.05 * target.radius_mm)
    for target, word in zip(targets[:1] + targets[-1:], sheet.ends, strict=True):
        x, y = target.centre_mm
        centred(word, x, y - 1.55 * target.radius_mm, 0.7 * target.radius_mm)


def _cover_pages(cover: Sheet, tasks: Sequence[str], word_list: str) -> Iterator[list[list[Text]]]:
    advice = tr(
        "Print on one side. Keep this page from the patient, and hand over one sheet at a time. "
        "Write nothing on the sheets. Scan or photograph them with all four corners in view."
    )
    blocks, number = [[Text(advice, BODY)]], 0
    for task in (TASKS[each] for each in tasks):
        number += task.drawn
        blocks.append(list(_script(task, number, cover.language, word_list)))
    page: list[list[Text]] = []
    width_mm, room_mm, used_mm = cover.frame.size_mm[0], cover.frame.page_mm[1], 0.0
    for block in blocks:
        height_mm = sum(text.wrap(width_mm * mm, 0)[1] / mm + 0.5 for text in block)
        if page and used_mm + height_mm > room_mm:
            yield page
            page, used_mm = [], 0.0
        page.append(block)
        used_mm += height_mm + _BLOCK_GAP_MM
    yield page


def _script(task: Task, number: int, language: str, word_list: str) -> Iterator[Text]:
    """What to say, and room for what no drawing shows."""
    words, title = instructions(language), tr(task.title)
    sheet = tr("Sheet {number}", number=number)
    yield Text(f"{sheet}: {title}" if task.drawn else title, HEADING)
    yield Text(f"“{words.of(task.id).say}”", LEAD)
    yield Text(words.of(task.id).procedure, SMALL)
    if not task.drawn:
        form = word_list or next(iter(words.word_lists))
        ticks = (
            f"[   ] {each.word}" + (f" ({each.cue})" if task.scored else "")
            for each in words.word_lists[form]
        )
        yield Text("\n".join(ticks) if task.scored else f"{form}:   {'     '.join(ticks)}", LEAD)
    blanks = [tr(item.label) for item in task.rubric if not (item.choices and task.drawn)]
    blanks += [tr("Minutes since the copy")] if task.recall_of and task.drawn else []
    if blanks:
        yield Text("    ".join(f"{name}: {_BLANK}" for name in blanks), _FORM)
