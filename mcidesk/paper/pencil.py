"""Pencil lines, which are grainy and fade in and out, found by their shape and not their shade."""

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.paper.lighting import square
from mcidesk.paper.patches import Patches
from mcidesk.paper.pictures import Pixels

_FAINT = 0.09
_FIRM = 0.45
"""Shares of a usual line's strength: the least that continues a line, and that makes a dot."""


def pencil_lines(darkness: Pixels, surveyed: Pixels, unwanted: Pixels, line_px: float) -> Pixels:
    """A mask of the ridges in `darkness`. `surveyed` masks the lines that were plain to see."""
    scale_px = max(1.8, 0.6 * line_px)
    smooth = cv2.GaussianBlur(darkness.astype(np.float32), (0, 0), scale_px)
    ridges = _ridges(smooth)
    on_lines = surveyed > 0
    usual = np.quantile(ridges[on_lines], 0.7)
    grain = np.quantile(ridges[::3, ::3][~on_lines[::3, ::3]], 0.8)
    floor = max(_FAINT * usual, 3 * grain)
    # A crossing or a filled dot is no ridge, but is as dark as a line.
    solid = on_lines & (smooth > np.quantile(smooth[on_lines], 0.6))
    found = (_bridged(ridges, smooth, floor, scale_px) | solid) & (unwanted == 0)
    patches = Patches(found.view(np.uint8))
    peak = patches.peak(ridges)
    firm = peak > max(_FIRM * usual, 2.5 * floor)
    lines = (patches.length > np.where(firm, 8, 20) * scale_px) & (peak > 2 * floor)
    # Dots belong to the drawing only among its lines; beyond them they are the paper's specks.
    among = np.zeros_like(darkness)
    if lines.any():
        cv2.fillConvexPoly(among, cv2.convexHull(cv2.findNonZero(patches.mask(lines))), 1)
    dots = firm & (patches.area > 5 * scale_px**2) & (patches.peak(among) > 0)
    return _without_pinholes(patches.mask(lines | dots), 3 * scale_px**2)


def _bridged(ridges: NDArray, smooth: NDArray, floor: float, scale_px: float) -> NDArray[np.bool_]:
    """The ridges, and the gaps where the pencil skipped: those with ridge ahead and behind."""
    found = ridges > floor
    reach = round(3 * scale_px)
    rows, columns = np.nonzero(cv2.dilate(found.view(np.uint8), square(reach + 1)) > found)
    dx, dy = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    cosine, sine = (
        cv2.blur(part, (3 * reach | 1,) * 2)[rows, columns]
        for part in (dx * dx - dy * dy, 2 * dx * dy)
    )
    across = np.arctan2(sine, cosine) / 2
    steps = np.r_[-reach:0, 1 : reach + 1][:, None]
    padded = np.pad(found, reach)
    beside = padded[
        reach + rows + np.rint(steps * np.cos(across)).astype(int),
        reach + columns - np.rint(steps * np.sin(across)).astype(int),
    ]
    found[rows, columns] = beside[:reach].any(axis=0) & beside[reach:].any(axis=0)
    return found


def _ridges(smooth: NDArray) -> NDArray:
    """How sharply darkness falls away to both sides: the Hessian's lower eigenvalue, negated."""
    xx, yy, xy = (cv2.Sobel(smooth, -1, *order) for order in ((2, 0), (0, 2), (1, 1)))
    spread, total = cv2.magnitude(xx - yy, 2 * xy), xx + yy
    # On a line's flank the other eigenvalue is positive, and grain there would pass for whiskers.
    return spread - total - np.maximum(spread + total, 0)


def _without_pinholes(mask: Pixels, largest_area_px: float) -> Pixels:
    """Thinning would turn each into a little loop."""
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [
        outline
        for number, outline in enumerate(outlines)
        if family[0, number, 3] >= 0 and cv2.contourArea(outline) < 2 * largest_area_px
    ]
    return cv2.drawContours(mask, holes, -1, 255, cv2.FILLED)
