"""A short trail from a picture, which shows neither its targets nor the order of drawing."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations, product

import numpy as np

from mcidesk.ink.canonical import CANONICAL
from mcidesk.ink.strokes import Floats
from mcidesk.tasks.artwork import Artwork, shipped
from mcidesk.upgrade import lines
from mcidesk.upgrade.lines import Picture

_STEPS_PX = (8, 5, 2)
_STIFFNESS = 2.0
_ANCHORING = 0.1
_TARGET_PX = 22
_SHORT_OF_TARGET_PX = 42
"""People stop at a target's rim, or short of it."""
_SHORTEST_LINE_PX = 12
_LONGEST_SLIP_PX = 28
_ON_LINE_PX = 9
_STRAIGHT_ON = np.radians(20)
_PARTIAL_COST_PX = 2.0
_PLACED_WITHIN_PX = 12


@dataclass(frozen=True, eq=False)
class TrailPicture:
    centres: Floats
    links: list[tuple[int, int]]
    """Pairs of targets that are joined, the earlier target first."""
    loose: list[Floats]
    """The ends of long lines that join no two targets."""


@cache
def layout() -> Artwork:
    return shipped("trail")


def read_picture(picture: Picture) -> TrailPicture | None:
    """None if the targets cannot be placed on this ink."""
    centres = _place_targets(picture)
    if centres is None:
        return None
    pairs = np.array(list(combinations(range(len(centres)), 2)))
    starts, ends = centres[pairs[:, 0]], centres[pairs[:, 1]]
    inked = (picture.gaps(starts, ends)[:, 1:-1] <= _ON_LINE_PX).mean(axis=1)
    # A line through a third target is two lines.
    direct = (lines.project(centres, starts, ends)[1] < _TARGET_PX).sum(axis=1) <= 2
    direct |= pairs[:, 1] == pairs[:, 0] + 1
    links = {(int(a), int(b)) for a, b in pairs[direct & (inked == 1)]}
    explained = _distances(picture, centres, links) <= _ON_LINE_PX

    # With the targets cut out, a piece of ink is one line however it bends, or several that cross.
    distances = lines.norm(picture.points[:, None] - centres)
    off_target = distances.min(axis=1) > _TARGET_PX
    for piece in picture.pieces(off_target, 5):
        points = picture.points[piece]
        if lines.extent(points) < _SHORTEST_LINE_PX or explained[piece].mean() > 0.9:
            continue
        tips = lines.extremes(points)
        from_tips = lines.norm(tips[:, None] - centres)
        touched = set(np.flatnonzero(distances[piece].min(axis=0) < _TARGET_PX + 2))
        touched |= set(from_tips.argmin(axis=1)[from_tips.min(axis=1) < _SHORT_OF_TARGET_PX])
        among = np.isin(pairs, list(touched)).all(axis=1)
        joined = pairs[among if len(touched) == 2 else among & direct & (inked >= 0.7)]
        links |= {(int(a), int(b)) for a, b in joined}
    astray = (_distances(picture, centres, links) > _TARGET_PX) & off_target
    pieces = (picture.points[piece] for piece in picture.pieces(astray, 5))
    loose = [lines.extremes(piece) for piece in pieces if lines.extent(piece) > _LONGEST_SLIP_PX]
    return TrailPicture(centres, sorted(_straightened(links, centres)), loose)


def _straightened(links: set[tuple[int, int]], centres: Floats) -> set[tuple[int, int]]:
    """Two wrong lines that run straight through a target are one that merely passes over it."""
    for one, other in combinations(sorted(link for link in links if link[1] > link[0] + 1), 2):
        if (shared := set(one) & set(other)) and {one, other} <= links:
            a, b = sorted(set(one) ^ set(other))
            towards = lines.direction(centres[[a, b]] - centres[shared.pop()])
            if np.cos(towards[0] - towards[1]) < -np.cos(_STRAIGHT_ON):
                links = (links - {one, other}) | {(a, b)}
    return links


def _distances(picture: Picture, centres: Floats, links: set[tuple[int, int]]) -> Floats:
    """From each point of ink to the nearest link."""
    ends = centres[np.array(list(links), int).reshape(-1, 2)]
    return lines.project(picture.points, ends[:, 0], ends[:, 1])[1].min(axis=0, initial=np.inf)


@cache
def _placements() -> Floats:
    """The layout on the ink's box: whole, and as if the outermost targets were never reached."""
    centres = np.array([target.centre_mm for target in layout().targets])
    near, far = np.reshape(CANONICAL.box_px, (2, 2))
    x, y = np.sort(centres, axis=0).T
    boxes = product(x[[0, 2]], y[[0, 2]], x[[-1, -3]], y[[-1, -2, -3]])
    corners = np.reshape(list(boxes), (-1, 2, 1, 2))
    return near + (centres - corners[:, 0]) / (corners[:, 1] - corners[:, 0]) * (far - near)


def _place_targets(picture: Picture) -> Floats | None:
    """Choose the placement whose lines between targets best account for the ink, then refine it."""
    placements = _placements()
    count = placements.shape[1]
    # The trail itself, and its commonest wrong turns: number to number and letter to letter.
    pairs = np.array([(a, a + step) for step in (1, 2) for a in range(count - step)])
    points = picture.points[:: max(1, len(picture.points) // 150)]
    starts, ends = (placements[:, side].reshape(-1, 2) for side in pairs.T)
    away = lines.project(points, starts, ends)[1].reshape(len(placements), len(pairs), -1)
    misfit = away.min(axis=1).clip(max=_TARGET_PX).mean(axis=1)
    best = (misfit + _PARTIAL_COST_PX * (np.arange(len(misfit)) > 0)).argmin()
    if misfit[best] > _PLACED_WITHIN_PX:
        return None
    return lines.fit_graph(
        picture,
        placements[best, None],
        pairs[: count - 1],
        _STEPS_PX,
        stiffness=_STIFFNESS,
        anchoring=_ANCHORING,
    )[0]
