"""A short trail from a picture, which shows neither its targets nor the order of drawing."""

import cmath
import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from mcidesk.tasks.beads import Places, outline
from mcidesk.tasks.trail.placing import Layout, Placing
from mcidesk.tasks.wireframe import Lines, covered, length, tips

Pair = tuple[int, int]
"""Two targets, the earlier first."""

# Lengths are shares of the layout's size.
_TARGET = 0.085
_SHORT_OF_TARGET = 0.17
"""People stop at a target's rim, or short of it."""
_ON_LINE = 0.055
_ALONG_LINE_DEG = 38
_SHORTEST_LINE = 0.06
_LONGEST_SLIP = 0.16
_STRAIGHT_ON_DEG = 20
_LEAST_TURN = 0.6
"""Of the turn that the right trail makes at a target."""
_PLAINLY_NEARER = 0.5
"""In cost. Where two lines leave a target close together, each keeps its own ink."""
_GOOD_FIT = 0.12


@dataclass(frozen=True, eq=False)
class Joined:
    """All places are on the layout."""

    placing: Placing
    centres: Places
    links: list[Pair]
    loose: list[Places]
    """The outlines of long lines that join no two targets."""
    misfit: float
    """From 0, when all the ink lies on straight links and the layout needed no stretching."""

    @property
    def right(self) -> int:
        return sum(b == a + 1 for a, b in self.links)

    def turned_deg(self, layout: Layout) -> float:
        on_page = self.placing.restored(self.centres)
        return float(np.angle(np.vdot(on_page, layout.centres), deg=True))


def joined_on(layout: Layout, lines: Lines) -> Joined | None:
    """The best account of the ink as lines between the targets; None for a lone line or a dot."""
    accounts: list[Joined] = []
    whole = len(layout.centres) - 1
    for placing in layout.placings(lines):
        laid = placing.laid(lines)
        if not accounts:
            hoped = _account(layout, placing, layout.settled(laid, trusting=True), laid)
            if hoped.right == len(hoped.links) == whole:
                if hoped.misfit < _GOOD_FIT:
                    return hoped
                accounts.append(hoped)
        accounts.append(_account(layout, placing, layout.settled(laid, trusting=False), laid))
        if any(account.misfit < _GOOD_FIT or account.right == whole for account in accounts):
            break
    return min(accounts, key=lambda account: account.misfit, default=None)


def _account(layout: Layout, placing: Placing, centres: Places, lines: Lines) -> Joined:
    distances = abs(lines.at - centres[:, None])
    between = distances.min(axis=0) > _TARGET
    ends = centres[layout.pairs]
    lie = lines.against(ends)
    near = lie.within(_ON_LINE, _ALONG_LINE_DEG)
    eighths = lie.eighths(np.minimum(1.3 * _TARGET / lie.lengths, 0.35))
    links: set[Pair] = set()
    claimed = ~between
    # Right lines and short ones claim their ink first: a line through a third target is two lines.
    costs = lie.cost(_ON_LINE)
    least = np.full(len(between), np.inf)
    likely = np.flatnonzero(covered(eighths, near) >= 0.5)
    for index in likely[np.argsort((layout.handicaps[:, 0] + length(ends))[likely])]:
        a, b = layout.pairs[index].tolist()
        own = near[index] & (~between | (costs[index] < least - _PLAINLY_NEARER))
        if covered(eighths[index], own) >= (0.6 if b == a + 1 else 0.85):
            links.add((a, b))
            claimed = claimed | near[index]
            least = np.minimum(least, np.where(near[index], costs[index], np.inf))
    # With the targets cut out, what is left of a line is one piece however it bends.
    beside = np.logical_or.reduce(lie.within(_TARGET, 90)[_among(layout, links)])
    for piece in lines.pieces(between & ~claimed):
        ends = tips(lines.at[piece])
        if length(ends) < _SHORTEST_LINE or beside[piece].mean() > 0.85:
            continue
        from_tips = abs(ends - centres[:, None])
        touched = set(np.flatnonzero(distances[:, piece].min(axis=1) < 1.25 * _TARGET).tolist())
        touched |= set(from_tips.argmin(axis=0)[from_tips.min(axis=0) < _SHORT_OF_TARGET].tolist())
        if len(touched) == 2:
            links.add((min(touched), max(touched)))
            claimed[piece] = True
    linked = _among(layout, links)
    astray = ~claimed & ~lie.within(1.2 * _TARGET, 90)[linked].any(axis=0)
    loose = [lines.at[piece] for piece in lines.pieces(astray)]
    loose = [outline(line) for line in loose if length(tips(line)) > _LONGEST_SLIP]
    least = (costs + layout.handicaps / 2)[linked].min(axis=0, initial=np.inf)
    misfit = float(1 - np.exp(-least / 2).mean() + placing.unlikeliness)
    return Joined(placing, centres, sorted(_straightened(links, layout, centres)), loose, misfit)


def _among(layout: Layout, links: set[Pair]) -> list[bool]:
    return [(a, b) in links for a, b in layout.pairs.tolist()]


def _straightened(links: set[Pair], layout: Layout, centres: Places) -> set[Pair]:
    """Two lines that run straight on through a target are one, which did not go there."""
    ideal, fitted = layout.centres.tolist(), centres.tolist()
    for one, other in combinations(sorted(links), 2):
        if (shared := set(one) & set(other)) and {one, other} <= links:
            (a, b), by = sorted(set(one) ^ set(other)), shared.pop()
            if by - a == b - by == 1:  # the fit may have drawn the target aside, onto the line
                least_deg = _LEAST_TURN * _turn_deg(ideal[a], ideal[by], ideal[b])
            elif by - a == b - by == 2 or 1 in (abs(by - a), abs(by - b)):
                continue
            else:
                least_deg = _STRAIGHT_ON_DEG
            if _turn_deg(fitted[a], fitted[by], fitted[b]) < least_deg:
                links = (links - {one, other}) | {(a, b)}
    return links


def _turn_deg(start: complex, by: complex, end: complex) -> float:
    return abs(math.degrees(cmath.phase((end - by) * (by - start).conjugate())))
