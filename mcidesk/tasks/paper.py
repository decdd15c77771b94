"""Drawings that come from files, where a trail may still have its printed targets on it."""

from dataclasses import dataclass, replace
from itertools import compress, product
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.ink.strokes import Floats, Ink, Stroke, split_like
from mcidesk.paper.lighting import square
from mcidesk.paper.pictures import Pixels
from mcidesk.paper.reading import read_drawing
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.spec import Drawing

_FEWEST_TARGETS = 5
_FEWEST_STROKES = 25
"""Rings and their labels trace to more than this, so most plain trails are spared the search."""
_SKETCH_PX = 300
_RADIUS_PX = 12
_RADII = 0.016 * 1.1 ** np.arange(22)
"""As shares of the drawing's size. The ink is redrawn so that each in turn is _RADIUS_PX."""
_SQUASHES = (1.0, 0.85, 1.18, 0.72, 1.39)
"""A ring's height over its width: in a photo taken at a slant it is an ellipse."""
_AROUND = np.exp(2j * np.pi * np.arange(24) / 24)
_RING_MARGIN = 1.22
_TARGET_MM = 7.0


@dataclass(frozen=True, eq=False)
class Rings:
    centres_mm: Floats
    radii_mm: Floats
    """Across and down, the same for all."""


def read_task(path: Path, task_id: str) -> Drawing:
    return Drawing(drawn_part(read_drawing(path), task_id)[0])


def drawn_part(ink: Ink, task_id: str) -> tuple[Ink, int]:
    """A file's ink less any printed targets, and how many there were.

    The import page, the command line and the trainer all pass a file's ink through this.
    """
    rings = printed_targets(ink) if ink.source == "paper" and TASKS[task_id].has_targets else None
    return (without_targets(ink, rings), len(rings.centres_mm)) if rings else (ink, 0)


def printed_targets(ink: Ink) -> Rings | None:
    """Several true rings of one size, which a hand does not draw."""
    if len(ink.strokes) < _FEWEST_STROKES:
        return None
    low, high = np.reshape(ink.box_mm, (2, 2))
    # Less the outermost points, so that a far dot does not count.
    size_mm = np.ptp(np.quantile(ink.points_mm, (0.01, 0.99), axis=0), axis=0).max()
    size_mm = max(size_mm, (high - low).max() / 3)
    points = ink.points_mm - low

    def lines_px(scale: Floats | float) -> list[NDArray[np.int32]]:
        return split_like(np.rint(points * scale).astype(np.int32), [s.xy_mm for s in ink.strokes])

    if _loops(lines_px(_SKETCH_PX / size_mm)) < _FEWEST_TARGETS:
        return None
    best, found = (0, 0), None
    for squash, radius in product(_SQUASHES, _RADII):
        radii_mm = radius * size_mm * np.array([squash**-0.5, squash**0.5])
        scale = _RADIUS_PX / radii_mm
        inked = np.zeros(((high - low) * scale + 2).astype(int)[::-1], np.uint8)
        cv2.polylines(inked, lines_px(scale), False, 1, 2)
        centres_px, fit = _rings(inked)
        if len(centres_px) >= _FEWEST_TARGETS and (len(centres_px), fit) > best:
            best, found = (len(centres_px), fit), Rings(centres_px / scale + low, radii_mm)
    return found


def without_targets(ink: Ink, rings: Rings) -> Ink:
    """The rings and all within them taken out, and the lines that entered them carried on."""
    reach_mm = _RING_MARGIN * rings.radii_mm
    lines: list[Floats] = []
    entries: dict[int, list[Floats]] = {}
    for stroke in ink.strokes:
        xy = stroke.xy_mm
        distances = np.linalg.norm((xy[:, None] - rings.centres_mm) / reach_mm, axis=2)
        outside = distances.min(axis=1) > 1
        runs = np.flatnonzero(np.diff(outside, prepend=False, append=False)).reshape(-1, 2)
        for start, stop in runs:
            line = xy[start:stop]
            if distances[start:stop].min(axis=1).max() < 1.15:
                continue  # a ring's own unevenness
            lines.append(line)
            for cut, from_end in ((start - 1, line), (stop, line[::-1])):
                if 0 <= cut < len(xy):
                    entries.setdefault(int(distances[cut].argmin()), []).append(from_end)
    for ring, arriving in entries.items():
        lines += meeting_lines(arriving, rings.centres_mm[ring], reach_mm.mean())
    return replace(ink, strokes=tuple(map(Stroke, _without_scraps(lines, reach_mm.mean()))))


def _without_scraps(lines: list[Floats], reach_mm: float) -> list[Floats]:
    """A form's "Begin", "End" and dashed arrows fall into pieces no longer than a target."""
    from mcidesk.paper.layout import Marks  # few files have printed targets

    if not lines:
        return lines
    corner, scale = np.concatenate(lines).min(axis=0), _TARGET_MM / reach_mm
    marks = Marks([(line - corner) * scale for line in lines])
    return list(compress(lines, ~marks.small(np.ones(len(lines), bool))))


def meeting_lines(arriving: list[Floats], centre_mm: Floats, reach_mm: float) -> list[Floats]:
    """From the first point of each line that was cut off at a target, to where they would meet."""
    meeting = np.mean([_carried_on(line, centre_mm, reach_mm) for line in arriving], axis=0)
    return [np.array([line[0], meeting]) for line in arriving]


def _carried_on(from_end: Floats, centre_mm: Floats, reach_mm: float) -> Floats:
    """Where a line that is continued straight from its first point passes nearest the centre."""
    end = from_end[0]
    heading = end - from_end[np.abs(np.hypot(*(from_end - end).T) - reach_mm).argmin()]
    return end + heading * max(0, (centre_mm - end) @ heading) / (heading @ heading or 1)


def _loops(lines_px: list[NDArray[np.int32]]) -> int:
    """How many small areas the lines enclose: a quick look, which spares a tangle the search."""
    width, height = np.concatenate(lines_px).max(axis=0) + 1
    inked = cv2.polylines(np.zeros((height, width), np.uint8), lines_px, False, 1, 2)
    outlines, family = cv2.findContours(inked, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = (outline for outline, kin in zip(outlines, family[0], strict=True) if kin[3] >= 0)
    smallest, largest = (_RADII[[0, -1]] * _SKETCH_PX) ** 2 * (0.4, np.pi)
    return sum(smallest < cv2.contourArea(hole) < largest for hole in holes)


def _rings(inked: Pixels) -> tuple[Floats, int]:
    """The centres of rings with paper on both sides of their line, and how well they fit."""
    on_ring = _inked_around(inked, _RADIUS_PX)
    whole = on_ring >= 0.87 * len(_AROUND)
    if np.count_nonzero(whole) < _FEWEST_TARGETS:
        return np.empty((0, 2)), 0
    whole &= _inked_around(inked, 1.4 * _RADIUS_PX) < 0.4 * len(_AROUND)
    whole &= _inked_around(inked, 0.7 * _RADIUS_PX) < 0.7 * len(_AROUND)
    spots = cv2.dilate(whole.view(np.uint8), square(_RADIUS_PX))
    return cv2.connectedComponentsWithStats(spots)[3][1:], int(on_ring[whole].sum())


def _inked_around(inked: Pixels, radius_px: float) -> Pixels:
    """For each pixel, how many of the points on a ring about it lie on ink."""
    reach = int(radius_px) + 1
    padded = cv2.copyMakeBorder(inked, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    height, width = inked.shape
    total = np.zeros_like(inked)
    for point in (_AROUND * radius_px).tolist():
        x, y = reach + round(point.real), reach + round(point.imag)
        total += padded[y : y + height, x : x + width]
    return total
