"""The signed overlay against really erasing ink from the page, and reading and scoring it again.

python -m tests.benchmarks.faithfulness PEOPLE_FOLDER [BUNDLE]

The 6 × 6 regions are deliberately not the grid on which any overlay is computed.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import logit
from scipy.stats import bootstrap, spearmanr

from mcidesk.ink.strokes import Stroke
from mcidesk.tasks.beads import Beads, coordinates
from mcidesk.tasks.spec import Drawing
from mcidesk.workflow.file_screening import people_in
from tests.benchmarks.steadiness import chance, drawings_of, scorer_with

SIDE = 6
BEADS_ACROSS = 220
LEAST_BEADS = 5
TOP = 3


def regions_of(xy_mm, ink):
    low, high = np.reshape(ink.box_mm, (2, 2))
    return ((xy_mm - low) / (high - low) * SIDE).astype(int).clip(0, SIDE - 1) @ (1, SIDE)


def erased(ink, beads, gone):
    starts = np.flatnonzero(np.diff(beads.stroke) | np.diff(gone)) + 1
    runs = zip(np.split(coordinates(beads.at), starts), np.split(gone, starts), strict=True)
    return replace(ink, strokes=tuple(Stroke(xy) for xy, off in runs if len(xy) > 1 and not off[0]))


def claims_of(overlay, ink):
    """By region, the sum of the overlay."""
    values = np.kron(overlay.values, np.full((4, 4), 1 / 16))
    corner, far = np.reshape(overlay.box_mm, (2, 2))
    shares = (np.indices(values.shape)[::-1].reshape(2, -1).T + 0.5) / values.shape[::-1]
    return np.bincount(regions_of(corner + shares * (far - corner), ink), values.ravel(), SIDE**2)


def judge(scorer, drawings, task, rng):
    """For one drawing: the overlay's agreement with what erasing does to the log-odds."""
    whole, ink = scorer.assess(drawings).screening, drawings[task].ink
    beads = Beads.of(ink, np.ptp(ink.points_mm, axis=0).max() / BEADS_ACROSS)
    regions = regions_of(coordinates(beads.at), ink)

    def fall(chosen):
        left = Drawing(erased(ink, beads, np.isin(regions, chosen)))
        return logit(whole.probability) - logit(chance(scorer, drawings | {task: left}))

    inked = np.flatnonzero(np.bincount(regions) >= LEAST_BEADS)
    claims = claims_of(whole.overlays[task][0], ink)[inked]
    falls = [fall([region]) for region in inked]
    return {
        "Rank correlation": spearmanr(claims, falls, nan_policy="omit").statistic,
        f"Fall on erasing {TOP} regions: the overlay's top": fall(inked[np.argsort(-claims)[:TOP]]),
        f"Fall on erasing {TOP} regions: at random": fall(rng.permutation(inked)[:TOP]),
    }


def faithfulness(scorer, people):
    """By figure, each person's mean over their drawings."""
    rng, found = np.random.default_rng(0), {}
    for person in people:
        drawings = drawings_of(person)
        judged = {task: judge(scorer, drawings, task, rng) for task in drawings}
        for name in next(iter(judged.values())):
            found.setdefault(name, []).append(np.nanmean([j[name] for j in judged.values()]))
        for task, figures in judged.items():
            found.setdefault(f"Rank correlation: {task}", []).append(figures["Rank correlation"])
    return found


if __name__ == "__main__":
    print("| Figure | Mean | 95% interval |\n|---|---|---|")
    figures = faithfulness(scorer_with(sys.argv[2:]), people_in(Path(sys.argv[1])))
    for name, values in sorted(figures.items()):
        low, high = bootstrap((values,), np.nanmean, rng=0).confidence_interval
        print(f"| {name} | {np.nanmean(values):.2f} | {low:.2f} to {high:.2f} |")
