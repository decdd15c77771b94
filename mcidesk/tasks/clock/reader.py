"""From the parts that were seen to a reading of the clock, with its suggested points."""

from dataclasses import replace

import numpy as np

from mcidesk.ink.strokes import Ink, turning
from mcidesk.tasks.clock.face import judge_face, judge_the_rest
from mcidesk.tasks.clock.faults import CLOCK_FAULTS
from mcidesk.tasks.clock.hands import judge_hands
from mcidesk.tasks.clock.numerals import judge_numerals
from mcidesk.tasks.clock.rereading import reread
from mcidesk.tasks.clock.shafts import on_ink
from mcidesk.tasks.clock.upright import upright_view
from mcidesk.tasks.clock.verdict import Verdict
from mcidesk.tasks.reading import Network, Reading, Weight


def read_clock(ink: Ink, network: Network) -> Reading:
    view = upright_view(network, ink)
    sighting, dial, _, legible, tilt = view
    written = reread(network, view)
    dial = replace(dial, shape=turning(tilt) @ dial.shape)
    face = judge_face(sighting, dial, true_size=ink.source != "paper" and ink.calibrated)
    rest = judge_the_rest(sighting, dial)
    numerals = judge_numerals(written, dial, sum(part.kind == "tick" for part in rest.parts))
    numerals.sure = legible or written is not view.written
    hands, time_shown = judge_hands(on_ink(sighting.hands, sighting, dial.radius_mm), written, dial)
    verdicts = (face, numerals, hands, rest)
    if (
        "gross" not in _weights(numerals)
        and "clear" in _weights(numerals)
        and _timeless(hands, rest)
    ):
        rest.fault("disorganised")
    suggested = _suggested(*verdicts)
    if len(written) < 2 and numerals.has("no_numerals", "few_numerals") and hands.has("no_hands"):
        numerals.faults, hands.faults = [], []
        rest.fault("not_a_clock")
        suggested["shulman"] = 0
    clutter = dial.beyond(sighting.beads.at) & sighting.owned_by("words", "other")
    ignored = sighting.strokes_of(clutter) & (dial.has_face and not rest.has("not_a_clock"))
    return Reading(
        ignored=np.flatnonzero(ignored).tolist(),
        turned_deg=sighting.turned_deg - tilt,
        parts=tuple(part for verdict in verdicts for part in verdict.parts),
        faults=tuple(fault for verdict in verdicts for fault in verdict.faults),
        suggested=suggested,
        measures=tuple(measure for verdict in verdicts for measure in verdict.measures),
        marks=tuple(mark for verdict in verdicts for mark in verdict.marks),
        time_shown=time_shown,
    )


def _suggested(face: Verdict, numerals: Verdict, hands: Verdict, rest: Verdict) -> dict[str, float]:
    points = {"contour": float(not face.has("no_face", "face_open", "face_not_round"))}
    layout = _weights(numerals)
    if numerals.sure or "gross" in layout:
        points["numbers"] = float(all(fault.code == "clock_uneven" for fault in numerals.faults))
    if hands.sure:
        points["hands"] = float(not hands.faults)
    timeless = _timeless(hands, rest)
    if "gross" in layout:
        hopeless = layout.count("gross") > 1 or numerals.has("no_numerals", "few_numerals")
        points["shulman"] = 1 if hopeless and timeless else 2
    elif "numbers" in points and "clear" in layout:
        points["shulman"] = 2
    elif len(points) == 3:
        flawed = any("slight" in _weights(verdict) for verdict in (face, numerals, hands, rest))
        points["shulman"] = 3 if timeless else 4 if flawed else 5
    return points


def _timeless(hands: Verdict, rest: Verdict) -> bool:
    return bool({"clear", "gross"} & {*_weights(hands), *_weights(rest)})


def _weights(verdict: Verdict) -> list[Weight]:
    return [CLOCK_FAULTS[fault.code].weight for fault in verdict.faults]
