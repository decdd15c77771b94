"""How far the probability moves when all three of a person's pages are cluttered or turned.

python -m tests.benchmarks.steadiness PEOPLE_FOLDER [BUNDLE]

saving.py does the same for the ways in which pictures are saved.
"""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from mcidesk.ink.strokes import Stroke
from mcidesk.scoring import library
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks.paper import read_task
from mcidesk.tasks.spec import Drawing
from mcidesk.workflow.file_screening import files_of, people_in
from tests.support import clutter


def _moved(task, ink, rng):
    return replace(ink, strokes=tuple(Stroke(s.xy_mm * 0.5 + (90, 40)) for s in ink.strokes))


def _with(marks, task, ink, rng, only=None):
    return ink if only not in (None, task) else clutter.cluttered(ink, marks, rng)


def _turned(degrees, task, ink, rng):
    return ink.turned(degrees * rng.choice([-1, 1]))


FORMS = {
    "smaller and elsewhere": _moved,
    **{name: partial(_with, marks) for name, marks in clutter.CLUTTER.items()},
    "an abandoned circle beside the clock": partial(_with, clutter.first_circle, only="clock"),
    "the printed model beside the cube": partial(_with, clutter.printed_model, only="cube"),
    "tilted 10°": partial(_turned, 10),
    "sideways": partial(_turned, 90),
    "upside down": partial(_turned, 180),
}


def scorer_with(bundles=()):
    return Scorer("cpu", library.in_use(map(Path, bundles)))


def drawings_of(person):
    return {task: read_task(path, task) for task, path in files_of(person).items()}


def chance(scorer, drawings):
    """NaN if any drawing is declined."""
    assessment = scorer.assess(drawings)
    return np.nan if assessment.declined else assessment.screening.probability


def shifts(scorer, people):
    """By form, each person's change in probability."""
    rng, found = np.random.default_rng(0), {name: [] for name in FORMS}
    for person in people:
        drawings = drawings_of(person)
        clean = chance(scorer, drawings)
        for name, form in FORMS.items():
            changed = {task: Drawing(form(task, d.ink, rng)) for task, d in drawings.items()}
            found[name].append(abs(chance(scorer, changed) - clean))
    return {name: np.array(values) for name, values in found.items()}


if __name__ == "__main__":
    found = shifts(scorer_with(sys.argv[2:]), people_in(Path(sys.argv[1])))
    print("| Change | Median | Largest | Within 0.05 | Declined |\n|---|---|---|---|---|")
    for name, gaps in (found | {"all": np.concatenate(list(found.values()))}).items():
        within = f"{(gaps <= 0.05).sum()} of {len(gaps)}"
        sizes = f"{np.nanmedian(gaps):.3f} | {np.nanmax(gaps):.3f}"
        print(f"| {name} | {sizes} | {within} | {np.isnan(gaps).sum()} |")
