"""A labelled set of drawings, as every method sees it."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mcidesk.ink.canonical import CANONICAL, Frame, canonical
from mcidesk.ink.strokes import Ink
from mcidesk.tasks.spec import Kind

Indices = NDArray[np.intp]
"""Positions in `Dataset.cases`."""

Layout = Literal["triplets", "clocks", "rocf"]
TASKS: dict[Layout, tuple[Kind, ...]] = {
    "triplets": ("clock", "cube", "trail"),
    "clocks": ("clock",),
    "rocf": ("rocf",),
}
HIGHEST_SCORE: dict[Layout, int] = {"triplets": 30, "clocks": 5, "rocf": 36}


@dataclass(frozen=True, eq=False)
class Case:
    """What one prediction is made from: a sitting's three drawings, or a single drawing."""

    id: str
    person: str
    inks: tuple[Ink, ...]
    """The drawings alone, in the order of `Dataset.tasks`."""
    score: float
    """The MoCA total, Shulman grade or Osterrieth total; NaN where only a `group` is given."""
    elements: tuple[float, ...] | None = None
    """The complex figure's 18 element scores, where all are given."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The label file's other cells, by lower-case heading, such as `phase` and `group`."""
    files: tuple[Path, ...] = ()
    """What the inks were read from."""

    def images(self, frame: Frame = CANONICAL) -> NDArray[np.float32]:
        """(tasks, height, width), 1 for ink."""
        return np.stack([canonical(ink, frame).image for ink in self.inks])


@dataclass(frozen=True, eq=False)
class Dataset:
    layout: Layout
    cases: tuple[Case, ...]
    source: str
    """Where the drawings come from, as the model card is to say it."""
    notes: tuple[str, ...] = ()
    """What was left out on reading, and why."""

    def __len__(self) -> int:
        return len(self.cases)

    @property
    def tasks(self) -> tuple[str, ...]:
        return TASKS[self.layout]

    @property
    def scores(self) -> NDArray[np.float64]:
        return np.array([case.score for case in self.cases], dtype=np.float64)

    @property
    def people(self) -> NDArray[np.str_]:
        """Each case's person."""
        return np.array([case.person for case in self.cases])

    def images(
        self, frame: Frame = CANONICAL, indices: Iterable[int] | None = None
    ) -> NDArray[np.float32]:
        """(cases, tasks, height, width), drawn afresh at each call."""
        chosen = self.cases if indices is None else [self.cases[index] for index in indices]
        images = np.empty((len(chosen), len(self.tasks), *frame.size_px[::-1]), np.float32)
        for row, case in enumerate(chosen):
            images[row] = case.images(frame)
        return images

    def subset(self, indices: Iterable[int]) -> "Dataset":
        return replace(self, cases=tuple(self.cases[index] for index in indices))

    def shuffled(self, seed: int) -> "Dataset":
        """The same drawings under other cases' labels: a sound evaluation then gives chance."""
        donors = [self.cases[index] for index in np.random.default_rng(seed).permutation(len(self))]
        cases = tuple(
            replace(case, score=donor.score, elements=donor.elements, columns=donor.columns)
            for case, donor in zip(self.cases, donors, strict=True)
        )
        return replace(self, cases=cases, notes=(*self.notes, "The labels were shuffled."))

    def digest(self) -> str:
        """Changes with any label or any point of any stroke."""
        digest = hashlib.sha256()
        for case in self.cases:
            labels = (case.id, case.person, case.score, case.elements, sorted(case.columns.items()))
            digest.update(repr(labels).encode())
            for ink in case.inks:
                digest.update(repr([len(stroke.xy_mm) for stroke in ink.strokes]).encode())
                digest.update(ink.points_mm.tobytes())
        return digest.hexdigest()
