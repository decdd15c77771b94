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
SAMPLED = 256
"""The points of each page at which the network is marked."""


@dataclass(frozen=True, eq=False)
class Stock:
    sketches: list[Sketch]
    writing: list[Places]
    slips: list[Places]
    long_slips: list[Places]
    crossings: list[Places]
    starts: dict[str, list[Places]]
    """By kind, what a false start looks like."""
    models: list[Places]
    """Printed cubes."""

    @classmethod
    def made(cls, rng: Generator, handwriting: Handwriting, count: int) -> "Stock":
        shares: dict[Callable[[Generator], Sketch], float] = {
            partial(drawings.clock, handwriting=handwriting): 0.26,
            drawings.cube: 0.18,
            drawings.trail: 0.2,
            drawings.long_trail: 0.03,
            drawings.figure: 0.2,
            partial(drawings.ruin, handwriting=handwriting): 0.13,
        }
        sketches = [
            draw(rng) for draw, share in shares.items() for _ in range(int(count * share) + 1)
        ]
        few = range(count // 25 + 1)
        rings = [drawings.normalised(drawings.clock_begun(rng, handwriting)) for _ in few]
        boxes = [drawings.normalised(drawings.cube_begun(rng)) for _ in few]
        frames = [s.at for s in sketches if s.kind == "rocf" and s.clarity == POOR]
        return cls(
            sketches,
            [clutter.writing(rng, handwriting) for _ in range(count // 8 + 1)],
            [clutter.slip(rng, handwriting) for _ in range(count // 3 + 1)]
            + [clutter.tape(rng) for _ in range(count // 300)],
            [clutter.long_slip(rng) for _ in few],
            [clutter.crossing_out(rng) for _ in few],
            {"clock": rings, "cube": boxes, "rocf": frames + boxes[: len(frames)]},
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
        aside = drawn.imag[drawn.real.argmax()] * min(1, 1.5 * self.rng.random())
        return at + way * complex(reach, aside)

    def any_of(self, things: list[T]) -> T:
        return things[self.rng.integers(len(things))]


def compose(stock: Stock, rng: Generator) -> Page:
    page = Page(rng)
    if rng.random() < 0.025:
        _no_drawing(page, stock)
        return page
    sketch = page.any_of(stock.sketches)
    aslant = turn(rng.choice([0, rng.normal(0, 15)], p=(0.7, 0.3)))
    page.add(_varied(sketch.at * aslant, rng), Role.DRAWING, sketch)
    if rng.random() < 0.28:
        _another(page, stock, sketch)
    if rng.random() < 0.45:
        spread = rng.choice([0.08, 0.25, 1.2], p=(0.5, 0.32, 0.18))
        for _ in range(rng.integers(1, 7)):
            slip = page.any_of(stock.slips) * rng.choice([1, 0.6])
            page.add(page.beside(slip, 0.012 + spread * rng.random()))
    if rng.random() < 0.12 and sketch.clarity != POOR:
        near = 0.08 if sketch.clarity == PLAIN and sketch.kind != "rocf" else 0.3
        page.add(page.beside(page.any_of(stock.long_slips), near + rng.random() ** 2))
    if rng.random() < 0.3:
        _writing(page, stock)
    if rng.random() < 0.06 and sketch.clarity != POOR:  # a box for a score, or a label
        half = complex(rng.uniform(0.05, 0.4), rng.uniform(0.04, 0.18))
        page.add(page.beside(clutter.printed_box(rng, -half, half), rng.uniform(0.05, 0.5)))
    if rng.random() < 0.22:
        _box_around(page)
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
    if rng.random() < 0.2:
        at = _broken_up(at, rng)
    to_middle = middles[piece] - sampled
    return {
        "image": page_image(at),
        "cells": cell_of(sampled),
        "roles": np.array([role for _, role, _ in page.pieces])[piece],
        "kinds": kinds[piece],
        "to_middle": np.column_stack([to_middle.real, to_middle.imag]).astype(np.float32),
    }


def _broken_up(at: Places, rng: Generator) -> Places:
    """As faint pencil is in a scan: a little all over, or badly on one side."""
    run = rng.integers(5, 16)
    aside = ((at[::run] - (0.5 + 0.5j)) * turn(rng.uniform(0, 360))).real
    lost = rng.uniform(0, 0.3) if rng.random() < 0.5 else 0.6 * (aside > rng.uniform(0, 0.3))
    kept = (rng.random(len(aside)) > lost).repeat(run)[: len(at)]
    return at[kept] if kept.any() else at


def _varied(at: Places, rng: Generator) -> Places:
    """Stretched, tapered, bent and perhaps shaky, still about the origin and of size 1."""
    stretch, taper, bend = (complex(scatter(rng, spread)) for spread in (0.07, 0.07, 0.07))
    at = at + stretch * at.conj() + at * (taper * at + bend * at.conj())
    if rng.random() < 0.1:
        tremor = np.sin(np.arange(len(at)) * rng.uniform(0.25, 0.8)) * rng.uniform(0.002, 0.008)
        at = at + tremor * turn(rng.uniform(0, 180))
    middle, side = box(at)
    return (at - middle) / side


def _another(page: Page, stock: Stock, first: Sketch) -> None:
    """A false start, a drawing crossed out, a printed model, a second drawing or another test."""
    rng = page.rng
    gap, size = 0.03 + 0.5 * rng.random() ** 2, rng.uniform(0.6, 1.25)
    way = turn(90 * rng.integers(4) + rng.normal(0, 20))
    others = (page.any_of(stock.sketches) for _ in range(30))
    alike = next((s for s in others if s.kind == first.kind and s.clarity != POOR), first)
    # A ruin, or a figure from memory, may itself be in pieces.
    is_whole = first.clarity == PLAIN or (first.clarity != POOR and first.kind != "rocf")
    begun = stock.starts.get(first.kind) if rng.random() < 0.75 else None
    if first.kind == "cube" and rng.random() < 0.35:
        model = Sketch(page.any_of(stock.models), "cube", PLAIN)
        page.add(page.beside(model.at * size, gap + 0.05, way), Role.DRAWING, model)
    elif is_whole and rng.random() < 0.5:
        begun = begun or stock.starts[page.any_of(["clock", "clock", "cube"])]
        start = _varied(page.any_of(begun), rng) * rng.uniform(0.22, 1.15)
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
        rows = [page.any_of(stock.writing) for _ in range(rng.choice([1, 1, 1, 1, 2, 3]))]
        line = np.concatenate([x - x.real.min() + 1.7j * row for row, x in enumerate(rows)])
        line = line - box(line)[0]
        height = np.exp(rng.uniform(np.log(0.03), np.log(clutter.TALLEST_WRITING)))
        height = min(height, 1.8 / box(line)[1])
        if rng.random() < 0.15:  # on a form's ruled line
            half = box(line)[1] * height * rng.uniform(0.5, 1)
            under = (clutter.rule(-half, half) / height) + 1j * (line.imag.max() + 0.1)
            line = np.concatenate([line, under])
        way = page.any_of([1j, -1j, 1j, -1j, 1, -1, turn(rng.uniform(0, 360))])
        at = page.beside(line * height, 0.025 + 0.5 * rng.random() ** 2, way)
        page.add(at + rng.uniform(-0.4, 0.4) * 1j * way)


def _box_around(page: Page) -> None:
    """Around the drawing, or all that is on the page."""
    rng = page.rng
    inside = page.pieces[: page.any_of([1, len(page.pieces)])]
    at = np.concatenate([piece for piece, _, _ in inside])
    margins = rng.uniform(0.3, 1, 4) * page.any_of([0.07, 0.12, 0.2, 0.5, 1.2])
    margins = np.where(rng.random(4) < 0.03, -0.03, margins)
    low = complex(at.real.min() - margins[0], at.imag.min() - margins[1])
    high = complex(at.real.max() + margins[2], at.imag.max() + margins[3])
    page.add(clutter.printed_box(rng, low, high + 0.1j * ((high - low).imag < 0.1)))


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
