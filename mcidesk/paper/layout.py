"""What lies on a whole form: its rules, boxes and words, and the ink that is none of those."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.ink.strokes import Floats, Ink, Stroke, split_like
from mcidesk.paper.cutting import Cutting
from mcidesk.paper.lighting import darkness_of, grey_of, paper_of, quantiles, square
from mcidesk.paper.patches import Patches
from mcidesk.paper.pictures import Pixels
from mcidesk.paper.streaks import without_streaks
from mcidesk.paper.trace import centre_lines

Mask = NDArray[np.bool_]
Numbers = NDArray[np.intp]

LONG_SIDE_MM = 290.0
"""A page's true size is unknown, and is taken to be about that of A4 or Letter."""
PX_PER_MM = 6
_FAINTEST, _CLEAR = 22, 42
"""Of 255: what continues a line, and what the other side of the sheet never reaches."""
_STRAIGHT_MM = 0.25
_SEED_MM = 8.0
_RULE_MM, _LONG_RULE_MM = 50.0, 110.0
_WOBBLE_MM, _LONG_WOBBLE_MM = 0.09, 0.5
"""A hand wavers more than the first. Over such a length, only bent paper keeps to the second."""
_ASKEW_DEG = 5
_DASH_GAP_MM, _DASHED_MM, _DASHED_WOBBLE_MM = 3.5, 30.0, 0.15
_FEWEST_DASHES = 8
_LETTER_MM = 12.0
_DENSE = 0.55
"""Millimetres of line to a square millimetre. Print has about 1, and a drawing under 0.3."""
_WORD_GAP_MM = 2.0
_WORDS_MM = 30.0


@dataclass(frozen=True, eq=False)
class Marks:
    """Lines in millimetres. Every mask and numbering has an entry for each."""

    lines: list[Floats]

    @cached_property
    def points(self) -> Floats:
        return np.concatenate([np.empty((0, 2)), *self.lines])

    @cached_property
    def counts(self) -> Numbers:
        return np.array([len(line) for line in self.lines], np.intp)

    @cached_property
    def ends(self) -> NDArray[np.complexfloating]:
        lasts = self.counts.cumsum() - 1
        return self.points[np.column_stack([lasts - self.counts + 1, lasts])] @ (1, 1j)

    @cached_property
    def lengths(self) -> Floats:
        run = np.append(0, np.hypot(*np.diff(self.points, axis=0).T).cumsum())
        return run[self.counts.cumsum() - 1] - run[self.counts.cumsum() - self.counts]

    def at(self, chosen: Mask) -> Floats:
        return self.points[chosen.repeat(self.counts)]

    def ink(self, chosen: Mask) -> Ink:
        strokes = tuple(Stroke(self.lines[index]) for index in np.flatnonzero(chosen))
        return Ink(strokes, (LONG_SIDE_MM, LONG_SIDE_MM), "paper")

    def paint(self, image: Pixels, chosen: Mask, px_per_mm: float, shade: int, mm: float) -> Pixels:
        lines = split_like(np.rint(self.points * px_per_mm).astype(np.int32), self.lines)
        picked = [lines[index] for index in np.flatnonzero(chosen)]
        return cv2.polylines(image, picked, False, shade, max(1, round(mm * px_per_mm)))

    def cut_out(self, chosen: Mask, cutting: Cutting, page: Pixels) -> Pixels:
        """The cutting's part of the page, with paper in place of all but the chosen lines."""

        def under(lines: Mask, mm: float) -> Mask:
            bare, px_per_mm = np.zeros(page.shape[:2], np.uint8), max(page.shape[:2]) / LONG_SIDE_MM
            return cutting.cut_from(self.paint(bare, lines, px_per_mm, 1, mm)) > 0

        cut = cutting.cut_from(page)
        paper, own = paper_of(cut), under(chosen, 0.7)
        others = under(~chosen, 1.8) & ~own
        darkness = darkness_of(grey_of(cut), grey_of(paper))
        lightest, usual = np.quantile(cv2.dilate(darkness, square(5))[under(chosen, 0)], (0.1, 0.5))
        if lightest > 1.5 * _CLEAR:
            # Beside firm ink, what was too faint to be a mark is a crease, and not light pencil.
            others |= (darkness < 0.4 * usual) & ~under(chosen, 1.5)
        return cv2.copyTo(cv2.resize(paper, cut.shape[1::-1]), others.view(np.uint8), cut.copy())

    def joined(self, chosen: Mask, gap_mm: float = 0) -> Numbers:
        """Chosen lines that come within the gap of one another share a number. The rest have 0."""
        px_per_mm = 2 if gap_mm else 3
        grid = np.zeros((self.points.max(axis=0) * px_per_mm + 2).astype(int)[::-1], np.uint8)
        labels = cv2.connectedComponents(self.paint(grid, chosen, px_per_mm, 1, gap_mm))[1]
        firsts = np.rint(self.points[self.counts.cumsum() - self.counts] * px_per_mm).astype(int)
        return np.where(chosen, labels[firsts[:, 1], firsts[:, 0]], 0)

    def extents(self, numbers: Numbers) -> tuple[Floats, Floats]:
        """For each line, the width and height of all that shares its number, and their length."""
        low, high = (np.full((numbers.max() + 1, 2), start) for start in (np.inf, -np.inf))
        np.minimum.at(low, numbers.repeat(self.counts), self.points)
        np.maximum.at(high, numbers.repeat(self.counts), self.points)
        return (high - low)[numbers], np.bincount(numbers, self.lengths).astype(float)[numbers]

    def small(self, chosen: Mask) -> Mask:
        """Letters, numerals and specks, and words whose letters have run together."""
        sides, length = self.extents(self.joined(chosen))
        size = sides.max(axis=1)
        dense = (length > _DENSE * sides.prod(axis=1)) & (length > 2.2 * size)
        blurred = (sides.min(axis=1) < _LETTER_MM / 3) & (length > 1.25 * size)
        return chosen & ((size < _LETTER_MM) | dense | blurred)

    def words(self, small: Mask) -> tuple[Mask, bool]:
        """Which of the small marks make words, and whether those run down the page."""
        numbers = self.joined(small, _WORD_GAP_MM)
        sides, length = self.extents(numbers)
        words = small & (length > _WORDS_MM) & (length > 0.7 * _DENSE * sides.prod(axis=1))
        across, down = self.lengths[words] @ (sides[words] > 3 * sides[words, ::-1])
        return words, bool(down > 2 * across)

    def wobble_mm(self, chosen: Mask) -> float:
        """How far the points lie from one straight line, but for kinks where others cross."""
        points = self.at(chosen)
        across = np.linalg.eigh(np.cov(points.T))[1][:, 0]
        return float(1.2 * np.abs((points - points.mean(axis=0)) @ across).mean())

    @cached_property
    def rules(self) -> Mask:
        """Long printed lines across or down the page, their boxes' short sides, and dashed ones."""
        spans = self.ends[:, 1] - self.ends[:, 0]
        ruled, taken = np.zeros((2, len(spans)), bool)
        sideways = np.exp(4j * np.angle(spans))
        askew_deg = abs(np.angle(sideways * np.conj(sideways @ abs(spans) ** 3), deg=True)) / 4
        seeds = np.flatnonzero((abs(spans) > _SEED_MM) & (askew_deg < _ASKEW_DEG))
        short = []
        for seed in seeds[np.argsort(-abs(spans[seeds]))]:
            if not taken[seed]:
                run, ends = self._run_through(seed)
                taken |= run
                length, wobble = abs(ends[1] - ends[0]), self.wobble_mm(run)
                if wobble < (_LONG_WOBBLE_MM if length > _LONG_RULE_MM else _WOBBLE_MM):
                    ruled |= run & (length > _RULE_MM)
                    short.append((run, ends))
        on_rules = self.at(ruled) @ (1, 1j)
        for run, ends in short if ruled.any() else ():
            meets = abs(on_rules[:, None] - ends).min(axis=0) < 1.5
            # A drawing that grazes a box may cut off the end of one side.
            placed = (on_rules - ends[0]) * abs(ends[1] - ends[0]) / (ends[1] - ends[0])
            in_line = placed.real[abs(placed.imag) < 0.4 + 0.01 * abs(placed.real)]
            ruled |= run & (meets.all() or (meets.any() and len(set(in_line // 1)) > _RULE_MM / 2))
        return ruled | self._dashed()

    def _dashed(self) -> Mask:
        """Dashes or dots that touch nothing, in a row straighter than a hand's."""
        every = np.ones(len(self.lines), bool)
        sides, length = self.extents(self.joined(every))
        bare = (length < 1.2 * sides.max(axis=1) + 0.3) & (sides.min(axis=1) < 0.5 + 0.1 * length)
        rows = self.joined(bare, _DASH_GAP_MM)
        size = self.extents(rows)[0].max(axis=1)
        many = bare & (size > _DASHED_MM) & (np.bincount(rows)[rows] >= _FEWEST_DASHES)
        dashed = ~every
        for number in np.unique(rows[many]):
            row = rows == number
            most = _LONG_WOBBLE_MM if size[row][0] > _LONG_RULE_MM else _DASHED_WOBBLE_MM
            dashed |= row & (self.wobble_mm(row) < most)
        return dashed

    def _run_through(self, seed: int) -> tuple[Mask, NDArray[np.complexfloating]]:
        """The lines that carry one on, straight and unbroken, and the ends of the whole."""
        run, ends = np.arange(len(self.lines)) == seed, self.ends[seed]
        # A ring or a shallow crossing takes a stretch out of a rule.
        gaps_mm = np.where(self.lengths > _SEED_MM, _LETTER_MM, _WORD_GAP_MM)
        while True:
            length = abs(ends[1] - ends[0])
            placed = (self.ends - ends[0]) * length / (ends[1] - ends[0])
            beyond = np.maximum(-placed.real, placed.real - length).clip(0)
            in_line = (abs(placed.imag) < 0.4 + 0.025 * beyond).all(axis=1)
            along = np.ptp(placed.imag, axis=1) < 0.3 * np.ptp(placed.real, axis=1) + 0.1
            more = in_line & along & (beyond.min(axis=1) < gaps_mm) & ~run
            if not more.any():
                return run, ends
            run |= more
            reach = placed.real[run].ravel()
            ends = self.ends[run].ravel()[[reach.argmin(), reach.argmax()]]


def unstreaked(page: Pixels) -> Pixels:
    """A streak is known by running the whole page, and so must go before any part is cut out."""
    grey = grey_of(page)
    darkness = darkness_of(grey, paper_of(grey))
    wiped = without_streaks(darkness)
    return page if wiped is darkness else ~wiped


def marks_on(page: Pixels) -> Marks:
    """Cut at every junction and corner, so that a rule comes apart from the ink that crosses it."""
    grey, scale = grey_of(page), LONG_SIDE_MM * PX_PER_MM / max(page.shape[:2])
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=how)
    darkness = cv2.GaussianBlur(darkness_of(grey, paper_of(grey)), (0, 0), 0.7)
    darkness = cv2.subtract(darkness, float(quantiles(darkness, 0.5)[0]))
    half = cv2.max(cv2.dilate(darkness, square(5)) >> 1, float(_FAINTEST))
    patches = Patches(cv2.compare(darkness, half, cv2.CMP_GT))
    if not patches.count:
        return Marks([])
    inked = patches.mask((patches.peak(darkness) > _CLEAR) & (patches.length > 3)) > 0
    lines = centre_lines(inked, 1 / PX_PER_MM, 0.5 / PX_PER_MM)
    return Marks([piece for line in lines for piece in _straight_pieces(line)])


def _straight_pieces(line: Floats) -> list[Floats]:
    if len(line) < _SEED_MM * PX_PER_MM / 2:
        return [line]
    points = line.astype(np.float32)
    corners = cv2.approxPolyDP(points, _STRAIGHT_MM, False)
    cuts = np.flatnonzero(np.isin(points.view(np.complex64), corners.view(np.complex64))).tolist()
    return [line[a : b + 1] for a, b in pairwise(sorted({0, *cuts, len(line) - 1}))]
