"""Traced lines, cut where they meet: a tracer runs on through a junction where a pen did not."""

from dataclasses import replace

import numpy as np

from mcidesk.ink.strokes import Ink, Stroke

_AROUND = np.mgrid[-2:3, -2:3].reshape(2, -1).T
_OWN_POINTS = 4
"""This many of a line's points lie near its end without its having come back to itself."""


def cut_at_junctions(ink: Ink) -> Ink:
    """The same lines, with none running past a place where another ends on it.

    Only ink from paper is cut. Every point stays where it was.
    """
    if ink.source != "paper" or not any(len(stroke.xy_mm) > 2 for stroke in ink.strokes):
        return ink
    points = ink.points_mm
    stops = np.cumsum([len(stroke.xy_mm) for stroke in ink.strokes])
    starts = np.r_[0, stops[:-1]]
    ends = np.r_[starts, stops - 1]
    step_mm = np.median(np.delete(np.hypot(*np.diff(points, axis=0).T), starts[1:] - 1)) or 1
    # Each end looks for a point in the cells around it, which are half a step wide.
    cells = ((points - points.min(axis=0)) * 2 / step_mm).astype(np.int64) + 2
    to_key = np.array([1, cells[:, 0].max() + 3])
    keys = cells @ to_key
    inner = np.delete(np.arange(len(points)), ends)
    inner = inner[np.argsort(keys[inner])]
    near = inner[
        np.searchsorted(keys[inner], keys[ends, None] + _AROUND @ to_key).clip(max=len(inner) - 1)
    ]
    gaps_mm = np.linalg.norm(points[near] - points[ends, None], axis=2)
    line_of = np.repeat(np.arange(len(stops)), stops - starts)
    own = (line_of[near] == line_of[ends, None]) & (np.abs(near - ends[:, None]) <= _OWN_POINTS)
    gaps_mm[own] = np.inf
    met = gaps_mm.min(axis=1) <= step_mm
    cuts = near[met, gaps_mm[met].argmin(axis=1)]
    firsts, lasts = np.sort(np.r_[starts, np.unique(cuts)]), np.union1d(stops - 1, cuts)
    pieces = zip(firsts.tolist(), lasts.tolist(), strict=True)
    return replace(ink, strokes=tuple(Stroke(points[a : b + 1]) for a, b in pieces))
