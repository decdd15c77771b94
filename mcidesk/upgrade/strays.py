"""Accidental dots and pen tests, which would otherwise shrink the drawing in its frame."""

from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from mcidesk.ink.strokes import Floats, Ink

# All are shares of the drawing's size.
_DOT = 0.03
_LARGEST_STRAY = 0.4
_CLEARANCE = 0.04

_CLEARANCE_PER_SIZE = 0.35
"""The larger a mark, the further off it must lie to be a stray."""
_MOST_PLACES = 2
_MOST_LENGTH = 0.6
"""More places or more ink than this, such as numerals around two hands, is part of the drawing."""


def without_strays(ink: Ink) -> Ink:
    """The ink less small marks that lie well outside everything else. The record keeps them."""
    if len(ink.strokes) < 2:
        return ink
    points = ink.points_mm
    starts = np.cumsum([0, *(len(stroke.xy_mm) for stroke in ink.strokes[:-1])])
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    sizes = (high - low).max(axis=1)
    body, size = _grown(low, high, sizes == sizes.max())
    marks = ~body & (sizes > _DOT * size)
    if marks.any():
        lengths = np.array([stroke.length_mm for stroke in ink.strokes])
        scattered = _is_scattered((low + high)[marks] / 2, _LARGEST_STRAY * size)
        if scattered or lengths[marks].sum() > _MOST_LENGTH * lengths[body].sum():
            body, _ = _grown(low, high, body | marks)
    return replace(ink, strokes=tuple(compress(ink.strokes, body)))


def _grown(low: Floats, high: Floats, body: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], float]:
    """Take in strokes until what is left is too small and too far off to belong."""
    sizes = (high - low).max(axis=1)
    while True:
        near, far = low[body].min(axis=0), high[body].max(axis=0)
        size = (far - near).max()
        gaps = np.maximum(np.maximum(near - high, low - far), 0).max(axis=1)
        close = gaps <= _CLEARANCE * size + _CLEARANCE_PER_SIZE * sizes
        joins = ~body & close
        if not joins.any():
            # Only now is the size known: beside one fragment, a pen test would look large.
            largest = sizes.max(where=~body, initial=0)
            if largest <= _LARGEST_STRAY * size:
                return body, float(size)
            joins = sizes == largest
        body = body | joins


def _is_scattered(centres: Floats, reach: float) -> bool:
    for _ in range(_MOST_PLACES):
        centres = centres[np.abs(centres - centres[:1]).max(axis=1) > reach]
    return len(centres) > 0
