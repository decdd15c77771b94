"""Telling a good trail on another layout, which must not be scored, from a poor one on ours."""

import cv2
import numpy as np

from mcidesk.ink.strokes import Ink
from mcidesk.tasks.beads import Places, coordinates, places
from mcidesk.tasks.trail.from_paper import Joined, joined_on
from mcidesk.tasks.trail.placing import Layout
from mcidesk.tasks.wireframe import STEP, Lines, length

# Lengths and areas are shares of the drawing's.
_STRAIGHT_WITHIN = 0.045
_SHORTEST_LEG = 0.13
_LEGS = range(7, 15)
_MOST_ENCLOSED = 0.03
"""A ring drawn about a target is smaller."""
_MOST_CURVE_DEG = 9
_LEAST_STRAIGHT = 0.62
_LEAST_CROSSING_DEG = 33
_OFF_TARGET = 0.1
_MOST_MISFIT = 0.4
_MOST_MISFIT_UNBEGUN = 0.28
"""Of an unbroken trail without the first two lines, which the examiner shows to everyone."""


def is_foreign(joined: Joined | None, layout: Layout, ink: Ink) -> bool:
    """Whether the ink is a tidy trail, of straight legs that never cross, that fits ours ill."""
    if joined and joined.right >= len(layout.centres) - 3:
        return False
    lines, centre_mm, size_mm = Lines.of(ink)
    legs = (_straight_runs(ink, _STRAIGHT_WITHIN * size_mm) - centre_mm) / size_mm
    legs = legs[length(legs) > _SHORTEST_LEG]
    pieces = len(lines.pieces(np.ones(len(lines.at), bool)))
    if len(legs) not in _LEGS or pieces > len(legs) + 1 or _enclosed(lines.at) > _MOST_ENCLOSED:
        return False
    lie = lines.against(legs)
    straight = lie.within(_STRAIGHT_WITHIN, _MOST_CURVE_DEG).any(axis=0)
    midway = (abs(lie.along - 0.5) - 0.5) * lie.lengths < -_STRAIGHT_WITHIN
    crossed = midway & lie.within(STEP * 0.75, 90) & ~lie.within(STEP, _LEAST_CROSSING_DEG)
    if straight.mean() < _LEAST_STRAIGHT or crossed.any():
        return False
    if not joined:
        return True
    turns = joined.placing.laid(Lines(legs.ravel(), legs.ravel())).at
    off_target = abs(turns[:, None] - joined.centres).min(axis=1) > _OFF_TARGET
    unbegun = pieces <= 2 and not {(0, 1), (1, 2)} <= set(joined.links)
    if joined.misfit + off_target.mean() / 3 > (_MOST_MISFIT_UNBEGUN if unbegun else _MOST_MISFIT):
        return True
    # The shipped targets lie much like their own mirror image, though in another order.
    is_whole = len(joined.links) == len(layout.centres) - 1
    mirrored = is_whole and joined_on(layout, Lines(lines.at.conj(), lines.headings.conj()))
    return bool(mirrored and mirrored.right == len(joined.links))


def _straight_runs(ink: Ink, within_mm: float) -> Places:
    lines = (cv2.approxPolyDP(s.xy_mm.astype(np.float32), within_mm, False) for s in ink.strokes)
    return np.concatenate([places(np.hstack([line[:-1], line[1:]])) for line in lines])


def _enclosed(at: Places) -> float:
    """The area of the largest patch of paper that the ink shuts in."""
    x, y = (coordinates(at - complex(at.real.min(), at.imag.min())) / STEP + 2).astype(int).T
    grid = np.zeros((y.max() + 4, x.max() + 4), np.uint8)
    grid[y, x] = 1
    paper = 1 - cv2.dilate(grid, np.ones((2, 2)))
    labels = cv2.connectedComponents(paper, connectivity=4)[1]
    return float(np.bincount(labels.ravel())[2:].max(initial=0) * STEP**2)
