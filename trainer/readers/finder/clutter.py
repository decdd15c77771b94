"""What shares a page with a drawing and is no part of it: writing, slips, ticks, boxes, rules."""

import numpy as np
from numpy.random import Generator

from mcidesk.scoring.finder_view import STEP
from mcidesk.tasks.beads import Places, box, turn, unit
from trainer.readers.clock.lettering import Lettering, some_words
from trainer.readers.finder.drawings import (
    Lines,
    by_hand,
    ring,
    scatter,
    scribble,
    strung,
    written,
)
from trainer.readers.handwriting import Handwriting

TALLEST_WRITING = 0.22
"""As a share of the drawing's size."""


def writing(rng: Generator, handwriting: Handwriting) -> Places:
    """A name, a date or a printed heading: one line of height 1 about the origin."""
    lettering = Lettering.sample(rng, handwriting)
    lines: Lines = []
    left = 0.0
    for _ in range(rng.choice([1, 2, 3], p=(0.5, 0.4, 0.1))):
        text = some_words(rng)
        text = rng.choice([text, text, text.upper(), f"{text}:"])
        word = _joined_up(rng) if rng.random() < 0.25 else written(rng, lettering, text)
        shift = left - min(line.real.min() for line in word)
        lines += [line + shift for line in word]
        left = max(line.real.max() for line in lines) + rng.uniform(0.4, 1.2)
    at = strung(lines, STEP / TALLEST_WRITING)
    return at - box(at)[0]


def _joined_up(rng: Generator) -> Lines:
    letters = rng.integers(3, 11)
    along = np.linspace(0, letters, 14 * letters)
    wide, tall = (
        np.interp(along, np.arange(letters + 1), rng.uniform(low, high, letters + 1))
        for low, high in ((-0.1, 0.35), (0.1, 0.7))
    )
    loops = wide * np.cos(2 * np.pi * along) + 1j * tall * np.sin(2 * np.pi * along)
    return [along * rng.uniform(0.35, 0.8) + loops]


def slip(rng: Generator, handwriting: Handwriting) -> Places:
    """A dot, a dash, a tick, a cross or a trial of the pen, at its size beside a drawing of 1."""
    size = np.exp(rng.uniform(np.log(0.015), np.log(0.22)))
    match rng.choice(6, p=(0.12, 0.4, 0.2, 0.06, 0.14, 0.08)):
        case 0:
            lines = [scatter(rng, 0.004 / size, 3)]
        case 1:
            lines = [by_hand(rng, -0.5, 0.5, wobble=rng.choice([0, 0.03, 0.1]))]
        case 2:
            lines = [by_hand(rng, -0.4 - 0.1j, -0.15 + 0.3j, 0.5 - 0.5j, wobble=0.03)]
        case 3:
            lines = [by_hand(rng, -0.5, 0.5), by_hand(rng, -0.5j, 0.5j)]
        case 4:
            lines = [scribble(rng)]
        case _:
            score = written(rng, Lettering.sample(rng, handwriting), rng.integers(37))
            lines = [line * 0.6 for line in score] + [ring(rng) * 0.7][: rng.integers(2)]
    way = turn(rng.uniform(0, 360))
    return strung([line * size * way for line in lines])


def long_slip(rng: Generator) -> Places:
    """A pen dragged over the page, or a flourish."""
    line = by_hand(rng, -0.5, 0.5, wobble=rng.choice([0, 0.02, 0.08]))
    line = scribble(rng) * 0.6 if rng.random() < 0.25 else line
    return strung([line * rng.uniform(0.2, 0.7) * turn(rng.uniform(0, 360))])


def rule(start: complex, end: complex) -> Places:
    return np.linspace(start, end, int(abs(end - start) / STEP) + 2)


def printed_box(rng: Generator, low: complex, high: complex) -> Places:
    """Whole or in part; plain, dashed, doubled or with round corners."""
    corners = [low, complex(high.real, low.imag), high, complex(low.real, high.imag)]
    sides = range(4) if rng.random() < 0.75 else rng.choice(4, rng.integers(1, 4), replace=False)
    at = np.concatenate([rule(corners[k - 1], corners[k]) for k in sides])
    middle, half = (low + high) / 2, (high - low) / 2
    match rng.choice(4, p=(0.79, 0.08, 0.05, 0.08)):
        case 1:
            return at[np.arange(len(at)) // rng.integers(3, 14) % 3 < 2]
        case 2:
            return np.concatenate([at, middle + (at - middle) * rng.uniform(1.02, 1.06)])
        case 3:
            radius = min(half.real, half.imag) * rng.uniform(0.08, 0.25)
            x, y = half.real - radius, half.imag - radius
            core = middle + (at - middle).real.clip(-x, x) + 1j * (at - middle).imag.clip(-y, y)
            return core + radius * unit(at - core)
    return at


def tape(rng: Generator) -> Places:
    """The hatched strip that a ruler, a binding or sticky tape leaves on a scan."""
    rungs = np.arange(0, rng.uniform(0.4, 1.2), rng.uniform(0.015, 0.04))
    rung = np.array([0, rng.uniform(0.02, 0.08) * turn(rng.uniform(45, 135))])
    at = strung([rung + along for along in rungs]) * turn(90 * rng.integers(2) + rng.normal(0, 8))
    return at - box(at)[0]


def crossing_out(rng: Generator) -> Places:
    """Over a drawing of size 1 about the origin."""
    if rng.random() < 0.6:
        strikes = [np.array([-1, 1]) * turn(way + rng.normal(0, 8)) for way in (45, -45)]
        lines = [by_hand(rng, *ends * rng.uniform(0.55, 0.8)) for ends in strikes]
    else:
        count = rng.integers(5, 16)
        zigzag = np.linspace(-0.45, 0.45, count) + 0.45j * (-1) ** np.arange(count)
        lines = [by_hand(rng, *(zigzag + scatter(rng, 0.04, count)) * turn(rng.uniform(0, 180)))]
    return strung(lines)
