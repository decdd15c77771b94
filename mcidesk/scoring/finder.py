"""Which ink on a page is the drawing, and whether it is the expected test. See docs/finder.md."""

from dataclasses import dataclass

import numpy as np

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink
from mcidesk.scoring.finder_marks import Look, only
from mcidesk.scoring.finder_view import KINDS, Role
from mcidesk.scoring.model import Model
from mcidesk.tasks.beads import Beads, Mask, Places, box, mark
from mcidesk.tasks.reading import Fault, Reading
from mcidesk.tasks.spec import Kind

_NAMES = {
    "clock": "a clock",
    "cube": "a cube",
    "trail": "a short trail",
    "long_trail": "a long trail",
    "rocf": "a complex figure",
}
_LEAVES = 0.6
"""Ink leaves the drawing only on this much belief."""
_PLAINLY = 0.9
_MOST_DRAWINGS = 8
_MOST_MARKS_OF_A_RUIN = 45
"""A page with no drawing and more separate marks than this is text, or a picture of something."""

# Shares of the drawing's size.
_SMALLEST_RIVAL = 0.35
_SMALLEST_START = 0.18
_NEAR = 0.6
_INSIDE = 0.008
_CROP_MARGIN = 0.3
_SMALL_IN_FRAME = 0.55
_RULER_STRAIGHT = 0.001


@dataclass(frozen=True, eq=False)
class _Found:
    strokes: Mask
    beliefs: dict[Kind | None, float]
    attempts: list[Places]
    """The outline of each other try."""


def find(model: Model, ink: Ink, kind: Kind) -> Reading:
    """The strokes to ignore, and any second attempt. Refuses a page that is plainly not this test.

    However poor a drawing is, it is not refused.
    """
    if kind not in KINDS or not ink.strokes:
        return Reading()
    found = _found(model, ink, kind)
    if other := _another_test(found.beliefs, kind):
        raise Refusal(f"this looks like {_NAMES[other]}, not {_NAMES[kind]}")
    marks = tuple(mark(np.append(o, o[0]), "fault", "other attempt") for o in found.attempts)
    return Reading(
        ignored=tuple(np.flatnonzero(~found.strokes).tolist()),
        faults=(Fault(code="second_attempt", marks=marks),) if marks else (),
    )


def kind_of(model: Model, ink: Ink) -> dict[Kind | None, float]:
    """The belief in each test for the page's fullest drawing; under None, that none can be told."""
    try:
        return _found(model, ink, None).beliefs if ink.strokes else {None: 1.0}
    except Refusal:
        return {None: 1.0}


def _found(model: Model, ink: Ink, kind: Kind | None) -> _Found:
    look = Look.at(model, ink)
    found, rivals = _sorted_out(look, ink, kind)
    size_mm = look.size_mm(found.strokes)
    furthest_mm = look.beyond_mm(look.outline(found.strokes))[1] if not found.strokes.all() else 0
    crop = (furthest_mm <= _CROP_MARGIN * size_mm) & ~rivals
    if crop.all() or size_mm > _SMALL_IN_FRAME * box(look.beads.at)[1]:
        return found
    # Far ink made the drawing small, and what lies close to it was hard to see.
    cropped = only(ink, crop)
    closer, _ = _sorted_out(Look.at(model, cropped), cropped, kind)
    crop[crop] = closer.strokes
    return _Found(crop, closer.beliefs, found.attempts + closer.attempts)


def _sorted_out(look: Look, ink: Ink, kind: Kind | None) -> tuple[_Found, Mask]:
    """Also gives the strokes of the other drawings."""
    clutter = look.roles[:, Role.CLUTTER] > _LEAVES
    abandoned = look.roles[:, Role.ABANDONED] > _LEAVES * (1 - look.roles[:, Role.CLUTTER])
    abandoned &= ~clutter
    if look.ink(~clutter) < (1 - _PLAINLY) * look.ink(clutter):
        if len(np.unique(look.marks)) > _MOST_MARKS_OF_A_RUIN:
            raise Refusal("no drawing was found on the page")
        if look.size_mm(~clutter) < _SMALLEST_START * look.size_mm(clutter) and clutter.all():
            return _Found(np.ones_like(clutter), {None: 1.0}, []), np.zeros_like(clutter)
    drawings = _drawings(look, ~clutter & ~abandoned)
    starts = _drawings(look, abandoned)
    largest_mm = max(map(look.size_mm, drawings + starts))
    if max(map(look.size_mm, drawings), default=0) < _SMALLEST_RIVAL * largest_mm:
        drawings, starts = [~clutter], []
    models = []
    if kind in ("cube", "rocf") and len(drawings + starts) > 1:
        models = _printed(look, ink, drawings)
        drawings = [d for d in drawings if not any(d is model for model in models)]
        drawings, starts = (drawings, starts) if drawings else (starts, [])
    main, rivals = _chosen(look, drawings, kind)
    size_mm = look.size_mm(main)
    tries = [d for d in rivals if not _another_test(look.beliefs(d), kind)]
    tries += [start for start in starts if look.size_mm(start) > _SMALLEST_START * size_mm]
    if not main.all():
        outside = look.beyond_mm(look.outline(main))[1] > _INSIDE * size_mm
        main = main | ~np.isin(look.marks, look.marks[outside & ~main]) & ~outside
    attempts = [look.outline(strokes & ~main) for strokes in tries if (strokes & ~main).any()]
    others = np.any([np.zeros_like(main), *rivals, *tries, *models], axis=0) & ~main
    return _Found(main, look.beliefs(main), attempts), others


def _drawings(look: Look, strokes: Mask) -> list[Mask]:
    """These strokes, in groups that agree on where their drawing's middle is."""
    if not strokes.any():
        return []
    weights = look.weights * strokes
    totals = np.bincount(look.marks, weights)
    votes = (
        np.bincount(look.marks, weights * look.middles_mm.real)
        + 1j * np.bincount(look.marks, weights * look.middles_mm.imag)
    ) / np.maximum(totals, 1)
    seeds: list[tuple[complex, float]] = []
    for number in np.argsort(-totals)[: min(_MOST_DRAWINGS, np.count_nonzero(totals))]:
        vote = votes[number]
        reach_mm = np.abs(look.points(strokes & (look.marks == number)) - vote).mean()
        if all(abs(vote - middle) > 0.8 * (reach_mm + other) for middle, other in seeds):
            seeds.append((vote, reach_mm))
    nearest = np.argmin([abs(votes - middle) - reach for middle, reach in seeds], axis=0)
    groups = (strokes & (nearest[look.marks] == seed) for seed in range(len(seeds)))
    return [group for group in groups if group.any()]


def _chosen(look: Look, drawings: list[Mask], kind: Kind | None) -> tuple[Mask, list[Mask]]:
    """The fullest drawing of this test, with its loose pieces, and the other whole drawings."""
    if len(drawings) == 1:
        return drawings[0], []
    least_mm = _SMALLEST_RIVAL * max(map(look.size_mm, drawings))
    whole = [d for d in drawings if look.size_mm(d) >= least_mm]

    def merit(strokes: Mask) -> tuple[bool, float]:
        fullness = look.ink(strokes) / look.size_mm(strokes) ** 0.7
        return not _another_test(look.beliefs(strokes), kind), fullness

    main = max(whole, key=merit)
    is_poor = look.beliefs(main)[None] > 0.5
    nearest_mm = look.beyond_mm(look.outline(main))[0]
    rivals = [
        d
        for d in whole
        if d is not main
        and (look.beliefs(d)[None] < 0.5 or not is_poor)
        and np.average(nearest_mm[d] > 0, weights=look.weights[d]) > 0.5
    ]
    reach_mm = np.inf if is_poor else _NEAR * look.size_mm(main)
    for piece in drawings:
        if not any(piece is rival for rival in rivals) and nearest_mm[piece].min() < reach_mm:
            main = main | piece
    return main, rivals


def _printed(look: Look, ink: Ink, drawings: list[Mask]) -> list[Mask]:
    """The model that was to be copied, if it is on the page: no hand draws so straight."""
    full = [d for d in drawings if look.beliefs(d)[None] < 0.5]
    bends = [_bend(only(ink, strokes), look.size_mm(strokes)) for strokes in full]
    return [full[np.argmin(bends)]] if min(bends, default=1) < _RULER_STRAIGHT else []


def _bend(ink: Ink, size_mm: float, span: int = 6) -> float:
    """How far the middle of a short stretch of line usually lies from its chord."""
    beads = Beads.of(ink, size_mm / 64)
    whole = beads.stroke[2 * span :] == beads.stroke[: -2 * span]
    first, middle, last = beads.at[: -2 * span], beads.at[span:-span], beads.at[2 * span :]
    aside = ((middle - first) * np.exp(-1j * np.angle(last - first))).imag[whole]
    return float(np.median(abs(aside)) / size_mm) if len(aside) else 1.0


def _another_test(beliefs: dict[Kind | None, float], kind: Kind | None) -> Kind | None:
    other = max(beliefs, key=beliefs.__getitem__)
    unfinished = (kind, other) == ("long_trail", "trail")
    return (
        other if kind and other != kind and beliefs[other] > _PLAINLY and not unfinished else None
    )
