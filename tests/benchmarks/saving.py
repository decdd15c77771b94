"""How far the probability moves when a person's three drawings are saved in another way.

python -m tests.benchmarks.saving PEOPLE_FOLDER [BUNDLE]
"""

import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mcidesk.errors import Refusal
from mcidesk.paper.lighting import grey_of
from mcidesk.paper.pictures import read_page
from mcidesk.tasks.paper import read_task
from mcidesk.tasks.spec import Drawing
from mcidesk.workflow.file_screening import files_of, people_in
from mcidesk.workflow.importing import read_as
from tests.benchmarks.steadiness import chance, scorer_with
from tests.support.paper import WAYS, saved, with_targets

TARGETS = "Trail with printed targets, removed"


def changes(scorer, pictures, ways, folder):
    """By way, the change from the clean files' probability; NaN if a drawing was declined."""

    def read(save):
        for task, picture in pictures.items():
            (folder / task).write_bytes(save(picture))
        return {task: read_task(folder / task, task) for task in pictures}

    def changed(way):
        if way != TARGETS:
            return read(WAYS[way])
        ink = read_as(with_targets(pictures["trail"]), "trail").ink
        return clean | {"trail": Drawing(ink)}

    clean, found = read(saved), dict.fromkeys(ways, np.nan)
    expected = chance(scorer, clean)
    for way in ways:
        with suppress(Refusal):
            found[way] = abs(chance(scorer, changed(way)) - expected)
    return found


def pictures_of(person):
    return {task: grey_of(read_page(path)) for task, path in files_of(person).items()}


if __name__ == "__main__":
    scorer = scorer_with(sys.argv[2:])
    ways = (*WAYS, TARGETS)
    with TemporaryDirectory() as scratch:
        people = people_in(Path(sys.argv[1]))
        found = [changes(scorer, pictures_of(person), ways, Path(scratch)) for person in people]
    print("| Saved as | Median change | Largest | Over 0.05 | Declined |\n|---|---|---|---|---|")
    for way in ways:
        gaps = np.array([person[way] for person in found])
        counts = f"{(gaps > 0.05).sum()} | {np.isnan(gaps).sum()}"
        print(f"| {way} | {np.nanmedian(gaps):.3f} | {np.nanmax(gaps):.3f} | {counts} |")
