"""From ink in a picture to strokes along its centre lines, so that pen width stops mattering."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.ink.strokes import Floats, Ink, Stroke

_NEIGHBOUR_BITS = (5, 2, 1, 0, 3, 6, 7, 8)
"""Where a pixel's neighbours, anticlockwise from east, lie in the nine bits of its 3 × 3 square."""
_TIP_PX = 6
"""A line's heading at its end is taken over this length."""
_FARTHEST_TIP_PX = 30
_SMOOTHING = np.array([[1], [4], [6], [4], [1]]) / 16


def trace(mask: NDArray[np.bool_], mm_per_px: float) -> Ink:
    """Strokes along the middle of the true pixels. Lines 3 to 8 pixels wide trace best."""
    strokes = tuple(map(Stroke, centre_lines(mask, mm_per_px, mm_per_px / 2)))
    height, width = mask.shape
    return Ink(strokes, (width * mm_per_px, height * mm_per_px), source="paper")


def centre_lines(
    mask: NDArray[np.bool_], scale: Floats | float = 1.0, origin: Floats | float = 0.0
) -> list[Floats]:
    """Polylines that cover the mask's skeleton once, each from an end or a junction to the next.

    Their points are `origin + scale * pixel`.
    """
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
    pixels = walk[:, 1] * skeleton.shape[1] + walk[:, 0]
    distinct, first_seen = np.unique(pixels[steps], return_index=True)
    fresh = np.zeros(len(walk), bool)
    fresh[steps[first_seen]] = True
    first, last = (np.flatnonzero(np.diff(fresh)).reshape(-1, 2) + np.array([1, 0])).T
    # One step more joins a run to the line that it leaves; at a tip that step only turns back.
    start = first - (walk[first - 1] != walk[first + 1]).any(axis=1)
    stop = last + 1 + (walk[last - 1] != walk[last + 1]).any(axis=1)
    # A twig of one pixel is both its own tip and its own joint.
    start = np.where(first == last, first - 1, start)
    joints = pixels[np.concatenate([start[start < first], stop[stop > last + 1] - 1])]
    junctions = steps[first_seen[np.searchsorted(distinct, joints)]]
    points = walk.astype(float)
    smooth = cv2.filter2D(points, -1, _SMOOTHING)
    long = last - first >= _TIP_PX
    heads, tails = first[long & (start == first)], last[long & (stop == last + 1)]
    if len(tips := np.concatenate([heads, tails])):
        behind = walk[np.concatenate([heads + _TIP_PX, tails - _TIP_PX])]
        # A diagonal step is longer than a pixel, by a tenth on average.
        width_px = np.count_nonzero(mask) / np.count_nonzero(fresh) / 1.1
        points[tips] = _pen_tips(mask, walk[tips], behind, width_px)
    at, smoothed, ends = _thinned_out(start, stop)
    kept = np.where(smoothed[:, None], smooth.take(at, axis=0), points.take(at, axis=0))
    return _cut(kept * scale + origin, ends, np.searchsorted(at, junctions))


def _pen_tips(mask: NDArray[np.bool_], tips: NDArray, behind: NDArray, width_px: float) -> Floats:
    """The middle of each line's last pen's width of ink.

    Thinning ends a line a pixel sooner or later by chance, and the ends set the drawing's box.
    """
    heading = (tips - behind) / np.linalg.norm(tips - behind, axis=1, keepdims=True).clip(1)
    reach = min(int(1.5 * width_px + 2), _FARTHEST_TIP_PX)
    offsets = _disc(reach)
    padded = cv2.copyMakeBorder(mask.view(np.uint8), *[reach] * 4, cv2.BORDER_CONSTANT).view(bool)
    to_index = (1, padded.shape[1])
    inked = padded.take(((tips + reach) @ to_index)[:, None] + offsets.astype(int) @ to_index)
    ahead, aside = heading @ offsets.T, (heading[:, ::-1] * (1, -1)) @ offsets.T
    inked &= np.abs(aside) < width_px / 2 + 1.5
    end = np.where(inked, ahead, -reach).max(axis=1, keepdims=True)
    weights = inked * np.clip(ahead - end + width_px + 0.5, 0, 1)
    return tips + weights @ offsets / weights.sum(axis=1, keepdims=True)


@cache
def _disc(radius_px: int) -> Floats:
    offsets = np.mgrid[-radius_px : radius_px + 1, -radius_px : radius_px + 1].reshape(2, -1).T
    return offsets[np.hypot(*offsets.T) <= radius_px].astype(float)


def thin(mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """The one-pixel skeleton, by Guo and Hall's (1989) two-pass thinning."""
    image = cv2.copyMakeBorder(mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    flat = image.reshape(-1)
    width = image.shape[1]
    # Ink is sparse, so only its own pixels are visited. Each row of three is coded once, and
    # corrected as its pixels go.
    inked, threes = np.flatnonzero(flat[width + 1 :].view(bool)), np.zeros_like(flat)
    for place in range(3):
        threes[width + 1 - place :][inked] += 1 << place
    above, level, below = threes, threes[width:], threes[2 * width :]
    remaining = -1
    while remaining != (remaining := len(inked)):
        for keep in _keep_tables():
            codes = below.take(inked) * np.uint16(64) + (level.take(inked) * 8 + above.take(inked))
            kept = keep.take(codes)
            gone, inked = inked.compress(~kept), inked.compress(kept)
            for place in range(3):
                threes[width + 1 - place :][gone] -= 1 << place
    skeleton = np.zeros_like(image)
    skeleton.reshape(-1)[width + 1 :][inked] = 1
    return skeleton[1:-1, 1:-1]


@cache
def _keep_tables() -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each pass, whether a pixel survives, by the nine bits of its square."""
    x = np.array(
        [(np.arange(512) >> bit) & 1 for bit in (*_NEIGHBOUR_BITS, _NEIGHBOUR_BITS[0])], bool
    )
    sides, corners, following = x[0:8:2], x[1:8:2], x[2:9:2]
    crossings = (~sides & (corners | following)).sum(axis=0)
    count = np.minimum((sides | corners).sum(axis=0), (corners | following).sum(axis=0))
    simple = (crossings == 1) & (count >= 2) & (count <= 3)
    first = simple & ~((x[1] | x[2] | ~x[7]) & x[0])
    second = simple & ~((x[5] | x[6] | ~x[3]) & x[4])
    return ~first, ~second


def _thinned_out(start: NDArray, stop: NDArray) -> tuple[NDArray, NDArray[np.bool_], NDArray]:
    """Which steps of the runs are kept, which of those are smoothed, and where each run ends.

    A long run loses the pixel staircase and half its points, but keeps its true ends.
    """
    lengths = stop - start
    is_long = lengths > len(_SMOOTHING)
    counts = np.where(is_long, (lengths + 1) // 2, lengths)
    ends = counts.cumsum()
    run = np.repeat(np.arange(len(counts)), counts)
    at = start[run] + (np.arange(ends[-1]) - (ends - counts)[run]) * (1 + is_long[run])
    at[ends - 1] = stop - 1
    smoothed = is_long[run]
    smoothed[ends - 1] = smoothed[ends - counts] = False
    return at, smoothed, ends


def _cut(points: Floats, ends: NDArray, junctions: NDArray) -> list[Floats]:
    """The finder keeps or drops whole strokes, so none may run from a box into the drawing."""
    starts = np.concatenate([[0], ends[:-1]])
    inner = np.zeros(len(points) + 1, bool)
    inner[junctions] = True
    inner[starts] = inner[ends - 1] = inner[-1] = False
    cuts = np.flatnonzero(inner)
    firsts, stops = (np.sort(np.concatenate(pair)) for pair in ((starts, cuts), (ends, cuts + 1)))
    return [points[a:b] for a, b in zip(firsts.tolist(), stops.tolist(), strict=True)]
