"""The cube's and the trail's readers on the 85 public triplets.

python -m tests.support.measures_check FOLDER

The reading below is model-labelled from contact sheets, before any measure was written. People are
numbered in the order of their sorted folder names.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from scipy import stats

from mcidesk import paths
from mcidesk.paper.reading import read_drawing
from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.finder import find
from mcidesk.scoring.model import Model
from mcidesk.tasks.cube.reader import read_cube
from mcidesk.tasks.spec import Drawing
from mcidesk.tasks.trail.reader import read_trail

FILES = {"clock": "clock.png", "cube": "copy.png", "trail": "trail.png"}
READERS = {"cube": read_cube, "trail": lambda ink: read_trail(Drawing(ink))}
FAULTS = {
    "trail": (1, 2, 4, 13, 15, 35, 40, 46, 49, 53, 55, 62, 63, 64, 73, 75, 82),
    "wrong_connections": (1, 2, 4, 13, 15, 35, 46, 49, 53, 55, 62, 63, 64, 73, 75, 82),
    "cube": (0, 1, 2, 4, 9, 14, 15, 17, 20, 33, 35, 54, 57, 62, 66, 71, 75, 76),
    "edges_missing": (0, 1, 2, 4, 14, 15, 20, 33, 35, 54, 57, 62, 66, 71, 75, 76),
    "edges_extra": (0, 1, 2, 4, 9, 17, 35, 54, 57, 62, 66, 75, 76),
    "depth": (4, 14, 62, 75),
}


def shipped_finder():
    return Model(Bundle.open(paths.resource("bundles", "finder")))


def measure_people(folder):
    """For each person: their measures and suggested points, by key."""
    finder, people = shipped_finder(), []
    for person in sorted((folder / "images").iterdir()):
        values = {"id": person.name}
        for kind, read in READERS.items():
            ink = read_drawing(person / FILES[kind])
            reading = read(find(finder, ink, kind).drawing_in(ink))
            values |= {measure.key: measure.value for measure in reading.measures}
            values |= reading.suggested
        people.append(values)
    return people


def verdicts(people, key):
    """Whether the readers, and whether the labels, find this fault. One withheld is wrong."""
    labelled = np.isin(range(len(people)), FAULTS[key])
    said = np.array([values.get(key) for values in people], float)
    found = said == 0 if key in ("trail", "cube", "depth") else said > 0
    return np.where(np.isnan(said), ~labelled, found), labelled


def _with_interval(statistic, *columns):
    draws = np.random.default_rng(0).integers(len(columns[0]), size=(2000, len(columns[0])))
    with np.errstate(invalid="ignore", divide="ignore"):
        again = [statistic(*(column[draw] for column in columns)) for draw in draws]
    low, high = np.nanpercentile(again, (2.5, 97.5))
    return f"{statistic(*columns):.2f} ({low:.2f} to {high:.2f})"


def _kappa(a, b):
    chance = a.mean() * b.mean() + (1 - a.mean()) * (1 - b.mean())
    return ((a == b).mean() - chance) / (1 - chance)


def _spearman(a, b):
    return np.corrcoef(stats.rankdata(a), stats.rankdata(b))[0, 1]


def main(folder):
    people = measure_people(folder)
    for key in FAULTS:
        found, read = verdicts(people, key)
        print(
            f"{key}: agree {(found == read).sum()}, faults found {(found & read).sum()} of "
            f"{read.sum()}, false {(found & ~read).sum()}, withheld "
            f"{sum(values.get(key) is None for values in people)}, "
            f"kappa {_with_interval(_kappa, found, read)}"
        )
    with (folder / "label.csv").open(newline="") as file:
        scores = {row["patient_id"]: float(row["MoCA_score"]) for row in csv.DictReader(file)}
    moca = np.array([scores[values.pop("id")] for values in people])
    for key in people[0]:
        column = np.array([values.get(key) for values in people], float)
        if (known := np.isfinite(column)).any():
            rho = _with_interval(_spearman, column[known], moca[known])
            print(f"{key}: n {known.sum()}, Spearman with MoCA {rho}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
