"""From ink in a picture to strokes along its centre lines, so that pen width stops mattering."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.ink.strokes import Floats, Ink, Stroke

_NEIGHBOUR_BITS = np.array([[8, 4, 2], [16, 0, 1], [32, 64, 128]], np.float32)
_NEIGHBOURS = np.array([(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)])
_TIP_PX = 6
"""A line's heading at its end is taken over this length."""
_FARTHEST_TIP_PX = 30
_SMOOTHING = np.array([[1], [4], [6], [4], [1]]) / 16


def trace(mask: NDArray[np.bool_], mm_per_px: float) -> Ink:
    """Strokes along the middle of the true pixels. Lines 3 to 8 pixels wide trace best."""
    strokes = tuple(Stroke((line + 0.5) * mm_per_px) for line in centre_lines(mask))
    height, width = mask.shape
    return Ink(strokes, (width * mm_per_px, height * mm_per_px), source="paper")


def centre_lines(mask: NDArray[np.bool_]) -> list[Floats]:
    """Polylines, in pixels, that cover the mask's skeleton once."""
    skeleton = thin(mask)
    contours, _ = cv2.findContours(skeleton, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return []
    # Each contour is walked from its last point round to its first again.
    walk = np.concatenate([part for c in contours for part in (c[-1:], c, c[:1])])[:, 0]
    lengths = np.array([len(contour) + 2 for contour in contours])
    ends = lengths.cumsum()
    steps = np.delete(np.arange(len(walk)), np.r_[ends - lengths, ends - 1])
    # A contour walks along both sides of a thin line: keep the runs walked for the first time.
    pixels = walk[steps, 1] * skeleton.shape[1] + walk[steps, 0]
    fresh = np.zeros(len(walk), bool)
    fresh[steps[np.unique(pixels, return_index=True)[1]]] = True
    first, last = (np.flatnonzero(np.diff(fresh)).reshape(-1, 2) + np.array([1, 0])).T
    # One step more joins a run to the line that it leaves; at a tip that step only turns back.
    start = first - (walk[first - 1] != walk[first + 1]).any(axis=1)
    stop = last + 1 + (walk[last - 1] != walk[last + 1]).any(axis=1)
    # A twig of one pixel is both its own tip and its own joint.
    start = np.where(first == last, first - 1, start)
    points = walk.astype(float)
    smooth = cv2.filter2D(points, -1, _SMOOTHING)
    long = last - first >= _TIP_PX
    heads, tails = first[long & (start == first)], last[long & (stop == last + 1)]
    if len(tips := np.concatenate([heads, tails])):
        behind = walk[np.concatenate([heads + _TIP_PX, tails - _TIP_PX])]
        # A diagonal step is longer than a pixel, by a tenth on average.
        width_px = np.count_nonzero(mask) / np.count_nonzero(fresh) / 1.1
        points[tips] = _pen_tips(mask, walk[tips], behind, width_px)
    return [_line(points[a:b], smooth[a:b]) for a, b in np.column_stack([start, stop]).tolist()]


def _pen_tips(mask: NDArray[np.bool_], tips: NDArray, behind: NDArray, width_px: float) -> Floats:
    """The middle of each line's last pen's width of ink.

    Thinning ends a line a pixel sooner or later by chance, and the ends set the drawing's box.
    """
    heading = (tips - behind) / np.linalg.norm(tips - behind, axis=1, keepdims=True).clip(1)
    reach = min(int(1.5 * width_px + 2), _FARTHEST_TIP_PX)
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    offsets = offsets[np.hypot(*offsets.T) <= reach]
    columns, rows = tips.T[..., None] + offsets.T[:, None] + reach
    inked = np.pad(mask, reach)[rows, columns]
    ahead, aside = heading @ offsets.T, (heading[:, ::-1] * (1, -1)) @ offsets.T
    inked &= np.abs(aside) < width_px / 2 + 1.5
    end = np.where(inked, ahead, -reach).max(axis=1, keepdims=True)
    weights = inked * np.clip(ahead - end + width_px + 0.5, 0, 1)
    return tips + weights @ offsets / weights.sum(axis=1, keepdims=True)


def thin(mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """The one-pixel skeleton, by Guo and Hall's (1989) two-pass thinning."""
    image = cv2.copyMakeBorder(mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    flat = image.reshape(-1)
    neighbours = _NEIGHBOURS @ (1, image.shape[1])
    # Ink is sparse, so each pixel's neighbours are coded once and corrected as they go.
    codes = cv2.filter2D(image, -1, _NEIGHBOUR_BITS, borderType=cv2.BORDER_CONSTANT).reshape(-1)
    inked = np.flatnonzero(flat.view(bool))
    remaining = -1
    while remaining != (remaining := len(inked)):
        for keep in _keep_tables():
            kept = keep.take(codes.take(inked))
            gone, inked = inked[~kept], inked[kept]
            flat[gone] = 0
            for bit, offset in enumerate(neighbours.tolist()):
                codes[gone - offset] -= 1 << bit
    return image[1:-1, 1:-1]


@cache
def _keep_tables() -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each pass, whether a pixel survives, by its neighbours, anticlockwise from east."""
    x = np.array([(np.arange(256) >> bit) & 1 for bit in (*range(8), 0)], bool)
    sides, corners, following = x[0:8:2], x[1:8:2], x[2:9:2]
    crossings = (~sides & (corners | following)).sum(axis=0)
    count = np.minimum((sides | corners).sum(axis=0), (corners | following).sum(axis=0))
    simple = (crossings == 1) & (count >= 2) & (count <= 3)
    first = simple & ~((x[1] | x[2] | ~x[7]) & x[0])
    second = simple & ~((x[5] | x[6] | ~x[3]) & x[4])
    return ~first, ~second


def _line(points: Floats, smooth: Floats) -> Floats:
    """Without the pixel staircase and with half the points, but with its true ends."""
    if len(points) > len(_SMOOTHING):
        return np.concatenate([points[:1], smooth[2:-2:2], points[-1:]])
    return points
