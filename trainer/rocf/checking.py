"""A finished bundle against another site's scores, by the app's own path. Nothing is fitted."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer

from mcidesk.errors import Refusal
from mcidesk.paths import resource
from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.model import Model
from mcidesk.scoring.rocf import score_rocf
from mcidesk.tasks.rocf import ELEMENTS
from trainer.data.dataset import Case, Dataset
from trainer.data.layouts import load_dataset
from trainer.evaluation.summary import interval, resampled_figures
from trainer.progress import console, tracked


def check_rocf(
    data: Annotated[Path, typer.Option(help="A folder or zip of scored complex figures.")],
    model: Annotated[Path | None, typer.Option(help="A bundle. Default: the shipped one.")] = None,
) -> None:
    """Measure a complex figure bundle on drawings that it was not trained on."""
    bundle = Bundle.open(model or resource("bundles", "rocf"))
    with TemporaryDirectory(prefix=".unpacked-", dir=Path.cwd()) as unpacked:
        dataset = load_dataset(data, Path(unpacked))
    for note in dataset.notes:
        console.print(note)
    rows = scored(bundle, dataset)
    print(totals_table(rows).to_string(index=False))
    if rows["true1"].notna().any():
        print(elements_table(rows).to_string(index=False))
        print(marks_text(rows))


def scored(bundle: Bundle, data: Dataset) -> pd.DataFrame:
    """A row for each drawing."""
    if bundle.manifest.kind != "rocf":
        raise Refusal(f"{bundle.path}: not a bundle that scores the complex figure")
    cases = [case for case in data.cases if np.isfinite(case.score)]
    if data.layout != "rocf" or not cases:
        raise Refusal("the data are not complex figures with Osterrieth totals")
    model = Model(bundle)
    return pd.DataFrame([_row(model, case) for case in tracked(cases, "Scoring", len(cases))])


def _row(model: Model, case: Case) -> dict[str, Any]:
    score = score_rocf(model, case.inks[0])
    low, high = score.interval
    return {
        "person": case.person,
        "repeat": 0,
        "phase": case.columns.get("phase", ""),
        "target": case.score,
        "prediction": score.total,
        "covered": float(low <= case.score <= high),
        "width": high - low,
        "turned": score.turned_deg != 0,
        **{f"e{element.number}": element.suggestion for element in score.elements},
        **{f"look{element.number}": element.doubtful for element in score.elements},
        **{f"true{n}": case.elements[n - 1] if case.elements else np.nan for n in ELEMENTS},
    }


def totals_table(rows: pd.DataFrame) -> pd.DataFrame:
    """With 95% intervals, by resampling people."""
    phases = [(phase, part) for phase, part in rows.groupby("phase") if phase]
    return pd.DataFrame(
        {
            "Phase": phase,
            "Drawings": len(part),
            "People": part["person"].nunique(),
            "MAE": _text((figures := resampled_figures("score", part))["mae"]),
            "Mean error": _text(figures["bias"]),
            "r": _text(figures["r"]),
            "Coverage": _text(_mean(part, part["covered"])),
            "Width": round(part["width"].mean(), 1),
            "Turned": part["turned"].sum(),
        }
        for phase, part in [("all", rows), *phases]
    )


def elements_table(rows: pd.DataFrame) -> pd.DataFrame:
    """The suggestions against always answering 2, where an examiner scored every element."""
    rows = rows.dropna(subset="true1")
    table = []
    for name, numbers in ({str(n): (n,) for n in ELEMENTS} | {"all": tuple(ELEMENTS)}).items():
        given, true = (rows[[f"{kind}{n}" for n in numbers]].to_numpy() for kind in ("e", "true"))
        errors, constant = np.abs(given - true).mean(axis=1), (2 - true).mean(axis=1)
        table.append(
            {
                "Element": name,
                "MAE": errors.mean(),
                "MAE of 2": constant.mean(),
                "Gain": _text(_mean(rows, constant - errors)),
                "Agreement": (given == true).mean(),
                "Agreement of 2": (true == 2).mean(),
            }
        )
    return pd.DataFrame(table).round(3)


def marks_text(rows: pd.DataFrame) -> str:
    """Whether the suggestions that are marked for a look are the ones that are wrong."""
    rows = rows.dropna(subset="true1")
    given, true, marked = (
        rows[[f"{kind}{n}" for n in ELEMENTS]].to_numpy() for kind in ("e", "true", "look")
    )
    wrong = pd.Series((given != true).ravel()).groupby(marked.ravel()).mean()
    return (
        f"Marked for a look: {marked.sum(axis=1).mean():.1f} a sheet, of which"
        f" {wrong.get(True, 0):.0%} are wrong, against {wrong.get(False, 0):.0%} of the rest."
        f" A sheet's sum less the examiner's: {(given - true).sum(axis=1).mean():+.2f}."
    )


def _mean(rows: pd.DataFrame, values: Any) -> np.ndarray:
    """Resampled: a mean is the bias of the values against zero."""
    return resampled_figures("score", rows.assign(prediction=values, target=0.0))["bias"]


def _text(resampled: np.ndarray) -> str:
    return "{:.2f} ({:.2f} to {:.2f})".format(resampled[0], *interval(resampled))
