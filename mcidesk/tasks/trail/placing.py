"""Where a layout's targets lie on ink that does not show them, however the page is turned."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import cv2
import numpy as np

from mcidesk.ink.strokes import Floats
from mcidesk.tasks.beads import Indices, Places, coordinates, places, unit
from mcidesk.tasks.wireframe import Lines, Wireframe

_HANDICAPS = np.array([0.0, 0.6, 1.2], np.float32)
"""Of a right line, of one from number to number or letter to letter, and of any other."""
_CELLS, _DIRECTIONS, _HALF_SIDE = 48, 12, 0.85
_TRIANGLES = 5
_MOST_STRETCH = 0.3
"""Half the relative difference between the axes. The public set stretches each on its own."""
_SAMPLED = 60
_ROUGH_REACH = 0.07
_REACHES = (0.1, 0.08, 0.06, 0.045)
_TRUSTING_REACHES = (0.14, 0.1, 0.07, 0.05)
_STIFFNESS = 1.5
_TRIED = 3


@dataclass(frozen=True, eq=False)
class Placing:
    """The map from ink to layout: z to scale z + stretch z* + shift."""

    scale: complex
    stretch: complex
    shift: complex

    @property
    def unlikeliness(self) -> float:
        return float(_unlikeliness(np.array(self.scale), np.array(self.stretch)))

    def laid(self, lines: Lines) -> Lines:
        at, headings = (
            self.scale * z + self.stretch * z.conj() for z in (lines.at, lines.headings)
        )
        return Lines(at + self.shift, unit(headings))

    def restored(self, at: Places) -> Places:
        at = at - self.shift
        area = abs(self.scale) ** 2 - abs(self.stretch) ** 2
        return (at * self.scale.conjugate() - at.conj() * self.stretch) * complex(1 / area)


class Layout:
    def __init__(self, centres_mm: Places) -> None:
        size_mm = np.abs(centres_mm[:, None] - centres_mm).max() / 1.2
        self.centres: Places = (centres_mm - centres_mm.mean()) / size_mm
        self.pairs: Indices = np.array(list(combinations(range(len(centres_mm)), 2)))
        self.handicaps: Floats = np.take(_HANDICAPS, np.diff(self.pairs) - 1, mode="clip")
        ideal, is_right = coordinates(self.centres), self.handicaps[:, 0] == 0
        self._any_lines = Wireframe(self.pairs, ideal, _STIFFNESS, self.handicaps)
        self._right_lines = Wireframe(self.pairs[is_right], ideal, _STIFFNESS)

    def settled(self, laid: Lines, *, trusting: bool) -> Places:
        """The targets, drawn a little towards the ink, which may be trusted to be in order."""
        if trusting:
            return self._right_lines.settle(laid[::2], self.centres[None], _TRUSTING_REACHES)[0]
        return self._any_lines.settle(laid[::2], self.centres[None], _REACHES)[0]

    def placings(self, lines: Lines) -> Iterator[Placing]:
        """The likeliest few, best first.

        The outermost corners of any trail are targets, so three of them are matched to every three.
        """
        corners = _outer_triangles(lines.at)
        basis = np.stack([corners, corners.conj(), np.ones_like(corners)], axis=-1)
        maps = (np.linalg.inv(basis) @ self._triples.T).swapaxes(0, 1).reshape(3, -1)
        maps = maps[:, abs(maps[1]) <= _MOST_STRETCH * abs(maps[0])]
        scale, stretch, shift = maps[..., None].astype(np.complex64)
        few = lines[:: 1 + len(lines.at) // _SAMPLED]
        at, headings = (scale * z + stretch * z.conj() for z in (few.at, few.headings))
        x, y = (
            ((axis / _HALF_SIDE + 1) * (_CELLS / 2)).astype(int).clip(0, _CELLS - 1)
            for axis in ((at + shift).real, (at + shift).imag)
        )
        way = np.rint(np.angle(headings) * (_DIRECTIONS / np.pi)).astype(int) % _DIRECTIONS
        misfits = self._misfits[way, y, x].mean(axis=1) + _unlikeliness(*maps[:2])
        tried: list[Places] = []
        for best in misfits.argsort()[: 8 * _TRIED]:
            placing = Placing(*maps[:, best].tolist())
            guess = placing.restored(self.centres)
            if all(abs(guess - earlier).mean() > 2 * _ROUGH_REACH for earlier in tried):
                tried.append(guess)
                yield placing
            if len(tried) == _TRIED:
                return

    @cached_property
    def _triples(self) -> Places:
        return self.centres[np.array(list(permutations(range(len(self.centres)), 3)))]

    @cached_property
    def _misfits(self) -> Floats:
        """By direction, row and column: how ill ink there fits any line between two targets."""
        axis = ((np.arange(_CELLS) + 0.5) * 2 / _CELLS - 1) * _HALF_SIDE
        cells = (axis + 1j * axis[:, None]).astype(np.complex64).ravel()
        ways = np.exp(1j * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS).astype(np.complex64)
        lie = Lines(cells, ways[:, None, None]).against(self.centres[self.pairs])
        costs = (lie.cost(_ROUGH_REACH) + self.handicaps).min(axis=1)
        return 1 - np.exp(-costs / 2).reshape(_DIRECTIONS, _CELLS, _CELLS)


def _unlikeliness(scale: Places, stretch: Places) -> Floats:
    """Ink fits anywhere if it is shrunk or stretched enough."""
    return 0.15 * abs(np.log(abs(scale))) + 1.5 * abs(stretch / scale) ** 2


def _outer_triangles(at: Places) -> Places:
    """(triangles, 3): the largest ones between the corners of the ink's outline."""
    hull = cv2.convexHull(coordinates(at).astype(np.float32))
    corners = places(cv2.approxPolyDP(hull, 0.04, True)[:, 0]).astype(complex)
    triangles = np.array(list(combinations(corners, 3))).reshape(-1, 3)
    a, b, c = triangles.T
    areas = abs(((b - a) * (c - a).conj()).imag)
    return triangles[np.argsort(-areas)[: min(_TRIANGLES, np.count_nonzero(areas > 0.02))]]
