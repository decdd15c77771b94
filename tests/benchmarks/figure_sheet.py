"""The complex figure's sheet and order on generated figures, and the fit of the sheet's weights.

python -m tests.benchmarks.figure_sheet [FOLDER_OF_SCORED_FIGURES]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import kendalltau
from sklearn.model_selection import GroupKFold

from mcidesk.findings.figure_order import UNITS, figure_order
from mcidesk.paths import resource
from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.loading import load_model
from mcidesk.scoring.rocf import read_figure, score_rocf
from mcidesk.scoring.rocf_sheet import Evidence
from tests.support.figures import drawn_in_order
from trainer.data.layouts import load_dataset
from trainer.rocf.examples import scanned
from trainer.rocf.generator import draw_figure

_FIGURES = 200
_SEED = 2**42
"""Beyond those that the network learnt from, and those on which the rules were chosen."""


def fit(model, data):
    """Each sign is measured from its median on the drawings that were given 36."""
    read = [(*read_figure(model, case.inks[0]), case.inks[0]) for case in data.cases]
    evidence = [Evidence.of(outputs["elements"], mm, ink) for outputs, mm, _, ink in read]
    signs, beliefs = np.array([e.signs for e in evidence]), np.array([e.beliefs for e in evidence])
    most, fair, totals = beliefs @ (0, 0.5, 2, 2), beliefs[..., 2:].sum(axis=-1), data.scores

    def fitted(rows):
        usual = np.median(signs[rows][totals[rows] == 36], axis=0)

        def errors(w):
            return (most - fair * expit((signs - usual) @ w[1:] + w[0])).sum(axis=1) - totals

        w = minimize(lambda w: np.hypot(errors(w)[rows], 1).sum() + 0.1 * w @ w, [0, 0.3, 0, 0]).x
        return w[1:], w[0] - usual @ w[1:], errors(w)

    folds = GroupKFold(5).split(totals, groups=data.people)
    held_out = np.concatenate([fitted(train)[2][test] for train, test in folds])
    weights, offsets, _ = fitted(np.arange(len(totals)))
    print(f"Expected points against the total, 5-fold: MAE {np.abs(held_out).mean():.2f}")
    print(f"WEIGHTS = {(*weights.round(2).tolist(),)}\nOFFSETS = {(*offsets.round(1).tolist(),)}")


def reasons(model):
    rows = []
    for n in range(_FIGURES):
        rng = np.random.default_rng(_SEED + n)
        figure = draw_figure(rng)
        score = score_rocf(model, scanned(figure.ink, rng) if n % 2 else figure.ink)
        rows += [
            (true, each.suggestion, each.number in figure.misplaced, each.reason == "misplaced")
            for true, each in zip(figure.points, score.elements, strict=True)
        ]
    true, given, moved, said = np.array(rows).T
    ones = (true == 1) & (given == 1)
    print(f"Said to be absent and is: {(true == 0)[given == 0].mean():.0%}")
    print(f"Absent and said to be: {(given == 0)[true == 0].mean():.0%}")
    print(
        f"Distorted or misplaced, of {ones.sum()}: {(moved == said)[ones].mean():.0%} right;"
        f" always distorted {1 - moved[ones].mean():.0%}"
    )


def order(model):
    taus, errors = [], []
    for n in range(_FIGURES):
        ink, finished, whole = drawn_in_order(np.random.default_rng(_SEED + n))
        lines = {e.number: e.lines_mm for e in score_rocf(model, ink).elements if e.suggestion}
        if len(finished) < 3 or not (found := figure_order(ink, lines, copied=True)):
            continue
        said = [number for stage in found.stages for number in stage.elements if number in finished]
        taus.append(kendalltau(range(len(said)), [finished.index(n) for n in said]).statistic)
        errors.append(found.organisation - sum(UNITS[number] for number in whole))
    off = np.abs(errors)
    print(f"Order, on {len(taus)} figures: mean Kendall's tau {np.nanmean(taus):.2f}")
    print(
        f"Organisation: exact {(off == 0).mean():.0%}, within 1 {(off <= 1).mean():.0%},"
        f" mean error {np.mean(errors):+.2f}"
    )


if __name__ == "__main__":
    shipped = load_model(Bundle.open(resource("bundles", "rocf")), "cpu")
    if sys.argv[1:]:
        with TemporaryDirectory() as work:
            fit(shipped, load_dataset(Path(sys.argv[1]), Path(work)))
    else:
        reasons(shipped)
        order(shipped)
