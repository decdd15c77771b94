"""Whole pages, composed afresh for each step from a stock of drawings and clutter."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from mcidesk.scoring.finder_view import KINDS, Role, cell_of, framed, page_image
from mcidesk.tasks.beads import Places, box, turn
from trainer.readers.finder import clutter, drawings
from trainer.readers.finder.drawings import PLAIN, POOR, Sketch, scatter
from trainer.readers.handwriting import Handwriting

T = TypeVar("T")
SAMPLED = 160
"""The points of each page at which the network is marked."""


@dataclass(frozen=True, eq=False)
class Stock:
    sketches: list[Sketch]
    writing: list[Places]
    slips: list[Places]
    crossings: list[Places]
    starts: dict[str, list[Places]]
    """By kind, what a false start looks like."""
    models: list[Places]
    """Printed cubes."""

    @classmethod
    def made(cls, rng: Generator, handwriting: Handwriting, count: int) -> "Stock":
        shares: dict[Callable[[Generator], Sketch], float] = {
            partial(drawings.clock, handwriting=handwriting): 0.28,
            drawings.cube: 0.19,
            drawings.trail: 0.19,
            drawings.long_trail: 0.03,
            drawings.figure: 0.21,
            partial(drawings.ruin, handwriting=handwriting): 0.1,
        }
        sketches = [
            draw(rng) for draw, share in shares.items() for _ in range(int(count * share) + 1)
        ]
        few = range(count // 25 + 1)
        rings = [[drawings.ring(rng, rng.uniform(0.45, 1.1), 0.05)] for _ in few]
        boxes = [drawings.cube_lines(rng, int(rng.integers(3, 9)), 0.04) for _ in few]
        frames = [s.at for s in sketches if s.kind == "rocf" and s.clarity == POOR]
        return cls(
            sketches,
            [clutter.writing(rng, handwriting) for _ in range(count // 8 + 1)],
            [clutter.slip(rng, handwriting) for _ in range(count // 3 + 1)]
            + [clutter.tape(rng) for _ in range(count // 300)],
            [clutter.crossing_out(rng) for _ in few],
            {
                "clock": [drawings.normalised(lines) for lines in rings],
                "cube": [drawings.normalised(lines) for lines in boxes],
                "rocf": frames,
            },
            [drawings.normalised(drawings.cube_lines(rng, 0, 0, 0)) for _ in few],
        )


@dataclass
class Page:
    """Pieces of ink about a drawing of size 1 at the origin."""

    rng: Generator
    pieces: list[tuple[Places, Role, Sketch | None]] = field(default_factory=list)

    def add(self, at: Places, role: Role = Role.CLUTTER, sketch: Sketch | None = None) -> None:
        self.pieces.append((at, role, sketch))

    def beside(self, at: Places, gap: float, way: complex | None = None) -> Places:
        """The points, moved to lie this far beyond all the drawings in some direction."""
        way = way or turn(self.rng.uniform(0, 360))
        drawn = np.concatenate([p[::6] for p, role, _ in self.pieces if role != Role.CLUTTER]) / way
        reach = drawn.real.max() + gap - (at / way).real.min()
        return at + way * complex(reach, drawn.imag[drawn.real.argmax()] * self.rng.random())

    def any_of(self, things: list[T]) -> T:
        return things[self.rng.integers(len(things))]


def compose(stock: Stock, rng: Generator) -> Page:
    page = Page(rng)
    if rng.random() < 0.025:
        _no_drawing(page, stock)
        return page
    sketch = page.any_of(stock.sketches)
    page.add(_varied(sketch.at, rng), Role.DRAWING, sketch)
    if rng.random() < 0.25:
        _another(page, stock, sketch)
    if rng.random() < 0.45:
        spread = rng.choice([0.08, 0.25, 1.2], p=(0.4, 0.4, 0.2))
        for _ in range(rng.integers(1, 7)):
            page.add(page.beside(page.any_of(stock.slips), 0.012 + spread * rng.random()))
    if rng.random() < 0.3:
        _writing(page, stock)
    if rng.random() < 0.22:
        _rules(page)
    return page


def example(page: Page) -> dict[str, np.ndarray]:
    """The page's image and, at sampled points, the cell and the right answers."""
    rng = page.rng
    tilt = rng.choice([rng.normal(0, 5), rng.uniform(-45, 45)], p=(0.75, 0.25))
    at = np.concatenate([piece for piece, _, _ in page.pieces]) * turn(90 * rng.integers(4) + tilt)
    at = framed(at + rng.choice([0, rng.uniform(-0.25, 0.25)]) * at.conj())
    counts = np.array([len(piece) for piece, _, _ in page.pieces])
    firsts = counts.cumsum() - counts
    # A tick must count for more than its few points would.
    piece = rng.choice(len(counts), SAMPLED, p=counts**0.4 / (counts**0.4).sum())
    sampled = at[firsts[piece] + (rng.random(SAMPLED) * counts[piece]).astype(int)]
    middles = np.array([box(at[a : a + n : 4])[0] for a, n in zip(firsts, counts, strict=True)])
    kinds = np.zeros((len(counts), len(KINDS) + 1), bool)
    for row, (_, _, sketch) in zip(kinds, page.pieces, strict=True):
        if sketch:
            row[[KINDS.index(sketch.kind), -1]] = sketch.clarity != POOR, sketch.clarity != PLAIN
    if rng.random() < 0.15:  # faint pencil breaks up
        at = at[(rng.random(len(at) // 8 + 1) > rng.uniform(0, 0.3)).repeat(8)[: len(at)]]
    to_middle = middles[piece] - sampled
    return {
        "image": page_image(at),
        "cells": cell_of(sampled),
        "roles": np.array([role for _, role, _ in page.pieces])[piece],
        "kinds": kinds[piece],
        "to_middle": np.column_stack([to_middle.real, to_middle.imag]).astype(np.float32),
    }


def _varied(at: Places, rng: Generator) -> Places:
    """Stretched, tapered and bent, still about the origin and of size 1."""
    stretch, taper, bend = (complex(scatter(rng, spread)) for spread in (0.07, 0.07, 0.07))
    at = at + stretch * at.conj() + at * (taper * at + bend * at.conj())
    middle, side = box(at)
    return (at - middle) / side


def _another(page: Page, stock: Stock, first: Sketch) -> None:
    """A false start, a drawing crossed out, a printed model, a second drawing or another test."""
    rng = page.rng
    gap, size = 0.03 + 0.5 * rng.random() ** 2, rng.uniform(0.6, 1.25)
    way = turn(90 * rng.integers(4) + rng.normal(0, 20))
    others = (page.any_of(stock.sketches) for _ in range(30))
    alike = next((s for s in others if s.kind == first.kind and s.clarity != POOR), first)
    choice = rng.random()
    if first.kind == "cube" and choice < 0.4:
        model = Sketch(page.any_of(stock.models), "cube", PLAIN)
        page.add(page.beside(model.at * size, gap + 0.05, way), Role.DRAWING, model)
    elif first.clarity == PLAIN and stock.starts.get(first.kind) and rng.random() < 0.5:
        start = _varied(page.any_of(stock.starts[first.kind]), rng) * rng.uniform(0.25, 1.1)
        overlaps = first.kind == "clock" and rng.random() < 0.25
        page.add(page.beside(start, -rng.uniform(0, 0.3) if overlaps else gap, way), Role.ABANDONED)
    elif first.kind in stock.starts and rng.random() < 0.4:
        struck = np.concatenate([_varied(alike.at, rng), page.any_of(stock.crossings)])
        page.add(page.beside(struck * size, gap, way), Role.ABANDONED)
    elif first.clarity != POOR:
        second = alike if rng.random() < 0.7 else page.any_of(stock.sketches)
        if second.clarity != POOR:
            page.add(page.beside(_varied(second.at, rng) * size, gap, way), Role.DRAWING, second)


def _writing(page: Page, stock: Stock) -> None:
    rng = page.rng
    for _ in range(rng.integers(1, 4)):
        line = page.any_of(stock.writing)
        height = min(rng.uniform(0.035, clutter.TALLEST_WRITING), 1.5 / box(line)[1])
        way = page.any_of([1j, -1j, 1j, -1j, 1, -1, turn(rng.uniform(0, 360))])
        at = page.beside(line * height, 0.025 + 0.5 * rng.random() ** 2, way)
        page.add(at + rng.uniform(-0.4, 0.4) * 1j * way)


def _rules(page: Page) -> None:
    """A printed box or some of its sides, around the drawing or the whole page."""
    rng = page.rng
    inside = page.pieces[: page.any_of([1, len(page.pieces)])]
    at = np.concatenate([piece for piece, _, _ in inside])
    margins = rng.uniform(0.3, 1, 4) * rng.choice([0.08, 0.2, 0.6]) - 0.06 * (rng.random(4) < 0.04)
    left, top = at.real.min() - margins[0], at.imag.min() - margins[1]
    right, bottom = at.real.max() + margins[2], at.imag.max() + margins[3]
    corners = [complex(*xy) for xy in ((left, top), (right, top), (right, bottom), (left, bottom))]
    sides = range(4) if rng.random() < 0.7 else rng.choice(4, rng.integers(1, 3), replace=False)
    page.add(np.concatenate([clutter.rule(corners[k - 1], corners[k]) for k in sides]))


def _no_drawing(page: Page, stock: Stock) -> None:
    """A page of text, or the specks that a photograph of something else traces to."""
    rng = page.rng
    if rng.random() < 0.6:
        height, spacing = rng.uniform(0.02, 0.06), rng.uniform(1.5, 3)
        for row in range(rng.integers(4, 16)):
            left = 0.0
            while left < rng.uniform(0.4, 0.9):
                line = page.any_of(stock.writing)[::2] * height
                page.add(line - line.real.min() + left + 1j * row * spacing * height)
                left += np.ptp(line.real) + height
    else:
        for spot in rng.random((rng.integers(40, 150), 2)) @ (1, 1j):
            page.add(page.any_of(stock.slips) + spot)
