"""A graph's maps laid back on the page, with what the reading added to the estimate."""

import cv2
import numpy as np

from mcidesk.ink.strokes import Box, Floats, Point, turning
from mcidesk.scoring.evidence import Shown
from mcidesk.scoring.model import Array, Model
from mcidesk.scoring.results import Overlay
from mcidesk.tasks.beads import Beads, coordinates
from mcidesk.tasks.faults import FAULTS
from mcidesk.tasks.reading import Reading

_NEEDED = {"numeral": 0.5, "hand": 0.5}
"""By kind of part that has no picture evidence, the chance that erasing some of it is a fault."""


def overlays_of(
    model: Model,
    outputs: dict[str, Array],
    index: int,
    shown: Shown,
    reading: Reading | None = None,
) -> tuple[Overlay, ...]:
    overlays = []
    for kind in model.manifest.overlays:
        values, box_mm = _unturned(outputs[kind][index], shown)
        if kind == "signed" and reading and "faults" in outputs:
            added, at_stake = outputs["faults"][index]
            values = np.add(values, _of_reading(reading, shown, added, at_stake, values, box_mm))
        overlays.append(
            Overlay(kind=kind, values=values.astype(float).round(6).tolist(), box_mm=box_mm)
        )
    return tuple(overlays)


def _unturned(values: Array, shown: Shown) -> tuple[Floats, Box]:
    """The same map, and the same sum, on a grid that is square to the page."""
    if not shown.turned_deg:
        return values, shown.image.box_mm
    cells = np.array(values.shape[::-1])
    low, high = np.reshape(shown.ink.box_mm, (2, 2))
    margin = (high - low).max() / 14
    low, high = low - margin, high + margin
    near, far = np.reshape(shown.image.box_mm, (2, 2))
    to_map = turning(shown.turned_deg) * cells / (far - near)
    step = (high - low) / cells
    linear = step[:, None] * to_map
    shift = (low + step / 2) @ to_map - near * cells / (far - near) - 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    laid = cv2.warpAffine(values, np.column_stack([linear.T, shift]), cells.tolist(), flags=flags)
    return laid * abs(np.linalg.det(linear)), (*low.tolist(), *high.tolist())


def _of_reading(
    reading: Reading, shown: Shown, added: float, at_stake: float, like: Floats, box_mm: Box
) -> Floats:
    """What the faults `added` lies on their ink, and a part that is right holds off a fault."""
    if not (reading.faults or any(part.kind in _NEEDED for part in reading.parts)):
        return np.zeros(like.shape)
    cells = np.array(like.shape[::-1])
    low, high = np.reshape(box_mm, (2, 2))
    scale = cells / (high - low)
    beads = coordinates(Beads.of(shown.ink, 0.4 / scale.max()).at)
    inked = np.zeros(like.shape)
    np.add.at(inked, tuple(((beads - low) * scale).astype(int).clip(0, cells - 1).T[::-1]), 1)

    def ink_of(points_mm: tuple[Point, ...]) -> Floats:
        filled = len(points_mm) > 3 and points_mm[0] == points_mm[-1]
        near = np.zeros(like.shape, np.uint8)
        line = np.rint(16 * ((np.array(points_mm) - low) * scale - 0.5)).astype(np.int32)
        cv2.polylines(near, [line], False, 1, 1 if filled else 2, shift=4)
        if filled:
            cv2.fillPoly(near, [line], 1, shift=4)
        return near * inked

    values, faulted = np.zeros(like.shape), np.zeros(like.shape)
    for fault in reading.faults:
        if FAULTS[fault.code].weight != "note":
            for mark in fault.marks:
                if mark.tone == "fault":
                    faulted += ink_of(mark.points_mm)
    for part in reading.parts:
        if part.kind in _NEEDED and part.points_mm:
            ink = ink_of(part.points_mm) * (faulted == 0)
            values -= at_stake * _NEEDED[part.kind] * ink / max(1, ink.sum())
    return values + added * faulted / max(1, faulted.sum())
