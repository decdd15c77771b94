"""Which of a fitted cube's edges were drawn, and which lines are no edge."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from mcidesk.ink.strokes import Floats
from mcidesk.tasks.beads import Mask, Places, coordinates
from mcidesk.tasks.cube.fitting import Stance, place_edges, standing_turn_deg
from mcidesk.tasks.wireframe import STEP, Lines, length, tips

_ON_EDGE = 0.055
_ALONG_EDGE_DEG = 35
_BESIDE_EDGE = 0.11
_PARALLEL_DEG = 20
"""An edge that misses its corners still counts if it runs the right way."""
_PARTS = 8
_FOUND_SHARE = 0.6
_LEAST_SLANT_DEG = 10
"""A receding edge that runs any closer to the others' directions gives no depth."""
_SHORTEST_ADDED = 0.14
_LONGEST_OVERSHOOT = 0.25
_SHORTEST_CROSSING = 0.065
"""Of an edge that runs on past its corner and right across a face."""
_MOSTLY_FOUND = 10


@dataclass(frozen=True, eq=False)
class Edges:
    """All places are in the stance's unit square."""

    stance: Stance
    ends: Places
    """(12, 2)."""
    inked: Floats
    """The share of each edge that was drawn."""
    others: list[tuple[Places, float]]
    """The ends of each other line, and its length as a share of the most that is innocent."""
    astray: float
    """The share of the ink that lies on no edge, counted by degrees."""

    @property
    def found(self) -> Mask:
        return self.inked >= _FOUND_SHARE

    @property
    def has_depth(self) -> bool:
        return bool(self.found[8:].sum() >= 2 and self.found[:8].sum() >= 5)

    @classmethod
    def on(cls, lines: Lines) -> Self:
        turned_deg = standing_turn_deg(lines)
        edges = cls._facing(lines, Stance.of(lines, turned_deg))
        if edges.found.sum() >= _MOSTLY_FOUND:
            return edges
        # Heavy retracing can outweigh a shallow cube's few slanted lines.
        other = cls._facing(lines, Stance.of(lines, turned_deg + 90))
        return other if other.found.sum() > _MOSTLY_FOUND else edges

    @classmethod
    def _facing(cls, lines: Lines, stance: Stance) -> Self:
        lines = stance.squared(lines)
        ends = place_edges(lines)
        lie = lines.against(ends)
        costs = lie.cost(_ON_EDGE)
        near = lie.within(_ON_EDGE, _ALONG_EDGE_DEG)
        near |= (
            lie.within(_BESIDE_EDGE, _PARALLEL_DEG)
            & ~near.any(axis=0)
            & (abs(lie.along - 0.5) < 0.5)
        )
        # A point belongs to one edge at most, so that one line cannot count as two.
        inked = lie.covered(near & (costs == costs.min(axis=0)), _PARTS)
        spans = np.diff(ends)[:, 0]
        for face in (spans[:4].sum(), -spans[4:8].sum()):
            inked[8:] *= between_deg(spans[8:], face) >= _LEAST_SLANT_DEG
        explained = (near | lie.within(2 * STEP, 90))[inked >= _FOUND_SHARE].any(axis=0)
        pieces = (tips(lines.at[piece]) for piece in lines.pieces(~explained))
        others = [
            (piece, float(length(piece) / _innocent_length(piece, ends)))
            for piece in pieces
            if length(piece) > 3 * STEP
        ]
        astray = 1 - np.exp(-costs.min(axis=0) / 2).mean()
        return cls(stance, ends, inked, others, float(astray))


def between_deg(spans: Places, others: Places) -> Floats:
    return np.abs(np.angle(spans * np.conj(others), deg=True))


def _innocent_length(piece: Places, ends: Places) -> float:
    """How long a line that is no edge may be. An edge may overshoot its corner a good way."""
    lie = Lines(piece, np.diff(piece).repeat(2) / length(piece)).against(ends)
    in_line = (abs(lie.aside) < _ON_EDGE) & lie.within(np.inf, _PARALLEL_DEG)
    if not (in_line.all(axis=1) & lie.within(_BESIDE_EDGE, 90).any(axis=1)).any():
        return _SHORTEST_ADDED
    outline = cv2.convexHull(coordinates(ends.ravel()).astype(np.float32))
    middle, *both = (
        cv2.pointPolygonTest(outline, (float(at.real), float(at.imag)), True)
        for at in (piece.mean(), *piece)
    )
    return _SHORTEST_CROSSING if middle > 0 and min(both) < _ON_EDGE else _LONGEST_OVERSHOOT
