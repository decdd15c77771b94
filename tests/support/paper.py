"""One clean picture of a drawing, saved again in the ways that people really save them."""

import io

import cv2
import numpy as np
from PIL import Image

from mcidesk.ink.canonical import canonical
from mcidesk.ink.strokes import Ink, Stroke

TRAIL_PX = np.column_stack(
    [(78, 182, 238, 162, 233, 78, 147, 32, 18, 88), (120, 21, 97, 96, 193, 236, 174, 177, 75, 18)]
).astype(float)


def picture_of(ink):
    """Black on white, 256 pixels square, as in the public three-drawing set."""
    return canonical(ink).picture


def house():
    """A drawing with no symmetry, so that a turned or mirrored reading shows."""
    turn = np.linspace(0, 2 * np.pi, 60)
    lines = [
        [(10, 40), (10, 100), (90, 100), (90, 40), (10, 40), (35, 5), (90, 40)],
        [(20, 100), (20, 65), (40, 65), (40, 100)],
        np.column_stack([67 + 11 * np.cos(turn), 62 + 11 * np.sin(turn)]),
    ]
    return Ink(tuple(Stroke(np.array(line, float)) for line in lines), (100, 110))


def trail():
    return Ink((Stroke(TRAIL_PX),), (256, 256))


def mismatch(one, other, tolerance_px=3):
    """The share of ink, as the model sees it, that is not near the other drawing's ink."""
    a, b = (canonical(ink).image > 0.5 for ink in (one, other))
    far_a, far_b = (cv2.distanceTransform((~m).view(np.uint8), cv2.DIST_L2, 3) for m in (a, b))
    return max((far_a[b] > tolerance_px).mean(), (far_b[a] > tolerance_px).mean())


def saved(picture, kind="PNG", mode=None, **options):
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    file = io.BytesIO()
    (image.convert(mode) if mode else image).save(file, kind, **options)
    return file.getvalue()


def enlarged(grey, times):
    how = cv2.INTER_CUBIC if times > 1 else cv2.INTER_AREA
    return cv2.resize(grey, None, fx=times, fy=times, interpolation=how)


def repenned(grey, more_px):
    """With lines wider or narrower by that many pixels."""
    side = round(4 * abs(more_px)) + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
    return enlarged((cv2.erode if more_px > 0 else cv2.dilate)(enlarged(grey, 4), disc), 0.25)


def coloured(grey, ink, paper=(255, 255, 255)):
    light = grey[..., None] / np.float32(255)
    return (light * paper + (1 - light) * ink).astype(np.uint8)


def on_page(grey, size_px=(1240, 1754), corner_px=(150, 900)):
    page = np.full(size_px[::-1], 255, np.uint8)
    left, top = corner_px
    page[top : top + grey.shape[0], left : left + grey.shape[1]] = grey
    return page


def noisy(picture, sigma=4):
    noise = np.random.default_rng(0).standard_normal(picture.shape[:2], np.float32) * sigma
    return np.clip((picture.T + noise.T).T, 0, 255).astype(np.uint8)


def shadowed(picture):
    """Lit from one side, with the soft-edged shadow of a hand across it."""
    down, across = np.meshgrid(*(np.linspace(0, 1, n) for n in picture.shape[:2]), indexing="ij")
    light = (0.95 - 0.3 * across) * (0.8 - 0.2 * np.tanh(25 * (down + 0.4 * across - 0.8)))
    return (picture.T * light.T).T.astype(np.uint8)


def in_pencil(grey):
    grey = enlarged(repenned(grey, -1), 3)
    grain = cv2.GaussianBlur(np.random.default_rng(0).standard_normal(grey.shape), (0, 0), 1)
    pressure = 0.25 + 0.08 * np.sin(np.arange(grey.shape[1]) / 60) + 0.2 * grain
    return noisy(250 - (255 - grey) * pressure.clip(0), 2)


def photographed(grey):
    """The sheet on a table, seen at a slant, in uneven light."""
    sheet = coloured(
        on_page(enlarged(grey, 2), (700, 900), (90, 200)), (30, 30, 45), (238, 232, 220)
    )
    flat = np.float32([(0, 0), (700, 0), (700, 900), (0, 900)])
    seen = np.float32([(260, 110), (880, 160), (1010, 1090), (120, 1020)])
    photo = cv2.warpPerspective(
        sheet, cv2.getPerspectiveTransform(flat, seen), (1100, 1200), borderValue=(95, 62, 40)
    )
    return noisy(shadowed(photo), 3)


def with_targets(grey, radius_px=11):
    """Three times the size, with a margin, and a numbered ring printed at each centre."""
    page = np.pad(enlarged(grey, 3), 30, constant_values=255)
    for name, centre in zip("1A2B3C4D5E", TRAIL_PX, strict=True):
        x, y = (np.array(centre) * 3 + 31).astype(int).tolist()
        cv2.circle(page, (x, y), 3 * radius_px, 0, 3, cv2.LINE_AA)
        cv2.putText(page, name, (x - 10, y + 11), cv2.FONT_HERSHEY_SIMPLEX, 1, 0, 2, cv2.LINE_AA)
    return page


def streaked(page, share=0.45, width_px=3, shade=25, tilt=0.0):
    """With a sheet feeder's streak, that share of the way across."""
    height, width = page.shape[:2]
    ends = np.rint(16 * (share * width + tilt * height * np.array([-0.5, 0.5]))).astype(int)
    corners = [(ends[0], 0), (ends[1], 16 * height)]
    corners += [(x + 16 * (width_px - 1), y) for x, y in reversed(corners)]
    clear = cv2.fillConvexPoly(np.full_like(page, 255), np.array(corners), shade, cv2.LINE_AA, 4)
    return cv2.multiply(page, clear, scale=1 / 255)


def showing_through(page, other_side, share=0.1, blur_px=2.0):
    behind = cv2.resize(other_side, page.shape[::-1])[:, ::-1].astype(np.float32)
    behind = cv2.GaussianBlur(behind, (0, 0), blur_px) if blur_px else behind
    return (page * (1 - share * (1 - behind / 255))).astype(np.uint8)


def printed_page(size_px=(850, 1100)):
    page = np.full(size_px[::-1], 255, np.uint8)
    for y in range(80, size_px[1] - 100, 26):
        cv2.putText(page, "It was a page of plain print. " * 2, (70, y), 0, 0.7, 0, 1, cv2.LINE_AA)
    return page


def faxed(grey, **options):
    """At a fax's standard 204 × 98 dots to the inch."""
    squat = cv2.resize(enlarged(grey, 4), None, fx=1, fy=98 / 204, interpolation=cv2.INTER_AREA)
    return saved(squat > 127, "TIFF", compression="group3", dpi=(204, 98), **options)


def _transparent(grey):
    return saved(np.dstack([np.zeros((*grey.shape, 3), np.uint8), 255 - grey]))


def _turned_by_exif(grey):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(np.rot90(grey), "JPEG", quality=90, exif=exif)


def _with_mark(grey, *points):
    page = on_page(grey, (480, 480), (40, 40))
    return saved(cv2.polylines(page, [np.array(points)], False, 0, 2, cv2.LINE_AA))


WAYS = {
    "JPEG, quality 75": lambda grey: saved(grey, "JPEG", quality=75),
    "JPEG, quality 30": lambda grey: saved(grey, "JPEG", quality=30),
    "TIFF": lambda grey: saved(grey, "TIFF", compression="tiff_lzw"),
    "BMP": lambda grey: saved(grey, "BMP", "RGB"),
    "WebP": lambda grey: saved(grey, "WEBP"),
    "PDF": lambda grey: saved(grey, "PDF", quality=90),
    "Transparent": _transparent,
    "16-bit": lambda grey: saved(grey.astype(np.uint16) * 257),
    "CMYK JPEG": lambda grey: saved(grey, "JPEG", "CMYK", quality=90),
    "Palette of 16": lambda grey: saved(Image.fromarray(grey).quantize(16)),
    "Turned by EXIF": _turned_by_exif,
    "Binarised": lambda grey: saved(grey > 127),
    "Blue ink": lambda grey: saved(coloured(grey, (30, 60, 190))),
    "Faint, grainy pencil": lambda grey: saved(in_pencil(grey)),
    "Light on dark": lambda grey: saved(255 - grey),
    "Grey, noisy paper": lambda grey: saved(noisy(coloured(grey, (40,) * 3, (170,) * 3))),
    "Shadow": lambda grey: saved(noisy(shadowed(enlarged(grey, 2)), 2)),
    "Photo at a slant": lambda grey: saved(photographed(grey), "JPEG", quality=85),
    "Pen 1 px thinner": lambda grey: saved(repenned(grey, -1)),
    "Pen 1 px thicker": lambda grey: saved(repenned(grey, 1)),
    "Pen 2 px thicker": lambda grey: saved(repenned(grey, 2)),
    "Pen 3 px thicker": lambda grey: saved(repenned(grey, 3)),
    "Resolution × 0.75": lambda grey: saved(enlarged(grey, 0.75)),
    "Resolution × 4": lambda grey: saved(enlarged(grey, 4)),
    "AVIF": lambda grey: saved(grey, "AVIF", "RGB", speed=10),
    "Fax, 204 × 98 dpi": faxed,
    "A feeder's streak on A4": lambda grey: saved(streaked(on_page(enlarged(grey, 3)))),
    "Pencil, with the other side showing": lambda grey: saved(
        showing_through(in_pencil(grey), picture_of(house()))
    ),
    "Small, off centre on A4": lambda grey: saved(on_page(enlarged(grey, 1.5))),
    "A far dot": lambda grey: _with_mark(grey, (450, 440), (451, 441)),
    "A pen test in the corner": lambda grey: _with_mark(
        grey, (420, 450), (432, 425), (436, 452), (448, 428), (455, 450)
    ),
}
"""By name, a function from the clean picture to a file's bytes."""
