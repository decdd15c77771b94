"""Made-up forms, typeset as PDFs in real type, that differ in page, layout, frames and clutter.

The page finder was tuned on DEVELOPMENT and on tests/support/forms.py, and never on HELD_OUT.
"""

import io
from itertools import pairwise

import numpy as np
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from mcidesk.paper.lighting import grey_of
from mcidesk.paper.pictures import render_pdf
from mcidesk.tasks.artwork import shipped
from tests.support.forms import centres_on
from tests.support.printing import PX_PER_MM, drawn_on, fitted

PROSE = "Read each item aloud, allow enough time, and note any help that was given with it."


class _Form:
    """Places are in millimetres from the top left."""

    def __init__(self, size_mm, font, inks, rng):
        self.file, self.size_mm, self.font, self.inks, self.rng = (
            io.BytesIO(),
            size_mm,
            font,
            inks,
            rng,
        )
        self.canvas = Canvas(self.file, np.multiply(size_mm, mm).tolist())
        self.canvas.translate(0, size_mm[1] * mm)
        self.canvas.setLineWidth(rng.uniform(0.5, 1.2))
        self.lines = []

    def write(self, text, x, y, size=9):
        self.canvas.setFont(self.font, size)
        self.canvas.drawString(x * mm, -y * mm, text)

    def line(self, *points):
        for (x, y), (x2, y2) in pairwise(points):
            self.canvas.line(x * mm, -y * mm, x2 * mm, -y2 * mm)

    def box(self, x, y, width, height, radius=0):
        self.canvas.roundRect(x * mm, -(y + height) * mm, width * mm, height * mm, radius * mm)

    def model(self, x, y, side):
        for line in shipped("cube").lines_mm:
            self.line(*(np.add(np.multiply(line, side / 61), (x, y))))

    def draw(self, task, x, y, room):
        """Somewhere in a square, and a trail over its printed targets."""
        side = room * self.rng.uniform(0.95 if task == "trail" else 0.7, 1)
        own = fitted(self.inks[task], np.add((x, y), self.rng.uniform(0, room - side, 2)), side)
        self.lines += own
        if task == "trail":
            centres, radius = centres_on(own), 0.062 * side
            for target, (cx, cy) in zip(shipped("trail").targets, centres, strict=True):
                self.canvas.circle(cx * mm, -cy * mm, radius * mm)
                self.write(target.label, cx - 0.3 * radius, cy + 0.35 * radius, 2.8 * radius)
            for word, (cx, cy) in zip(("First", "Last"), centres[[0, -1]], strict=True):
                self.write(word, cx - 3, cy + radius + 3.5, 7)

    def page(self):
        self.canvas.save()
        page = grey_of(render_pdf(self.file.getvalue(), 0, round(max(self.size_mm) * PX_PER_MM)))
        return drawn_on(page, self.lines, self.rng.uniform(30, 90), 0.4)


def _table(inks, rng):
    """Three narrow cells at the head of a ruled table of other items."""
    form = _Form((210, 297), "Helvetica", inks, rng)
    form.write("BRIEF COGNITIVE EXAMINATION", 10, 16, 15)
    form.box(8, 22, 194, 262)
    for x in (82, 138):
        form.line((x, 22), (x, 118))
    for y in range(118, 280, 18):
        form.line((8, y), (202, y))
        form.write(PROSE, 11, y + 7)
        form.write("___ / 2", 184, y + 12)
        form.box(165, y + 5, 5, 5)
    for text, x in (
        ("Join in order", 11),
        ("Copy the cube", 85),
        ("Draw a clock (ten past eleven)", 141),
    ):
        form.write(text, x, 28)
        form.write("[    ]", x + 40, 114)
    form.model(97, 33, 24)
    form.draw("trail", 17, 42, 56)
    form.draw("cube", 88, 63, 44)
    form.draw("clock", 143, 40, 54)
    return form.page()


def _panels(inks, rng):
    """Letter paper, with rounded panels one under another and a shaded title."""
    form = _Form((215.9, 279.4), "Times-Roman", inks, rng)
    form.canvas.setFillGray(0.85)
    form.canvas.rect(15 * mm, -22 * mm, 186 * mm, 11 * mm, stroke=0, fill=1)
    form.canvas.setFillGray(0)
    form.write("Department of Geriatric Medicine: drawing tasks", 18, 18.5, 14)
    for place, task in enumerate(rng.permutation(["clock", "cube", "trail"]).tolist()):
        top = 26 + 82 * place
        form.box(15, top, 186, 78, radius=4)
        for row in range(3):
            form.write(PROSE[row * 26 :][:26], 20, top + 9 + 5 * row, 10)
        form.write("Score: . . . . . . . .", 20, top + 72, 10)
        if task == "cube":
            form.model(35, top + 28, 34)
        form.draw(task, 105, top + 8, 62)
    return form.page()


def _open(inks, rng):
    """Sideways and typewritten, with no frames, and dashed lines between the tests."""
    form = _Form((297, 210), "Courier", inks, rng)
    form.write("Patient no.:                Examiner:                Ward:", 15, 15, 11)
    form.line((15, 19), (282, 19))
    for number, x in enumerate((15, 108, 200), 1):
        form.write(f"{number}. {PROSE[:34]}", x, 29)
        form.write(PROSE[34:70], x, 34)
    form.model(128, 44, 40)
    form.draw("clock", 16, 60, 80)
    form.draw("cube", 116, 102, 66)
    form.draw("trail", 207, 60, 72)
    for y in (190, 195, 200):
        form.write(PROSE, 15, y)
    form.canvas.setDash(4, 3)
    for x in (103, 195):
        form.line((x, 24), (x, 182))
    return form.page()


def _quarters(inks, rng):
    """Sideways Letter in a double border, quartered, with a crest and a grid for the scores."""
    form = _Form((279.4, 215.9), "Helvetica-Bold", inks, rng)
    form.box(9, 9, 261, 198)
    form.box(10.5, 10.5, 258, 195)
    form.canvas.circle(20 * mm, -19 * mm, 5 * mm)
    form.write("H", 18.2, 20.8, 14)
    form.write("Day Hospital: visuospatial record", 30, 21, 13)
    for ends in (((10.5, 27), (268.5, 27)), ((10.5, 116), (268.5, 116)), ((150, 27), (150, 205.5))):
        form.line(*ends)
    for text, x, y in (
        ("A. Copy this figure beside it", 14, 33),
        ("B. Clock face", 154, 33),
        ("C. Number, letter, number", 14, 122),
        ("D. Office use", 154, 122),
    ):
        form.write(text, x, y, 10)
    form.model(22, 55, 36)
    form.draw("cube", 78, 44, 62)
    form.draw("clock", 174, 38, 72)
    form.draw("trail", 48, 129, 64)
    for row in range(6):
        form.line((160, 130 + 13 * row), (258, 130 + 13 * row))
    for x in (160, 210, 234, 258):
        form.line((x, 130), (x, 195))
    for row, item in enumerate(("Cube", "Contour", "Numbers", "Hands", "Trail")):
        form.write(item, 163, 138 + 13 * row)
    return form.page()


def _staggered(inks, rng):
    """Italic paragraphs on alternate sides, corner brackets for frames, and a bar code."""
    form = _Form((210, 297), "Times-Italic", inks, rng)
    form.write("Home visit: pencil and paper items", 16, 19, 16)
    form.line((16, 21), (98, 21))
    for x in np.arange(150, 192, 1.4):
        form.canvas.rect(x * mm, -21 * mm, rng.uniform(0.25, 0.9) * mm, 9 * mm, stroke=0, fill=1)
    for place, task in enumerate(("trail", "cube", "clock")):
        top, (words, left) = 29 + 83 * place, ((18, 110), (122, 18))[place % 2]
        for row in range(5):
            form.write((PROSE + " " + PROSE)[row * 24 :][:42], words, top + 6 + 4.5 * row, 10)
        form.write("Correct  O     Incorrect  O     Refused  O", words, top + 75, 10)
        for x, dx in ((left, 8), (left + 82, -8)):
            for y, dy in ((top, 8), (top + 78, -8)):
                form.line((x + dx, y), (x, y), (x, y + dy))
        if task == "cube":
            form.model(words + 12, top + 33, 30)
        form.draw(task, left + 9, top + 6, 64)
    form.write("Signed ______________________     Page 1 of 1", 18, 285)
    return form.page()


DEVELOPMENT = _table, _panels, _open
HELD_OUT = _quarters, _staggered
