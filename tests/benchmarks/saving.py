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
from mcidesk.scoring.model import load_model
from mcidesk.scoring.screening import screen
from mcidesk.tasks.paper import read_task
from mcidesk.tasks.spec import Drawing
from mcidesk.workflow.file_screening import files_of, people_in
from mcidesk.workflow.importing import read_as
from tests.benchmarks.steadiness import screening_bundle
from tests.support.paper import WAYS, saved, with_targets

TARGETS = "Trail with printed targets, removed"


def changes(model, pictures, ways, folder):
    """By way, the change from the clean files' probability; NaN if a drawing was declined."""

    def chance(drawings):
        result, declined = screen(model, drawings)
        return np.nan if declined else result.probability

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
    expected = chance(clean)
    for way in ways:
        with suppress(Refusal):
            found[way] = abs(chance(changed(way)) - expected)
    return found


def pictures_of(person):
    return {task: grey_of(read_page(path)) for task, path in files_of(person).items()}


if __name__ == "__main__":
    model = load_model(screening_bundle(sys.argv[2:]), "cpu")
    ways = (*WAYS, TARGETS)
    with TemporaryDirectory() as scratch:
        people = people_in(Path(sys.argv[1]))
        found = [changes(model, pictures_of(person), ways, Path(scratch)) for person in people]
    print("| Saved as | Median change | Largest | Over 0.05 | Declined |\n|---|---|---|---|---|")
    for way in ways:
        gaps = np.array([person[way] for person in found])
        counts = f"{(gaps > 0.05).sum()} | {np.isnan(gaps).sum()}"
        print(f"| {way} | {np.nanmedian(gaps):.3f} | {np.nanmax(gaps):.3f} | {counts} |")
