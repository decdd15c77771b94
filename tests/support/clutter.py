"""Things that share a page with a drawing, written apart from those the finder learns from."""

from dataclasses import replace

import cv2
import numpy as np

from mcidesk.ink.canonical import draw_lines
from mcidesk.ink.strokes import Stroke
from mcidesk.paper.trace import centre_lines, trace
from mcidesk.tasks.artwork import shipped
from mcidesk.tasks.beads import box, coordinates, places, turn


def ticks(at, rng):
    """Three, from 3% to 12% of the drawing's size outside it."""
    for way in np.exp(2j * np.pi * (rng.random() + np.arange(3) / 3)):
        tick = np.array([-0.4 - 0.1j, 0.3j, 0.6 - 0.6j])[rng.integers(2) :] * rng.uniform(
            0.03, 0.07
        )
        yield _beyond(at, [tick * turn(rng.uniform(0, 360))], way, rng.uniform(0.03, 0.12))[0]


def far_slip(at, rng):
    slip = np.linspace(0, rng.uniform(0.05, 0.3), 9)
    slip = (slip + 1j * slip**2) * turn(rng.uniform(0, 360))
    return _beyond(at, [slip], turn(rng.uniform(0, 360)), rng.uniform(0.5, 1.5))


def name_and_date(at, rng):
    page = np.zeros((90, 700), np.uint8)
    cv2.putText(page, "Ann Lee  14/3/27", (5, 60), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 1.8, 255, 2)
    lines = [places(line) for line in centre_lines(page > 127)]
    middle, side = box(np.concatenate(lines))
    width = rng.uniform(0.6, 1.2)
    lines = [(line - middle) * width / side for line in lines]
    return _beyond(at, lines, rng.choice([1j, -1j]), rng.uniform(0.06, 0.35))


def printed_box(at, rng):
    x, y = 0.5 + rng.uniform(0.05, 0.4, 2)
    return [np.array([-x - 1j * y, x - 1j * y, x + 1j * y, -x + 1j * y, -x - 1j * y])]


def first_circle(at, rng):
    angles = np.linspace(0, rng.uniform(4, 6.3), 50) + rng.uniform(0, 6.3)
    arc = rng.uniform(0.15, 0.45) * np.exp(1j * angles) * (1 + 0.03 * np.sin(3 * angles))
    return _beyond(at, [arc], turn(rng.uniform(0, 360)), rng.uniform(0.04, 0.3))


def first_square(at, rng):
    """Three sides or four, and perhaps one more line from a corner."""
    corners = np.array([0.4 - 0.4j, 0, 1, 1 + 1j, 1j, 0])[rng.integers(2) : rng.integers(5, 7)]
    corners = corners + rng.normal(0, 0.04, len(corners)) + 1j * rng.normal(0, 0.04, len(corners))
    along = np.linspace(0, len(corners) - 1, 80)
    line = np.interp(along, np.arange(len(corners)), corners) + 0.01 * np.exp(5j * along)
    line = (line - (0.5 + 0.5j)) * rng.uniform(0.3, 0.6)
    return _beyond(at, [line], turn(rng.uniform(0, 360)), rng.uniform(0.1, 0.4))


def printed_model(at, rng, task="cube"):
    lines = [places(np.array(line)) for line in shipped(task).lines_mm]
    middle, side = box(np.concatenate(lines))
    size = rng.uniform(0.7, 1.2)
    lines = [(line - middle) * size / side for line in lines]
    return _beyond(at, lines, rng.choice([-1, -1j]), rng.uniform(0.1, 0.5))


CLUTTER = {
    "three ticks": ticks,
    "a far slip": far_slip,
    "a name and date": name_and_date,
    "a printed box": printed_box,
}


def cluttered(ink, clutter, rng):
    """The ink's strokes, followed by the clutter's, which is laid about a drawing of size 1."""
    middle, side = box(places(ink.points_mm))
    lines = clutter((places(ink.points_mm) - middle) / side, rng)
    added = tuple(Stroke(coordinates(line * side + middle)) for line in lines)
    return replace(ink, strokes=ink.strokes + added)


def beside(ink, other, scale=1.0):
    """Two drawings on one page, the other to the right."""
    (_, top, right, _), corner = ink.box_mm, np.array(other.box_mm[:2])
    shift = np.array([right + 0.2 * np.ptp(ink.points_mm[:, 0]), top])
    moved = (Stroke((stroke.xy_mm - corner) * scale + shift) for stroke in other.strokes)
    return replace(ink, strokes=(*ink.strokes, *moved))


def scanned(ink, side_px=420):
    """Printed at this size and traced again, in the same place."""
    low, span = ink.points_mm.min(axis=0), np.ptp(ink.points_mm, axis=0)
    scale = side_px / span.max()
    lines = [(stroke.xy_mm - low) * scale + 10 for stroke in ink.strokes]
    image = draw_lines(lines, tuple((span * scale + 20).astype(int).tolist()), 3)
    traced = trace(image > 0.5, 1 / scale)
    moved = (Stroke(stroke.xy_mm + low - 10.5 / scale) for stroke in traced.strokes)
    return replace(traced, strokes=tuple(moved), page_mm=ink.page_mm)


def _beyond(at, lines, way, gap):
    reach = (at / way).real.max() + gap - (np.concatenate(lines) / way).real.min()
    return [line + way * reach for line in lines]
