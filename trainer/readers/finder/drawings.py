"""Drawings of every test for the finder to learn from, from faultless to unrecognisable."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.scoring.finder_view import STEP
from mcidesk.tasks import trail_layout
from mcidesk.tasks.artwork import shipped
from mcidesk.tasks.beads import Beads, Places, box, coordinates, places, turn
from mcidesk.tasks.spec import Kind
from trainer.readers.clock.composing import compose_clock
from trainer.readers.clock.lettering import Lettering, some_time
from trainer.readers.handwriting import Handwriting
from trainer.rocf.generator import Drawer, draw_figure

Lines = list[Places]
PLAIN, DOUBTFUL, POOR = 2, 1, 0
"""How surely a drawing shows its test. A doubtful one may be named or not; a poor one is not."""
_OUTER_ELEMENTS = (1, 1, 9, 14, 17, 18)
"""Those of the complex figure that come adrift, the upper cross most often."""
_SQUARE = np.array([0, 1, 1 + 1j, 1j])
_CUBE_EDGES = [(k + face, (k + 1) % 4 + face) for face in (0, 4) for k in range(4)]
_CUBE_EDGES += [(k, k + 4) for k in range(4)]
_FAR_CORNER = 7


@dataclass(frozen=True, eq=False)
class Sketch:
    at: Places
    """Beads, about the origin, in a box whose longer side is 1."""
    kind: Kind
    clarity: int


def strung(lines: Lines, step: float = STEP) -> Places:
    ink = Ink(tuple(Stroke(coordinates(np.asarray(line))) for line in lines), (1, 1))
    return Beads.of(ink, step).at.astype(np.complex64)


def normalised(lines: Lines) -> Places:
    middle, side = box(np.concatenate(lines))
    return strung([(line - middle) / side for line in lines])


def scatter(rng: Generator, spread: float, count: int | np.integer | None = None) -> Places:
    return rng.normal(0, spread, count) + 1j * rng.normal(0, spread, count)


def by_hand(rng: Generator, *corners: complex, wobble: float = 0.01) -> Places:
    """Straight lines between the corners, each bowed and wavering by a share of its length."""
    along = np.linspace(0, 1, 16)
    waves = np.sin(np.pi * np.outer(along, (1, 2, 3, 5)))
    sways = (waves @ rng.normal(0, wobble * np.array([1.5, 0.8, 0.5, 0.3])) for _ in corners)
    return np.concatenate([a + (b - a) * (along + 1j * next(sways)) for a, b in pairwise(corners)])


def ring(rng: Generator, sweep: float = 1.02, lumps: float = 0.03) -> Places:
    """A circle of radius 1, or the given share of one."""
    angles = 2 * np.pi * (rng.random() + np.linspace(0, sweep, 60))
    lobes = np.sin(np.outer(angles, (0.5, 2, 3, 4)) + rng.uniform(0, 7, 4))
    return np.exp(1j * angles) * (1 + lobes @ rng.normal(0, lumps * np.array([1, 1, 0.5, 0.3])))


def scribble(rng: Generator) -> Places:
    """Loops or a zigzag, about 1 across."""
    if rng.random() < 0.5:
        line = by_hand(rng, *scatter(rng, 0.3, rng.integers(3, 14)), wobble=rng.uniform(0, 0.15))
    else:
        bends = rng.normal(rng.normal(0, 0.15), 0.3, rng.integers(20, 200))
        line = np.exp(1j * np.convolve(bends, np.ones(5) / 4).cumsum()).cumsum()
    middle, side = box(line)
    return (line - middle) / side


def written(rng: Generator, lettering: Lettering, text: object) -> Lines:
    """Of height 1, about the origin."""
    return [places(line) for line in lettering.text(rng, str(text))]


def clock(rng: Generator, handwriting: Handwriting) -> Sketch:
    drawn = compose_clock(rng, handwriting, clutter=False)
    numerals, has_face = len(drawn.numerals), "face" in drawn.owners
    lines = [places(line) for line in drawn.lines]
    if numerals > 5 and rng.random() < 0.08:  # the face is too small for its numerals
        shrunk = rng.uniform(0.5, 0.68)
        sizes = (1 if owner == "numeral" else shrunk for owner in drawn.owners)
        lines = [line * size for line, size in zip(lines, sizes, strict=True)]
    if rng.random() < 0.04:
        time = written(rng, Lettering.sample(rng, handwriting), some_time(rng))
        place = turn(rng.uniform(0, 360)) * rng.uniform(1.4, 1.9)
        height = rng.uniform(0.18, 0.45)
        lines += [place + height * line for line in time]
    clarity = PLAIN if has_face and numerals > 7 else DOUBTFUL if len(lines) > 4 else POOR
    return Sketch(normalised(lines), "clock", clarity)


def cube_lines(rng: Generator, lost: int = 0, askew: float = 0.02, wobble: float = 0.01) -> Lines:
    depth = rng.uniform(0.14, 0.7) * turn(-rng.uniform(25, 68))
    back = _SQUARE * rng.normal(1, 2 * askew) + depth
    corners = np.concatenate([_SQUARE, back]) + scatter(rng, askew, 8)
    edges = rng.permutation(_CUBE_EDGES)
    if lost == 3 and rng.random() < 0.6:  # a solid box, whose far corner is hidden
        edges = edges[np.argsort((edges != _FAR_CORNER).all(axis=1))]
    ends = corners[edges[lost:]]
    again = ends[rng.random(len(ends)) < rng.beta(0.3, 2)]
    return [
        by_hand(rng, *(pair + scatter(rng, wobble * 1.5, 2)), wobble=wobble)
        for pair in (*ends, *again)
    ]


def cube_begun(rng: Generator) -> Lines:
    """Any few edges, or the front face and perhaps some of what follows it."""
    if rng.random() < 0.35:
        return cube_lines(rng, int(rng.integers(4, 10)), 0.04)
    front = _SQUARE + scatter(rng, 0.04, 4)
    back = front + rng.uniform(0.25, 0.6) * turn(-rng.uniform(25, 65))
    lines = [by_hand(rng, *front[np.arange(rng.choice([3, 4, 5, 5, 5])) % 4])]
    return lines + [by_hand(rng, front[k], back[k]) for k in range(rng.choice([0, 0, 1, 2, 3]))]


def cube(rng: Generator) -> Sketch:
    lost = int(rng.choice([0, 1, 2, 3, 5, 7], p=(0.46, 0.15, 0.12, 0.14, 0.08, 0.05)))
    askew = rng.uniform(0, 0.06) * rng.choice([1, 2], p=(0.8, 0.2))
    lines = cube_lines(rng, lost, askew, rng.uniform(0, 0.025))
    ends = np.array([line[0] for line in lines])
    added = rng.poisson(0.15 + 0.3 * lost)
    lines += [by_hand(rng, *rng.choice(ends, 2, replace=False)) for _ in range(added)]
    clarity = PLAIN if lost + added <= 2 and askew < 0.08 else DOUBTFUL if lost < 5 else POOR
    return Sketch(normalised(lines), "cube", clarity)


def trail(rng: Generator) -> Sketch:
    """On the shipped layout or on another, which it is the trail's reader's job to tell."""
    if rng.random() < 0.78:
        centres = places(np.array([target.centre_mm for target in shipped("trail").targets]))
    else:
        centres = _layout(rng, int(rng.integers(8, 13)))
    route = list(range(len(centres)))
    for _ in range(rng.choice(5, p=(0.5, 0.22, 0.13, 0.08, 0.07))):
        place = rng.integers(1, len(route))
        route.insert(max(1, place + rng.choice([-3, -2, -1, -1, 1, 1, 2, 3])), route.pop(place))
    if rng.random() < 0.12:  # numbers alone, and perhaps round again
        route = [*range(0, len(centres), 2), *rng.choice(len(centres), rng.integers(3))]
        route[1:1] = [1] * rng.integers(2)
        route += route[: rng.integers(8)]
    route = route[: rng.integers(2, 10) if rng.random() < 0.15 else None]
    skipped = rng.uniform(0.1, 0.4) * (rng.random() < 0.22)
    first, *later = pairwise(route)
    links = [first, *(link for link in later if rng.random() >= skipped)]
    wobble = rng.uniform(0.003, rng.choice([0.035, 0.13], p=(0.83, 0.17)))
    right = sum(b == a + 1 for a, b in set(links))
    clarity = PLAIN if right > 4 and wobble < 0.05 else DOUBTFUL if len(links) > 4 else POOR
    return Sketch(normalised(_joined(rng, centres, links, wobble)), "trail", clarity)


def long_trail(rng: Generator) -> Sketch:
    centres = _layout(rng, int(rng.integers(21, 26)))
    reached = min(len(centres), int(rng.integers(10, 60)))
    lines = _joined(rng, centres, list(pairwise(range(reached))), rng.uniform(0.003, 0.04))
    return Sketch(normalised(lines), "long_trail", PLAIN if reached > 18 else DOUBTFUL)


def _layout(rng: Generator, count: int) -> Places:
    if count > 20:  # these are slow to lay out
        targets = shipped(rng.choice(["trail_a", "trail_b"])).targets[-count:]
    else:
        names = trail_layout.labels(count, alternating=False)
        targets = trail_layout.generate("other", names, int(rng.integers(2**31))).targets
    return places(np.array([target.centre_mm for target in targets]))


def _joined(
    rng: Generator, centres_mm: Places, links: list[tuple[int, int]], wobble: float
) -> Lines:
    """Lines between targets, through their middles or from rim to rim, perhaps circling some."""
    centres_mm = centres_mm + scatter(rng, 2.5, len(centres_mm))
    short_mm = rng.choice([0, rng.uniform(3, 15)], p=(0.6, 0.4))
    passes = rng.choice([1, 3, 5], p=(0.84, 0.09, 0.07))
    lines: Lines = []
    for a, b in centres_mm[np.array(links)]:
        gaps = np.minimum(short_mm * rng.uniform(0.3, 1.2, 2) / max(abs(b - a), 1), 0.35)
        ends = np.array([a, b]) + (b - a) * gaps * (1, -1)
        for again in range(rng.integers(passes) + 1):
            lines.append(by_hand(rng, *(ends + scatter(rng, min(again, 2), 2)), wobble=wobble))
    circled = rng.choice([0, 0.15, 1], p=(0.8, 0.14, 0.06))
    for centre in centres_mm[rng.random(len(centres_mm)) < circled]:
        lines.append(centre + ring(rng) * rng.uniform(5, 13))
        lines += [centre + 5 * scribble(rng)] if circled == 1 else []
    return lines


def figure(rng: Generator) -> Sketch:
    drawn = draw_figure(rng, Drawer.sample(rng, "copy" if rng.random() < 0.45 else "recall"))
    total = drawn.points.sum()
    clarity = PLAIN if total >= 14 else DOUBTFUL if total >= 6 else POOR
    lines = [places(stroke.xy_mm) for stroke in drawn.ink.strokes]
    for adrift in rng.choice(_OUTER_ELEMENTS, rng.poisson(0.35)):
        if own := [x for x, owner in zip(lines, drawn.owners, strict=True) if owner == adrift]:
            outward = np.concatenate(own).mean() - np.concatenate(lines).mean()
            shift = outward * rng.uniform(0, 0.4)
            lines = [x + shift * (o == adrift) for x, o in zip(lines, drawn.owners, strict=True)]
    return Sketch(normalised(lines), "rocf", clarity)


def ruin(rng: Generator, handwriting: Handwriting) -> Sketch:
    """What is left of any test in severe impairment: boxes, loops, a few lines, bare numerals."""
    lines: Lines = []
    match rng.choice(6, p=(0.3, 0.27, 0.1, 0.11, 0.11, 0.11)):
        case 0:
            for _ in range(rng.integers(1, 4)):
                width, height = rng.uniform(0.4, 1.2, 2)
                corners = _SQUARE.real * width + 1j * _SQUARE.imag * height + scatter(rng, 0.04, 4)
                corners += scatter(rng, 0.45)
                lines.append(by_hand(rng, *corners[np.arange(rng.choice([4, 5, 5, 5])) % 4]))
                for side in rng.integers(4, size=rng.poisson(1)):
                    a, b, c, d = np.roll(corners, side)
                    share = rng.uniform(0.15, 0.85)
                    lines.append(by_hand(rng, a + share * (b - a), d + share * (c - d)))
        case 1:
            sweep = rng.choice([rng.uniform(0.8, 1.05), rng.uniform(0.6, 2.2)])
            lines = [ring(rng, sweep, rng.uniform(0.01, 0.1)), *_in_a_ring(rng, handwriting)]
        case 2:
            lines = [scribble(rng) + scatter(rng, 0.4) for _ in range(rng.integers(1, 4))]
        case 3:
            lines = [
                by_hand(rng, *scatter(rng, 1, 2), wobble=0.03) for _ in range(rng.integers(1, 7))
            ]
        case 4:  # facets, or a tangle of lines between a few corners
            corners = scatter(rng, 1, rng.integers(4, 9))
            pairs = (rng.choice(corners, 2, replace=False) for _ in range(rng.integers(5, 15)))
            lines = [by_hand(rng, *pair, wobble=0.03) for pair in pairs]
        case _:
            way, bend = turn(rng.choice([0, 90])), rng.normal(0, 15)
            spots = np.cumsum([2 * way * turn(bend * k) for k in range(rng.integers(4, 13))])
            hand = Lettering.sample(rng, handwriting)
            lines = [x + at for k, at in enumerate(spots) for x in written(rng, hand, k + 1)]
    return Sketch(normalised(lines), "cube", POOR)


def _in_a_ring(rng: Generator, handwriting: Handwriting) -> Lines:
    """In place of numerals and hands: scribbles, smaller rings, spokes or a huddle of digits."""
    match rng.choice(4):
        case 0:
            return [scribble(rng) * 0.5 + scatter(rng, 0.4) for _ in range(rng.poisson(1))]
        case 1:
            radii = rng.uniform(0.08, 0.8, rng.integers(1, 5))
            return [ring(rng, 1.02, 0.08) * r + scatter(rng, 0.25 * (1 - r)) for r in radii]
        case 2:
            tips = np.exp(2j * np.pi * rng.random(rng.integers(2, 16))) * rng.uniform(0.7, 1.15)
            return [by_hand(rng, complex(scatter(rng, 0.04)), tip) for tip in tips]
        case _:
            hand, height = Lettering.sample(rng, handwriting), rng.uniform(0.08, 0.2)
            spots = complex(scatter(rng, 0.3)) + scatter(rng, 0.22, rng.integers(1, 12))
            return [at + height * x for k, at in enumerate(spots) for x in written(rng, hand, k)]


def clock_begun(rng: Generator, handwriting: Handwriting) -> Lines:
    """Some or all of a face, and perhaps its first numerals."""
    if rng.random() < 0.7:
        return [ring(rng, rng.uniform(0.35, 1.1), rng.uniform(0.01, 0.06))]
    hand, height = Lettering.sample(rng, handwriting), rng.uniform(0.15, 0.3)
    hours = [12, *(range(1, 5) if rng.random() < 0.6 else (6, 3, 9))][: rng.integers(1, 5)]
    spots = {hour: -0.78j * turn(30 * hour + rng.normal(0, 6)) for hour in hours}
    numerals = [at + height * x for hour, at in spots.items() for x in written(rng, hand, hour)]
    return [ring(rng), *numerals]
