"""Finding the way up at which a clock reads best."""

from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from mcidesk.ink.strokes import Ink
from mcidesk.tasks.beads import Mask
from mcidesk.tasks.clock.counting import HOURS, Written, written_numerals
from mcidesk.tasks.clock.dial import Dial, apart_deg
from mcidesk.tasks.clock.numerals import tilt_deg
from mcidesk.tasks.clock.parts import Sighting
from mcidesk.tasks.clock.sighting import look
from mcidesk.tasks.reading import Network

_WORTH_CROPPING = 0.92
_UPRIGHT_DEG = 12
"""The network reads as well within this tilt as it does upright."""
_MOST_TILT_DEG = 25
"""Numerals that stand further round, but read worse when the page is turned back, are misplaced."""
_CLEAR, _CLEARER = 8.0, 1.5
"""In numerals that are read beyond doubt: enough, and a difference that matters."""


class View(NamedTuple):
    sighting: Sighting
    dial: Dial
    written: list[Written]
    legible: bool
    tilt_deg: float
    """How far clockwise the numerals still stand."""

    @classmethod
    def of(cls, sighting: Sighting) -> "View":
        dial = Dial.of(sighting)
        written, legible = written_numerals(sighting, dial)
        return cls(sighting, dial, written, legible, tilt_deg(written, dial))

    @property
    def clarity(self) -> float:
        beliefs = [min(1, n.belief / 0.5) * n.values[HOURS] for n in self.sighting.numerals]
        return float(np.max(beliefs, axis=0).sum()) if beliefs else 0.0


def upright_view(network: Network, page: Ink) -> View:
    """Most clocks need one look. One that lies turned, or small among other ink, needs more."""
    first, lies_deg = look(network, page, 0.0, page)
    best = View.of(first)
    away = best.dial.beyond(first.beads.at) & first.owned_by("time", "words", "other")
    near: Mask = ~first.strokes_of(away)
    cropped = replace(page, strokes=tuple(compress(page.strokes, near)))
    extents = (np.ptp(ink.points_mm, axis=0) for ink in (cropped, page))
    shrinks = near.any() and (next(extents) < _WORTH_CROPPING * next(extents)).any()

    def seen(turned_deg: float) -> View:
        again = look(network, cropped if shrinks else page, turned_deg, page)[0]
        owners = np.where(near[first.beads.stroke], again.owners, first.owners)
        return View.of(replace(again, owners=owners))

    best = seen(0.0) if shrinks else best
    to_beat = best.clarity + _CLEARER
    for turned_deg in sorted((90, 180, -90), key=lambda deg: abs(apart_deg(deg, -lies_deg))):
        if best.clarity >= _CLEAR and abs(best.tilt_deg) < 45:
            break
        if (view := seen(turned_deg)).clarity > to_beat:
            best, to_beat = view, view.clarity
    if abs(best.tilt_deg) > _UPRIGHT_DEG:
        view = seen(best.sighting.turned_deg - best.tilt_deg)
        best = view if view.clarity > best.clarity - _CLEARER else best
    return best._replace(tilt_deg=float(np.clip(best.tilt_deg, -_MOST_TILT_DEG, _MOST_TILT_DEG)))
