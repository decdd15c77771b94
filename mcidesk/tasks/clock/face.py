"""Judging a clock's face, and what else is on it: ticks, lines and writing."""

import numpy as np

from mcidesk.ink.strokes import turning
from mcidesk.language import later
from mcidesk.tasks.beads import Places, coordinates, mark, places
from mcidesk.tasks.clock.dial import Dial, bearing, widest_gap
from mcidesk.tasks.clock.parts import Sighting
from mcidesk.tasks.clock.verdict import Verdict
from mcidesk.tasks.measures.figures import figure

_CLOSED_DEG, _SMALL_GAP_DEG = 6, 24
_ROUND_ENOUGH, _SMOOTH_ENOUGH = 0.62, 0.77
"""The least radius over the greatest: on the page, and once an oval is made a circle."""
_SMALL_MM = 25
_SECTORS = 24
_TICKS_APART_DEG = 3.5
_LEAST_TIME, _LEAST_WORDS, _LEAST_SPOKES = 0.5, 1.2, 1.6
"""Lengths of ink, in radii."""


def judge_face(sighting: Sighting, dial: Dial, *, true_size: bool) -> Verdict:
    verdict = Verdict()
    gap_deg = roundness = None
    if not dial.has_face:
        verdict.fault("no_face", [mark(dial.arc(0, 360), "missing")])
    else:
        rim = sighting.ink_of("face")
        bearings = bearing(dial(rim))
        sectors = (bearings * _SECTORS / 360).astype(int) % _SECTORS
        counts = np.bincount(sectors)
        roundness, smoothness = (
            (radii := np.bincount(sectors, abs(at))[counts > 0] / counts[counts > 0]).min()
            / radii.max()
            for at in (rim - dial.centre, dial(rim))
        )
        # Where a numeral or a tick lies on the rim, the rim is taken to go on beneath it.
        reach = np.abs(dial(sighting.beads.at))
        around = np.interp(
            bearing(dial(sighting.beads.at)), bearings, np.abs(dial(rim)), period=360
        )
        on_rim = sighting.beads.at[np.abs(reach - around) < 0.05]
        start_deg, gap_deg = widest_gap(np.r_[bearings, bearing(dial(on_rim))])
        gap_deg *= gap_deg > _CLOSED_DEG
        line = rim[np.argsort((bearings - start_deg - 1) % 360)][:: 1 + len(rim) // 60]
        verdict.found("face", line, tone=None)
        if gap_deg > _SMALL_GAP_DEG:
            gap = mark(dial.arc(start_deg, gap_deg), "missing")
            verdict.fault("face_open", [gap], degrees=5 * round(gap_deg / 5))
        elif roundness < _ROUND_ENOUGH or smoothness < _SMOOTH_ENOUGH:
            circle = dial.centre + dial.radius_mm * np.exp(2j * np.pi * np.linspace(0, 1, 49))
            verdict.fault("face_not_round", [mark(circle, "missing")])
        if true_size and 2 * dial.radius_mm < _SMALL_MM:
            verdict.fault("face_small", across=round(2 * dial.radius_mm))
    verdict.measures += [
        figure(
            "face_gap_deg",
            later("Gap in the face"),
            gap_deg,
            "{:.0f}°" if gap_deg else later("Closed"),
        ),
        figure("face_roundness", later("Roundness of the face"), roundness, "{:.0%}"),
    ]
    return verdict


def judge_the_rest(sighting: Sighting, dial: Dial) -> Verdict:
    verdict = Verdict()
    for tick in _ticks(sighting.ink_of("tick"), dial):
        verdict.found("tick", tick, tone=None)
    words = sighting.ink_of("words")
    for code, kind, ink, least in (
        ("time_written", "text", sighting.ink_of("time"), _LEAST_TIME),
        ("words", "text", words[~dial.beyond(words)], _LEAST_WORDS),
        ("spokes", "lines", sighting.ink_of("spoke"), _LEAST_SPOKES),
    ):
        if len(ink) * sighting.step_mm >= least * dial.radius_mm:
            outline = _outline(ink, sighting.turned_deg)
            verdict.found(kind, outline, tone=None)
            verdict.fault(code, [mark(outline, "fault")])
    return verdict


def _ticks(ink: Places, dial: Dial) -> list[Places]:
    """The two ends of each."""
    if not len(ink):
        return []
    at = dial(ink)
    bearings = (bearing(at) - sum(widest_gap(bearing(at))) + 1) % 360
    order = np.argsort(bearings)
    groups = np.split(order, 1 + np.flatnonzero(np.diff(bearings[order]) > _TICKS_APART_DEG))
    return [ink[g[np.abs(at[g]).argsort()[[0, -1]]]] for g in groups if len(g) > 1]


def _outline(ink: Places, turned_deg: float) -> Places:
    upright = coordinates(ink) @ turning(turned_deg)
    (left, top), (right, bottom) = np.percentile(upright, (1, 99), axis=0)
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    return places((corners + 0.08 * (corners - corners[:4].mean(axis=0))) @ turning(-turned_deg))
