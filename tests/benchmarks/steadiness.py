"""How far the probability moves when the same strokes are placed, or computed, another way.

python -m tests.benchmarks.steadiness PEOPLE_FOLDER [BUNDLE]

saving.py does the same for pictures.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from mcidesk.ink.strokes import Stroke
from mcidesk.paper.reading import read_drawing
from mcidesk.scoring import library
from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.model import Model, load_model
from mcidesk.scoring.screening import screen
from mcidesk.tasks.spec import Drawing
from mcidesk.workflow.file_screening import files_of, people_in


def moved(ink, *added):
    """At half its size, in the middle of a page of 280 × 180 mm."""
    lines = [*(stroke.xy_mm * 0.5 + (90, 40) for stroke in ink.strokes), *added]
    return replace(ink, strokes=tuple(Stroke(np.array(line, float)) for line in lines))


FORMS = {
    "strokes smaller and elsewhere": moved,
    "a dot far away": lambda ink: moved(ink, [(250, 150)]),
    "a pen test in the corner": lambda ink: moved(
        ink, [(10 + 3 * turn, 155 + 14 * (turn % 2)) for turn in range(8)]
    ),
}


def shifts(bundle, people):
    """By form, each person's change in probability, with all three drawings changed at once."""
    fast, reference = load_model(bundle, "cpu"), Model(bundle)

    def chance(inks, model=fast):
        result, declined = screen(model, {task: Drawing(ink) for task, ink in inks.items()})
        return np.nan if declined else result.probability

    found = {}
    for person in people:
        inks = {task: read_drawing(path) for task, path in files_of(person).items()}
        clean = chance(inks)
        changed = {f"fp32 in place of {fast.device_name}": chance(inks, reference)}
        for name, form in FORMS.items():
            changed[name] = chance({task: form(ink) for task, ink in inks.items()})
        for name, value in changed.items():
            found.setdefault(name, []).append(abs(value - clean))
    return {name: np.array(values) for name, values in found.items()}


def screening_bundle(paths=()):
    bundles = map(Bundle.open, library.in_use(map(Path, paths)))
    return next(bundle for bundle in bundles if bundle.manifest.kind == "screening")


if __name__ == "__main__":
    print("| Form | Median change | Largest | People over 0.05, or declined |\n|---|---|---|---|")
    for name, gaps in shifts(screening_bundle(sys.argv[2:]), people_in(Path(sys.argv[1]))).items():
        over = np.count_nonzero(~(gaps <= 0.05))
        print(f"| {name} | {np.nanmedian(gaps):.3f} | {np.nanmax(gaps):.3f} | {over} |")
