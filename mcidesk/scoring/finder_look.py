"""One run of the finder's network, with its answers gathered onto the page's strokes."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import cv2
import numpy as np

from mcidesk.ink.strokes import Floats, Ink
from mcidesk.scoring.finder_view import (
    FILLED,
    FINE_PX,
    KINDS,
    SIZE_PX,
    STEP,
    cell_of,
    framed,
    page_image,
)
from mcidesk.scoring.model import Model
from mcidesk.tasks.beads import Beads, Indices, Mask, Places, box, coordinates, outline, places
from mcidesk.tasks.reading import softmax
from mcidesk.tasks.spec import Kind

Beliefs = dict[Kind | None, float]
"""In each test, and under None in a drawing too poor to tell."""

_OWN_SAY_BEADS = 30
"""A stroke this long has as much say in its role as the ink that it touches."""
_PLAINLY = 0.9


@dataclass(frozen=True, eq=False)
class Look:
    """Every array has a row for each stroke."""

    ink: Ink
    beads: Beads
    weights: Indices
    """How many beads it has."""
    blots: Indices
    """Strokes that touch share a number."""
    roles: Floats
    kinds: Floats
    middles_mm: Places
    """Where the middle of the stroke's drawing is thought to be."""

    @classmethod
    def at(cls, model: Model, ink: Ink) -> Self:
        size_mm = box(places(ink.points_mm))[1]
        beads = Beads.of(ink, STEP * size_mm)
        seen = framed(beads.at)
        outputs = model.run(page_image(seen)[None])
        cells = cell_of(seen)
        roles, kinds, to_middle = (
            outputs[name].reshape(len(outputs[name]), -1).take(cells, axis=1)
            for name in ("roles", "kinds", "to_middle")
        )
        weights = np.bincount(beads.stroke)
        firsts = weights.cumsum() - weights
        blots = _touching(seen)[firsts]

        def by_stroke(values: np.ndarray) -> np.ndarray:
            return (np.add.reduceat(values, firsts, axis=-1) / weights).T

        roles = by_stroke(softmax(roles, axis=0))
        of_blot = np.column_stack([np.bincount(blots, role * weights)[blots] for role in roles.T])
        say = (weights / (weights + _OWN_SAY_BEADS))[:, None]
        roles = say * roles + (1 - say) * of_blot / of_blot.sum(axis=1, keepdims=True)
        middles_mm = by_stroke(beads.at) + places(by_stroke(to_middle)) * size_mm / FILLED
        return cls(ink, beads, weights, blots, roles, by_stroke(softmax(kinds, axis=0)), middles_mm)


@dataclass(frozen=True, eq=False)
class Group:
    """At least one of the strokes that were looked at."""

    look: Look
    strokes: Mask

    @property
    def ink(self) -> Ink:
        return replace(self.look.ink, strokes=tuple(compress(self.look.ink.strokes, self.strokes)))

    @cached_property
    def at(self) -> Places:
        return self.look.beads.at[self.strokes[self.look.beads.stroke]]

    @cached_property
    def size_mm(self) -> float:
        return box(self.at)[1]

    @property
    def length_mm(self) -> float:
        same_stroke = np.diff(self.look.beads.stroke[self.strokes[self.look.beads.stroke]]) == 0
        return float(abs(np.diff(self.at))[same_stroke].sum())

    @cached_property
    def beliefs(self) -> Beliefs:
        weights = self.look.weights * self.strokes
        mean = weights @ self.look.kinds / weights.sum()
        return dict(zip((*KINDS, None), mean.tolist(), strict=True))

    @property
    def is_poor(self) -> bool:
        return self.beliefs[None] > 0.5

    def instead_of(self, kind: Kind | None) -> Kind | None:
        """The test that this plainly is, if it cannot be the expected one."""
        other = max(self.beliefs, key=self.beliefs.__getitem__)
        could_be = kind in (None, other) or (kind, other) == ("long_trail", "trail")
        return other if self.beliefs[other] > _PLAINLY and not could_be else None

    @cached_property
    def gaps_mm(self) -> tuple[Floats, Floats]:
        """How far the nearest and the furthest point of every stroke lie outside this outline."""
        at, weights = self.look.beads.at, self.look.weights
        seen = framed(at)
        outside = np.ones((SIZE_PX, SIZE_PX), np.uint8)
        corners = outline(seen[self.strokes[self.look.beads.stroke]])
        cv2.fillConvexPoly(outside, (coordinates(corners) * SIZE_PX).astype(np.int32), 0)
        gaps = cv2.distanceTransform(outside, cv2.DIST_L2, 3).ravel()[cell_of(seen, SIZE_PX)]
        gaps *= box(at)[1] / SIZE_PX
        firsts = weights.cumsum() - weights
        return np.minimum.reduceat(gaps, firsts), np.maximum.reduceat(gaps, firsts)


def _touching(seen: Places) -> Indices:
    cells = cell_of(seen, FINE_PX)
    fine = np.zeros((FINE_PX, FINE_PX), np.uint8)
    fine.flat[cells] = 1
    return cv2.connectedComponents(fine)[1].ravel()[cells]
