"""Examiners' notes in the margin of a scanned figure: a time, a name, often the score itself."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.ink.strokes import Ink

_GRID_PX = 320
"""The ink's longer side on the grid where marks are grouped."""
_JOIN_PX = 5
"""Strokes this close belong to one mark: faint pencil breaks up, and letters make words."""
_LARGEST_NOTE = 0.45
"""This size and the following are shares of the figure's."""
_TOUCHING = 0.025
"""A mark this near the figure's outline is a part of it."""
_FAR = 0.24
"""Nearer than this, a mark as large and as plain as an element is one that came adrift."""
_SMALLEST_ELEMENT = 0.15
_WRITING_CURL = 3.4
"""Ink length over size. A cross has 2, a diamond or circle about 3, and a number or word more."""
_EDGE = 0.01
_STRIP = 0.16
"""Area over size squared. Tape, a ruler or a line of writing has less."""


def without_notes(ink: Ink) -> Ink:
    """Scanned ink less the writing that lies clear of the figure. Only patients touch a tablet."""
    left, top, right, bottom = ink.box_mm
    if ink.source != "paper" or len(ink.strokes) < 2 or (right, bottom) == (left, top):
        return ink
    scale = _GRID_PX / max(right - left, bottom - top)
    lines = [np.rint((s.xy_mm - (left, top)) * scale).astype(np.int32) for s in ink.strokes]
    page = (np.array([(0, 0), ink.page_mm]) - (left, top)) * scale
    marks = _marks(lines)
    order = np.argsort(marks, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(marks[order])) + 1)
    points = [np.concatenate([lines[i] for i in member]) for member in members]
    lengths = np.array([sum(ink.strokes[i].length_mm for i in m) for m in members]) * scale
    kept = _figure(points, lengths, page)
    indices = np.sort(np.concatenate([m for m, keep in zip(members, kept, strict=True) if keep]))
    return replace(ink, strokes=tuple(ink.strokes[i] for i in indices))


def _marks(lines: list[NDArray[np.int32]]) -> NDArray[np.int32]:
    """For each stroke, the number of the connected mark that it belongs to."""
    grid = np.zeros((_GRID_PX + 1, _GRID_PX + 1), np.uint8)
    cv2.polylines(grid, [np.vstack([line[:1], line]) for line in lines], False, 1, _JOIN_PX)
    _, labels = cv2.connectedComponents(grid)
    return np.array([labels[line[0, 1], line[0, 0]] for line in lines])


def _figure(points: list[NDArray[np.int32]], lengths: np.ndarray, page: np.ndarray) -> np.ndarray:
    """Grow the figure from the largest mark, over those near it or drawn like an element."""
    low = np.array([p.min(axis=0) for p in points])
    high = np.array([p.max(axis=0) for p in points])
    sizes = (high - low).max(axis=1) + 1
    areas = np.array([cv2.contourArea(cv2.convexHull(p)) for p in points])
    cut_off = (np.minimum(low - page[0], page[1] - high) < _EDGE * _GRID_PX).any(axis=1)
    drawn = (lengths < _WRITING_CURL * sizes) & ~cut_off
    broad = areas > _STRIP * sizes**2
    kept = np.arange(len(points)) == ((areas + sizes) * lengths).argmax()
    while True:
        size = (high[kept].max(axis=0) - low[kept].min(axis=0)).max() + 1
        outside = np.ones((_GRID_PX + 1, _GRID_PX + 1), np.uint8)
        hull = cv2.convexHull(np.concatenate([points[i] for i in np.flatnonzero(kept)]))
        cv2.fillConvexPoly(outside, hull, 0)
        distance = cv2.distanceTransform(outside, cv2.DIST_L2, 3) / size
        gaps = np.array([distance[p[:, 1], p[:, 0]].min() for p in points])
        joins = ~kept & (
            (gaps <= _TOUCHING * ~cut_off)
            | (drawn & (sizes > _SMALLEST_ELEMENT * size) & (gaps < _FAR))
            | ((sizes > _LARGEST_NOTE * size) & (drawn | broad | (gaps <= _TOUCHING)))
        )
        if not joins.any():
            return kept
        kept |= joins
