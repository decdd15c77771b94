"""The trainer's commands."""

import hashlib
import io
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

from mcidesk.errors import Refusal
from trainer import ablation
from trainer.compute import DeviceChoice, choose_compute
from trainer.data import fetch as public
from trainer.data.dataset import Dataset
from trainer.data.layouts import load_dataset
from trainer.evaluation.compare import compare as compare_runs
from trainer.evaluation.figures import TITLES
from trainer.evaluation.report import REPORT_FILE
from trainer.fitting import fit_bundle
from trainer.method import Protocol
from trainer.progress import console
from trainer.readers.command import reader
from trainer.recipe import DEFAULT_RECIPE, Recipe, load_recipe, recipe_names
from trainer.results import Run
from trainer.rocf.checking import check_rocf
from trainer.run import cross_validate
from trainer.synthetic.graded_clocks import generate_clocks

_UNPACKED = ".unpacked-"

app = typer.Typer(
    help="Train, evaluate and export the models of MCI Desk.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, patient data among them
)


Data = Annotated[Path | None, typer.Option(help="A folder or zip. Default: the fetched set.")]
Labels = Annotated[Path | None, typer.Option(help="The label file, if it is not with the data.")]
Name = Annotated[str, typer.Option(help="A recipe's name, or the path of a TOML file.")]
Out = Annotated[Path | None, typer.Option(help="Where to write. Default: a folder in runs/.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", help="Change an option: --set schedule.epochs=10")
]
Folds = Annotated[int | None, typer.Option(help="How many folds. Default: the recipe's.")]
Repeats = Annotated[int | None, typer.Option(help="Repeat with other folds, and average.")]
Seed = Annotated[int | None, typer.Option(help="For the folds and the training.")]
Followed = Annotated[
    Protocol | None, typer.Option(help="paper: choose as the paper did, for comparison only.")
]
Device = Annotated[DeviceChoice, typer.Option(help="Where to train.")]
Fp32 = Annotated[bool, typer.Option("--fp32", help="Use no mixed precision.")]
Jobs = Annotated[int, typer.Option(min=1, help="How many processes to work in.")]
Rehearse = Annotated[bool, typer.Option("--rehearse", help="Shrink the run to a quick trial.")]
Exact = Annotated[
    bool, typer.Option("--exact", help="Run the encoder at every step, without cached features.")
]


@app.command()
def cv(
    data: Data = None,
    recipe: Name = DEFAULT_RECIPE,
    out: Out = None,
    labels: Labels = None,
    settings: Settings = None,
    folds: Folds = None,
    repeats: Repeats = None,
    seed: Seed = None,
    protocol: Followed = None,
    exact: Exact = False,
    shuffle_labels: Annotated[
        bool, typer.Option("--shuffle-labels", help="A check for leaks: expect chance.")
    ] = False,
    device: Device = "auto",
    fp32: Fp32 = False,
    jobs: Jobs = 1,
    rehearse: Rehearse = False,
) -> None:
    """Cross-validate a recipe. Run it again after an interruption, and it resumes."""
    plan = _recipe(recipe, settings, rehearse, exact)
    plan = plan.with_evaluation(folds=folds, repeats=repeats, seed=seed, protocol=protocol)
    compute = choose_compute(device, mixed=not fp32)
    out = out or _default_out(plan, data, labels, shuffle_labels)
    with _dataset(plan, data, labels, out, jobs) as dataset:
        chosen = dataset.shuffled(plan.evaluation.seed) if shuffle_labels else dataset
        _show_run(cross_validate(plan, chosen, out, compute=compute, jobs=jobs))


@app.command()
def fit(
    data: Data = None,
    recipe: Name = DEFAULT_RECIPE,
    out: Out = None,
    labels: Labels = None,
    settings: Settings = None,
    folds: Folds = None,
    repeats: Repeats = None,
    seed: Seed = None,
    exact: Exact = False,
    source: Annotated[
        str | None, typer.Option(help="Whom the data come from, in words, for the model card.")
    ] = None,
    device: Device = "auto",
    fp32: Fp32 = False,
    jobs: Jobs = 1,
    rehearse: Rehearse = False,
) -> None:
    """Cross-validate, fit on everybody, and write a bundle that the app can install."""
    plan = _recipe(recipe, settings, rehearse, exact)
    plan = plan.with_evaluation(folds=folds, repeats=repeats, seed=seed)
    compute = choose_compute(device, mixed=not fp32)
    out = out or _default_out(plan, data, labels, False)
    with _dataset(plan, data, labels, out, jobs) as dataset:
        named = replace(dataset, source=source or dataset.source)
        bundle = fit_bundle(plan, named, out, compute=compute, jobs=jobs)
    _show_run(Run.open(out))
    print(f"Bundle: {bundle.path} (install it on the app's Models page)")


@app.command()
def ablate(
    data: Data = None,
    recipe: Name = "prompt-tuning",
    out: Out = None,
    labels: Labels = None,
    only: Annotated[
        list[str] | None, typer.Option(help="Run the variants whose title contains this.")
    ] = None,
    settings: Settings = None,
    folds: Folds = None,
    repeats: Repeats = None,
    seed: Seed = None,
    protocol: Followed = None,
    exact: Exact = False,
    device: Device = "auto",
    fp32: Fp32 = False,
    jobs: Jobs = 1,
    rehearse: Rehearse = False,
) -> None:
    """Cross-validate a recipe's variants, which make up its paper's tables."""
    plan = _recipe(recipe, settings, rehearse, exact)
    plan = plan.with_evaluation(folds=folds, repeats=repeats, seed=seed, protocol=protocol)
    compute = choose_compute(device, mixed=not fp32)
    out = out or _default_out(plan, data, labels, "variants")
    with _dataset(plan, data, labels, out, jobs) as dataset:
        table = ablation.ablate(plan, dataset, out, only=only or (), compute=compute, jobs=jobs)
    print(table.drop(columns="Folder").to_string(index=False))
    print(f"Table: {out / ablation.TABLE_FILE}")


@app.command()
def compare(first: Path, second: Path) -> None:
    """Compare two runs on the same people, with paired 95% intervals."""
    runs = Run.open(first), Run.open(second)
    rows = [
        (
            TITLES[name],
            *(f"{value:.3f}" for value in (found.first, found.second)),
            f"{found.first - found.second:+.3f}",
            "{:+.3f} to {:+.3f}".format(*found.interval),
            "yes" if found.clear else "no",
        )
        for name, found in compare_runs(*runs).items()
    ]
    _show_table(("Figure", "First", "Second", "Difference", "95% interval", "Clear"), rows)
    for run in runs:
        print(f"{run.folder}: {run.metrics['recipe']}. {run.metrics['protocol_note']}")


@app.command()
def recipes() -> None:
    """List the recipes, with their papers."""
    for recipe in map(load_recipe, recipe_names()):
        layouts = " or ".join(recipe.method_class().layouts)
        print(f"{recipe.name} (data: {layouts})\n  {recipe.summary}")
        print(f"  Paper: {recipe.paper or 'none; the method is this project’s own'}")


@app.command()
def fetch(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Any of triplets, clocks and handwriting. Default: all."),
    ] = None,
    mirror: Annotated[str | None, typer.Option(help="Another address with the same files.")] = None,
) -> None:
    """Download the public data sets."""
    if unknown := set(names or ()) - set(public.PUBLIC_SETS):
        raise Refusal(f"{min(unknown)}: no such set; there are {', '.join(public.PUBLIC_SETS)}")
    for name in names or public.PUBLIC_SETS:
        chosen = public.PUBLIC_SETS[name]
        public.show_terms(chosen)
        print(f"In {chosen.folder if chosen.folder.exists() else public.fetch(chosen, mirror)}")


app.command()(reader)
app.command()(check_rocf)
app.command()(generate_clocks)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # an old code page must not cost a run's results
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="python -m trainer")
    except Refusal as refusal:
        sys.exit(str(refusal))


def _recipe(name: str, settings: list[str] | None, rehearse: bool, exact: bool) -> Recipe:
    return load_recipe(name, [*(settings or ()), *["exact=true"] * exact], rehearse=rehearse)


def _default_out(recipe: Recipe, *inputs: object) -> Path:
    """The same command finds the same folder, and so resumes."""
    digest = hashlib.sha256(repr((recipe.to_toml(), inputs)).encode()).hexdigest()
    return Path("runs", f"{recipe.name}-{digest[:6]}")


@contextmanager
def _dataset(
    recipe: Recipe, path: Path | None, labels: Path | None, out: Path, jobs: int
) -> Iterator[Dataset]:
    path = path or _fetched(recipe)
    try:
        out.mkdir(parents=True, exist_ok=True)
        unpacked = TemporaryDirectory(prefix=_UNPACKED, dir=out)
    except OSError as error:
        raise Refusal(f"{out}: cannot be written ({error.strerror})") from error
    with unpacked:
        dataset = load_dataset(path, Path(unpacked.name), labels=labels, jobs=jobs)
        for note in dataset.notes:
            console.print(note)
        yield dataset
    for left_by_a_killed_run in out.glob(f"{_UNPACKED}*"):
        shutil.rmtree(left_by_a_killed_run)


def _fetched(recipe: Recipe) -> Path:
    chosen = public.PUBLIC_SETS.get(recipe.method_class().layouts[0])
    if chosen is None:
        raise Refusal(f"{recipe.name}: has no public data set; name yours with --data")
    return public.fetched(chosen.name)


def _show_run(run: Run) -> None:
    metrics = run.metrics
    print(f"{metrics['recipe']}: {metrics['target']} in {metrics['people']} people")
    rows = [
        (TITLES.get(name, name), f"{metrics[name]:.3f}", f"{low:.3f} to {high:.3f}")
        for name, (low, high) in metrics["intervals"].items()
    ]
    _show_table(("Figure", "Value", "95% interval"), rows)
    print(f"{metrics['protocol_note']}\nReport: {run.folder / REPORT_FILE}")


def _show_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(*headings, box=None)
    for row in rows:
        table.add_row(*row)
    Console(markup=False).print(table)
