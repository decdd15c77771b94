"""A short trail from a picture, which shows neither its targets nor the order of drawing."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from mcidesk.tasks.beads import Places, outline
from mcidesk.tasks.trail.placing import Layout, Placing
from mcidesk.tasks.wireframe import Lines, length, tips

Pair = tuple[int, int]
"""Two targets, the earlier first."""

# Lengths are shares of the layout's size.
_TARGET = 0.085
_SHORT_OF_TARGET = 0.17
"""People stop at a target's rim, or short of it."""
_ON_LINE = 0.055
_ALONG_LINE_DEG = 38
_PARTS = 8
_SHORTEST_LINE = 0.06
_LONGEST_SLIP = 0.16
_STRAIGHT_ON_DEG = 20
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
            accounts += [hoped] * (hoped.right == len(hoped.links) == whole)
        if not (accounts and accounts[-1].misfit < _GOOD_FIT):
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
    margins = np.minimum(1.3 * _TARGET / length(ends), 0.35)[:, None]
    links: set[Pair] = set()
    claimed = ~between
    # Right lines and short ones claim their ink first: a line through a third target is two lines.
    likely = np.flatnonzero(lie.covered(near, _PARTS, margins) >= 0.5)
    for index in likely[np.argsort((layout.handicaps[:, 0] + length(ends))[likely])]:
        a, b = layout.pairs[index].tolist()
        own = near[index] & ~(claimed & between)
        inked = lie[index].covered(own[None], _PARTS, margins[index])[0]
        if inked >= (0.6 if b == a + 1 else 0.85):
            links.add((a, b))
            claimed = claimed | near[index]
    # With the targets cut out, what is left of a line is one piece however it bends.
    beside = lie.within(_TARGET, 90)[_among(layout, links)].any(axis=0)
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
    costs = (lie.cost(_ON_LINE) + layout.handicaps / 2)[linked].min(axis=0, initial=np.inf)
    misfit = 1 - np.exp(-costs / 2).mean() + placing.unlikeliness
    return Joined(placing, centres, sorted(_straightened(links, centres)), loose, float(misfit))


def _among(layout: Layout, links: set[Pair]) -> list[bool]:
    return [(a, b) in links for a, b in layout.pairs.tolist()]


def _straightened(links: set[Pair], centres: Places) -> set[Pair]:
    """Two wrong lines that run straight through a target are one that merely passes over it."""
    for one, other in combinations(sorted(link for link in links if link[1] > link[0] + 1), 2):
        if (shared := set(one) & set(other)) and {one, other} <= links:
            a, b = sorted(set(one) ^ set(other))
            to_a, to_b = centres[[a, b]] - centres[shared.pop()]
            if abs(np.angle(-to_a / to_b, deg=True)) < _STRAIGHT_ON_DEG:
                links = (links - {one, other}) | {(a, b)}
    return links
