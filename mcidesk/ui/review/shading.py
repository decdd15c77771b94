"""Colouring ink by when, or how fast, it was drawn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mcidesk.ink import kinematics
from mcidesk.ink.strokes import Floats, Ink
from mcidesk.language import later, tr

LEVELS = 32
# Lightness rises all along the ramp, so it reads without colour vision; it stops short of yellow,
# which would vanish on white.
_RAMP = np.array([(48, 18, 92), (52, 84, 160), (26, 145, 145), (96, 185, 80), (222, 184, 20)])
_FASTEST_PERCENTILE = 95


@dataclass(frozen=True, eq=False)
class Shading:
    levels: tuple[NDArray[np.int_], ...]
    """For each stroke, each sample's place on the ramp; -1 where it is unknown."""
    least: str
    most: str


def ramp_rgba() -> NDArray[np.uint8]:
    """A picture (1, LEVELS, 4)."""
    places, stops = np.linspace(0, 1, LEVELS), np.linspace(0, 1, len(_RAMP))
    channels = [np.interp(places, stops, channel) for channel in _RAMP.T]
    return np.stack([*channels, np.full(LEVELS, 255)], axis=-1).astype(np.uint8)[None]


def by_order(ink: Ink) -> Shading | None:
    """By the length of line so far, so that a trail drawn in one stroke shows its direction."""
    if ink.source == "paper" or not ink.strokes:
        return None
    steps = [np.hypot(*np.diff(s.xy_mm, axis=0, prepend=s.xy_mm[:1]).T) for s in ink.strokes]
    along = np.cumsum(np.concatenate(steps))
    levels = _levels(along, along[-1])
    return Shading(
        tuple(np.split(levels, np.cumsum([len(s) for s in steps])[:-1])), tr("First"), tr("Last")
    )


def by_speed(ink: Ink) -> Shading | None:
    """None wherever the speed measure itself is withheld."""
    if kinematics.movement(ink) is None:
        return None
    speeds = [kinematics.sample_speeds_mm_s(stroke) for stroke in ink.strokes]
    known = np.concatenate([each for each in speeds if each is not None])
    fastest = float(np.percentile(known, _FASTEST_PERCENTILE))
    levels = tuple(
        np.full(len(stroke.xy_mm), -1) if each is None else _levels(each, fastest)
        for stroke, each in zip(ink.strokes, speeds, strict=True)
    )
    form = later("{speed:.0f} mm/s") if ink.calibrated else later("{speed:.0f} mm/s (nominal)")
    return Shading(levels, tr("Still"), tr(form, speed=fastest))


def _levels(values: Floats, most: float) -> NDArray[np.int_]:
    return np.minimum(values / max(most, 1e-9) * LEVELS, LEVELS - 1).astype(int)
