"""Pen times tied to the parts of a clock."""

import numpy as np

from mcidesk.ink.kinematics import spans_ms
from mcidesk.ink.strokes import Ink
from mcidesk.language import later
from mcidesk.tasks.beads import Beads, places
from mcidesk.tasks.measures.pen import pen_figure
from mcidesk.tasks.reading import Part, Reading
from mcidesk.tasks.spec import Measure

_ANCHORS = {"12", "3", "6", "9"}
_SAMPLES = 12
_NEAR = 0.07
"""A stroke belongs to a part that it stays this close to, as a share of the drawing's size."""


def part_times(ink: Ink, reading: Reading) -> tuple[Measure, ...]:
    """The pauses are times off the page. `ink` is the whole page's, less the examiner's pauses."""
    spans = spans_ms(ink)
    if spans is None:
        return ()
    owners = _owners(ink, reading)
    kinds = np.array([part.kind if part else "" for part in owners])
    pauses_s = (spans[1:, 0] - spans[:-1, 1]) / 1000
    face_ends = np.flatnonzero((kinds[:-1] == "face") & (kinds[1:] != "face"))
    numerals = list(dict.fromkeys(p.value for p in owners if p and p.kind == "numeral"))
    # A hub is often dotted in long before the hands are thought about.
    size_mm = np.ptp(reading.drawing_in(ink).points_mm, axis=0).max()
    long = [np.ptp(stroke.xy_mm, axis=0).max() > 2 * _NEAR * size_mm for stroke in ink.strokes]
    first_hand = ((kinds == "hand") & long).argmax()
    anchored = set(numerals[:4]) == _ANCHORS if set(numerals) > _ANCHORS else None
    return (
        pen_figure(
            "anchored",
            later("12, 3, 6 and 9 written first"),
            anchored,
            later("Yes") if anchored else later("No"),
        ),
        pen_figure(
            "after_face_s",
            later("Pause after the face"),
            pauses_s[face_ends[0]] if len(face_ends) else None,
            "{:.1f} s",
        ),
        pen_figure(
            "before_hand_s",
            later("Pause before the hands"),
            pauses_s[first_hand - 1] if first_hand else None,
            "{:.1f} s",
        ),
    )


def _owners(ink: Ink, reading: Reading) -> list[Part | None]:
    """For each stroke, the part that it follows or lies within most closely."""
    parts = [part for part in reading.parts if part.kind in ("face", "numeral", "hand", "tick")]
    if not parts:
        return [None] * len(ink.strokes)
    size_mm = np.ptp(reading.drawing_in(ink).points_mm, axis=0).max()
    beads = Beads.of(ink, size_mm / 60)
    gaps_mm = np.array([_gaps_mm(part, beads) for part in parts])
    mean_mm = np.array([np.bincount(beads.stroke, row) for row in gaps_mm]) / np.bincount(
        beads.stroke
    )
    return [
        parts[column.argmin()]
        if column.min() < _NEAR * size_mm and i not in reading.ignored
        else None
        for i, column in enumerate(mean_mm.T)
    ]


def _gaps_mm(part: Part, beads: Beads) -> np.ndarray:
    line = places(np.array(part.points_mm))
    if part.kind == "numeral":
        middle = line[:4].mean()
        return (np.abs(beads.at - middle) - 0.7 * abs(line[0] - middle)).clip(0)
    if len(line) == 2:
        line = np.linspace(line[0], line[1], _SAMPLES)
    return np.abs(beads.at[:, None] - line).min(axis=1)
