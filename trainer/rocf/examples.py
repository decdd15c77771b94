"""Generated figures as images to learn from, half of them passed through the scan tracer."""

from dataclasses import replace
from pathlib import Path

import cv2
import joblib
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from mcidesk.ink.canonical import Canonical, Frame, canonical
from mcidesk.ink.strokes import Floats, Ink, Stroke
from mcidesk.paper.trace import trace
from mcidesk.scoring.rocf_outlines import LANDMARK_ELEMENTS, REFERENCE
from trainer.rocf.generator import Figure, draw_figure, with_note

OWNER_STRIDE = 4
"""The map of which element owns the ink has one cell for this many pixels each way."""
NO_INK = 255
_CHUNK = 250

Bytes = NDArray[np.uint8]


def frame_of(size_px: int) -> Frame:
    """Square and stretched, so that a page's shape and a quarter turn change nothing else."""
    margin = size_px * 0.04
    box = (margin, margin, size_px - 1 - margin, size_px - 1 - margin)
    return Frame(size_px=(size_px, size_px), box_px=box, line_px=1.5)


def generate(path: Path, count: int, size_px: int, seed: int) -> None:
    """Write generated figures to a .npy file of records, using every core if there are many."""
    cells = size_px // OWNER_STRIDE
    fields = [
        ("image", "u1", (size_px, size_px)),
        ("owners", "u1", (cells, cells)),
        ("points", "f4", (len(REFERENCE),)),
        ("landmarks", "f4", (len(LANDMARK_ELEMENTS), 2)),
    ]
    np.lib.format.open_memmap(path, "w+", np.dtype(fields), (count,))
    starts = range(0, count, _CHUNK)
    work = (joblib.delayed(_fill)(path, start, size_px, seed) for start in starts)
    joblib.Parallel(n_jobs=-1 if len(starts) > 4 else 1)(work)


def _fill(path: Path, start: int, size_px: int, seed: int) -> None:
    records = np.load(path, mmap_mode="r+")
    for index in range(start, min(start + _CHUNK, len(records))):
        records[index] = _example(np.random.default_rng([seed, index]), frame_of(size_px))


def _example(rng: Generator, frame: Frame) -> tuple[Bytes, Bytes, Floats, Floats]:
    figure = draw_figure(rng)
    if rng.random() < 0.05:
        figure = with_note(figure, rng)
    seen = canonical(scanned(figure.ink, rng) if rng.random() < 0.5 else figure.ink, frame)
    landmarks = _in_image(figure.landmarks_mm, seen)
    return (
        np.rint(seen.image * 255).astype(np.uint8),
        _owners(figure, seen),
        figure.points,
        landmarks,
    )


def scanned(ink: Ink, rng: Generator) -> Ink:
    """The ink as tracing a coarse scan gives it: close lines merge, and faint ones break up."""
    low, high = np.reshape(ink.box_mm, (2, 2))
    mm_per_px = (high - low).max() / rng.uniform(260, 400)
    corner = low - 6 * mm_per_px
    width, height = ((high - corner) / mm_per_px + 6).astype(int)
    page = np.zeros((height, width), np.uint8)
    lines = [np.rint(16 * (s.xy_mm - corner) / mm_per_px - 8).astype(np.int32) for s in ink.strokes]
    cv2.polylines(page, lines, False, 255, 1, cv2.LINE_AA, 4)
    darkness = cv2.GaussianBlur(page, (0, 0), rng.uniform(0.7, 1.2))
    grain = rng.normal(48, rng.uniform(2, 22), (height // 5 + 2, width // 5 + 2))
    mask = darkness > cv2.resize(grain.clip(20, 255).astype(np.uint8), (width, height))
    strokes = tuple(Stroke(s.xy_mm + corner) for s in trace(mask, mm_per_px).strokes)
    return replace(ink, strokes=strokes, source="paper")


def _in_image(xy_mm: Floats, seen: Canonical) -> Floats:
    corner, far = np.reshape(seen.box_mm, (2, 2))
    return (xy_mm - corner) / (far - corner) * len(seen.image) - 0.5


def _owners(figure: Figure, seen: Canonical) -> Bytes:
    """Where lines cross, the lower-numbered element owns the cell."""
    cells = np.full(np.array(seen.image.shape) // OWNER_STRIDE, NO_INK, np.uint8)
    at = (_in_image(figure.ink.points_mm, seen) + 0.5) / OWNER_STRIDE - 0.5
    ends = np.cumsum([len(stroke.xy_mm) for stroke in figure.ink.strokes])
    lines = np.split(np.rint(at * 16).astype(np.int32), ends[:-1])
    for index in np.argsort([-(owner or 99) for owner in figure.owners]):
        cv2.polylines(cells, [lines[index]], False, figure.owners[index], 1, cv2.LINE_8, 4)
    return cells
