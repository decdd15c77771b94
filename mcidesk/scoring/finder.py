"""Which ink on a page is the drawing, and whether it is the expected test. See docs/finder.md."""

from contextlib import suppress
from itertools import permutations

import numpy as np

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink
from mcidesk.language import later, tr
from mcidesk.scoring.finder_look import Beliefs, Group, Look
from mcidesk.scoring.finder_sorting import sort_out
from mcidesk.scoring.finder_view import KINDS
from mcidesk.scoring.model import Model
from mcidesk.tasks.beads import Mask, box, mark, outline
from mcidesk.tasks.reading import Fault, Reading
from mcidesk.tasks.spec import Kind

_NAMES = {
    "clock": "a clock",
    "cube": "a cube",
    "trail": "a short trail",
    "long_trail": "a long trail",
    "rocf": "a complex figure",
}
MISTAKEN = {
    (seen, asked): f"this looks like {_NAMES[seen]}, not {_NAMES[asked]}"
    for seen, asked in permutations(_NAMES, 2)
}
"""Whole sentences, since they are stored in English and translated when shown."""
_SMALL_IN_FRAME = 0.55
_CROP_MARGIN = 0.3
"""Of the drawing's size."""


def find(model: Model, ink: Ink, kind: Kind) -> Reading:
    """The strokes to ignore, and any second attempt. Refuses a page that is plainly not this test.

    However poor a drawing is, it is not refused.
    """
    if kind not in KINDS or not ink.strokes:
        return Reading()
    strokes, drawing, attempts = _found(model, ink, kind)
    if other := drawing.instead_of(kind):
        raise Refusal(tr(MISTAKEN[other, kind]))
    marks = tuple(
        mark(outline(attempt.at), "fault", later("other attempt")) for attempt in attempts
    )
    return Reading(
        ignored=tuple(np.flatnonzero(~strokes).tolist()),
        faults=(Fault(code="second_attempt", marks=marks),) if marks else (),
    )


def kind_of(model: Model, ink: Ink) -> Beliefs:
    """Which test the page's fullest drawing is."""
    with suppress(Refusal):
        if ink.strokes:
            return _found(model, ink, None)[1].beliefs
    return dict.fromkeys(KINDS, 0.0) | {None: 1.0}


def _found(model: Model, ink: Ink, kind: Kind | None) -> tuple[Mask, Group, list[Group]]:
    """Which of the page's strokes are the drawing, the drawing, and the other attempts."""
    page = sort_out(Look.at(model, ink), kind)
    drawing, page_at = page.drawing, page.drawing.look.beads.at
    if not drawing.strokes.all() and drawing.size_mm < _SMALL_IN_FRAME * box(page_at)[1]:
        # Far ink made the drawing small, and what lies close to it was hard to see.
        crop = (drawing.gaps_mm[1] <= _CROP_MARGIN * drawing.size_mm) & ~page.others
        crop |= drawing.strokes
        closer = sort_out(Look.at(model, Group(drawing.look, crop).ink), kind)
        crop[crop] = closer.drawing.strokes
        return crop, closer.drawing, page.attempts + closer.attempts
    return drawing.strokes, drawing, page.attempts
