"""Placing a cube's eight corners on the ink, whichever way it faces and the page is turned."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from mcidesk.tasks.beads import Places, turn, unit
from mcidesk.tasks.wireframe import Lines, Wireframe

_CORNERS = np.array(list(product((0.0, 1.0), repeat=3)))
"""Back, down and across."""
EDGES = np.array([(a, a + step) for step in (1, 2, 4) for a in range(8) if not a & step])
"""Four across, four down, and the four that recede."""
_CUBE = Wireframe(EDGES, _CORNERS, stiffness=1.5)
_LOOSE_CUBE = Wireframe(EDGES, _CORNERS, stiffness=0.6)
_DEPTHS = (0.12, 0.2, 0.28, 0.36, 0.45, 0.54)
"""First guesses at the back face's offset, as shares of the drawing's width and height."""
_GUESSES_KEPT = 4
_ROUGH_REACHES = (0.09, 0.07, 0.05, 0.04)
_FINE_REACHES = (0.035, 0.03, 0.03)
_SQUARING_ROUNDS = 3
_PLAIN_SLANT = 0.06


@dataclass(frozen=True, eq=False)
class Stance:
    """The ink turned to face as the model does, then stretched to fill a unit square."""

    turned_deg: float
    corner: complex
    sides: complex

    @classmethod
    def of(cls, lines: Lines, turned_deg: float) -> "Stance":
        at = lines.at * turn(turned_deg)
        # Slants look the same upside down, so the ink's own lopsidedness breaks the tie.
        if ((at.real + at.imag) * abs(at) ** 2).mean() > 0:
            turned_deg, at = turned_deg + 180, -at
        turned_deg = (turned_deg + 180) % 360 - 180
        width, height = np.maximum([np.ptp(at.real), np.ptp(at.imag)], 0.2)
        return cls(turned_deg, complex(at.real.min(), at.imag.min()), complex(width, height))

    def squared(self, lines: Lines) -> Lines:
        way, shrink = turn(self.turned_deg), complex(1 / self.sides.real, 1 / self.sides.imag)
        at = _stretched(lines.at * way - self.corner, shrink)
        return Lines(at, unit(_stretched(lines.headings * way, shrink)))

    def restored(self, at: Places) -> Places:
        return (_stretched(at, self.sides) + self.corner) / turn(self.turned_deg)


def place_edges(lines: Lines) -> Places:
    """(12, 2): the ends of each edge, drawn or not, on ink that has been squared."""
    back, down, across = _CORNERS.T
    dx, dy = np.array(list(product(_DEPTHS, repeat=2))).T[..., None]
    guesses = across * (1 - dx) + back * dx + 1j * (down * (1 - dy) + (1 - back) * dy)
    misfits = _CUBE.misfit(lines[::5], guesses, _ROUGH_REACHES[1])
    corners = _CUBE.settle(lines[::3], guesses[misfits.argsort()[:_GUESSES_KEPT]], _ROUGH_REACHES)
    best = _CUBE.misfit(lines[::2], corners, _FINE_REACHES[0]).argmin()
    return _LOOSE_CUBE.settle(lines, corners[best, None], _FINE_REACHES)[0, EDGES]


def stances(lines: Lines) -> list[Stance]:
    """One, or two a quarter turn apart if few lines slant.

    Smooth sums over all the ink decide them, so that a poor cube stands as steadily as any.
    """
    fourfold = lines.headings.astype(complex) ** 4
    square = complex(unit(fourfold.sum()))
    for _ in range(_SQUARING_ROUNDS):  # the receding edges lose their say
        square = complex(unit((fourfold * (1 + (fourfold * square.conjugate()).real) ** 2).sum()))
    turned_deg = -float(np.angle(square, deg=True)) / 4
    # The model's slanted lines rise to the right.
    falling = (((lines.headings * turn(turned_deg)) ** 2).imag ** 7).mean()
    quarters = (0, 1) if abs(falling) < _PLAIN_SLANT else (int(falling > 0),)
    return [Stance.of(lines, turned_deg + 90 * quarter) for quarter in quarters]


def _stretched(at: Places, by: complex) -> Places:
    return at.real * by.real + 1j * at.imag * by.imag
