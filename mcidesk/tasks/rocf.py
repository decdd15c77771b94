"""The Rey-Osterrieth complex figure: copy, immediate recall and delayed recall."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.language import later
from mcidesk.tasks.artwork import Part, shipped, to_copy
from mcidesk.tasks.spec import Derivation, Derived, Drawing, RubricItem, Score, Task

FIGURE = shipped("rocf")
"""The reference for scoring, whatever artwork a site shows."""

ELEMENTS: dict[int, Part] = dict(enumerate(FIGURE.parts, start=1))
"""By Osterrieth's numbers. A line that two elements share belongs to the lower-numbered one."""

REFERENCE = Drawing(
    Ink(tuple(Stroke(np.array(line)) for line in FIGURE.lines_mm), FIGURE.size_mm, "paper")
)

_RUBRIC = tuple(
    RubricItem(
        key=f"e{number}",
        label=f"{number}. {element.label}",
        choices=(0, 0.5, 1, 2),
        hint=later("2 accurate and well placed; 1 one of the two; ½ only recognisable; 0 absent."),
    )
    for number, element in ELEMENTS.items()
)

_MOST_RETAINED = 115
"""Per cent. Chance can make a recall a little better than its copy, but not much."""


def _without_notes(ink: Ink) -> Ink:
    from mcidesk.tasks.rocf_notes import without_notes  # keeps OpenCV out of start-up

    return without_notes(ink)


COPY = Task(
    "rocf_copy",
    later("Complex figure copy"),
    "rocf",
    _RUBRIC,
    to_copy("rocf"),
    domain="visuospatial",
    concern_at=24,
    phase=later("Copy"),
    file_names=("rocf",),
    cleared=_without_notes,
)


def _retention(recall: str, scores: Mapping[str, Score]) -> Derived | None:
    """A recall as a percentage of the copy. Both totals come from the same scorer."""
    if COPY.id not in scores:
        return None
    both = scores[COPY.id], scores[recall]
    by_model = any(score.total is None for score in both)
    copied, recalled = (score.model_total if by_model else score.total for score in both)
    if not copied or recalled is None:
        return None
    kept = 100 * recalled / copied
    return Derived(value=kept, by_model=by_model, implausible=kept > _MOST_RETAINED)


def _recall(when: str, delay_s: int) -> Task:
    task_id = f"rocf_{when.lower()}"
    retention = Derivation(
        f"{task_id}_retention",
        f"{when} retention",
        "{:.0f}%",
        partial(_retention, task_id),
        doubt=later("a recall is seldom better than its copy, so the two may have been mixed up"),
        concern_at=30,
    )
    return replace(
        COPY,
        id=task_id,
        title=f"Complex figure {when.lower()} recall",
        phase=f"{when} recall",
        stimulus=None,
        recall_of=COPY.id,
        delay_s=delay_s,
        derivations=(retention,),
        domain="memory",
        concern_at=8,
        file_names=(),
    )


IMMEDIATE = _recall("Immediate", 0)
DELAYED = _recall("Delayed", 30 * 60)
