"""Complex figures whose 18 element scores are known, from careful copies to the barest recall."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np
from numpy.random import Generator

from mcidesk.ink.strokes import Floats, Ink, Stroke, turning
from mcidesk.scoring.rocf_outlines import LANDMARKS, REFERENCE
from trainer.rocf.faults import CENTRE, MISPLACEABLE, Shape, distorted, misplaced, polygon
from trainer.synthetic.hand import Hand, Pen, direction
from trainer.synthetic.numerals import write_number

Kind = Literal["copy", "recall"]

PAGE_MM = (297.0, 210.0)
NO_ELEMENT = 0
_MEMORABLE = np.array(
    [
        0.6,
        3.2,
        0.7,
        1.2,
        1.0,
        -0.3,
        -2.2,
        -0.1,
        0.0,
        -1.8,
        1.2,
        -0.2,
        1.9,
        1.1,
        -1.0,
        0.1,
        0.3,
        -0.1,
    ]
)
"""Log-odds of being drawn, by element: the frame and the face are kept, and lone lines are lost."""
_KNOTS = np.array([(0, 11, 53, 95, 127), (0, 21, 49, 77, 98)], float)
"""The columns and rows by which people lay out the figure."""
_BENT_DEG = 13.0
"""An element whose lines stray from their directions by this much, on average, is inaccurate."""
_STEP_MM = 1.3


@dataclass(frozen=True, eq=False)
class Figure:
    ink: Ink
    owners: tuple[int, ...]
    """For each stroke, its element or `NO_ELEMENT`."""
    points: Floats
    """(18,), each 0, 0.5, 1 or 2."""
    landmarks_mm: Floats
    """Where each element was drawn, or belongs if it was left out."""
    misplaced: tuple[int, ...]
    """The numbers of the elements that lost points for their place."""


@dataclass(frozen=True)
class Drawer:
    """How one person draws. The defaults give a faultless figure."""

    memory: float = 20.0
    """Added to each element's log-odds of being drawn."""
    distorts: float = 0.0
    misplaces: float = 0.0
    """Both are chances for each element."""
    skew_mm: float = 0.8
    """How far the figure's junctions stray from a true grid."""
    intrusions: float = 0.0
    """The expected number of additions."""

    @classmethod
    def sample(cls, rng: Generator, kind: Kind) -> "Drawer":
        trouble = rng.beta(0.9, 2.2)
        shares = rng.lognormal(0, 0.4, 4)
        if kind == "copy":
            return cls(
                memory=5.5 - 6 * trouble * shares[0],
                distorts=0.02 + 0.5 * trouble * shares[1],
                misplaces=0.01 + 0.3 * trouble * shares[2],
                skew_mm=1 + 6.5 * trouble * shares[3],
                intrusions=0.2 + 4 * trouble,
            )
        return cls(
            memory=rng.triangular(-4, 0, 3.6),
            distorts=(0.15 + 0.3 * trouble) * shares[1],
            misplaces=(0.08 + 0.3 * trouble) * shares[2],
            skew_mm=1 + 3.5 * trouble * shares[3],
            intrusions=0.4 + 3 * trouble,
        )


def draw_figure(rng: Generator, drawer: Drawer | None = None, hand: Hand | None = None) -> Figure:
    """A figure by this drawer, or by a random one who copies or recalls."""
    drawer = drawer or Drawer.sample(rng, "copy" if rng.random() < 0.5 else "recall")
    hand = hand or Hand.sample(rng, rng.uniform(0, 2))
    skew = _skew(rng, drawer.skew_mm)
    drawn = _remembered(rng, drawer)
    lines: list[tuple[int, Floats]] = []
    points, landmarks, moved = np.zeros(len(REFERENCE)), [], []
    for index, number in enumerate(REFERENCE):
        shape = Shape.correct(number)
        if drawn[index]:
            inaccurate = rng.random() < drawer.distorts
            astray = number in MISPLACEABLE and rng.random() < drawer.misplaces
            shape = distorted(shape, rng) if inaccurate else _varied(shape, rng, drawn)
            shape = misplaced(shape, rng) if astray else shape
            if astray or not drawn[1]:
                shape = _closed(shape, rng)
            points[index] = 2 / 2 ** (int(inaccurate or _bent(shape, skew)) + int(astray))
            lines += [(number, line) for line in shape.lines]
            moved += [number] if astray else []
        landmarks.append(shape.landmarks)
    for _ in range(max(rng.poisson(drawer.intrusions), 0 if drawn.sum() > 1 else 2)):
        lines += [(NO_ELEMENT, line) for line in _intrusion(rng)]
    lines += _second_tries(rng, lines)
    paths, starts = _resampled([line for _, line in lines])
    everything = np.vstack([paths + _unsteadiness(rng, hand, starts, len(paths)), *landmarks])
    placed = _on_page(rng, _warped(everything, skew + _proportions(rng)))
    strokes = tuple(Stroke(path) for path in np.split(placed[: len(paths)], starts[1:]))
    ink = Ink(strokes, PAGE_MM, device="generated")
    owners = tuple(number for number, _ in lines)
    return Figure(ink, owners, points, placed[len(paths) :], tuple(moved))


def with_note(figure: Figure, rng: Generator) -> Figure:
    """The figure with an examiner's number written near one of its corners."""
    low, high = np.reshape(figure.ink.box_mm, (2, 2))
    place = low + (high - low) * (rng.integers(2, size=2) + rng.uniform(-0.12, 0.12, 2))
    note = tuple(Stroke(stroke.xy_mm + place) for stroke in _note(int(rng.integers(40))))
    ink = replace(figure.ink, strokes=figure.ink.strokes + note)
    return replace(figure, ink=ink, owners=figure.owners + (NO_ELEMENT,) * len(note))


@cache
def _note(seed: int) -> tuple[Stroke, ...]:
    rng = np.random.default_rng(seed)
    pen = Pen(Hand.sample(rng), rng)
    write_number(pen, int(rng.integers(10 ** rng.integers(2, 5))), (50, 50), rng.uniform(5, 10))
    return tuple(Stroke(stroke.xy_mm[::3] - 50) for stroke in pen.ink().strokes)


def _remembered(rng: Generator, drawer: Drawer) -> np.ndarray:
    drawn = rng.logistic(size=len(_MEMORABLE)) < _MEMORABLE + drawer.memory
    for detail, holder in ((7, 6), (15, 13), (16, 13), (14, 13), (10, 3)):
        drawn[detail - 1] &= drawn[holder - 1] or rng.random() < 0.25
    return drawn


def _varied(shape: Shape, rng: Generator, drawn: np.ndarray) -> Shape:
    """The differences that cost no point."""
    if shape.number == 12:
        turn = turning(rng.normal(0, 9)) * rng.lognormal(0.05, 0.2)
        lines = [(line - line.mean(axis=0)) @ turn + line.mean(axis=0) for line in shape.lines]
        rail = [np.array([CENTRE, LANDMARKS[2][-1]])] if not drawn[2] and rng.random() < 0.7 else []
        shape = replace(shape, lines=lines + rail)
    if shape.number == 8:
        first, last = shape.lines[0], shape.lines[-1]
        span = np.linspace(rng.normal(0, 0.06), rng.uniform(0.7, 1.05), 4) + rng.normal(0, 0.03, 4)
        shape = replace(shape, lines=[first + share * (last - first) for share in span])
    if shape.number == 7:
        shape = shape.moved(np.eye(2), CENTRE, (0, rng.uniform(-1.8, 0)))
    if shape.number == 8 and not drawn[2]:
        left = np.array([(rng.uniform(11, 28), 0), (0, 0)])
        shape = replace(shape, lines=[line * [(0, 1), (1, 1)] + left for line in shape.lines])
    if shape.number == 11:
        size = rng.uniform(0.3, 3)
        dots = [(dot - dot[0]) * size + rng.normal(dot[0], 0.5) for dot in shape.lines[1:]]
        shape = replace(shape, lines=[shape.lines[0], *dots])
    size, tilt_deg, shift_mm = _LEEWAY.get(shape.number, (0, 0.7, 0.4))
    matrix = np.diag(np.exp(rng.uniform(-size, size, 2))) @ turning(rng.normal(0, tilt_deg))
    if shape.number in (11, 14):
        matrix *= rng.uniform(0.75, 1.25)
    if shape.number == 14:
        matrix[0] *= rng.uniform(1, 1.8)
    return shape.moved(matrix, shape.root, rng.normal(0, shift_mm, 2))


_LEEWAY = {
    1: (0.3, 3, 0.8), 6: (0.22, 1, 0.5), 7: (0.1, 2, 0.6), 9: (0.05, 0.7, 0.4), 10: (0.1, 4, 1.2),
    11: (0.18, 12, 1.6), 12: (0.18, 2, 1), 14: (0.2, 16, 0.4), 15: (0.08, 4, 1.2),
    17: (0.22, 2.5, 0.6), 18: (0.25, 1.5, 0.4),
}  # fmt: skip
"""By element: in log size, degrees and mm."""


def _closed(shape: Shape, rng: Generator) -> Shape:
    """Off the rectangle, an element that borrowed one of its sides needs a side of its own."""
    if shape.number in (6, 9, 13, 18) and rng.random() < 0.8:
        return replace(shape, lines=[*shape.lines, shape.lines[0][[0, -1]]])
    return shape


def _intrusion(rng: Generator) -> list[Floats]:
    """Something that is not in the figure: a line, a shape, hatching or a crossing-out."""
    place, turn = rng.uniform((5, 12), (112, 88)), turning(rng.uniform(0, 360))
    match rng.choice(6, p=(0.3, 0.28, 0.17, 0.08, 0.12, 0.05)):
        case 0:
            junction = np.array([rng.choice(knots[1:4]) for knots in _KNOTS])
            return [np.array([junction, place])]
        case 1:
            axis = rng.integers(2)
            line = np.array([place, place])
            line[:, axis] = rng.choice(_KNOTS[axis, 1:4], 2, replace=False)
            return [line]
        case 2:
            body = polygon(rng.choice((3, 4, 4, 16)), rng.choice((0, 45)))
            return [body * rng.uniform(3, 16) * rng.uniform(0.7, 1.4, 2) + place]
        case 3:
            line = np.array([(0, -1), (0, 1)]) * rng.uniform(4, 14)
            return [(line + np.array([5 * k, 0])) @ turn + place for k in range(rng.integers(2, 4))]
        case 4:
            k = np.arange(rng.integers(6, 22))
            zigzag = np.column_stack([k * rng.uniform(0.5, 2), k % 2 * rng.uniform(2, 6)])
            return [rng.normal(zigzag, 0.4) @ turn + place, zigzag[[1, -2]] @ turn + place]
        case _:
            steps = direction(np.cumsum(rng.normal(0, rng.uniform(15, 70), rng.integers(4, 24))))
            return [np.cumsum(steps * rng.uniform(2, 7), axis=0) @ turn + place]


def _second_tries(rng: Generator, lines: list[tuple[int, Floats]]) -> list[tuple[int, Floats]]:
    """Lines gone over again, which costs nothing."""
    chance = rng.beta(0.5, 5)
    return [
        (number, rng.normal(line, 0.7 if len(line) < 6 else 0.1))
        for number, line in lines
        if rng.random() < chance
    ]


def _resampled(lines: list[Floats]) -> tuple[Floats, np.ndarray]:
    """All the lines' points, closely spaced, and the index at which each line starts."""
    corners = np.concatenate(lines)
    ends = np.cumsum([len(line) for line in lines]) - 1
    chords = np.diff(corners, axis=0, append=corners[-1:])
    chords[ends] = 0
    counts = 1 + (np.hypot(*chords.T) / _STEP_MM).astype(int)
    firsts = np.cumsum(counts) - counts
    edge = np.repeat(np.arange(len(corners)), counts)
    shares = (np.arange(len(edge)) - firsts[edge]) / counts[edge]
    return corners[edge] + shares[:, None] * chords[edge], firsts[np.append(0, ends[:-1] + 1)]


def _unsteadiness(rng: Generator, hand: Hand, starts: np.ndarray, total: int) -> Floats:
    """Drift, missed ends and tremor. `Pen` also keeps time, and is too slow for 100,000 figures."""
    counts = np.diff(starts, append=total)
    line = np.repeat(np.arange(len(starts)), counts)
    share = ((np.arange(total) - starts[line]) / counts[line])[:, None]
    misses = rng.normal(0, 1, (2, len(starts), 2)) * np.minimum(0.5, 0.03 * counts)[:, None]
    along_mm = np.arange(total)[:, None, None] * _STEP_MM
    phases = 2 * np.pi * along_mm / (rng.uniform(0.7, 1.4, (2, 3)) * (70, 26, 9))
    drift = np.sin(phases + rng.uniform(0, 2 * np.pi, (2, 3))) @ (0.3, 0.12, 0.04)
    slow = drift + misses[0, line] * (1 - share) + misses[1, line] * share
    return hand.wobble * 0.8 * slow + rng.normal(0, hand.tremor_mm, (total, 2))


def _skew(rng: Generator, skew_mm: float) -> Floats:
    """(5, 5, 2): shifts of the grid's junctions, by column and row, that bend the figure."""
    grid = np.stack(np.meshgrid(*_KNOTS, indexing="ij"), axis=-1)
    x, y = np.moveaxis((grid - CENTRE) / (42, 28), -1, 0)
    taper = np.stack([x * y, y, y * y, x * y, x, x * x], axis=-1).reshape(5, 5, 2, 3)
    weights = rng.normal(0, 1, (2, 3)) * ((0.4, 0.5, 0.15), (0.7, 0.7, 0.3))
    return skew_mm * (rng.normal(0, 0.7, grid.shape) + (taper * weights).sum(axis=-1))


def _proportions(rng: Generator) -> Floats:
    """Shifts of whole columns and rows, which leave every angle and junction right."""
    spread = np.array([(0.25, 0.15, 0.15, 0.25), (0.3, 0.13, 0.13, 0.22)])
    growth = np.diff(_KNOTS) * (rng.lognormal(((0.1, -0.05, 0, 0.1), (0.2, 0, 0, 0)), spread) - 1)
    columns, rows = np.cumsum(np.pad(growth, ((0, 0), (1, 0))), axis=1)
    return np.stack(np.meshgrid(columns, rows, indexing="ij"), axis=-1)


def _warped(points: Floats, shifts: Floats) -> Floats:
    x, y = (np.interp(points[:, axis], _KNOTS[axis], np.arange(5)) for axis in range(2))
    column, row = np.minimum(x.astype(int), 3), np.minimum(y.astype(int), 3)
    right, down = (x - column)[:, None], (y - row)[:, None]
    upper = shifts[column, row] * (1 - right) + shifts[column + 1, row] * right
    lower = shifts[column, row + 1] * (1 - right) + shifts[column + 1, row + 1] * right
    return points + upper * (1 - down) + lower * down


def _bent(shape: Shape, skew: Floats) -> bool:
    if shape.number in (11, 12, 14):  # small free shapes are recognised at any slant
        return False
    start = np.concatenate([line[:-1] for line in shape.lines])
    end = np.concatenate([line[1:] for line in shape.lines])
    meant = np.stack([start, (start + end) / 2, end])
    drawn = _warped(meant.reshape(-1, 2), skew).reshape(meant.shape)
    before, after = (np.diff(points, axis=0) @ (1, 1j) for points in (meant, drawn))
    errors = np.angle(after * before.conj(), deg=True)
    return bool(np.average(errors**2, weights=np.abs(before)) > _BENT_DEG**2)


def _on_page(rng: Generator, points: Floats) -> Floats:
    tilt = turning(rng.normal(0, 3 if rng.random() < 0.9 else 14))
    return (points - CENTRE) * rng.lognormal(0, 0.12, 2) @ tilt + np.divide(PAGE_MM, 2)
