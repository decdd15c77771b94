"""The frame in which a clock is judged: upright, round, and of radius 1."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mcidesk.ink.strokes import Floats, turning
from mcidesk.tasks.beads import Mask, Places, coordinates, places
from mcidesk.tasks.clock.parts import Sighting

_LEAST_FACE = 0.8
"""Less rim than this, in widths of the drawing, is no face."""
_NUMERALS_REACH = 0.8
_SECTORS = 72
_FLATTEST = 0.35
_BEYOND = 1.08


def bearing(at: ArrayLike) -> Floats:
    """Degrees clockwise from the top."""
    return np.angle(np.multiply(at, 1j), deg=True) % 360


def apart_deg(first: ArrayLike, second: ArrayLike) -> Floats:
    """How far clockwise the first bearing lies from the second, from −180 to 180."""
    return (np.subtract(first, second) + 180) % 360 - 180


def widest_gap(bearings: Floats) -> tuple[float, float]:
    """Where it starts, and its width."""
    ordered = np.sort(bearings)
    gaps = np.diff(ordered, append=ordered[0] + 360)
    return float(ordered[gaps.argmax()]), float(gaps.max())


@dataclass(frozen=True, eq=False)
class Dial:
    """It follows the face, or failing that the rest of the ink. An oval becomes a circle."""

    centre: complex
    shape: Floats
    """From the dial's points to offsets on the page."""
    has_face: bool

    @classmethod
    def of(cls, sighting: Sighting) -> "Dial":
        rim = sighting.ink_of("face")
        width_mm = np.ptp(coordinates(sighting.beads.at), axis=0).max()
        has_face = len(rim) * sighting.step_mm > _LEAST_FACE * width_mm
        if not has_face:
            numerals = sighting.ink_of("numeral")
            rim = numerals if len(numerals) > len(sighting.beads.at) / 4 else sighting.beads.at
        centre = _middle(rim)
        if has_face:
            # One point for each sector, so that a retraced arc weighs no more than the rest.
            sectors = (bearing(rim - centre) * _SECTORS / 360).astype(int) % _SECTORS
            counts = np.bincount(sectors)
            sums = np.bincount(sectors, rim.real) + 1j * np.bincount(sectors, rim.imag)
            rim = np.divide(sums[counts > 0], counts[counts > 0], dtype=complex)
            centre = _middle(rim)
        offsets = coordinates(rim - centre)
        spreads, axes = np.linalg.eigh(2 * offsets.T @ offsets / len(offsets))
        radii = np.sqrt(np.maximum(spreads, _FLATTEST**2 * spreads.max()) + 1e-9)
        shape = turning(-sighting.turned_deg) @ (axes * radii) @ axes.T
        return cls(centre, shape if has_face else shape / _NUMERALS_REACH, has_face)

    @property
    def radius_mm(self) -> float:
        return float(np.sqrt(abs(np.linalg.det(self.shape))))

    def __call__(self, at_mm: ArrayLike) -> Places:
        return places(coordinates(np.asarray(at_mm) - self.centre) @ np.linalg.inv(self.shape))

    def on_page(self, bearing_deg: ArrayLike, reach: float = 1.0) -> Places:
        at = -1j * np.exp(1j * np.radians(bearing_deg)) * reach
        return self.centre + places(coordinates(at) @ self.shape)

    def arc(self, start_deg: float, width_deg: float, reach: float = 1.0) -> Places:
        return self.on_page(start_deg + np.linspace(0, width_deg, 2 + int(width_deg / 8)), reach)

    def beyond(self, at_mm: Places) -> Mask:
        return np.abs(self(at_mm)) > _BEYOND


def _middle(at: Places) -> complex:
    """Halfway between its sides, measured in many directions so that no turn matters."""
    ways = np.exp(1j * np.pi * np.arange(12) / 12)
    along = (at[:, None] / ways).real
    return complex(((along.min(axis=0) + along.max(axis=0)) * ways).mean())
