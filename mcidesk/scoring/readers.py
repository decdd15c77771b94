"""Reading a page: finding the drawing on it, and then the drawing's parts."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mcidesk.errors import Refusal
from mcidesk.ink.canonical import is_blank
from mcidesk.ink.strokes import Ink
from mcidesk.language import tr
from mcidesk.scoring.finder import find
from mcidesk.scoring.library import Slot
from mcidesk.scoring.model import Model
from mcidesk.tasks.readers import READERS, may_spill, spills
from mcidesk.tasks.reading import Fault, Reading
from mcidesk.tasks.spec import Drawing, Kind

_NOTHING_DRAWN = Reading(faults=(Fault(code="blank"),))
_BESIDE = 0.25
"""Of the drawing's size."""


@dataclass(frozen=True, eq=False)
class ReadPage:
    drawing: Drawing
    reading: Reading

    @property
    def failed(self) -> bool:
        """Whether the person drew nothing, which is evidence of its own."""
        return self.reading is _NOTHING_DRAWN


NOT_GRASPED = ReadPage(Drawing(Ink((), (0, 0))), _NOTHING_DRAWN)


@dataclass(frozen=True)
class Readers:
    model_for: Callable[[Slot], Model]

    def read(self, kind: Kind, drawing: Drawing) -> ReadPage:
        """Refuses a page that is plainly another test."""
        if is_blank(drawing.ink):
            return ReadPage(drawing, _NOTHING_DRAWN)
        found = find(self.model_for(("finder",)), drawing.ink, kind)
        reading = self._without(found.ignored, kind, drawing)
        # A drawing's own parts can lie where clutter usually does.
        if may_spill(reading) and (far := _far(found, drawing.ink)) != found.ignored:
            wider = self._without(far, kind, drawing)
            reading = wider if spills(wider) else reading
        alone = reading.drawing_in(drawing.ink)
        if is_blank(alone) or is_blank(alone.turned(reading.turned_deg)):
            return ReadPage(drawing, _NOTHING_DRAWN)
        faults = (*reading.faults, *found.faults)
        return ReadPage(drawing, reading.model_copy(update={"faults": faults}))

    def isolated(self, kind: Kind, ink: Ink) -> Ink:
        if (page := self.read(kind, Drawing(ink))).failed:
            raise Refusal(tr("the page is blank"))
        return page.reading.drawing_in(ink)

    def _without(self, ignored: tuple[int, ...], kind: Kind, drawing: Drawing) -> Reading:
        ink = Reading(ignored=ignored).drawing_in(drawing.ink)
        read = self.read_alone(kind, replace(drawing, ink=ink))
        kept = np.delete(np.arange(len(drawing.ink.strokes)), ignored)
        ignored = tuple(sorted((*ignored, *kept[list(read.ignored)].tolist())))
        return read.model_copy(update={"ignored": ignored})

    def read_alone(self, kind: Kind, drawing: Drawing) -> Reading:
        """Of a drawing that has nothing else on its page."""
        if kind not in READERS:
            return Reading()
        return READERS[kind](drawing, lambda: self.model_for(("reader", kind)))


def _far(found: Reading, page: Ink) -> tuple[int, ...]:
    """Of the strokes that the finder left out, those that are not close beside the drawing."""
    low, high = np.reshape(found.drawing_in(page).box_mm, (2, 2))
    middle, reach = (low + high) / 2, (0.5 + _BESIDE) * (high - low).max()
    return tuple(i for i in found.ignored if abs(page.strokes[i].xy_mm - middle).max() > reach)
