"""The finder, and the cube's and the trail's readers, on real drawings.

python -m tests.benchmarks.finder DATA_FOLDER [TABLE ...] [--model BUNDLE]

DATA_FOLDER holds triplets/, clocks-faulty/, cube-photos/, rocf-uned/ and rocf-neuropsy/.
"""

import argparse
import time
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from mcidesk import paths
from mcidesk.errors import Refusal
from mcidesk.paper.reading import read_drawing
from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.finder import find
from mcidesk.scoring.model import Model
from mcidesk.scoring.rocf import score_rocf
from mcidesk.tasks import trail_layout
from mcidesk.tasks.beads import Beads, box, coordinates, places
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import FAULTS
from mcidesk.tasks.rocf_notes import without_notes
from mcidesk.upgrade.strays import without_strays
from mcidesk.workflow.file_screening import files_of, people_in
from tests.benchmarks.clocks import faulty_ink, share
from tests.support import clutter
from tests.support.clock_labels import FAULTY, KEPT_BACK
from tests.support.measures_check import READERS
from tests.support.shapes import PAGE_MM
from trainer.synthetic.trail import draw_trail

KINDS = ("clock", "cube", "trail", "rocf")
_SAME_WITHIN = 0.04
"""Of the drawing's size: the furthest that either ink may lie from the other."""
_DRAWING_PX = 400
_FIGURES = 85


class Bench:
    def __init__(self, data, finder):
        self.data, self.find = data, partial(find, Model(Bundle.open(finder)))

    @cached_property
    def drawings(self):
        """By kind. The figures are each by another person."""
        files = [files_of(person) for person in people_in(self.data / "triplets" / "images")]
        inks = {kind: [read_drawing(own[kind]) for own in files] for kind in KINDS[:3]}
        figures = self.figures("rocf-uned").drop_duplicates("participant")[:_FIGURES]
        return inks | {"rocf": list(map(read_drawing, figures["path"]))}

    def figures(self, name):
        rows = pd.read_csv(self.data / name / "labels.csv")
        files = {path.name: path for path in (self.data / name).rglob("*.jpg")}
        return rows.assign(path=rows["file"].map(files))

    def isolated(self, ink, kind):
        """None if the page is declined."""
        with suppress(Refusal):
            return self.find(ink, kind).drawing_in(ink)


def _with(marks, ink, rng):
    return clutter.cluttered(ink, marks, rng)


def _all_at_once(ink, rng):
    for marks in (clutter.ticks, clutter.name_and_date, clutter.printed_box):
        ink = clutter.cluttered(ink, marks, rng)
    return ink


def _unchanged(ink, rng):
    return ink


FORMS = {
    "nothing added": (KINDS, _unchanged, (0, 0)),
    **{name: (KINDS, partial(_with, marks), (0, 0)) for name, marks in clutter.CLUTTER.items()},
    "an abandoned circle": (("clock",), partial(_with, clutter.first_circle), (0, 0)),
    "an abandoned square": (("cube", "rocf"), partial(_with, clutter.first_square), (0, 0)),
    "the printed cube": (("cube",), partial(_with, clutter.printed_model), (0, 0)),
    "the printed figure": (
        ("rocf",),
        partial(_with, partial(clutter.printed_model, task="rocf")),
        (0, 0),
    ),
    "tilted 10° to 20°": (KINDS, _unchanged, (10, 20)),
    "sideways": (KINDS, _unchanged, (90, 90)),
    "upside down": (KINDS, _unchanged, (180, 180)),
    "ticks, name and box, tilted": (KINDS, _all_at_once, (10, 20)),
}
"""The kinds that each applies to, what is added, and how far the page is then turned."""


def pages(bench, name):
    """Each page's kind, the page as printed and traced again, and its drawing alone."""
    kinds, add, degrees = FORMS[name]
    rng = np.random.default_rng(0)
    for kind in kinds:
        for ink in bench.drawings[kind]:
            alone = bench.isolated(ink, kind) or ink
            turned_deg = rng.uniform(*degrees) * rng.choice([-1, 1])
            page = add(alone, rng).turned(turned_deg)
            side_px = _DRAWING_PX * _size(page) / _size(alone)
            yield kind, clutter.scanned(page, side_px), alone.turned(turned_deg)


def _size(ink):
    return box(places(ink.points_mm))[1]


def is_same(ink, other):
    size = _size(other)
    a, b = (coordinates(Beads.of(each, size / 100).at) for each in (ink, other))
    return max(KDTree(a).query(b)[0].max(), KDTree(b).query(a)[0].max()) < _SAME_WITHIN * size


def _worst_fault(kind, ink):
    weights = {FAULTS[fault.code].weight for fault in READERS[kind](ink).faults}
    return next((weight for weight in ("gross", "clear", "slight") if weight in weights), None)


def cluttered(bench):
    print("| Page | The same drawing found | Declined | Cube's or trail's worst fault the same |")
    print("|---|---|---|---|")
    for name in FORMS:
        same, alike, declined = [], [], 0
        for kind, page, alone in pages(bench, name):
            found = bench.isolated(page, kind)
            same.append(bool(found and is_same(found, alone)))
            try:
                if found and kind in READERS:
                    alike.append(_worst_fault(kind, found) == _worst_fault(kind, alone))
            except Refusal:
                found = None
            declined += not found
        read = f"{sum(alike)} of {len(alike)}" if alike else ""
        print(f"| {name} | {share(same)} | {declined} | {read} |", flush=True)


def misfiled(bench):
    print(f"| Declined, when given as | {' | '.join(KINDS)} |\n|---|---|---|---|---|")
    faulty = []
    for clock in (clock for clock in FAULTY if clock not in KEPT_BACK):
        with suppress(Refusal):  # a few are too small to trace
            faulty.append(faulty_ink(bench.data / "clocks-faulty", clock))
    photos = list(map(read_drawing, sorted((bench.data / "cube-photos").iterdir())))
    for name, inks in (bench.drawings | {"faulty clock": faulty, "cube photo": photos}).items():
        counts = (sum(not bench.isolated(ink, kind) for ink in inks) for kind in KINDS)
        print(f"| {len(inks)} × {name} | {' | '.join(map(str, counts))} |")


def figures(bench):
    print("| Figures | Declined | Error, finder | Error, thresholds | Difference (95%) |")
    print("|---|---|---|---|---|")
    model = Model(Bundle.open(paths.resource("bundles", "rocf")))
    for name in ("rocf-uned", "rocf-neuropsy"):
        rows, errors, declined = bench.figures(name), [], 0
        for path, total in zip(rows["path"], rows["total"], strict=True):
            found = bench.isolated(ink := read_drawing(path), "rocf")
            declined += not found
            both = (found or ink, without_strays(without_notes(ink)))
            errors.append([abs(score_rocf(model, each).total - total) for each in both])
        new, old = np.transpose(errors)
        people = pd.Series(new - old).groupby(rows["participant"]).agg(["sum", "size"]).to_numpy()
        samples = np.random.default_rng(0).choice(people, (2000, len(people))).sum(axis=1)
        low, high = np.percentile(samples[:, 0] / samples[:, 1], (2.5, 97.5))
        change = f"{(new - old).mean():+.3f} ({low:+.3f} to {high:+.3f})"
        means = f"{new.mean():.2f} | {old.mean():.2f}"
        print(f"| {len(rows)} × {name} | {declined} | {means} | {change} |", flush=True)
    once = [bench.isolated(ink, "rocf") for ink in bench.drawings["rocf"]]
    twice = [bench.isolated(clutter.beside(ink, ink, 0.9), "rocf") for ink in once]
    same = [is_same(found, ink) for found, ink in zip(twice, once, strict=True)]
    print(f"\nThe larger of two on a page is found alone: {share(same)}")


def layouts(bench):
    def is_declined(ink):
        with suppress(Refusal):
            return not READERS["trail"](ink)
        return True

    rng, ours = np.random.default_rng(0), TASKS["trail"].stimulus(PAGE_MM, False)
    names = [target.label for target in ours.targets]
    others = (trail_layout.generate("other", names, 1000 + seed) for seed in range(200))
    trails = {
        "real": [bench.isolated(ink, "trail") for ink in bench.drawings["trail"]],
        "generated, faulty": [draw_trail(rng, ours, rng.uniform(0.3, 1)) for _ in range(200)],
        "generated, on another layout": [
            draw_trail(rng, other.placed((0, 0), PAGE_MM)) for other in others
        ],
    }
    print("| Trails | Declined as another layout |\n|---|---|")
    for name, inks in trails.items():
        print(f"| {name} | {share([is_declined(clutter.scanned(ink)) for ink in inks])} |")


def times(bench):
    print("| Step | Mean CPU ms | Slowest |\n|---|---|---|")
    steps = {f"find the {kind}": (kind, partial(bench.find, kind=kind)) for kind in KINDS}
    steps |= {f"read the {kind}": (kind, read) for kind, read in READERS.items()}
    for name, (kind, step) in steps.items():
        ms = [min(_cpu_ms(step, ink) for _ in range(3)) for ink in bench.drawings[kind]]
        print(f"| {name} | {np.mean(ms):.1f} | {max(ms):.1f} |")


def _cpu_ms(step, ink):
    ink, start = replace(ink), time.process_time()
    step(ink)
    return 1000 * (time.process_time() - start)


TABLES = {table.__name__: table for table in (cluttered, misfiled, figures, layouts, times)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--model", type=Path, default=paths.resource("bundles", "finder"))
    options = parser.parse_args()
    bench = Bench(options.data, options.model)
    for table in options.tables or TABLES:
        TABLES[table](bench)
        print()
