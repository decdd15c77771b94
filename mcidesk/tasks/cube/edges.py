"""Which of a fitted cube's edges were drawn, and which lines are no edge."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from mcidesk.ink.strokes import Floats
from mcidesk.tasks.beads import Mask, Places, coordinates, outline, unit
from mcidesk.tasks.cube.fitting import Stance, place_edges, stances
from mcidesk.tasks.wireframe import STEP, Lines, covered, length, tips

_ON_EDGE = 0.055
_ALONG_EDGE_DEG = 35
_BESIDE_EDGE = 0.14
_PARALLEL_DEG = 18
"""An edge that misses its corners still counts if it runs the right way."""
_FEWEST_BESIDE = 5
"""Fewer points than this are a blot, of which some part runs every way."""
_FOUND_SHARE = 0.6
_HALF_DRAWN = 0.45
_SHORTEST_HALVED = 0.45
"""On a shorter edge, that much ink may be the ends of its neighbours."""
_SQUARE_DEG, _PLAIN_SLANT_DEG = 9, 28
_LEAST_SLANT_DEG = 10
"""A receding edge that runs any closer to the others' directions gives no depth."""
_SHORTEST_ADDED = 0.14
_LONGEST_OVERSHOOT = 0.25
_SHORTEST_CROSSING = 0.055
"""Of an edge that runs on past its corner and right across a face."""


@dataclass(frozen=True, eq=False)
class Edges:
    """All places are in the stance's unit square."""

    stance: Stance
    ends: Places
    """(12, 2)."""
    spans: Places
    """From each edge's start to its end, turned the way that its ink runs."""
    inked: Floats
    """The share of each edge that was drawn."""
    others: list[tuple[Places, float]]
    """The outline of each other line, and its length as a share of the most that is innocent."""
    astray: float
    """The share of the ink that lies on no edge, counted by degrees."""

    @property
    def found(self) -> Mask:
        return self.inked >= _FOUND_SHARE

    @property
    def begun(self) -> Mask:
        return _begun(self.inked, self.ends)

    @cached_property
    def has_depth(self) -> bool:
        across, down, back = np.diff(self.ends).reshape(3, 4)
        slants_deg = np.minimum(between_deg(back, across.sum()), between_deg(back, -down.sum()))
        receding = self.found[8:] & (slants_deg >= _LEAST_SLANT_DEG)
        return bool(receding.sum() >= 2 and self.found[:8].sum() >= 5)

    @property
    def turned_deg(self) -> float:
        """A true cube looks the same upside down. A drawn one stands with its larger face in front.

        The faces' sizes are steadier from scan to scan than the weight of the ink.
        """
        front, back = length(self.ends[:8]).reshape(2, 2, 2).sum(axis=(0, 2))
        return (self.stance.turned_deg + 180 * (self.has_depth and back > front) + 180) % 360 - 180

    @classmethod
    def on(cls, lines: Lines) -> Self:
        fits = (cls._fitted(lines, stance) for stance in stances(lines))
        return min(fits, key=lambda edges: edges.astray - edges.inked.mean() / 2)

    @classmethod
    def _fitted(cls, lines: Lines, stance: Stance) -> Self:
        lines = stance.squared(lines)
        ends = place_edges(lines)
        lie = lines.against(ends)
        costs = lie.cost(_ON_EDGE)
        near = lie.within(_ON_EDGE, _ALONG_EDGE_DEG)
        beside = lie.within(_BESIDE_EDGE, _PARALLEL_DEG) & ~near.any(axis=0)
        beside &= abs(lie.along - 0.5) < 0.5
        near |= beside & (beside.sum(axis=1, keepdims=True) >= _FEWEST_BESIDE)
        near[8:] &= ~_squared_off(lines, ends)
        # A point belongs to one edge at most, so that one line cannot count as two.
        owned = near & (costs == costs.min(axis=0))
        inked = covered(lie.eighths(), owned)
        explained = np.logical_or.reduce((near | lie.within(2 * STEP, 90))[_begun(inked, ends)])
        pieces = (lines.at[piece] for piece in lines.pieces(~explained))
        others = [(outline(piece), _excess(tips(piece), ends)) for piece in pieces]
        # An edge's own ink may run at an angle that no placing of the corners could follow.
        spans = np.diff(ends)[:, 0]
        turns = np.sqrt(unit((owned @ lines.headings**2) * spans.conj() ** 2))
        astray = 1 - np.exp(-costs.min(axis=0) / 2).mean()
        return cls(stance, ends, spans * turns, inked, others, float(astray))


def between_deg(spans: Places, others: Places) -> Floats:
    return np.abs(np.angle(spans * np.conj(others), deg=True))


def _begun(inked: Floats, ends: Places) -> Mask:
    return inked >= np.where(length(ends) > _SHORTEST_HALVED, _HALF_DRAWN, _FOUND_SHARE)


def _squared_off(lines: Lines, ends: Places) -> Mask:
    """The ink that runs across or down, where the cube plainly recedes another way.

    People often draw a square corner in place of a receding edge.
    """
    across, down, back = (ends[:, 1] - ends[:, 0]).reshape(3, 4).sum(axis=1)
    axes = unit(np.array([across, -down]))
    axes = axes[between_deg(back, axes) > _PLAIN_SLANT_DEG, None]
    return (abs((lines.headings / axes).imag) < np.sin(np.radians(_SQUARE_DEG))).any(axis=0)


def _excess(line: Places, ends: Places) -> float:
    """Over 1 if a line that is no edge is too long to be innocent. An overshoot may be longer."""
    long = float(length(line))
    if long < _SHORTEST_CROSSING / 2:
        return 0.0
    lie = Lines(line, np.diff(line).repeat(2) / long).against(ends)
    in_line = (abs(lie.aside) < _ON_EDGE) & lie.within(np.inf, _PARALLEL_DEG)
    if not (in_line.all(axis=1) & lie.within(_BESIDE_EDGE, 90).any(axis=1)).any():
        return long / _SHORTEST_ADDED
    rim = coordinates(outline(ends.ravel())).astype(np.float32)
    middle, *both = (
        cv2.pointPolygonTest(rim, (z.real, z.imag), True)
        for z in [complex(line.mean()), *line.tolist()]
    )
    crosses_a_face = middle > 0 and min(both) < _ON_EDGE
    return long / (_SHORTEST_CROSSING if crosses_a_face else _LONGEST_OVERSHOOT)
