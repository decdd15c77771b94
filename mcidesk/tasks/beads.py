"""Ink as evenly spaced points, in which the pen's speed and the page's size play no part."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.ink.strokes import Floats, Ink
from mcidesk.tasks.spec import Mark

Places = NDArray[np.complexfloating]
"""Points as x + iy. With y downwards, multiplying by `turn(degrees)` turns them clockwise."""
Tone = Literal["found", "fault", "guide", "missing"]
Mask = NDArray[np.bool_]
Indices = NDArray[np.integer]

_MOST_BEADS = 40_000
"""A vast scribble is strung more loosely, which bounds the cost of reading it."""
_HEADING_BEADS = 2


@dataclass(frozen=True, eq=False)
class Beads:
    at: Places
    stroke: Indices
    """For each bead, the stroke that it lies on. Every stroke has at least two."""

    @classmethod
    def of(cls, ink: Ink, step_mm: float) -> "Beads":
        points = places(ink.points_mm)
        lasts = np.cumsum([len(stroke.xy_mm) for stroke in ink.strokes]) - 1
        firsts = np.append(0, lasts[:-1] + 1)
        run = np.append(0, np.abs(np.diff(points)).cumsum())
        lengths = run[lasts] - run[firsts]
        step_mm = max(step_mm, lengths.sum() / _MOST_BEADS, 1e-6)
        counts = (lengths / step_mm).astype(int) + 2
        stroke = np.repeat(np.arange(len(counts)), counts)
        share = (np.arange(len(stroke)) - (counts.cumsum() - counts)[stroke]) / (counts - 1)[stroke]
        return cls(np.interp(run[firsts][stroke] + share * lengths[stroke], run, points), stroke)

    @cached_property
    def headings(self) -> Places:
        """Which way the ink runs at each bead, as a unit vector; 0 on a dot."""
        index = np.arange(len(self.at))
        first, after = (np.searchsorted(self.stroke, self.stroke, s) for s in ("left", "right"))
        ahead = np.minimum(index + _HEADING_BEADS, after - 1)
        return unit(self.at[ahead] - self.at[np.maximum(index - _HEADING_BEADS, first)])


def places(xy: Floats) -> Places:
    return xy[..., 0] + 1j * xy[..., 1]


def coordinates(at: Places) -> Floats:
    return np.asarray(at, complex, order="C")[..., None].view(float)


def turn(degrees: float) -> complex:
    return complex(np.exp(1j * np.radians(degrees)))


def unit(vectors: Places) -> Places:
    return vectors / np.maximum(np.abs(vectors), 1e-9)


def box(at: Places) -> tuple[complex, float]:
    """The middle of the points' bounding box, and its longer side."""
    low, high = complex(at.real.min(), at.imag.min()), complex(at.real.max(), at.imag.max())
    return (low + high) / 2, max((high - low).real, (high - low).imag, 1e-6)


def outline(at: Places) -> Places:
    """The convex hull, closed."""
    corners = cv2.convexHull(coordinates(at).astype(np.float32), returnPoints=False).ravel()
    return at[np.append(corners, corners[0])]


def mark(at_mm: Places, tone: Tone, label: str = "") -> Mark:
    return Mark(points_mm=coordinates(at_mm).round(2).tolist(), tone=tone, label=label)
