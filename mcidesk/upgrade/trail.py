"""Trails: which targets were joined, in what order, and how fast."""

from dataclasses import replace
from itertools import takewhile

import numpy as np

from mcidesk.ink.strokes import Ink
from mcidesk.tasks.measures.figures import figure
from mcidesk.tasks.spec import Drawing, Measured, Target
from mcidesk.tasks.trail.from_pen import counts, measure_walk
from mcidesk.tasks.trail.walk import Link, follow
from mcidesk.upgrade import trail_picture
from mcidesk.upgrade.lines import Picture

_ONLY_A_PICTURE = "Withheld: picture"
_CIRCLE = np.column_stack([f(np.linspace(0, 2 * np.pi, 17)) for f in (np.cos, np.sin)])
_MARK_RADIUS_PX = 12


def measure_trail(drawing: Drawing) -> Measured:
    """The short trail. Without its targets and the order of drawing, it is read as a picture."""
    if targets := _followable(drawing):
        return _followed(drawing.ink, targets, timed_test=False)
    layout = drawing.stimulus.layout if drawing.stimulus else None
    picture = Picture.of(drawing.ink, keep_aspect=False)
    if picture is None or layout not in (None, trail_picture.layout().layout):
        return Measured()
    return _pictured(picture)


def measure_long_trail(drawing: Drawing) -> Measured:
    """Trail A or B. An imported one was drawn on an unknown sheet and has no measures."""
    targets = _followable(drawing)
    return _followed(drawing.ink, targets, timed_test=True) if targets else Measured()


def _followable(drawing: Drawing) -> tuple[Target, ...]:
    ordered = drawing.ink.strokes and drawing.ink.source != "paper"
    return drawing.stimulus.targets if drawing.stimulus and ordered else ()


def _followed(ink: Ink, targets: tuple[Target, ...], *, timed_test: bool) -> Measured:
    walk = replace(follow(ink, targets), repeated=[])
    return measure_walk(walk, targets, timed_test=timed_test)


def _pictured(picture: Picture) -> Measured:
    read = trail_picture.read_picture(picture)
    if read is None:
        reason = "Withheld: the ink does not fit the layout"
        return Measured(
            measures=(figure("targets_in_order", "Targets in order", None, otherwise=reason),)
        )
    labels = [target.label for target in trail_picture.layout().targets]
    links = [Link(a, b, read.centres[[a, b]]) for a, b in read.links]
    right = [link for link in links if link.end == link.start + 1]
    wrong = [link for link in links if link.end != link.start + 1]
    in_order = len(list(takewhile(lambda a: (a, a + 1) in read.links, range(len(labels)))))
    faults = len(wrong) + len(read.loose)
    return Measured(
        measures=(
            *counts(in_order + bool(links), len(labels), len(right), faults),
            figure("crossings", "Crossings", None, otherwise=_ONLY_A_PICTURE),
            figure("self_corrections", "Corrected at once", None, otherwise=_ONLY_A_PICTURE),
            figure("lifts", "Pen lifts", None, otherwise=_ONLY_A_PICTURE),
        ),
        marks=(
            *(
                picture.mark(centre + _MARK_RADIUS_PX * _CIRCLE, "guide", label)
                for centre, label in zip(read.centres, labels, strict=True)
            ),
            *(picture.mark(link.path, "found") for link in right),
            *(
                picture.mark(link.path, "fault", f"{labels[link.start]}–{labels[link.end]}")
                for link in wrong
            ),
            *(picture.mark(ends, "fault", "stray line") for ends in read.loose),
        ),
        suggested={"trail": float(len(right) == len(labels) - 1 and not faults)},
    )
