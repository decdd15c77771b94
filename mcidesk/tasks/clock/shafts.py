"""Laying a hand that the network saw on the ink itself, which places it more exactly."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np

from mcidesk.tasks.beads import Places, unit
from mcidesk.tasks.clock.parts import Hand, Sighting

_WIDTH, _OVERRUN = 0.07, 0.09
"""In radii: how far beside the line, and beyond its tip, a hand's ink is sought."""
_ALIGNED = np.cos(np.radians(28))
_STEPS = 10
_LEAST_COVER = 0.45
_SURE = 0.25
"""A hand that is believed in less than this stands only if it has ink along it."""


def on_ink(hands: Sequence[Hand], sighting: Sighting, radius_mm: float) -> list[Hand]:
    """One with no ink along it may really run from another's tip, as a line between numerals."""
    inked = sighting.owned_by("hand", "spoke")
    shaft = partial(_tip, sighting.beads.at[inked], sighting.beads.headings[inked], radius_mm)
    laid: list[Hand] = []
    for hand in hands:
        tips = (h.tip for h in hands if h.belief > _SURE and abs(h.tip - hand.tip) > radius_mm / 2)
        roots = (hand.root, *(tips if hand.belief > _SURE else ()))
        found = (replace(hand, root=root, tip=t) for root in roots if (t := shaft(root, hand.tip)))
        laid += islice(chain(found, [hand] * bool(hand.belief > _SURE)), 1)
    return laid


def _tip(
    at: Places, headings: Places, radius_mm: float, root: complex, tip: complex
) -> complex | None:
    way, length = unit(np.array(tip - root)), abs(tip - root)
    offsets = (at - root) / way
    near = (abs(offsets.imag) < _WIDTH * radius_mm) & (offsets.real > 0)
    near &= offsets.real < length + _OVERRUN * radius_mm
    steps = np.minimum(offsets.real[near] / max(length, 1e-6) * _STEPS, _STEPS - 1).astype(int)
    if len(set(steps.tolist())) < _LEAST_COVER * _STEPS:
        return None
    shaft = offsets[near & (abs((headings / way).real) > _ALIGNED) & (offsets.real > length / 3)]
    if len(shaft) < 3:  # all head, or hollow
        return tip
    slope = (shaft.real @ shaft.imag) / (shaft.real @ shaft.real)
    return complex(root + way * offsets.real[near].max() * (1 + 1j * slope))
