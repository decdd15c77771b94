"""A sheet of paper in a photo: finding its corners, and viewing it square on."""

import cv2
import numpy as np

from mcidesk.ink.strokes import Floats
from mcidesk.paper.lighting import grey_of, overview, quantiles, square, without_marks
from mcidesk.paper.patches import Patches
from mcidesk.paper.pictures import Pixels

_SEARCHES = (
    *((share, cv2.CMP_GT, 0.12) for share in (0.15, 0.3, 0.5, 0.7, 0.85)),
    (0.75, cv2.CMP_LT, 0.4),
)
"""A threshold from darkest to lightest, the sheet's side of it, and its least share of the area."""
_LEAST_CONTRAST = 25
_TABLE = 0.62
"""A table is at most this share as light as the paper on it."""
_TRIM = 0.012
"""Of the sheet, on every side: paper is never quite flat, so some table shows along its edges."""


def find_sheet(pixels: Pixels) -> Floats | None:
    """The corners, clockwise from top left, of a sheet that is in full view on something else."""
    if np.mean(pixels[::16, ::16] > 245) > 0.7 and np.min(pixels[[0, -1]][:, [0, -1]]) > 245:
        return None
    paper = without_marks(overview(grey_of(pixels)), widest_mark=0.025)
    darkest, lightest = quantiles(paper, 0.02, 0.98)
    if lightest - darkest < _LEAST_CONTRAST:
        return None
    steps, slopes = (cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, square(n)) for n in (3, 11))
    edges = cv2.compare(steps, cv2.max(paper >> 4, slopes // 3), cv2.CMP_GT)
    # A shadow on the sheet may be as dark as the table, so no one threshold serves, or none does.
    masks = [
        (cv2.compare(paper, float(darkest + share * (lightest - darkest)), side), smallest)
        for share, side, smallest in _SEARCHES
    ]
    # Where a shadow's edge crosses the sheet's, the fainter of the two has a gap.
    masks += [(_enclosed(edges, gap_px), _SEARCHES[-1][2]) for gap_px in (3, 9)]
    shapes = (_quadrilateral(mask, smallest) for mask, smallest in masks)
    sheets = [corners for corners in shapes if corners is not None and _runs_along(corners, edges)]
    if not sheets:
        return None
    corners = next((each for each in sheets if _is_part(sheets[0], each)), sheets[0])
    return (corners + 0.5) * np.divide(pixels.shape[:2], paper.shape)[::-1]


def _is_part(lit: Floats, whole: Floats) -> bool:
    """A hard shadow cuts off a part that has two of the sheet's corners. A mat shares none."""
    lit_area, area = (cv2.contourArea(each.astype(np.float32)) for each in (lit, whole))
    apart = np.linalg.norm(lit[:, None] - whole, axis=2).min(axis=1)
    return bool(lit_area < 0.9 * area and (apart < 0.03 * area**0.5).sum() >= 2)


def _enclosed(edges: Pixels, gap_px: int) -> Pixels:
    patches = Patches(~cv2.dilate(edges, square(gap_px)))
    return cv2.dilate(patches.mask(~patches.at_rim.any(axis=1)), square(gap_px + 2))


def _runs_along(corners: Floats, edges: Pixels) -> bool:
    """The lit part of a sheet may have four corners too, but one of its sides is soft."""
    sides = np.linspace(corners, np.roll(corners, -1, axis=0), 20)
    x, y = np.rint(sides).astype(int).clip(0, np.subtract(edges.shape[::-1], 1)).T
    return bool(((cv2.dilate(edges, square(13))[y, x] > 0).mean(axis=1) > 0.5).all())


def _quadrilateral(mask: Pixels, smallest: float) -> Floats | None:
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not outlines:
        return None
    outline = max(outlines, key=cv2.contourArea)
    area, hull = cv2.contourArea(outline), cv2.convexHull(outline)
    on_rim = ((outline == 0) | (outline + 1 == mask.shape[::-1])).any(axis=2)
    if area < smallest * mask.size or on_rim.mean() > 0.15 or len(hull) < 4:
        return None
    corners = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2)
    # A square drawn in chalk has the outline of a sheet, but is hollow.
    if len(corners) != 4 or min(area, cv2.countNonZero(mask)) < 0.95 * cv2.contourArea(corners):
        return None
    return clockwise(corners)


def table_in(paper: Pixels) -> Pixels | None:
    """A mask of what shows beside a sheet that is only partly in view: far darker, with a sharp
    edge that a shadow does not have, and reaching the picture's rim."""
    darkest, light = quantiles(paper, 0.002, 0.7)
    if darkest > _TABLE * light:
        return None
    steps = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, square(5))
    dark = Patches(cv2.compare(paper, _TABLE * light, cv2.CMP_LT))
    beside = dark.at_rim.any(axis=1) & (dark.peak(steps) > 0.3 * light)
    return cv2.dilate(dark.mask(beside), square(7)) if beside.any() else None


def clockwise(corners: Floats) -> Floats:
    """Four corners in the order top left, top right, bottom right, bottom left."""
    across, down = (corners - corners.mean(axis=0)).T
    corners = corners[np.argsort(np.arctan2(down, across))]
    sides = np.roll(corners, -1, axis=0) - corners
    return np.roll(corners, -np.argmax(sides[:, 0] / (np.hypot(*sides.T) + 1e-9)), axis=0)


def inside(corners: Floats) -> Floats:
    """A sheet's corners, moved in far enough to leave its edges out."""
    return corners + 2 * _TRIM * (corners.mean(axis=0) - corners)


def to_upright(corners: Floats) -> tuple[Floats, tuple[int, int]]:
    """The transform that makes the corners those of an upright rectangle, and that one's size."""
    top, right, bottom, left = np.hypot(*(np.roll(corners, -1, axis=0) - corners).T)
    width, height = max(1, round((top + bottom) / 2)), max(1, round((left + right) / 2))
    upright = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    return cv2.getPerspectiveTransform(corners.astype(np.float32), upright), (width, height)


def square_on(pixels: Pixels, corners: Floats) -> Pixels:
    """The part within four corners as an upright rectangle, the first corner at its top left."""
    return cv2.warpPerspective(
        pixels, *to_upright(corners), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
