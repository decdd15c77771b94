"""The 18 suggested elements, which add up to the estimated total.

The network forgives small inaccuracies that psychologists mark down, and its total does not. The
difference is taken from the elements that look least like those of faultless drawings.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from mcidesk.ink.strokes import Floats, Ink, split_like
from mcidesk.scoring.results import Deduction
from mcidesk.scoring.rocf_outlines import LANDMARK_ELEMENTS, LANDMARKS, outlines

POINTS = (0.0, 0.5, 1.0, 2.0)
"""What an element can earn, in the order of the graph's `elements` output."""
WEIGHTS = (1.01, 3.14, 6.5)
OFFSETS = (
    -0.5, 2.2, -0.2, 2.9, 5.3, 0.0, 1.0, 1.1, -0.2, 4.8, 3.8, 3.6, 0.7, -1.2, -3.7, 1.6, 1.2, 2.7,
)  # fmt: skip
"""With `WEIGHTS` on its `signs`, each element's log-odds of being marked down.

`python -m tests.benchmarks.figure_sheet` fits both to psychologists' totals.
"""
_SOFTENING = 0.3
"""Totals can rank the faults, but they make each look surer than it is."""
_ADRIFT_MM = 10.0
_FRAME = (2, 3)
"""The rectangle and its diagonals are what everything else is placed by."""
_MOST_DOUBTFUL = 4
_DOUBT_POINTS = 0.25
_NEVER = 1e-7
_KNOWN_MM = np.concatenate(list(LANDMARKS.values()))
_OWN = np.equal.outer(list(LANDMARKS), LANDMARK_ELEMENTS)
_GRID_PX, _PX_PER_MM, _MARGIN_MM = (360, 300), 2, 25
_FLOOR_MM = 0.3


@dataclass(frozen=True, eq=False)
class Evidence:
    """By element. Lengths are those of the reference figure, on to which the drawing is laid."""

    beliefs: Floats
    """(18, 4): the network's, over `POINTS`."""
    signs: Floats
    """(18, 3), as logarithms: the odds of a fault; corners out of shape; ink off the lines."""
    adrift_mm: Floats
    """How far its middle lies from where it belongs."""

    @classmethod
    def of(cls, beliefs: Floats, landmarks_mm: Floats, ink: Ink) -> "Evidence":
        beliefs = beliefs.astype(float) + _NEVER
        found = np.column_stack([landmarks_mm, np.ones(len(landmarks_mm))])
        present = np.sqrt(1.02 - beliefs[LANDMARK_ELEMENTS - 1, :1])
        affine = np.linalg.lstsq(found * present, _KNOWN_MM * present)[0]
        misses = [(found @ affine - _KNOWN_MM)[own] for own in _OWN]
        bent_mm = [np.sqrt(miss.var(axis=0).sum()) for miss in misses]
        stray_mm = _stray_mm(found @ affine, ink.points_mm @ affine[:2] + affine[2], ink)
        odds = beliefs[:, :-1].sum(axis=1) / beliefs[:, -1]
        signs = np.column_stack([odds, np.add(bent_mm, _FLOOR_MM), stray_mm + _FLOOR_MM])
        adrift_mm = np.array([np.hypot(*miss.mean(axis=0)) for miss in misses])
        return cls(beliefs, np.log(signs), adrift_mm)

    def stricter(self, log_odds: Floats) -> Floats:
        """The beliefs, with these odds of 1 point against 2. Absence stays the network's to say."""
        marked_down = (1 + np.tanh(log_odds / 2)) / 2
        fair = self.beliefs[..., 2:].sum(axis=-1, keepdims=True)
        split = fair * np.stack([marked_down, 1 - marked_down], axis=-1)
        return np.concatenate([self.beliefs[..., :2], split + _NEVER], axis=-1)


@dataclass(frozen=True)
class Suggestion:
    points: float
    reason: Deduction | None
    doubtful: bool


def suggest(evidence: Evidence, total: float) -> list[Suggestion]:
    """The likeliest sheet whose sum is within half a point of `total`."""
    beliefs = evidence.stricter(_SOFTENING * (evidence.signs @ WEIGHTS + OFFSETS))
    points = _likeliest(np.log(beliefs), total)
    errors = (beliefs * np.abs(points[:, None] - POINTS)).sum(axis=1)
    doubtful = (errors > _DOUBT_POINTS) & (np.argsort(np.argsort(-errors)) < _MOST_DOUBTFUL)
    return [
        Suggestion(given, _reason(number, given, adrift_mm), doubt)
        for number, given, adrift_mm, doubt in zip(
            LANDMARKS, points.tolist(), evidence.adrift_mm, doubtful.tolist(), strict=True
        )
    ]


def _reason(number: int, points: float, adrift_mm: float) -> Deduction | None:
    if points == 1:
        return "misplaced" if adrift_mm > _ADRIFT_MM and number not in _FRAME else "distorted"
    return None if points == 2 else "both" if points else "absent"


def _likeliest(log_beliefs: Floats, total: float) -> Floats:
    """A knapsack in half points. It rounds either way, so that no ½ is given to make up a sum."""
    halves = (2 * np.array(POINTS)).astype(int)
    best = np.full(len(log_beliefs) * halves[-1] + 1, -np.inf)
    best[0], choices = 0, []
    for row in log_beliefs:
        ways = np.array([np.roll(best, step) for step in halves]) + row[:, None]
        best = ways.max(axis=0)
        choices.append(halves[ways.argmax(axis=0)])
    near = np.isin(np.arange(len(best)), np.floor(2 * total) + np.array([0, 1]))
    left, given = np.where(near, best, -np.inf).argmax(), []
    for choice in reversed(choices):
        given.append(choice[left] / 2)
        left -= choice[left]
    return np.array(given[::-1])


def _stray_mm(landmarks_mm: Floats, points_mm: Floats, ink: Ink) -> Floats:
    """By element, the root mean square distance from its outline to the nearest ink."""

    def pixels(xy_mm: Floats) -> np.ndarray:
        return np.rint(_PX_PER_MM * (xy_mm + _MARGIN_MM)).astype(np.int32)

    paper = np.ones(_GRID_PX[::-1], np.uint8)
    cv2.polylines(paper, split_like(pixels(points_mm), [s.xy_mm for s in ink.strokes]), False, 0)
    away_mm = cv2.distanceTransform(paper, cv2.DIST_L2, 3).clip(max=_GRID_PX[0]) / _PX_PER_MM
    strays = []
    for lines in outlines(landmarks_mm).values():
        along = [np.linspace(x[:-1], x[1:], 12 if len(x) < 6 else 1).reshape(-1, 2) for x in lines]
        x, y = pixels(np.concatenate(along)).clip(0, np.subtract(_GRID_PX, 1)).T
        strays.append(np.sqrt(np.mean(away_mm[y, x] ** 2)))
    return np.array(strays)
