"""What some trial strokes show about a pen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcidesk.ink import kinematics
from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.language import tr
from mcidesk.workflow.recorder import Device

_ENOUGH_MS = 400
_SLOW_HZ = 60


@dataclass(frozen=True)
class PenReport:
    facts: dict[str, str]
    verdict: str
    sound: bool | None
    """None until enough has been drawn to tell."""


def pen_report(strokes: Sequence[Stroke], device: Device) -> PenReport:
    ink = Ink(tuple(strokes), (1, 1), device.source)
    times = [stroke.t_ms for stroke in strokes if stroke.t_ms is not None]
    drawn_ms = sum(each[-1] - each[0] for each in times)
    enough = drawn_ms >= _ENOUGH_MS
    rate_hz = 1000 * sum(len(each) - 1 for each in times) / drawn_ms if enough else 0
    pressures = np.concatenate([[], *(s.pressure for s in strokes if s.pressure is not None)])
    felt = kinematics.mean_pressure(ink) is not None
    tilted = any(stroke.tilt_deg is not None and stroke.tilt_deg.any() for stroke in strokes)
    facts = {
        tr("Device"): device.name,
        tr("Sample rate"): tr("{rate_hz:.0f} a second", rate_hz=rate_hz) if enough else "–",
        tr("Pressure"): tr("{:.0%} to {:.0%}", pressures.min(), pressures.max())
        if felt
        else tr("Not reported"),
        tr("Tilt"): tr("Reported") if tilted else tr("Not reported"),
    }
    if device.source == "mouse":
        verdict = tr(
            "This is a mouse, or a pen that arrives as one. Drawings are scored, but "
            "pressure and speed are withheld. On Windows, turn on Windows Ink in the "
            "tablet's settings."
        )
        return PenReport(facts, verdict, sound=False)
    if not enough:
        return PenReport(facts, tr("Keep drawing: a few long lines, light and firm."), sound=None)
    faults = []
    if not felt:
        faults.append(tr("The pen reports no varying pressure, so pressure is withheld."))
    if kinematics.movement(ink) is None:
        faults.append(
            tr("Its timing is too coarse for speed and smoothness, so they are withheld.")
        )
    elif rate_hz < _SLOW_HZ:
        faults.append(tr("It is sampled slowly, so quick curves will look angular."))
    return PenReport(facts, " ".join(faults) or tr("The pen is ready for testing."), not faults)
