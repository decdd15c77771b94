"""Reading doubtful numerals again out of their order, where their neighbours give no hint.

Among eleven numerals in order the network tends to see the twelfth that it expects.
"""

import numpy as np

from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.tasks.beads import coordinates, turn
from mcidesk.tasks.clock.counting import HOURS, Written
from mcidesk.tasks.clock.sighting import values_at
from mcidesk.tasks.clock.upright import View
from mcidesk.tasks.reading import Network

_SHUFFLED_HOURS = np.array([8, 5, 11, 1, 10, 3, 12, 4, 7, 2, 6, 9])
_REACH = 0.72
_DOUBTED, _PLAINLY = 0.86, 0.85
"""Beliefs: in the expected value at the first reading, and in another at the second."""
_UNLIKELY = 0.003
"""The two beliefs in the expected value, multiplied."""
_MOST_DISAGREEING = 2
"""More than this shows handwriting that cannot be read without its order."""
_FACE, _LEFT_OUT = -1, -2


def reread(network: Network, view: View) -> list[Written]:
    written = view.written
    if [w.value for w in written] != list(HOURS):
        return written
    first = np.array([w.numeral.values[w.value] for w in written])
    if first.min() > _DOUBTED:
        return written
    values = _shuffled_values(network, view)
    second = values[np.arange(12), HOURS]
    plain = (second < 0.5) & (values.max(axis=1) > _PLAINLY)
    wrong = plain & (first < _DOUBTED) & (first * second < _UNLIKELY)
    if not wrong.any() or (second < 0.5).sum() > _MOST_DISAGREEING:
        return written
    read = np.where(plain, values.argmax(axis=1), HOURS).tolist()
    return [Written(value, w.numeral) for value, w in zip(read, written, strict=True)]


def _shuffled_values(network: Network, view: View) -> np.ndarray:
    sighting, beads = view.sighting, view.sighting.beads
    middles = np.array([w.numeral.at for w in view.written])
    places = view.dial.on_page(30 * _SHUFFLED_HOURS, _REACH)
    nearest = abs(beads.at[:, None] - middles).argmin(axis=1)
    rest = np.where(sighting.owned_by("face"), _FACE, _LEFT_OUT)
    whose = np.where(sighting.owned_by("numeral"), nearest, rest)
    upright = turn(sighting.turned_deg)
    moved = coordinates((beads.at + (whose >= 0) * (places - middles)[nearest]) * upright)
    cuts = 1 + np.flatnonzero(np.diff(beads.stroke) | np.diff(whose))
    runs = zip(np.split(moved, cuts), whose[np.r_[0, cuts]], strict=True)
    strokes = tuple(Stroke(line) for line, owner in runs if owner != _LEFT_OUT and len(line) > 1)
    return values_at(network, Ink(strokes, (0, 0)), coordinates(places * upright))
