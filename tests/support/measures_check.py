"""The shape measures on the 85 public triplets: `python -m tests.support.measures_check FOLDER`.

The reading below is model-labelled from contact sheets, before any measure was written. People are
numbered in the order of their sorted folder names.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from scipy import stats

from mcidesk.paper.reading import read_drawing
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.spec import Drawing

FILES = {"clock": "clock.png", "cube": "copy.png", "trail": "trail.png"}
FAULTS = {
    "trail": (1, 2, 4, 13, 15, 35, 40, 46, 49, 53, 55, 62, 63, 64, 73, 75, 82),
    "wrong_connections": (1, 2, 4, 13, 15, 35, 46, 49, 53, 55, 62, 63, 64, 73, 75, 82),
    "cube": (0, 1, 2, 4, 9, 14, 15, 17, 20, 33, 35, 54, 57, 62, 66, 71, 75, 76),
    "edges_missing": (0, 1, 2, 4, 14, 15, 20, 33, 35, 54, 57, 62, 66, 71, 75, 76),
    "edges_extra": (0, 1, 2, 4, 9, 17, 35, 54, 57, 62, 66, 75, 76),
    "depth": (4, 14, 62, 75),
    "contour": (17, 46, 79),
    "hands": (1, 2, 4, 13, 15, 17, 27, 37, 39, 40, 51, 53, 62, 65, 75, 76),
}
NUMERALS = {4: 4, 55: 11}
"""Everyone else wrote twelve."""


def measure_people(folder):
    """For each person: their measures by key, and their suggested points."""
    people = []
    for person in sorted((folder / "images").iterdir()):
        values, points = {"id": person.name}, {}
        for task, name in FILES.items():
            measured = TASKS[task].shape_measures(Drawing(read_drawing(person / name)))
            values |= {measure.key: measure.value for measure in measured.measures}
            points |= measured.suggested
        people.append((values, points))
    return people


def verdicts(people, key):
    """Whether the measures, and whether the reading, find this fault in each person."""

    def fault(values, points):
        if key in ("trail", "cube", "contour", "hands"):
            return not points.get(key)
        return values.get(key) == 0 if key == "depth" else bool(values.get(key))

    return np.array([fault(*p) for p in people]), np.isin(range(len(people)), FAULTS[key])


def numeral_errors(people):
    return np.array([v["numerals"] - NUMERALS.get(i, 12) for i, (v, _) in enumerate(people)])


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
        kappa = _with_interval(_kappa, found, read)
        print(
            f"{key}: agree {(found == read).sum()}, faults found {(found & read).sum()} of "
            f"{read.sum()}, false {(found & ~read).sum()}, kappa {kappa}"
        )
    errors = abs(numeral_errors(people))
    print(f"numerals: exact {(errors == 0).sum()}, within one {(errors <= 1).sum()}")
    with (folder / "label.csv").open(newline="") as file:
        scores = {row["patient_id"]: float(row["MoCA_score"]) for row in csv.DictReader(file)}
    moca = np.array([scores[values.pop("id")] for values, _ in people])
    rows = [values | {f"point {k}": v for k, v in points.items()} for values, points in people]
    for key in rows[0]:
        column = np.array([row.get(key) for row in rows], float)
        if (known := np.isfinite(column)).any():
            rho = _with_interval(_spearman, column[known], moca[known])
            print(f"{key}: n {known.sum()}, Spearman with MoCA {rho}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
