"""The paper's screening of its pictures: tiny or blurred ones are left out."""

from dataclasses import replace

import cv2
from pydantic import Field

from mcidesk.errors import Refusal
from mcidesk.frozen import Frozen
from mcidesk.paper.pictures import read_page
from mcidesk.paper.reading import read_strokes
from trainer.data.dataset import Case, Dataset
from trainer.data.labels import some_of


class Cleaning(Frozen):
    least_side_px: int = Field(default=128, ge=0)
    least_sharpness: float = Field(default=50, ge=0)
    """The variance of the picture's Laplacian."""

    def applied(self, data: Dataset) -> Dataset:
        faults = [self._fault(case) for case in data.cases]
        faulty = [f"{c.id} {f}" for c, f in zip(data.cases, faults, strict=True) if f]
        notes = [f"Poor pictures, left out: {len(faulty)} ({some_of(faulty)})."] if faulty else []
        if len(faulty) == len(data):
            raise Refusal(f"{notes[0]} That is all of them: see the options under cleaning.")
        kept = data.subset(index for index, fault in enumerate(faults) if not fault)
        return replace(kept, notes=(*data.notes, *notes))

    def _fault(self, case: Case) -> str | None:
        """Pen ink has no resolution or focus to find fault with."""
        for file in case.files:
            if read_strokes(file) is not None:
                continue
            pixels = read_page(file)
            grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
            if min(grey.shape) < self.least_side_px:
                return f"is under {self.least_side_px} pixels across"
            if cv2.Laplacian(grey, cv2.CV_64F).var() < self.least_sharpness:
                return "is blurred"
        return None
