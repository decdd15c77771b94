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
from mcidesk.tasks.readers import READERS
from mcidesk.tasks.reading import Fault, Reading
from mcidesk.tasks.spec import Drawing, Kind

_NOTHING_DRAWN = Reading(faults=(Fault(code="blank"),))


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
        read = self.read_alone(kind, replace(drawing, ink=found.drawing_in(drawing.ink)))
        kept = np.delete(np.arange(len(drawing.ink.strokes)), found.ignored)
        ignored = tuple(sorted((*found.ignored, *kept[list(read.ignored)].tolist())))
        joined = {"ignored": ignored, "faults": (*read.faults, *found.faults)}
        return ReadPage(drawing, read.model_copy(update=joined))

    def isolated(self, kind: Kind, ink: Ink) -> Ink:
        if is_blank(ink):
            raise Refusal(tr("the page is blank"))
        return find(self.model_for(("finder",)), ink, kind).drawing_in(ink)

    def read_alone(self, kind: Kind, drawing: Drawing) -> Reading:
        """Of a drawing that has nothing else on its page."""
        if kind not in READERS:
            return Reading()
        return READERS[kind](drawing, lambda: self.model_for(("reader", kind)))
