"""A trail from one of our printed sheets, which shows its targets but not the order of drawing."""

from itertools import count, takewhile

import numpy as np

from mcidesk.ink.strokes import Ink
from mcidesk.tasks.beads import Beads, Places, coordinates, places, unit
from mcidesk.tasks.spec import Target
from mcidesk.tasks.trail.walk import Link, Walk

# Lengths are in target radii.
_STEP = 0.1
_RIM = 1.15
_SHORT_OF_TARGET = 2.2
_GAP = 0.8
_HEADING_STEPS = 7
_MOST_TURN = np.cos(np.radians(60))
"""Where lines cross, or the pen skipped, a line goes on as the one that turns least."""
_STRAIGHT_ON = np.cos(np.radians(25))


def links_on(ink: Ink, targets: tuple[Target, ...]) -> Walk:
    """The right and wrong lines, and how far the right ones lead. It has no times."""
    radius = float(np.mean([target.radius_mm for target in targets]))
    centres = places(np.array([target.centre_mm for target in targets])) / radius
    beads = Beads.of(ink, _STEP * radius)
    at = beads.at / radius
    outside = abs(at[:, None] - centres).min(axis=1) > _RIM
    cuts = np.flatnonzero(np.diff(beads.stroke) | np.diff(outside)) + 1
    runs = [
        run for run, out in zip(np.split(at, cuts), outside[np.r_[0, cuts]], strict=True) if out
    ]
    lines = []
    for line in _chained([run for run in runs if len(run) > 3], centres):
        gaps = abs(line[[0, -1], None] - centres)
        start, end = gaps.argmin(axis=1).tolist()
        if start != end and gaps.min(axis=1).max() < _SHORT_OF_TARGET:
            lines.append((start, end, line))
    walk, seen = Walk(), set()
    for start, end, line in _past_bystanders(lines):
        link, pair = Link(start, end, coordinates(line * radius)), frozenset((start, end))
        if pair not in seen:
            (walk.right if abs(start - end) == 1 else walk.wrong).append(link)
        seen.add(pair)
    walk.reached = bool(lines) + len(list(takewhile(lambda a: {a, a + 1} in seen, count())))
    return walk


def _heading(line: Places) -> Places:
    """Out of its last point."""
    return unit(line[-1:] - line[-_HEADING_STEPS:][:1])


def _chained(runs: list[Places], centres: Places) -> list[Places]:
    """Runs joined end to end, except at a target. Run n has the ends 2n and 2n + 1."""
    towards = [each for run in runs for each in (run[::-1], run)]
    if not towards:
        return []
    tips = np.array([line[-1] for line in towards])
    headings = np.concatenate([_heading(line) for line in towards])
    free = np.flatnonzero(abs(tips[:, None] - centres).min(axis=1) > _RIM + 1.5 * _STEP)
    gaps = abs(tips[free, None] - tips[free])
    near = (gaps < _GAP) & (free[:, None] // 2 < free // 2)
    pairs = free[np.argwhere(near)]
    straightness = -(headings[pairs[:, 0]] * headings[pairs[:, 1]].conj()).real
    alone = np.bincount(pairs.ravel(), minlength=len(tips)) == 1
    partner: dict[int, int] = {}
    for index in np.argsort(gaps[near] / 2 - straightness):
        one, other = pairs[index].tolist()
        fits = straightness[index] > _MOST_TURN or (alone[one] and alone[other])
        if fits and one not in partner and other not in partner:
            partner |= {one: other, other: one}
    chains, used = [], set()
    for first in range(len(tips)):
        if first not in partner and first // 2 not in used:
            parts, end = [], first
            while end >= 0:
                used.add(end // 2)
                parts.append(towards[end ^ 1])
                end = partner.get(end ^ 1, -1)
            chains.append(np.concatenate(parts))
    return chains


def _past_bystanders(lines: list[tuple[int, int, Places]]) -> list[tuple[int, int, Places]]:
    """Two wrong lines that run straight on through a target are one, which did not go there."""
    done = [line for line in lines if abs(line[0] - line[1]) == 1]
    wrong = [line for line in lines if abs(line[0] - line[1]) != 1]
    while wrong:
        start, end, line = wrong.pop()
        joins = (
            (index, (a, d, np.concatenate([first, second])))
            for index, (near, far, other) in enumerate(wrong)
            for a, b, first in ((start, end, line), (end, start, line[::-1]))
            for c, d, second in ((near, far, other), (far, near, other[::-1]))
            if b == c and a != d
            if -(_heading(first) * _heading(second[::-1]).conj()).real[0] > _STRAIGHT_ON
        )
        if join := next(joins, None):
            wrong[join[0]] = join[1]
        else:
            done.append((start, end, line))
    return done
