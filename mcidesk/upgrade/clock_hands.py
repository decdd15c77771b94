"""The clock's hands: the best two straight runs of ink that leave one point near the middle."""

from dataclasses import dataclass

import numpy as np

from mcidesk.ink.strokes import Floats
from mcidesk.upgrade import lines
from mcidesk.upgrade.clock_face import Face, heading
from mcidesk.upgrade.lines import Mask, Picture

# Lengths here are shares of the face's radius.
_STEP = 0.04
_STEPS = np.arange(_STEP, 0.95, _STEP)
_BEARINGS = np.arange(0, 360, 5.0)
_GRID = np.array([(x, y) for x in range(-8, 9) for y in range(-8, 9)]) * 0.05
_PIVOTS = _GRID[lines.norm(_GRID) <= 0.4]
_MIDDLE = 0.4
"""Ink that belongs to a hand is joined to ink this near the centre."""
_NUMERALS = 0.75
"""From here outwards, ink across the tip of a hand is the numeral that it points to."""
_HUB_STEPS = 3
_ON_HAND = 0.045
_LEAST_APART_DEG = 35
_LEAST_SCORE = 3.3
_OFF_CENTRE_COST = 14.0
_HAND_WIDTH = 0.1
_ALONG_HAND = np.radians(20)
_MARGIN_CELLS = lines.SIZE_PX // 2


@dataclass(frozen=True, eq=False)
class Hands:
    pivot: Floats
    tips: Floats
    """(0 to 2, 2)."""
    ink: Mask


def find_hands(picture: Picture, face: Face) -> Hands:
    points, reach = picture.points, face.reach(picture.points)
    central = np.zeros(len(points), bool)
    for piece in picture.pieces(~face.ink & (reach < 0.9), 2):
        central[piece] = reach[piece].min() < _MIDDLE

    # A step along ink earns a point and a step on paper costs two, except across the hub.
    reward = (1 - (picture.distances(central) / (_ON_HAND * face.radius)) ** 2).clip(-2)
    reward = np.pad(reward, [(0, 0), *[(_MARGIN_CELLS,) * 2] * 2], constant_values=-2)
    side, pivots, headings = (
        reward.shape[1],
        face.centre + _PIVOTS * face.radius,
        heading(_BEARINGS),
    )
    rays = np.rint(_STEPS[:, None, None] * headings * face.radius / 2).astype(int) @ (1, side)
    rays += lines.nearest_direction(headings) * side * side
    origins = ((pivots / 2).astype(int) + _MARGIN_CELLS) @ (1, side)
    running = reward.take(origins[:, None] + rays[:, None], mode="clip")
    running[:_HUB_STEPS] = running[:_HUB_STEPS].clip(0)
    running = running.cumsum(axis=0)
    scores = running.max(axis=0)
    scores[scores < _LEAST_SCORE] = 0

    first = scores.argmax(axis=1)
    apart = np.abs((_BEARINGS - _BEARINGS[first, None] + 180) % 360 - 180) >= _LEAST_APART_DEG
    pairs = np.column_stack([first, (scores * apart).argmax(axis=1)])
    pair_scores = np.take_along_axis(scores, pairs, axis=1)
    best = (pair_scores.sum(axis=1) - _OFF_CENTRE_COST * lines.norm(_PIVOTS)).argmax()
    chosen, pivot = pairs[best][pair_scores[best] > 0], pivots[best]
    lengths = _STEPS[running[:, best, chosen].argmax(axis=0)] * face.radius
    tips = pivot + headings[chosen] * lengths[:, None]

    _, away = lines.project(points, np.broadcast_to(pivot, tips.shape), tips)
    beside = away.min(axis=0, initial=np.inf) < _HAND_WIDTH * face.radius
    turned = lines.between(picture.directions, lines.direction(tips - pivot)[:, None])
    shaft = ((away < _HAND_WIDTH * face.radius) & (turned < _ALONG_HAND)).any(axis=0)
    return Hands(
        pivot, tips, shaft | (central & ((beside & (reach < _NUMERALS)) | (reach < _MIDDLE)))
    )
