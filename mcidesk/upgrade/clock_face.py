"""The clock's face: the outermost large ring of ink, described by its radius in each direction."""

from dataclasses import dataclass

import cv2
import numpy as np

from mcidesk.ink.strokes import Floats
from mcidesk.upgrade import lines
from mcidesk.upgrade.lines import Mask, Picture

_SECTORS = 120
_BEARINGS = (np.arange(_SECTORS) + 0.5) * 360 / _SECTORS
_LARGE = 0.4
"""A piece of the outline is at least this share of the largest piece of ink."""
_ON_HULL = 0.82
_SMOOTHING_SECTORS = 7
_LEAST_DRAWN = 0.55
_LEAST_RADIUS_PX = 15
_LINE_PX = 3.0
_SECOND_LAP = 0.85


@dataclass(frozen=True, eq=False)
class Face:
    centre: Floats
    radii: Floats
    """By sector, clockwise from the top."""
    drawn: Mask
    """By sector; none are if the numerals stand without a face."""
    ink: Mask
    """The picture's points that belong to the outline."""

    @property
    def radius(self) -> float:
        return float(self.radii.mean())

    @property
    def roundness(self) -> float:
        """1 for a circle, 0.73 for a square; for an oval, its width over its length."""
        narrow, wide = np.percentile(self.radii, (5, 95))
        return float(narrow / wide)

    def reach(self, points: Floats) -> Floats:
        """0 at the centre and 1 on the outline."""
        offsets = points - self.centre
        return lines.norm(offsets) / self.radii[_sector(offsets)]

    def at(self, bearings_deg: Floats, reach: float = 1.0) -> Floats:
        radii = np.interp(bearings_deg, _BEARINGS, self.radii, period=360)
        return self.centre + reach * radii[:, None] * heading(bearings_deg)

    def widest_gap(self) -> Floats:
        """The bearings of the longest run of sectors with no outline."""
        drawn = np.flatnonzero(self.drawn)
        steps = np.diff(drawn, append=drawn[0] + _SECTORS)
        return (drawn[steps.argmax()] + 1 + np.arange(steps.max())) * 360 / _SECTORS


def find_face(picture: Picture) -> Face:
    points = picture.points
    pieces = list(picture.pieces(np.ones(len(points), bool), 3))
    sizes = np.array([lines.extent(points[piece]) for piece in pieces])
    largest = points[pieces[sizes.argmax()]]
    large = np.zeros(len(points), bool)
    for piece, size in zip(pieces, sizes, strict=True):
        near = lines.norm(points[piece].mean(axis=0) - largest.mean(axis=0)) < sizes.max()
        large[piece] = near and size >= _LARGE * sizes.max()

    centre, hull_radii = _hull(points[large])
    offsets = points - centre
    sector, distance = _sector(offsets), lines.norm(offsets)
    on_hull = large & (distance >= _ON_HULL * hull_radii[sector])
    outermost = np.zeros(_SECTORS)
    np.maximum.at(outermost, sector[on_hull], distance[on_hull])
    drawn = outermost > 0
    encloses = (distance <= hull_radii[sector] + _LINE_PX).mean() > 0.5
    if drawn.mean() < _LEAST_DRAWN or hull_radii.min() < _LEAST_RADIUS_PX or not encloses:
        centre, hull_radii = _hull(points)
        return Face(centre, 1.05 * hull_radii, np.zeros(_SECTORS, bool), np.zeros_like(large))

    # The median passes over numerals that poke through the outline.
    radii = np.interp(_BEARINGS, _BEARINGS[drawn], outermost[drawn], period=360)
    window = np.arange(_SMOOTHING_SECTORS) - _SMOOTHING_SECTORS // 2
    radii = np.median(radii[(np.arange(_SECTORS)[:, None] + window) % _SECTORS], axis=1)
    here = np.interp(bearing(offsets), _BEARINGS, radii, period=360)
    round_about = lines.between(picture.directions, lines.direction(offsets)) > np.radians(60)
    ink = large & (distance >= np.where(round_about, _SECOND_LAP * here, here - _LINE_PX))
    ink |= np.abs(distance - here) <= _LINE_PX
    return Face(centre, radii, drawn, ink)


def bearing(offsets: Floats) -> Floats:
    """Degrees clockwise from twelve o'clock."""
    return np.degrees(np.arctan2(offsets[..., 0], -offsets[..., 1])) % 360


def heading(bearings_deg: Floats) -> Floats:
    angles = np.radians(bearings_deg)
    return np.stack([np.sin(angles), -np.cos(angles)], axis=-1)


def _sector(offsets: Floats) -> lines.Indices:
    return (bearing(offsets) * _SECTORS / 360).astype(int) % _SECTORS


def _hull(points: Floats) -> tuple[Floats, Floats]:
    """The convex hull's centre of area, and its radius by sector."""
    hull = cv2.convexHull(points)[:, 0]
    moments = cv2.moments(hull)
    if moments["m00"] < 1:
        return points.mean(axis=0), np.ones(_SECTORS)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    normals = (np.roll(hull, -1, axis=0) - hull)[:, ::-1] * (1, -1)
    normals /= (normals * (hull - centre)).sum(axis=1, keepdims=True)
    return centre, np.maximum(1 / (heading(_BEARINGS) @ normals.T).max(axis=1), 1)
