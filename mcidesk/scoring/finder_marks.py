"""The finder's answers, gathered from its maps onto a page's strokes."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from mcidesk.ink.strokes import Floats, Ink
from mcidesk.scoring.finder_view import FINE_PX, KINDS, cell_of, framed, page_image
from mcidesk.scoring.model import Model
from mcidesk.tasks.beads import Beads, Indices, Mask, Places, box, coordinates, places
from mcidesk.tasks.spec import Kind

_STEP = 0.7 / FINE_PX
_OWN_SAY_BEADS = 30
"""A stroke this long has as much say in its role as the ink that it touches."""


@dataclass(frozen=True, eq=False)
class Look:
    """One run of the network. Every array has a row for each stroke that was looked at."""

    beads: Beads
    weights: Floats
    """How much ink the stroke is."""
    marks: Indices
    """Strokes that touch share a number."""
    roles: Floats
    kinds: Floats
    middles_mm: Places
    """Where the middle of the stroke's drawing is thought to be."""

    @classmethod
    def at(cls, model: Model, ink: Ink) -> Self:
        beads = Beads.of(ink, _STEP * box(places(ink.points_mm))[1])
        seen = framed(beads.at)
        outputs = model.run(page_image(seen)[None])
        cells = cell_of(seen)
        roles, kinds, to_middle = (
            outputs[name].reshape(len(outputs[name]), -1)[:, cells]
            for name in ("roles", "kinds", "to_middle")
        )
        firsts = np.flatnonzero(np.diff(beads.stroke, prepend=-1))
        weights = np.diff(firsts, append=len(cells)).astype(float)
        marks = _touching(seen)[firsts]

        def by_stroke(values: np.ndarray) -> np.ndarray:
            return (np.add.reduceat(values, firsts, axis=-1) / weights).T

        roles = by_stroke(_softmax(roles))
        of_mark = np.stack([np.bincount(marks, role * weights)[marks] for role in roles.T], axis=1)
        of_mark /= of_mark.sum(axis=1, keepdims=True)
        say = (weights / (weights + _OWN_SAY_BEADS))[:, None]
        mm_per_side = box(beads.at)[1] / box(seen)[1]
        middles_mm = by_stroke(beads.at + mm_per_side * places(to_middle.T))
        roles = say * roles + (1 - say) * of_mark
        return cls(beads, weights, marks, roles, by_stroke(_softmax(kinds)), middles_mm)

    def points(self, strokes: Mask) -> Places:
        return self.beads.at[strokes[self.beads.stroke]]

    def size_mm(self, strokes: Mask) -> float:
        return box(self.points(strokes))[1] if strokes.any() else 0.0

    def ink(self, strokes: Mask) -> float:
        return float(self.weights[strokes].sum())

    def outline(self, strokes: Mask) -> Places:
        return places(cv2.convexHull(coordinates(self.points(strokes)).astype(np.float32))[:, 0])

    def beyond_mm(self, outline: Places) -> tuple[Floats, Floats]:
        """How far each stroke's nearest and furthest points lie outside a convex outline."""
        at = self.beads.at
        middle, side = box(np.append(at, outline))
        scale = (FINE_PX / 2 - 1) / side
        outside = np.ones((FINE_PX // 2,) * 2, np.uint8)
        corners, (x, y) = (
            np.rint(coordinates((z - middle) * scale) + (len(outside) - 1) / 2).astype(np.int32).T
            for z in (outline, at)
        )
        cv2.fillConvexPoly(outside, corners.T.copy(), 0)
        gaps = cv2.distanceTransform(outside, cv2.DIST_L2, 3)[y, x] / scale
        firsts = (self.weights.cumsum() - self.weights).astype(int)
        return np.minimum.reduceat(gaps, firsts), np.maximum.reduceat(gaps, firsts)

    def beliefs(self, strokes: Mask) -> dict[Kind | None, float]:
        """In each test, and under None in a drawing too poor to tell."""
        mean = np.average(self.kinds[strokes], axis=0, weights=self.weights[strokes])
        return dict(zip((*KINDS, None), mean.tolist(), strict=True))


def only(ink: Ink, strokes: Mask) -> Ink:
    return replace(ink, strokes=tuple(ink.strokes[index] for index in np.flatnonzero(strokes)))


def _touching(seen: Places) -> Indices:
    cells = cell_of(seen, FINE_PX)
    fine = np.zeros((FINE_PX, FINE_PX), np.uint8)
    fine.flat[cells] = 1
    return cv2.connectedComponents(fine)[1].ravel()[cells]


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=0))
    return odds / odds.sum(axis=0)
