"""Ink as a picture of directed lines, in which the order and breaks of strokes play no part."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcidesk.errors import Refusal
from mcidesk.ink.canonical import Canonical, Frame, canonical
from mcidesk.ink.strokes import Floats, Ink
from mcidesk.tasks.spec import Mark
from mcidesk.upgrade.strays import without_strays

SIZE_PX = 256
DIRECTIONS = 8
Mask = NDArray[np.bool_]
Indices = NDArray[np.integer]
Tone = Literal["found", "fault", "guide"]

_LINE_PX = 1.5
_DIRECTION_BLUR_PX = 2.0
_DIRECTION_SLACK = np.radians(25)
_FAR_PX = 16
"""A line this far from ink is simply not drawn: further does not matter."""
_ALONG = np.linspace(0.08, 0.92, 10, dtype=np.float32)
_MOVES = np.array([(x, y) for x in range(-2, 3) for y in range(-2, 3)], np.float32)


@dataclass(frozen=True, eq=False)
class Picture:
    canonical: Canonical
    points: Floats
    """(n, 2): x and y of every inked pixel."""

    @classmethod
    def of(cls, ink: Ink, *, keep_aspect: bool) -> "Picture | None":
        """None for a blank page."""
        try:
            drawn = canonical(without_strays(ink), Frame(line_px=_LINE_PX, keep_aspect=keep_aspect))
        except Refusal:
            return None
        rows, columns = np.nonzero(drawn.image > 0.3)
        return cls(drawn, np.column_stack([columns, rows]).astype(np.float32))

    @cached_property
    def directions(self) -> Floats:
        """Which way the ink runs at each point, in radians: the structure tensor's weaker axis."""
        dx, dy = (cv2.Scharr(self.canonical.image, -1, *axis) for axis in ((1, 0), (0, 1)))
        x, y = self.points.astype(int).T
        sine, cosine = (
            cv2.GaussianBlur(part, (0, 0), _DIRECTION_BLUR_PX)[y, x]
            for part in (2 * dx * dy, dx * dx - dy * dy)
        )
        return (np.arctan2(sine, cosine) + np.pi) / 2

    @cached_property
    def _distances(self) -> Floats:
        return self.distances(np.ones(len(self.points), bool))

    def distances(self, chosen: Mask) -> Floats:
        """For each direction, how far each pixel is from chosen ink that runs that way.

        The maps are half the picture's size; the distances are in the picture's pixels.
        """
        maps = np.ones((DIRECTIONS, SIZE_PX // 2, SIZE_PX // 2), np.uint8)
        headings = np.arange(DIRECTIONS)[:, None] * np.pi / DIRECTIONS
        which, point = np.nonzero(chosen & (between(self.directions, headings) < _DIRECTION_SLACK))
        x, y = self.points[point].astype(int).T // 2
        maps[which, y, x] = 0
        return 2 * np.minimum([cv2.distanceTransform(m, cv2.DIST_L2, 3) for m in maps], _FAR_PX / 2)

    def gaps(self, starts: Floats, ends: Floats) -> Floats:
        """(..., samples): how far points along each line are from ink that runs the same way."""
        span = ends - starts
        heading = nearest_direction(span)
        side = SIZE_PX // 2
        x, y = (
            ((starts[..., k, None] + span[..., k, None] * _ALONG) / 2)
            .astype(np.int32)
            .clip(0, side - 1)
            for k in (0, 1)
        )
        return self._distances.take((heading[..., None] * side + y) * side + x)

    def pieces(self, chosen: Mask, bridge_px: int = 1) -> Iterator[Indices]:
        """The chosen points, in groups that touch or are at most `bridge_px` apart."""
        index = np.flatnonzero(chosen)
        x, y = self.points[index].astype(int).T
        image = np.zeros((SIZE_PX, SIZE_PX), np.uint8)
        image[y, x] = 1
        count, labels = cv2.connectedComponents(cv2.dilate(image, np.ones((bridge_px,) * 2)))
        label = labels[y, x]
        return (index[label == number] for number in range(1, count))

    def from_page(self, xy_mm: Floats) -> Floats:
        corner, far = np.reshape(self.canonical.box_mm, (2, 2))
        return (xy_mm - corner) / (far - corner) * SIZE_PX - 0.5

    def mark(self, points_px: ArrayLike, tone: Tone, label: str = "") -> Mark:
        points_mm = self.canonical.to_page(np.asarray(points_px, float))
        return Mark(points_mm=points_mm.round(2).tolist(), tone=tone, label=label)


def fit_graph(
    picture: Picture,
    starts: Floats,
    edges: Indices,
    steps_px: tuple[float, ...],
    *,
    stiffness: float,
    anchoring: float = 0.0,
) -> Floats:
    """Move the corners of each starting shape (shapes, corners, 2) until its edges lie on ink.

    `stiffness` is the cost of bending an edge by its own length, and `anchoring` that of moving a
    corner by a pixel, both in pixels of distance from the ink. Every edge must join an even corner
    to an odd one: all the even corners can then move at once, and then all the odd ones.
    """
    starts = starts.astype(np.float32)
    corners = starts.copy()
    even_first = np.where(edges[:, :1] % 2 == 0, edges, edges[:, ::-1])
    for step_px in steps_px:
        moves = _MOVES * step_px
        for moving, fixed in (even_first.T, even_first.T[::-1]):
            here, there = corners[:, moving, None] + moves, corners[:, fixed, None]
            planned = starts[:, moving, None] - starts[:, fixed, None]
            bend = norm(here - there - planned) / norm(planned)
            edge_costs = picture.gaps(here, there).mean(axis=-1) + stiffness * bend**2
            which = np.unique(moving)
            costs = (which[:, None] == moving).astype(np.float32) @ edge_costs
            costs += anchoring * norm((corners - starts)[:, which, None] + moves)
            corners[:, which] += moves[costs.argmin(axis=-1)]
    return corners


def norm(vectors: Floats) -> Floats:
    return np.sqrt(vectors[..., 0] ** 2 + vectors[..., 1] ** 2)


def direction(vectors: Floats) -> Floats:
    return np.arctan2(vectors[..., 1], vectors[..., 0])


def nearest_direction(vectors: Floats) -> Indices:
    return np.rint(direction(vectors) * (DIRECTIONS / np.pi)).astype(np.int32) % DIRECTIONS


def between(first: Floats, second: Floats) -> Floats:
    """The angle between two lines, whichever way each was drawn: 0 to a right angle."""
    return np.abs((first - second + np.pi / 2) % np.pi - np.pi / 2)


def project(points: Floats, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """(lines, points) twice: how far along each line (0 to 1) a point lies, and how far from it."""
    span = (ends - starts)[:, None]
    x, y = (points[:, k] - starts[:, k, None] for k in (0, 1))
    dx, dy = span[..., 0], span[..., 1]
    along = ((x * dx + y * dy) / np.maximum(dx * dx + dy * dy, 1e-9)).clip(0, 1)
    return along, np.hypot(x - along * dx, y - along * dy)


def extremes(points: Floats) -> Floats:
    """(2, 2): the two ends of a patch of ink."""
    one = points[norm(points - points.mean(axis=0)).argmax()]
    return np.array([one, points[norm(points - one).argmax()]])


def extent(points: Floats) -> float:
    return float(np.ptp(points, axis=0).max())
