"""Fitting a recipe on everybody, and writing the bundle that the app installs."""

from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mcidesk.errors import Refusal
from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.model import Model
from mcidesk.scoring.results import Figure, ModelCard
from mcidesk.scoring.writing import write_bundle
from trainer.compute import Compute
from trainer.data.dataset import Dataset
from trainer.evaluation.figures import TITLES
from trainer.method import Export, Fold, Method
from trainer.progress import progress_bar
from trainer.recipe import Recipe
from trainer.results import Run
from trainer.run import evaluate, fit_fold, prepared_method, resume_key, work_folder

BUNDLE_FOLDER = "bundle"
_CHECKED_CASES = 8
_CARD_FIGURES = {
    "binary": ("auc", "pr_auc", "brier"),
    "grade": ("accuracy", "macro_f1", "kappa"),
    "score": ("mae", "r"),
}


def fit_bundle(
    recipe: Recipe, data: Dataset, out: Path, *, compute: Compute | None = None, jobs: int = 1
) -> Bundle:
    """Cross-validate for the card and the cut-offs, then fit on everybody, into `out`/bundle."""
    if recipe.evaluation.protocol == "paper":
        raise Refusal("a bundle is never fitted under the paper's protocol, whose figures flatter")
    with work_folder(out) as work:
        method = prepared_method(recipe, data, out, work, compute)
        run = evaluate(recipe, method, out, jobs=jobs)
        with progress_bar("Fitting on everybody", 1) as reach:
            fold = Fold(
                np.arange(len(method.data)),
                recipe.evaluation.seed,
                method.setup.compute,
                checkpoints=work / resume_key(recipe, method) / "everybody",
                advance=reach,
            )
            fitted = fit_fold(method, fold)
            reach(1)
        export = _checked_export(method, fitted, run, model_card(recipe, method, run))
        return write_bundle(out / BUNDLE_FOLDER, export.manifest, export.onnx)


def model_card(recipe: Recipe, method: Method, run: Run) -> ModelCard:
    metrics = run.metrics
    population = f"{metrics['people']} people"
    if metrics["cases"] != metrics["people"]:
        unit = "sittings" if len(method.data.tasks) > 1 else "drawings"
        population = f"{metrics['cases']} {unit} by {population}"
    if "impaired" in metrics:
        population += f" ({metrics['impaired']} with {metrics['target']})"
    repeats = f", repeated {metrics['repeats']} times" if metrics["repeats"] > 1 else ""
    card = ModelCard(
        name=recipe.name,
        version=f"{date.today():%Y.%m.%d}-{metrics['experiment'][:6]}",
        recipe=recipe.name,
        population=f"{population}, from {method.data.source}.",
        people=metrics["people"],
        evaluation=(
            f"{metrics['folds']}-fold cross-validation on the same people{repeats}, with 95% "
            f"bootstrap intervals. {metrics['protocol_note']} {recipe.chosen}"
        ),
        figures=tuple(
            Figure(name=TITLES[name], value=metrics[name], interval=metrics["intervals"][name])
            for name in _CARD_FIGURES[metrics["kind"]]
            if name in metrics["intervals"]
        ),
        limits=(*method.limits, "Not tested on people from anywhere else."),
    )
    return rehearsed(card) if recipe.rehearsing else card


def rehearsed(card: ModelCard) -> ModelCard:
    warning = "A rehearsal, barely trained: not for use on patients."
    return card.model_copy(
        update={"name": f"{card.name} (rehearsal)", "limits": (warning, *card.limits)}
    )


def _checked_export(method: Method, fitted: Any, run: Run, card: ModelCard) -> Export:
    """The export, if the app's own runtime answers as the trainer does on the data's drawings."""
    checked = np.unique(np.linspace(0, len(method.data) - 1, _CHECKED_CASES).astype(np.intp))
    with torch.no_grad():
        expected = method.reference(fitted, checked)
    export = method.export(fitted, run.predictions, card)
    model = Model(Bundle(run.folder, export.manifest, export.onnx))
    answers = [method.app_answer(model, export.manifest, method.data.cases[i]) for i in checked]
    gap = np.abs(answers - expected).max()
    if not gap <= method.tolerance:
        raise Refusal(
            f"no bundle was written: the app's answer differs from the trainer's by {gap:.2g}, "
            f"where {method.tolerance:g} is allowed"
        )
    return export
