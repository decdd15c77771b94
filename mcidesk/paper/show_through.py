"""The other side of a sheet, showing through.

Darkness alone cannot tell it, for a light pencil is fainter still. But one pencil's faint lines are
as sharp as its firm ones, while paper blurs what lies behind it; and print is far denser.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.ink.strokes import Floats
from mcidesk.paper.lighting import quantiles, shrunk, square
from mcidesk.paper.pictures import Pixels

_SIDES_PX = (300, 1200)
"""A smaller picture is too coarse to show a blur, and a larger one is reduced to this."""
_FAINTEST, _DARKEST = 5, 36
"""Of 255: the darkness of a line that shows through."""
_LEAST_SHARE = 0.12
"""Of all that looks like a line, each side must have this much."""
_FAINTER = 1.5
_BLURRIER = 0.08
_FAR_FAINTER = 4
_PRINT = 18
"""More faint pixels than this for each along the picture's side is more than a drawing has."""


def without_show_through(darkness: Pixels) -> Pixels:
    """Unchanged, unless the marks fall into a firm kind and a faint one that is not pencil."""
    if max(darkness.shape) < _SIDES_PX[0]:
        return darkness
    small = shrunk(darkness, _SIDES_PX[1])
    paper = float(quantiles(small, 0.5)[0])
    marks = small.astype(np.float32) - paper
    fine, smooth, coarse = (cv2.GaussianBlur(marks, (0, 0), sigma) for sigma in (0.8, 1.5, 3))
    middles = (smooth >= 0.85 * cv2.dilate(smooth, square(7))) & (smooth > _FAINTEST)
    if not middles.any():
        return darkness
    shade, peak = smooth[middles], fine[middles].clip(1)
    blur = _along_lines(coarse, middles) / _along_lines(fine, middles).clip(1)
    faint = _fainter_half(shade)
    if not _is_another_side(shade, blur, faint, max(small.shape)):
        return darkness
    firm_blur, faint_blur = np.median(blur[~faint]), np.median(blur[faint])
    sharp = (blur < (firm_blur + faint_blur) / 2) & (faint_blur - firm_blur > _BLURRIER)
    ceiling = 1.15 * float(np.quantile(peak[faint & ~sharp], 0.8)) + 2
    drawn = np.zeros_like(small)
    drawn[middles] = 255 * ((peak > ceiling) | sharp)
    drawn = cv2.resize(cv2.dilate(drawn, square(5)), darkness.shape[::-1])
    return cv2.max(darkness & cv2.compare(drawn, 127, cv2.CMP_GT), cv2.subtract(darkness, ceiling))


def _along_lines(image: Floats, middles: NDArray[np.bool_]) -> Floats:
    """For each pixel in the middle of a line, the sum over such pixels near it."""
    return cv2.boxFilter(image * middles, -1, (9, 9), normalize=False)[middles]


def _fainter_half(shade: Floats) -> NDArray[np.bool_]:
    levels = (np.log2(shade) * 31).astype(np.uint8)
    return levels <= cv2.threshold(levels[None], 0, 255, cv2.THRESH_OTSU)[0]


def _is_another_side(shade: Floats, blur: Floats, faint: NDArray[np.bool_], side_px: int) -> bool:
    if not _LEAST_SHARE < faint.mean() < 1 - _LEAST_SHARE / 4:
        return False
    usual, firm = np.median(shade[faint]), np.median(shade[~faint])
    if usual > _DARKEST or firm < _FAINTER * usual:
        return False
    blurrier = np.median(blur[faint]) - np.median(blur[~faint]) > _BLURRIER
    return bool(blurrier or (firm > _FAR_FAINTER * usual and faint.sum() > _PRINT * side_px))
