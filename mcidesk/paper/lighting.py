"""How much darker than its paper each pixel is, whatever the light, the paper and the pen."""

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.paper.pictures import Pixels

_PAPER_SIDE_PX = 400
_WIDEST_MARK = 0.075
"""Of the picture's longer side. Anything dark and wider is shadow or table, not ink."""
_WIDEST_LINE = 0.018
_SHADOW = 16
_LEAST_SHADOW = 0.003
"""A shadow is this much darker, of 255, over at least this share of the picture."""
_SOFT = 0.45
"""Its edge gains less than this share of its depth in three pixels. A broad line's gains all."""
_BLOT = 190
"""Of 255. A shadow leaves some light; what is deeper than this is a blot of ink."""
_RED = 0.22
"""How much more of green than of red a red pen absorbs, as a share of the paper's light."""
_MOST_MARKING = 0.25
"""An examiner's marks are at most this share of the ink; more, and the drawing itself is red."""


def shrunk(pixels: Pixels, side_px: int) -> Pixels:
    """Averaged down until the longer side is at most `side_px`."""
    height, width = pixels.shape[:2]
    scale = side_px / max(height, width)
    if scale >= 1:
        return pixels
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def grey_of(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def quantiles(grey: Pixels, *shares: float, where: Pixels | None = None) -> NDArray[np.intp]:
    counts = cv2.calcHist([grey], [0], where, [256], [0, 256]).ravel().cumsum()
    return np.searchsorted(counts, np.multiply(shares, counts[-1]))


def square(side_px: float) -> Pixels:
    """A kernel of about that size, with a middle pixel."""
    return np.ones((int(side_px) | 1,) * 2, np.uint8)


def dark_on_light(pixels: Pixels) -> Pixels:
    """The picture, or its negative if the thin marks are lighter than what surrounds them."""
    if np.median(pixels[::8, ::8]) > 160:
        return pixels
    small = shrunk(grey_of(pixels), _PAPER_SIDE_PX)
    around = cv2.medianBlur(small, 21)
    lighter, darker = cv2.norm(cv2.subtract(small, around)), cv2.norm(cv2.subtract(around, small))
    return ~grey_of(pixels) if lighter > 1.5 * darker else pixels


def paper_of(pixels: Pixels) -> Pixels:
    """A small copy of the picture as it would be with nothing drawn on it."""
    small = overview(pixels)
    outwards = without_marks(small, _WIDEST_MARK)
    # A line that runs along the edge of a close crop is a mark all the same.
    inwards = cv2.morphologyEx(small, cv2.MORPH_CLOSE, square(_WIDEST_MARK * max(small.shape[:2])))
    paper = np.where(outwards < inwards >> 1, inwards, outwards)
    return cv2.blur(_with_narrow_shadows(small, paper), (3, 3))


def _with_narrow_shadows(small: Pixels, paper: Pixels) -> Pixels:
    """A pen's or a finger's shadow is no wider than a mark may be, but its edges are soft."""
    line = square(_WIDEST_LINE * max(small.shape[:2]) + 2)
    shaded = cv2.compare(cv2.erode(grey_of(darkness_of(small, paper)), line), _SHADOW, cv2.CMP_GT)
    if cv2.countNonZero(shaded) < _LEAST_SHADOW * shaded.size:
        return paper
    shaded = cv2.dilate(shaded, line)
    depth = quantiles(grey_of(cv2.subtract(paper, small)), 0.9, where=shaded)[0]
    steps = cv2.morphologyEx(grey_of(small), cv2.MORPH_GRADIENT, square(3))
    soft = quantiles(steps, 0.75, where=shaded)[0] < _SOFT * depth
    return without_marks(small, _WIDEST_LINE) if soft and depth < _BLOT else paper


def overview(pixels: Pixels) -> Pixels:
    """Small, and without the noise whose peaks would be taken for the paper."""
    return cv2.medianBlur(shrunk(pixels, _PAPER_SIDE_PX), 3)


def without_marks(small: Pixels, widest_mark: float) -> Pixels:
    """The picture is continued outwards, so that light fading towards an edge is not a mark."""
    rim = max(3, int(widest_mark * max(small.shape[:2])))
    padded = cv2.copyMakeBorder(small, rim, rim, rim, rim, cv2.BORDER_REPLICATE)
    return cv2.morphologyEx(padded, cv2.MORPH_CLOSE, square(rim))[rim:-rim, rim:-rim]


def darkness_of(pixels: Pixels, paper: Pixels) -> Pixels:
    """0 where a pixel is as light as its paper, and 255 where it is black."""
    paper = cv2.resize(paper, pixels.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    return cv2.divide(cv2.subtract(paper, pixels), paper, scale=255)


def examiners_marks(pixels: Pixels, ink: Pixels) -> Pixels | None:
    """Where a little red lies on a drawing in one other colour. `ink` masks all the marks."""
    if pixels.ndim == 2:
        return None
    red, green, blue = cv2.split(pixels)
    if cv2.norm(red, green, cv2.NORM_INF) < 16:
        return None
    red, green, blue = cv2.split(darkness_of(pixels, paper_of(pixels)))
    marks = (cv2.subtract(cv2.min(green, blue), red) > 255 * _RED).view(np.uint8) * 255
    if not marks.any():
        return None
    marks = cv2.dilate(marks, square(max(3, max(marks.shape) / 200)))
    rest = (ink > 0) & (marks == 0)
    if rest.sum() < (1 - _MOST_MARKING) * np.count_nonzero(ink):
        return None
    # Some examiners hand over one coloured pencil after another, to record the order.
    colours = np.column_stack([red[rest], green[rest], blue[rest]]).astype(np.float32)
    hues = colours / (colours.max(axis=1, keepdims=True) + 1)
    unusual = np.abs(hues - np.median(hues, axis=0)).max(axis=1) > 0.35
    return None if unusual.mean() > 0.15 else marks
