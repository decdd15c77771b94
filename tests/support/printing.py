"""Simulated paper: pages printed, drawn on in ballpoint, and then scanned or photographed."""

import io

import cv2
import numpy as np
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from mcidesk.paper.lighting import grey_of
from mcidesk.paper.pictures import render_pdf
from mcidesk.reports.pdf.sheets import render_sheets
from mcidesk.tasks.sheets import Sheet
from tests.support import paper

PX_PER_MM = 300 / 25.4
PAPER_MM = {"A4": (210, 297), "Letter": (215.9, 279.4)}


def printed(pdf, index, size="A4"):
    return grey_of(render_pdf(pdf, index, round(PAPER_MM[size][1] * PX_PER_MM)))


def drawn_on(page, lines_mm, shade=50, pen_mm=0.45):
    lines = [np.rint(16 * PX_PER_MM * np.asarray(line)).astype(np.int32) for line in lines_mm]
    width = round(pen_mm * PX_PER_MM) - 1
    pen = cv2.polylines(np.full_like(page, 255), lines, False, shade, width, cv2.LINE_AA, 4)
    return cv2.multiply(page, pen, scale=1 / 255)


def fitted(ink, corner_mm, side_mm):
    """The ink's lines, in their own proportions, in a square."""
    low, high = np.reshape(ink.box_mm, (2, 2))
    return [(s.xy_mm - low) * side_mm / (high - low).max() + corner_mm for s in ink.strokes]


def filled_in(task, lines_mm, visit_uid="", size="A4", language="en", **pen):
    """One of our sheets at 300 dpi, with lines in the millimetres of its drawing area."""
    frame = Sheet(task, language).frame
    page = printed(render_sheets([task], language, size, visit_uid=visit_uid), 1, size)
    page = np.ascontiguousarray(np.rot90(page, -frame.wide))
    corner_mm = (np.divide(page.shape[::-1], PX_PER_MM) - frame.size_mm) / 2 + frame.page_corner_mm
    return drawn_on(page, [np.add(line, corner_mm) for line in lines_mm], **pen)


def on_sheet(task, ink, rng):
    """Where a person would have put that drawing."""
    if task == "trail":
        centres = np.array([each.centre_mm for each in Sheet(task, "en").stimulus.targets])
        low, high = np.reshape(ink.box_mm, (2, 2))
        scale = np.ptp(centres, axis=0) / (high - low)
        return [(s.xy_mm - low) * scale + centres.min(axis=0) for s in ink.strokes]
    if task == "cube":
        return fitted(ink, rng.uniform((30, 105), (90, 120)), rng.uniform(50, 85))
    return fitted(ink, rng.uniform(15, 45, 2), rng.uniform(70, 140))


def handled(page, rng):
    """Perhaps folded, and perhaps with print on its back."""
    if rng.random() < 0.4:
        page = paper.showing_through(page, paper.printed_page(), rng.uniform(0.04, 0.1), 4)
    if rng.random() < 0.4:
        height = len(page)
        from_fold = np.arange(height, dtype=np.float32) - height * rng.uniform(0.3, 0.7)
        light = 1 - 0.15 * np.exp(-((from_fold / 3) ** 2)) - 0.06 * (from_fold > 0)
        page = (page * light[:, None]).astype(np.uint8)
        # The paper rises towards the fold, which moves the print by up to a millimetre.
        rise = rng.uniform(0, PX_PER_MM) * (1 - abs(from_fold) / height * 2).clip(0)[:, None]
        across, down = np.meshgrid(*(np.arange(n, dtype=np.float32) for n in page.shape[::-1]))
        places = (np.float32(across + rise / 2), np.float32(down + rise))
        page = cv2.remap(page, *places, cv2.INTER_LINEAR, borderValue=255)
    return np.ascontiguousarray(page)


def scanned(page, rng, turns=0):
    """At 300 dpi, a little askew, and half the time with a feeder's streak."""
    page = np.ascontiguousarray(np.rot90(handled(page, rng), turns))
    size = page.shape[::-1]
    askew = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), rng.uniform(-1.5, 1.5), 1)
    page = cv2.warpAffine(page, askew, size, borderValue=255)
    if rng.random() < 0.5:
        page = paper.streaked(page, rng.uniform(0.05, 0.95))
    return _noisy(cv2.GaussianBlur(page, (0, 0), 0.8), rng, 0.96)


def photographed(page, rng, turns=0):
    """At 5 megapixels, on a table, at a slant, under the shadow of a hand."""
    page = np.ascontiguousarray(np.rot90(handled(page, rng), turns))
    page = cv2.resize(page, None, fx=2 / 3, fy=2 / 3, interpolation=cv2.INTER_AREA)
    size = np.array((1944, 2592) if page.shape[0] > page.shape[1] else (2592, 1944))
    corners = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)])
    seen = (0.1 + 0.8 * corners + rng.uniform(-0.06, 0.06, (4, 2))) * size
    slant = cv2.getPerspectiveTransform(np.float32(corners * page.shape[::-1]), np.float32(seen))
    photo = cv2.warpPerspective(page, slant, size.tolist(), borderValue=int(rng.uniform(50, 110)))
    light = cv2.resize(paper.shadowed(np.full((200, 200), 255, np.uint8)), size.tolist())
    photo = cv2.multiply(photo, cv2.flip(light, int(rng.integers(-1, 2))), scale=1 / 255)
    return _noisy(cv2.GaussianBlur(photo, (0, 0), 0.9), rng, 1)


def as_jpeg(picture):
    return paper.saved(picture, "JPEG", quality=80)


def as_pdf(pictures):
    """As a scanner saves a pile: a JPEG on each page."""
    file = io.BytesIO()
    canvas = Canvas(file)
    for picture in pictures:
        jpeg = picture if isinstance(picture, bytes) else as_jpeg(picture)
        size = np.multiply(Image.open(io.BytesIO(jpeg)).size, 72 / 300).tolist()
        canvas.setPageSize(size)
        canvas.drawImage(ImageReader(io.BytesIO(jpeg)), 0, 0, *size)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def _noisy(grey, rng, gain):
    grain = np.tile(rng.normal(0, 2.5, (512, 512)).astype(np.int16), (8, 8))
    return cv2.addWeighted(grey, gain, grain[: len(grey), : grey.shape[1]], 1, 0, dtype=cv2.CV_8U)
