"""The ways in which people get one element wrong. All sizes are the reference figure's mm."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from mcidesk.ink.strokes import Floats, turning
from mcidesk.scoring.rocf_outlines import LANDMARKS, REFERENCE
from trainer.synthetic.hand import direction

CENTRE = LANDMARKS[2].mean(axis=0)
_ROOTS = {1: (11, 27), 6: (11, 49), 9: (74, 21), 13: (95, 49), 14: (123, 49), 17: (53, 77),
          18: (11, 77)}  # fmt: skip
"""Where an element is fixed to the rest, if not at its own middle."""
_CORNERS = np.array(
    [(11, 21), (53, 21), (95, 21), (95, 49), (95, 77), (53, 77), (53, 0), (123, 49)]
)


@dataclass(frozen=True, eq=False)
class Shape:
    """One element as somebody means to draw it."""

    number: int
    lines: list[Floats]
    landmarks: Floats

    @classmethod
    def correct(cls, number: int) -> "Shape":
        return cls(number, REFERENCE[number], LANDMARKS[number])

    @property
    def root(self) -> Floats:
        return np.array(_ROOTS.get(self.number, self.landmarks.mean(axis=0)), float)

    def moved(self, matrix: Floats, about: ArrayLike, shift: ArrayLike = 0) -> "Shape":
        offset = np.add(about, shift) - np.asarray(about) @ matrix
        lines = [line @ matrix + offset for line in self.lines]
        return Shape(self.number, lines, self.landmarks @ matrix + offset)


Fault = Callable[[Shape, Generator], Shape]


def polygon(corners: int, start_deg: float) -> Floats:
    return direction(start_deg + np.linspace(0, 360, corners + 1))


def _either(rng: Generator, low: float, high: float) -> float:
    return rng.uniform(low, high) * (1 if rng.random() < 0.5 else -1)


def _lose_lines(shape: Shape, rng: Generator) -> Shape:
    """The first line is the element's body, except in the diagonal cross."""
    spare = np.arange(shape.number != 3, len(shape.lines))
    lost = rng.permutation(spare)[: 1 if shape.number == 3 else rng.integers(1, len(spare) + 1)]
    return replace(shape, lines=[line for i, line in enumerate(shape.lines) if i not in lost])


def _stop_short(shape: Shape, rng: Generator) -> Shape:
    line = shape.lines[0][:: rng.choice((1, -1))]
    if shape.number == 2:
        line = np.roll(line[:-1], rng.integers(4), axis=0)
        line = np.vstack([line, line[:1]])
    end = (len(line) - 1) * rng.uniform(0.45, 0.8)
    tip = line[int(end)] + end % 1 * (line[int(end) + 1] - line[int(end)])
    return replace(shape, lines=[np.vstack([line[: int(end) + 1], tip]), *shape.lines[1:]])


def _run_on(shape: Shape, rng: Generator) -> Shape:
    end = shape.landmarks[0 if shape.number == 10 else rng.integers(2)]
    return shape.moved(np.eye(2) * rng.uniform(1.5, 2.4), end)


def _repeat_line(shape: Shape, rng: Generator) -> Shape:
    line = shape.lines[min(1, len(shape.lines) - 1)]
    across = (line[-1] - line[0]) @ turning(90) / np.linalg.norm(line[-1] - line[0])
    step = across * _either(rng, 3, 7)
    return replace(
        shape, lines=shape.lines + [line + step * k for k in range(1, rng.integers(2, 4))]
    )


def _miscount(shape: Shape, rng: Generator) -> Shape:
    right = len(shape.lines)
    count = right + rng.choice((-2, -1, 1, 2, 3), p=(0.12, 0.4, 0.33, 0.1, 0.05))
    first, last = shape.lines[0], shape.lines[-1]
    span = np.linspace(rng.uniform(-0.1, 0.1), rng.uniform(0.8, 1.05), count)
    return replace(shape, lines=[first + share * (last - first) for share in span])


def _slant_lines(shape: Shape, rng: Generator) -> Shape:
    """Hatching of any count that runs the wrong way."""
    shape = _miscount(shape, rng) if rng.random() < 0.5 else shape
    if shape.number == 8 and rng.random() < 0.7:
        # Across the corner of the quadrant, or upright in it.
        ends = (
            [((11, 49), (53, 21)), ((11, 21), (11, 21))],
            [((22, 21), (22, 28)), ((53, 21), (53, 49))],
        )
        first, last = np.array(ends[rng.integers(2)], float)
        span = np.linspace(0.15, 0.8, len(shape.lines))
        return replace(shape, lines=[first + share * (last - first) for share in span])
    turn = turning(_either(rng, 35, 90))
    return replace(shape, lines=[(x - x.mean(axis=0)) @ turn + x.mean(axis=0) for x in shape.lines])


def _misproportion(shape: Shape, rng: Generator) -> Shape:
    scale = np.ones(2)
    scale[rng.integers(2)] = rng.uniform(0.3, 0.5) if rng.random() < 0.5 else rng.uniform(1.9, 2.8)
    if shape.number in (1, 9, 17):
        scale = np.where(scale > 1, 1 / scale, scale)
    return shape.moved(np.diag(scale), shape.root)


def _tilt(shape: Shape, rng: Generator) -> Shape:
    long = shape.number in (1, 4, 5, 17)
    return shape.moved(turning(_either(rng, 16, 32) if long else _either(rng, 28, 60)), shape.root)


def _mirror(shape: Shape, rng: Generator) -> Shape:
    flip = (1, -1) if shape.number in (1, 11) else (-1, 1)
    return shape.moved(np.diag(flip), shape.landmarks.mean(axis=0))


def _cross_out(shape: Shape, rng: Generator) -> Shape:
    """Diagonals or a cross added inside a closed shape."""
    a, b, c, d = shape.lines[0][:4]
    if shape.number != 14 and rng.random() < 0.3:
        a, b, c, d = (a + b) / 2, (b + c) / 2, (c + d) / 2, (d + a) / 2
    return replace(
        shape,
        lines=[shape.lines[0], np.array([b, d]), np.array([a, c])][
            : 2 + (shape.number != 6 or rng.random() < 0.5)
        ],
    )


def _round_off(shape: Shape, rng: Generator) -> Shape:
    line, cut = shape.lines[0], rng.uniform(0.2, 0.3)
    closed = np.array_equal(line[0], line[-1])
    for _ in range(rng.integers(1, 4)):
        start, chord = line[:-1], np.diff(line, axis=0)
        cuts = np.stack([start + cut * chord, start + (1 - cut) * chord], axis=1).reshape(-1, 2)
        line = np.vstack([cuts, cuts[:1]] if closed else [line[:1], cuts, line[-1:]])
    return replace(shape, lines=[line, *shape.lines[1:]])


def _pull_corner(shape: Shape, rng: Generator) -> Shape:
    body = shape.lines[0]
    corner = body[rng.integers(1, len(body) - 1)]
    pull = direction(rng.uniform(0, 360)) * np.ptp(body, axis=0).min() * rng.uniform(0.4, 0.8)

    def pulled(points: Floats) -> Floats:
        return points + pull * (points == corner).all(axis=1, keepdims=True)

    return Shape(shape.number, [pulled(line) for line in shape.lines], pulled(shape.landmarks))


def _break_in_two(shape: Shape, rng: Generator) -> Shape:
    """Drawn a half at a time, and the halves miss each other."""
    lines = []
    for start, end in shape.lines:
        miss = (end - start) @ turning(90) / np.linalg.norm(end - start) * _either(rng, 2.5, 7)
        middle = (start + end) / 2
        lines += [np.array([start, middle + miss]), np.array([middle - miss, end])]
    return replace(shape, lines=lines)


def _halve(shape: Shape, rng: Generator) -> Shape:
    scale = np.ones(2)
    scale[int(rng.random() < 0.3)] = rng.uniform(0.45, 0.75)
    return shape.moved(np.diag(scale), shape.landmarks[rng.integers(len(shape.landmarks))])


def _substitute(shape: Shape, rng: Generator) -> Shape:
    corners = rng.choice((3, 4, 5, 16))
    low, high = shape.landmarks.min(axis=0), shape.landmarks.max(axis=0)
    body = polygon(corners, 45 if corners == 4 else 0) * (high - low) / 2 * rng.uniform(0.8, 1.3, 2)
    return replace(shape, lines=[body + (low + high) / 2])


def _make_face(shape: Shape, rng: Generator) -> Shape:
    circle, left, right, _ = shape.lines
    centre = shape.landmarks.mean(axis=0)
    if rng.random() < 0.5:
        mouth = centre + direction(np.linspace(125, 235, 6)) * (3.6, rng.uniform(1.5, 4))
        return replace(shape, lines=[circle, left, right, mouth])
    spots = polygon(rng.choice((4, 5)), rng.uniform(0, 90))[:-1] * 3.2 + centre
    return replace(shape, lines=[circle, *(left - left.mean(axis=0) + spot for spot in spots)])


_DISTORTIONS: dict[int, tuple[Fault, ...]] = {
    1: (_lose_lines, _lose_lines, _misproportion, _tilt, _mirror, _repeat_line),
    2: (_stop_short, _stop_short, _round_off, _pull_corner),
    3: (_lose_lines, _stop_short, _break_in_two, _halve),
    4: (_stop_short, _stop_short, _break_in_two, _tilt),
    5: (_stop_short, _stop_short, _break_in_two, _tilt),
    6: (_lose_lines, _lose_lines, _misproportion, _pull_corner, _stop_short, _cross_out),
    7: (_run_on, _tilt),
    8: (_miscount, _miscount, _slant_lines),
    9: (_stop_short, _mirror, _pull_corner, _misproportion, _round_off),
    10: (_run_on, _tilt, _repeat_line),
    11: (_lose_lines, _make_face, _mirror),
    12: (_miscount, _miscount, _miscount, _slant_lines),
    13: (_stop_short, _round_off, _pull_corner),
    14: (_substitute, _substitute, _stop_short, _round_off, _cross_out, _pull_corner),
    15: (_stop_short, _tilt, _repeat_line),
    16: (_stop_short, _tilt, _repeat_line),
    17: (_lose_lines, _lose_lines, _misproportion, _tilt, _mirror, _repeat_line),
    18: (_lose_lines, _lose_lines, _mirror, _cross_out, _misproportion, _pull_corner, _substitute),
}  # fmt: skip


def distorted(shape: Shape, rng: Generator) -> Shape:
    """Incomplete or inaccurate, but recognisable."""
    faults = _DISTORTIONS[shape.number]
    return faults[rng.integers(len(faults))](shape, rng)


def _reflect(shape: Shape, rng: Generator) -> Shape:
    """Into another quadrant, or on to the other side."""
    flips = ((-1, 1), (1, -1), (-1, -1))
    return shape.moved(np.diag(flips[0 if shape.number in (6, 13) else rng.integers(3)]), CENTRE)


def _wander(shape: Shape, rng: Generator) -> Shape:
    """Anywhere else in the rectangle, or just outside it."""
    middle = shape.landmarks.mean(axis=0)
    while np.linalg.norm((goal := rng.uniform((20, 24), (104, 74))) - middle) < 14:
        pass
    return shape.moved(np.eye(2), 0 * CENTRE, goal - middle)


def _slide(shape: Shape, rng: Generator) -> Shape:
    """Along the side that it stands on; a midline goes off centre."""
    axis = int(shape.number in (1, 4, 6, 13, 16))
    far = shape.number in (1, 9, 17, 18)
    shift = _either(rng, 16, 38) if far else _either(rng, 8, 16)
    return shape.moved(
        np.eye(2), CENTRE, np.eye(2)[axis] * (abs(shift) if shape.number == 18 else shift)
    )


def _detach(shape: Shape, rng: Generator) -> Shape:
    away = shape.landmarks.mean(axis=0) - CENTRE
    away *= (-1 if shape.number == 6 else 1) / np.linalg.norm(away)
    return shape.moved(np.eye(2), CENTRE, away * rng.uniform(6, 14))


def _hang_elsewhere(shape: Shape, rng: Generator) -> Shape:
    """From another corner, pointing away from the figure."""
    others = _CORNERS[np.linalg.norm(_CORNERS - shape.root, axis=1) > 20]
    corner = others[rng.integers(len(others))]
    root = shape.landmarks[shape.landmarks[:, 1].argmax()] if shape.number == 1 else shape.root
    turned = [shape.moved(turning(90 * k), root, corner - root) for k in range(4)]
    reach = [np.linalg.norm(s.landmarks.mean(axis=0) - CENTRE) + rng.normal(0, 6) for s in turned]
    return turned[int(np.argmax(reach))]


_MISPLACEMENTS: dict[int, tuple[Fault, ...]] = {
    **dict.fromkeys((4, 5, 15, 16), (_slide,)),
    **dict.fromkeys((7, 8, 10, 11, 12), (_reflect, _wander)),
    **dict.fromkeys((1, 17, 18), (_reflect, _slide, _slide, _detach, _hang_elsewhere)),
    6: (_reflect, _slide, _detach, _wander),
    9: (_reflect, _slide),
    13: (_slide, _slide, _reflect, _detach),
    14: (_hang_elsewhere, _hang_elsewhere, _detach),
}
MISPLACEABLE = frozenset(_MISPLACEMENTS)
"""The rectangle and its diagonals are what everything else is placed by."""


def misplaced(shape: Shape, rng: Generator) -> Shape:
    faults = _MISPLACEMENTS[shape.number]
    return faults[rng.integers(len(faults))](shape, rng)
