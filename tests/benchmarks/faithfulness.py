"""The overlays against really erasing ink, and running encoder and head again.

python -m tests.benchmarks.faithfulness PEOPLE_FOLDER [BUNDLE]

The 6 × 6 regions are deliberately not the grid on which any overlay is computed.
"""

import sys
from itertools import pairwise, product
from pathlib import Path

import cv2
import numpy as np
from scipy.special import logit
from scipy.stats import bootstrap, spearmanr

from mcidesk.ink.canonical import canonical
from mcidesk.paper.reading import read_drawing
from mcidesk.scoring.model import load_model
from mcidesk.workflow.file_screening import files_of, people_in
from tests.benchmarks.steadiness import screening_bundle

EDGES = list(pairwise(np.linspace(0, 256, 7).astype(int)))
REGIONS = [np.s_[top:bottom, left:right] for (top, bottom), (left, right) in product(EDGES, EDGES)]
LEAST_INK_PX = 10
TOP = 3


def judge(model, images, task, rng):
    """For one drawing: each overlay's agreement with what erasing does to the log-odds."""
    outputs = model.run(images)

    def fall(regions):
        erased = images.copy()
        for region in regions:
            erased[task][region] = 0
        return (logit(outputs["probability"]) - logit(model.run(erased)["probability"])).item()

    inked = [region for region in REGIONS if images[task][region].sum() > LEAST_INK_PX]
    falls = np.array([fall([region]) for region in inked])
    found = {
        f"Fall on erasing {TOP} regions: random": fall(
            inked[i] for i in rng.permutation(len(inked))[:TOP]
        )
    }
    for kind in model.manifest.overlays:
        spread = cv2.resize(outputs[kind][task], (256, 256), interpolation=cv2.INTER_NEAREST)
        claims = np.array([spread[region].sum() for region in inked])
        found[f"Rank correlation: {kind}"] = spearmanr(claims, falls).statistic
        if kind != "signed":
            found[f"Rank correlation with size alone: {kind}"] = spearmanr(
                claims, abs(falls)
            ).statistic
        found[f"Fall on erasing {TOP} regions: top of {kind}"] = fall(
            inked[i] for i in np.argsort(-claims)[:TOP]
        )
    return found


def faithfulness(bundle, people):
    """By figure, each person's mean over their drawings."""
    model, rng = load_model(bundle, "cpu"), np.random.default_rng(0)
    found = {}
    for person in people:
        files = files_of(person)
        images = np.stack([canonical(read_drawing(files[t])).image for t in model.manifest.tasks])
        drawings = [judge(model, images, task, rng) for task in range(len(images))]
        for name in drawings[0]:
            found.setdefault(name, []).append(np.mean([drawing[name] for drawing in drawings]))
    return found


if __name__ == "__main__":
    print("| Figure | Mean | 95% interval |\n|---|---|---|")
    figures = faithfulness(screening_bundle(sys.argv[2:]), people_in(Path(sys.argv[1])))
    for name, values in sorted(figures.items()):
        low, high = bootstrap((values,), np.mean, rng=0).confidence_interval
        print(f"| {name} | {np.mean(values):.2f} | {low:.2f} to {high:.2f} |")
