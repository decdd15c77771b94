"""Fitting straight edges between movable corners to ink. Lengths are shares of the drawing's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from mcidesk.ink.strokes import Floats, Ink
from mcidesk.tasks.beads import Beads, Indices, Mask, Places, outline, places, turn, unit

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
        start, span = ends[..., :1], np.diff(ends)
        length = np.maximum(np.abs(span), 1e-4)
        back = span.conj() / length
        offset = (self.at - start) * back
        along = offset.real / length
        beyond = (along - along.clip(0, 1)) * length
        slant = (self.headings * back).imag
        return Lie(length, along, offset.imag, offset.imag**2 + beyond**2, slant**2)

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

    def __getitem__(self, edge: int) -> Self:
        return type(self)(*(values[edge, None] for values in vars(self).values()))

    def cost(self, reach: float) -> Floats:
        """About 1 where a point is as far from the edge, or as slanted to it, as is usual."""
        return self.gap_squared / reach**2 + self.slant_squared / _SLANT**2

    def within(self, gap: float, slant_deg: float) -> Mask:
        along_it = self.slant_squared <= np.sin(np.radians(slant_deg)) ** 2 + 1e-6
        return along_it & (self.gap_squared < gap**2)

    def covered(self, owned: Mask, parts: int, margins: Floats | float = 0.0) -> Floats:
        """By edge, the share that the points it owns cover, less a margin at either end."""
        place = (self.along - margins) / (1 - 2 * margins)
        edge, point = np.nonzero(owned & (place >= 0) & (place < 1))
        inked = np.zeros((len(owned), parts), bool)
        spread = (STEP / 2 / self.lengths[edge]) * (-1, 1)  # a short edge has few points
        bins = (place[edge, point, None] + spread) * parts
        inked[edge[:, None], bins.astype(int).clip(0, parts - 1)] = True
        return inked.mean(axis=1)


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
        joins = np.eye(count)[self.edges]
        for reach in reaches:
            ends = corners[:, self.edges]
            lie = lines.against(ends)
            costs = lie.cost(reach) + self.handicaps
            least = costs.min(axis=1, keepdims=True)
            weights = (costs == least) * np.exp(-least / 2)
            shares = np.stack([1 - lie.along.clip(0, 1), lie.along.clip(0, 1)], axis=2)
            weighted = shares * weights[:, :, None]
            normals = (1j * unit(np.diff(ends))).astype(complex).view(float)
            # How far each end of each edge moves sideways when a corner's coordinate changes.
            sideways = (joins[..., None] * normals[:, :, None, None]).reshape(*ends.shape, -1)
            across = sideways.swapaxes(2, 3)
            normal = (across @ (weighted @ shares.swapaxes(2, 3)) @ sideways).sum(axis=1)
            pull = (across @ (weighted @ lie.aside[..., None])).sum(axis=1)
            pull -= self._bending @ corners.astype(complex).view(float)[..., None]
            moves = np.linalg.solve(normal + self._bending + _DAMPING * np.eye(2 * count), pull)
            corners = corners + places(moves.reshape(-1, count, 2))
        return corners

    @cached_property
    def _bending(self) -> Floats:
        basis = np.column_stack([self.ideal, np.ones(len(self.ideal))])
        unexplained = np.eye(len(basis)) - basis @ np.linalg.pinv(basis)
        return self.stiffness * np.kron(unexplained, np.eye(2))


def tips(piece: Places) -> Places:
    """The two ends of a patch of ink."""
    one = piece[np.abs(piece - piece.mean()).argmax()]
    return np.array([one, piece[np.abs(piece - one).argmax()]])


def length(ends: Places) -> Floats:
    return np.abs(ends[..., 1] - ends[..., 0])
