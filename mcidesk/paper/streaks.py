"""Streaks: dust on a sheet feeder's glass draws a dead straight line down the whole page."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.ink.strokes import Floats
from mcidesk.paper.pictures import Pixels

_SMALLEST_SIDE_PX = 300
_ROWS = 64
"""A streak is looked for where it crosses this many rows."""
_END_ROWS = (4, 7, 1, 11, 15, 19)
_LEAST_SHARE = 0.9
_MOST_TILT = 0.09
"""A scanner that straightens the page tilts the streak, by up to 5°."""
_WIDEST = 0.008
"""Of the longer side. A broader band is a page's edge or a printed bar."""
_WAVER_PX = 0.4
"""No hand keeps a line's middle this straight for the length of a page."""
_MOST_STREAKS = 5
"""More, and the paper is ruled."""
_MOST_CROSSINGS = 60
_FAINTEST = 5
_SLOPES = (0, -0.5, 0.5, -1, 1, -1.6, 1.6, -2.5, 2.5, -4, 4)
_OPAQUE = 190


@dataclass(frozen=True)
class _Streak:
    x_px: float
    """Its middle, in the top row."""
    tilt: float
    width_px: float


def without_streaks(darkness: Pixels) -> Pixels:
    """With any streak, down or across, wiped off, and the lines that crossed it joined again."""
    if max(darkness.shape) < _SMALLEST_SIDE_PX or min(darkness.shape) < 2 * _ROWS:
        return darkness
    for turned in (False, True):
        if streaks := _streaks(darkness.T if turned else darkness):
            darkness = darkness.copy()
            for streak in streaks:
                _wipe(darkness.T if turned else darkness, streak)
    return darkness


def _streaks(darkness: Pixels) -> list[_Streak]:
    height, width = darkness.shape
    rows = np.linspace(3, height - 4, _ROWS).astype(int)
    cuts = darkness[rows[:, None] + np.arange(-3, 4)].mean(axis=1, dtype=np.float32)
    paper, rough = np.quantile(cuts[:, ::7], (0.5, 0.75))
    marked = cuts > paper + max(_FAINTEST, 5 * (rough - paper))
    found: list[_Streak] = []
    covered = np.zeros(width, bool)
    for path in _paths(marked, rows):
        middle = path[_ROWS // 2]
        if not covered[middle] and (streak := _fitted(cuts - paper, marked, rows, path)):
            found.append(streak)
            reach = int(streak.width_px)
            covered[max(0, middle - reach) : middle + reach + 1] = True
    return found if len(found) <= _MOST_STREAKS else []


def _paths(marked: NDArray[np.bool_], rows: NDArray) -> Iterator[NDArray]:
    """The straight lines from a mark near the top to one near the bottom that are marked all along.

    Several pairs of rows are tried, as in any one the drawing may touch the streak and hide it.
    """
    for top in _END_ROWS:
        bottom = _ROWS - 1 - top
        tops, bottoms = _middles(marked[top]), _middles(marked[bottom])
        if max(len(tops), len(bottoms)) > _MOST_CROSSINGS:
            continue
        tilts = (bottoms - tops[:, None]) / (rows[bottom] - rows[top])
        which, _ = upright = np.nonzero(np.abs(tilts) < _MOST_TILT)
        paths = tops[which, None] + tilts[upright][:, None] * (rows - rows[top])
        paths = np.rint(paths).astype(int).clip(0, marked.shape[1] - 1)
        yield from paths[marked[np.arange(_ROWS), paths].mean(axis=1) >= _LEAST_SHARE]


def _middles(marked: NDArray[np.bool_]) -> Floats:
    runs = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)
    return runs.mean(axis=1) - 0.5


def _fitted(cuts: Floats, marked: NDArray, rows: NDArray, path: NDArray) -> _Streak | None:
    """The streak along a path, if what lies there is narrow and straight enough to be one."""
    reach = max(6, int(_WIDEST * max(cuts.shape[1], rows[-1])))
    if path.min() <= reach or path.max() + reach >= cuts.shape[1]:
        return None  # the page's edge, or the line to which it was cropped
    offsets = np.arange(-reach, reach + 1)
    around = np.arange(len(rows))[:, None], path[:, None] + offsets
    # Only the run of marks that the path itself lies in.
    gaps = np.cumsum(~marked[around], axis=1)
    run = marked[around] & (gaps == gaps[:, [reach]]) & marked[around][:, [reach]]
    widths = run.sum(axis=1)
    usual = np.median(widths)
    alone = (widths > 0) & (widths <= usual + 1)
    if usual > reach:
        return None
    weights = (cuts[around] * run)[alone]
    middles = path[alone] + weights @ offsets / weights.sum(axis=1)
    tilt, x_px = np.polyfit(rows[alone], middles, 1)
    wavering = np.median(np.abs(middles - x_px - tilt * rows[alone]))
    return _Streak(x_px, tilt, usual) if wavering < _WAVER_PX else None


def _wipe(darkness: Pixels, streak: _Streak) -> None:
    height, width = darkness.shape
    rows, span = np.arange(height)[:, None], int(streak.width_px) + 2
    left = np.rint(streak.x_px + streak.tilt * rows - (span + 1) / 2).astype(int)
    at = rows, (left + np.arange(span + 2)).clip(0, width - 1)
    strip = darkness[at]
    inner, steps = strip[:, 1:-1].astype(np.float32), np.arange(1, span + 1)
    # Ink is put back wherever a straight line finds it on both sides.
    crossing = np.zeros_like(inner)
    for slope in _SLOPES:
        before, after = (
            strip[np.rint(rows + slope * run).astype(int).clip(0, height - 1), side]
            for run, side in ((-steps, 0), (span + 1 - steps, -1))
        )
        crossing = np.maximum(crossing, np.minimum(before, after))
    # Under a faint streak the ink still shows, even where it runs along it.
    veil = cv2.dilate(np.quantile(inner, 0.5, axis=0)[None], np.ones((1, 3), np.uint8)) * 1.15 + 6
    under = np.where(veil < _OPAQUE, (inner - veil) * 255 / (255 - veil).clip(1), 0)
    strip[:, 1:-1] = np.minimum(inner, np.maximum(crossing, under))
    darkness[at] = strip
