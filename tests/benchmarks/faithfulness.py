"""The signed overlay against really erasing ink from the page, and reading and scoring it again.

python -m tests.benchmarks.faithfulness PEOPLE_FOLDER [BUNDLE]

The 6 × 6 regions are deliberately not the grid on which any overlay is computed.
"""

import sys
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path

import cv2
import numpy as np
from scipy.special import logit
from scipy.stats import bootstrap, spearmanr

from mcidesk.ink.strokes import Stroke
from mcidesk.scoring.evidence import reading_row
from mcidesk.scoring.screening import shown_to
from mcidesk.tasks.beads import Beads, coordinates
from mcidesk.tasks.spec import Drawing
from mcidesk.workflow.file_screening import people_in
from tests.benchmarks.steadiness import chance, drawings_of, scorer_with

SIDE = 6
BEADS_ACROSS = 220
LEAST_BEADS, LEAST_INK_PX = 5, 10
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


def of_picture(scorer, drawings, task):
    """The same, erasing only from the image that the graph is shown, while the reading stays."""
    model = scorer.readers.model_for(("screening",))
    manifest, pages = model.manifest, {t: scorer.read(t, d) for t, d in drawings.items()}
    images = np.stack([shown_to(model, pages[t]).image.image for t in manifest.tasks])
    rows = np.stack(
        [reading_row(pages[t].reading, manifest.measures.get(t)) for t in manifest.tasks]
    )
    index, whole = manifest.tasks.index(task), model.run(images, readings=rows)
    signed = cv2.resize(whole["signed"][index], images.shape[1:], interpolation=cv2.INTER_NEAREST)
    edges = list(pairwise(np.linspace(0, len(signed), SIDE + 1).astype(int)))
    claims, falls = [], []
    for down, across in product(edges, edges):
        region, left = np.s_[slice(*down), slice(*across)], images.copy()
        if images[index][region].sum() > LEAST_INK_PX:
            left[index][region] = 0
            claims.append(signed[region].sum())
            falls.append(-model.run(left, readings=rows)["probability"].item())
    return spearmanr(claims, falls).statistic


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
        pictured = [of_picture(scorer, drawings, task) for task in ("cube", "trail")]
        found.setdefault("Rank correlation, with the reading held", []).append(np.nanmean(pictured))
    return found


if __name__ == "__main__":
    print("| Figure | Mean | 95% interval |\n|---|---|---|")
    figures = faithfulness(scorer_with(sys.argv[2:]), people_in(Path(sys.argv[1])))
    for name, values in sorted(figures.items()):
        low, high = bootstrap((values,), np.nanmean, rng=0).confidence_interval
        print(f"| {name} | {np.nanmean(values):.2f} | {low:.2f} to {high:.2f} |")
