"""A trail drawn on known targets, followed in the order in which it was drawn."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from mcidesk.ink.strokes import Floats, Ink
from mcidesk.tasks.beads import Mask, places
from mcidesk.tasks.spec import Target

_PASSING_REACH = 1.5
_RESTING_REACH = 2.2
"""In target radii. A pen that lands or lifts near a target has stopped at its rim."""
_LEAST_TURN = np.radians(50)
_STEPS_PER_RADIUS = 4
_MOST_STEPS = 20_000
_SAME_LINE_RADII = 3
"""A pen that lands this near to where it lifted is carrying on the same line."""


@dataclass(frozen=True, eq=False)
class Link:
    start: int
    end: int
    path: Floats


@dataclass
class Walk:
    right: list[Link] = field(default_factory=list)
    """Lines between neighbouring targets, each once."""
    wrong: list[Link] = field(default_factory=list)
    repeated: list[Link] = field(default_factory=list)
    """Each time that a wrong line was drawn again. Coming straight back along it is not one."""
    corrected: list[Link] = field(default_factory=list)
    """The wrong lines that were put right at once."""
    reached: int = 0
    """How many targets were reached in order."""
    times_ms: list[float] = field(default_factory=list)
    """When the pen set out, then when it came to each further target in order; NaN if untimed."""
    finish_ms: float | None = None
    """When the pen came to the last target, whether or not in order."""
    lifts: int = 0


def follow(ink: Ink, targets: tuple[Target, ...]) -> Walk:
    centres = np.array([target.centre_mm for target in targets])
    radius = float(np.mean([target.radius_mm for target in targets]))
    path, times_ms, first = _path(ink, radius / _STEPS_PER_RADIUS)
    leaps = abs(places(path - np.roll(path, 1, axis=0))) > _SAME_LINE_RADII * radius
    jumps = np.flatnonzero(first & leaps)
    walk, seen = Walk(), set()
    here, left, finish = -1, 0, len(path)
    pending: Link | None = None
    way_back = None
    for target, enter, leave, heading_for in _visits(path, first, centres, radius):
        keeps_to_one_series = here >= 0 and heading_for - target == target - here == 2
        if not (
            target in (heading_for, here)
            or target == here + 1 == walk.reached
            or keeps_to_one_series
        ):
            continue
        if target == 0 and not walk.reached:
            walk.reached, walk.times_ms = 1, [float(times_ms[enter])]
        unbroken = np.searchsorted(jumps, left, "right") == np.searchsorted(jumps, enter, "right")
        if here not in (-1, target) and unbroken:
            link, pair = Link(here, target, path[left : enter + 1]), sorted((here, target))
            neighbours, fresh = pair[1] == pair[0] + 1, tuple(pair) not in seen
            seen.add(tuple(pair))
            if neighbours and pair[1] == walk.reached:
                walk.reached += 1
                walk.times_ms.append(float(times_ms[enter]))
                if walk.reached == len(targets):
                    finish, walk.finish_ms = enter, float(times_ms[enter])
            if target == len(targets) - 1 and walk.reached < len(targets):
                walk.finish_ms = float(times_ms[enter])
            if fresh and neighbours:
                walk.right.append(link)
                if pending and (here, target) == (pending.start, pending.start + 1):
                    walk.corrected.append(pending)
                pending = None
            elif fresh:
                walk.wrong.append(link)
                pending = link
            erred = not neighbours and (here, target) != way_back
            if erred and not fresh:
                walk.repeated.append(link)
            way_back = (target, here) if erred else None
        here, left = target, leave
    walk.lifts = int(first[1 : finish + 1].sum())
    return walk


def _path(ink: Ink, step_mm: float) -> tuple[Floats, Floats, Mask]:
    """Evenly spaced points, so that a fast pen cannot leap a target; their times; stroke starts."""
    step_mm = max(step_mm, sum(stroke.length_mm for stroke in ink.strokes) / _MOST_STEPS)
    rows, first = [], []
    for stroke in ink.strokes:
        run = np.append(0, abs(np.diff(places(stroke.xy_mm))).cumsum())
        even = np.linspace(0, run[-1], int(run[-1] / step_mm) + 2)
        times_ms = np.full(len(run), np.nan) if stroke.t_ms is None else stroke.t_ms
        rows.append(np.column_stack([np.interp(even, run, v) for v in (*stroke.xy_mm.T, times_ms)]))
        first.append(np.arange(len(even)) == 0)
    table = np.concatenate(rows)
    return table[:, :2], table[:, 2], np.concatenate(first)


def _visits(
    path: Floats, first: Mask, centres: Floats, radius: float
) -> list[tuple[int, int, int, int]]:
    """Each stay at a target: which, its first and last point, and the next that is meant.

    A target is itself meant if the pen stops or turns there, or goes on to its successor.
    """
    stops = first | np.roll(first, -1)
    distances = abs(places(path)[:, None] - places(centres)) / radius
    near = distances.min(axis=1) <= np.where(stops, _RESTING_REACH, _PASSING_REACH)
    at = np.where(near, distances.argmin(axis=1), -1)
    visits, following = [], -1
    for after, enter in pairwise(np.flatnonzero(np.diff(at, prepend=-2, append=-2))[::-1]):
        if (target := int(at[enter])) >= 0:
            meant = following == target + 1 or _stops_or_turns(path, stops, enter, after - 1)
            following = target if meant else following
            visits.append((target, int(enter), int(after - 1), following))
    return visits[::-1]


def _stops_or_turns(path: Floats, stops: Mask, enter: int, leave: int) -> bool:
    before, after = max(enter - _STEPS_PER_RADIUS, 0), min(leave + _STEPS_PER_RADIUS, len(path) - 1)
    if stops[before : after + 1].any():
        return True
    going, coming = np.angle(places(path[[after, enter]] - path[[leave, before]]))
    return bool(np.cos(going - coming) < np.cos(_LEAST_TURN))
