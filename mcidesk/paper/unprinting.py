"""Taking known printing off a straightened page, and keeping the ink that crosses it."""

from functools import cache
from itertools import product

import cv2
import numpy as np

from mcidesk.paper.lighting import darkness_of, grey_of, paper_of, quantiles, square
from mcidesk.paper.markers import PX_PER_MM
from mcidesk.paper.pictures import Pixels

_TILE_PX = 16 * PX_PER_MM
_CONTEXT_PX = 6 * PX_PER_MM
_DRIFT_PX = 3 * PX_PER_MM
"""Paper is never flat, so each tile of the printing is looked for this far from its place."""
_DRIFT_COST = 0.04
"""Along a straight line every place fits alike, and then the nearest is taken."""
_SPREAD_PX = 7
_LEAD_PX = PX_PER_MM + 1
_BRIDGE_PX = 7 * PX_PER_MM + 1
"""Ink is kept where a line runs up to the printing, and on again within this."""
_HEADINGS = 16


def without_print(page: Pixels, printed: Pixels) -> tuple[Pixels, Pixels]:
    """The page with paper in place of `printed`, a mask of its size; and where that print lay."""
    paper = paper_of(page)
    darkness = darkness_of(grey_of(page), grey_of(paper))
    found = _aligned(printed, darkness)
    covered = cv2.dilate(found, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_SPREAD_PX,) * 2))
    # A blurred photo spreads the print further, though faintly.
    halo = cv2.dilate(covered, square(3)) & ~covered
    faint = 2.0 * quantiles(darkness, 0.6, where=halo)[0]
    covered |= halo & cv2.compare(darkness, faint, cv2.CMP_LE)
    left, top, width, height = cv2.boundingRect(cv2.dilate(covered, square(4 * _LEAD_PX)))
    near = np.s_[top : top + height, left : left + width]
    kept = np.zeros_like(darkness)
    kept[near] = np.minimum(_bridged(darkness[near] & ~covered[near]), darkness[near])
    light = ~kept if page.ndim == 2 else cv2.cvtColor(~kept, cv2.COLOR_GRAY2RGB)
    bare = cv2.multiply(cv2.resize(paper, page.shape[1::-1]), light, scale=1 / 255)
    return cv2.copyTo(bare, covered, page.copy()), covered


def _aligned(printed: Pixels, darkness: Pixels) -> Pixels:
    rim = _CONTEXT_PX + _DRIFT_PX
    wanted, seen = (np.pad(image, (rim, rim + _TILE_PX)) for image in (printed, darkness))
    found = np.zeros_like(wanted)
    drifts = np.linspace(-1, 1, 2 * _DRIFT_PX + 1)
    cost = _DRIFT_COST * np.hypot(drifts, drifts[:, None])

    def tile(image: Pixels, top: int, left: int, margin: int) -> Pixels:
        top, left, side = top + rim - margin, left + rim - margin, _TILE_PX + 2 * margin
        return image[top : top + side, left : left + side]

    for top, left in product(*(range(0, side, _TILE_PX) for side in printed.shape)):
        if tile(wanted, top, left, 0).any():
            around = tile(seen, top, left, rim), tile(wanted, top, left, _CONTEXT_PX)
            fit = cv2.matchTemplate(*around, cv2.TM_CCORR)
            across, down = np.subtract(cv2.minMaxLoc(fit / (fit.max() + 1) - cost)[3], _DRIFT_PX)
            tile(found, top + down, left + across, 3)[:] |= tile(wanted, top, left, 3)
    return np.ascontiguousarray(found[rim : -rim - _TILE_PX, rim : -rim - _TILE_PX])


def _bridged(ink: Pixels) -> Pixels:
    """With each gap filled that has a line pointing into it from both sides."""
    bridged = np.zeros_like(ink)
    for heading in range(_HEADINGS):
        lines = cv2.morphologyEx(ink, cv2.MORPH_OPEN, _line(_LEAD_PX, heading))
        lines = cv2.morphologyEx(lines, cv2.MORPH_CLOSE, _line(_BRIDGE_PX, heading))
        bridged = cv2.max(bridged, lines)
    return bridged


@cache
def _line(length_px: int, heading: int) -> Pixels:
    reach = length_px // 2
    along = np.arange(-reach, reach + 1) * np.exp(1j * np.pi * heading / _HEADINGS)
    kernel = np.zeros((length_px, length_px), np.uint8)
    kernel[reach + np.rint(along.imag).astype(int), reach + np.rint(along.real).astype(int)] = 1
    return kernel
