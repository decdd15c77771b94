"""Fitting straight edges between movable corners to ink. Lengths are shares of the drawing's."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.ink.strokes import Floats, Ink
from mcidesk.tasks.beads import Beads, Indices, Mask, Places, outline, places, turn

Bits = NDArray[np.uint8]

STEP = 1 / 64
_MOST_POINTS = 900
_SLANT = 0.42
"""The sine of the angle to an edge that costs as much as lying one `reach` from it."""
_DAMPING = 0.3
_BRIDGED_STEPS = 2


@dataclass(frozen=True, eq=False)
class Lines:
    """Points along the ink, `STEP` apart, each with the direction in which the ink runs."""

    at: Places
    headings: Places

    @classmethod
    def of(cls, ink: Ink) -> tuple[Self, complex, float]:
        """About the ink's own centre and at its own size, which are also returned, in mm.

        Neither depends on how the page is turned.
        """
        hull = outline(places(ink.points_mm))
        size_mm = max(float(np.abs(hull[:, None] - hull).max()) / 1.2, 1e-3)
        beads = Beads.of(ink, STEP * size_mm)
        centre_mm = complex(beads.at.mean())
        every = 1 + len(beads.at) // _MOST_POINTS
        at, headings = (beads.at[::every] - centre_mm) / size_mm, beads.headings[::every]
        return cls(at.astype(np.complex64), headings.astype(np.complex64)), centre_mm, size_mm

    def __getitem__(self, chosen: slice | Mask) -> Self:
        return type(self)(self.at[chosen], self.headings[chosen])

    def lengthwise_turn_deg(self) -> float:
        """The turn that lays the ink along the page, for ink that has no upright of its own."""
        turned_deg = -float(np.angle((self.at**2).sum(), deg=True)) / 2
        return turned_deg + 180 * bool(((self.at * turn(turned_deg)).real ** 3).sum() < 0)

    def against(self, ends: Places) -> "Lie":
        """How each point lies to each edge (..., edges, 2)."""
        ends = ends.astype(np.complex64)
        start, span = ends[..., :1], ends[..., 1:] - ends[..., :1]
        length = np.maximum(np.abs(span), 1e-4)
        back = span.conj() / length
        offset = (self.at - start) * back
        ahead, aside = offset.real.copy(), offset.imag.copy()
        beyond = ahead - np.minimum(np.maximum(ahead, 0), length)
        slant = (self.headings * back).imag
        return Lie(length, ahead / length, aside, aside * aside + beyond * beyond, slant * slant)

    def pieces(self, chosen: Mask) -> list[Indices]:
        """The indices of the chosen points, in groups that run together."""
        at = self.at[chosen]
        if not len(at):
            return []
        x, y = (((axis - axis.min()) / STEP).astype(int) for axis in (at.real, at.imag))
        grid = np.zeros((y.max() + 1, x.max() + 1), np.uint8)
        grid[y, x] = 1
        count, labels = cv2.connectedComponents(cv2.dilate(grid, np.ones((_BRIDGED_STEPS,) * 2)))
        return [np.flatnonzero(chosen)[labels[y, x] == label] for label in range(1, count)]


@dataclass(frozen=True, eq=False)
class Lie:
    """Each is (..., edges, points)."""

    lengths: Floats
    along: Floats
    """0 at the edge's start and 1 at its end."""
    aside: Floats
    gap_squared: Floats
    slant_squared: Floats

    def cost(self, reach: float) -> Floats:
        """About 1 where a point is as far from the edge, or as slanted to it, as is usual."""
        return self.gap_squared / reach**2 + self.slant_squared / _SLANT**2

    def within(self, gap: float, slant_deg: float) -> Mask:
        along_it = self.slant_squared <= math.sin(math.radians(slant_deg)) ** 2 + 1e-6
        return along_it & (self.gap_squared < gap**2)

    def eighths(self, margins: Floats | float = 0.0) -> Bits:
        """A bit for each eighth of the edge that a point lies in, less a margin at either end."""
        place = (self.along - margins) * (8 / (1 - 2 * margins))
        inside = (place >= 0) & (place < 8)
        spread = 4 * STEP / self.lengths  # a short edge has few points
        first, last = (
            np.minimum(np.maximum(end, 0), 7).astype(np.uint8)
            for end in (place - spread, place + spread)
        )
        return (inside << first) | (inside << last)


@dataclass(frozen=True, eq=False)
class Wireframe:
    edges: Indices
    """(edges, 2): the corners that each one joins."""
    ideal: Floats
    """(corners, dimensions). Any affine image of these costs nothing."""
    stiffness: float
    """Straying from such an image counts as much as this many points of ink that stray as far."""
    handicaps: Floats | float = 0.0
    """(edges, 1): added to the cost of a point's lying on an edge that is seldom drawn."""

    def misfit(self, lines: Lines, corners: Places, reach: float) -> Floats:
        """For each placing of the corners, from 0 when all the ink lies on edges to 1."""
        costs = lines.against(corners[:, self.edges]).cost(reach) + self.handicaps
        return 1 - np.exp(-costs.min(axis=1) / 2).mean(axis=1)

    def settle(self, lines: Lines, corners: Places, reaches: tuple[float, ...]) -> Places:
        """Move each placing (placings, corners) until its edges lie along the ink near them.

        Each round gives every point to its likeliest edge, then solves for all corners at once.
        """
        count = len(self.ideal)
        placing, point = np.arange(len(corners))[:, None], np.arange(len(lines.at))
        restraint = self._bending + _DAMPING * np.eye(2 * count)
        corners = np.array(corners, complex)
        for reach in reaches:
            ends = corners[:, self.edges]
            lie = lines.against(ends)
            costs = lie.cost(reach) + self.handicaps
            edge = costs.argmin(axis=1)
            own = (placing * len(self.edges) + edge) * len(point) + point
            roots = np.exp(costs.take(own) / -4)  # of each point's weight
            along = np.minimum(np.maximum(lie.along.take(own), 0), 1)
            normals = ((ends[..., 1] - ends[..., 0]) * 1j / lie.lengths[..., 0])[placing, edge]
            # How far each point's edge moves sideways, there, when a corner's coordinate changes.
            slopes = np.zeros((*edge.shape, count), complex)
            slopes[placing, point, self.edges[edge, 0]] = normals * (roots * (1 - along))
            slopes[placing, point, self.edges[edge, 1]] = normals * (roots * along)
            across = slopes.view(float).swapaxes(1, 2)
            pull = across @ (roots * lie.aside.take(own))[..., None]
            pull -= self._bending @ corners.view(float)[..., None]
            moves = np.linalg.solve(across @ slopes.view(float) + restraint, pull)
            corners += moves[..., 0].view(complex)
        return corners

    @cached_property
    def _bending(self) -> Floats:
        basis = np.column_stack([self.ideal, np.ones(len(self.ideal))])
        unexplained = np.eye(len(basis)) - basis @ np.linalg.pinv(basis)
        return self.stiffness * np.kron(unexplained, np.eye(2))


def covered(eighths: Bits, owned: Mask) -> Floats:
    """By edge, the share of it that the points it owns lie along."""
    return np.bitwise_count(np.bitwise_or.reduce(eighths * owned, axis=-1)) / 8


def tips(piece: Places) -> Places:
    """The two ends of a patch of ink."""
    one = piece[np.abs(piece - piece.mean()).argmax()]
    return np.array([one, piece[np.abs(piece - one).argmax()]])


def length(ends: Places) -> Floats:
    return np.abs(ends[..., 1] - ends[..., 0])
