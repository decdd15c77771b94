"""`python -m trainer reader NAME`: from nothing to a reader's bundle."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import torch
import typer

from mcidesk.scoring.writing import write_bundle
from trainer.compute import DeviceChoice, choose_compute
from trainer.data import fetch as public
from trainer.fitting import rehearsed
from trainer.method import Fold
from trainer.progress import progress_bar
from trainer.readers.job import Job

_SEED = 42


def reader(
    name: Annotated[Literal["finder", "clock"], typer.Argument(help="Which one.")],
    data: Annotated[
        Path | None, typer.Option(help="The handwriting. Default: the fetched set.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Where to write. Default: runs/NAME.")] = None,
    device: Annotated[DeviceChoice, typer.Option(help="Where to train.")] = "auto",
    rehearse: Annotated[
        bool, typer.Option("--rehearse", help="Shrink the run to a quick trial.")
    ] = False,
) -> None:
    """Train a reader on generated pages. Run it again after an interruption, and it resumes."""
    out = out or Path("runs", name + "-rehearsal" * rehearse)
    handwriting = data or public.fetched("handwriting")
    torch.manual_seed(_SEED)
    with progress_bar(f"Training the {name} network", 1) as reach:
        fold = Fold(
            train=np.arange(0),
            seed=_SEED,
            compute=choose_compute(device),
            checkpoints=None if rehearse else out / "checkpoints",
            advance=reach,
        )
        made = import_module(f"trainer.readers.{name}.making").make(
            Job(handwriting, fold, rehearse)
        )
    card = rehearsed(made.manifest.card) if rehearse else made.manifest.card
    bundle = write_bundle(
        out / "bundle", made.manifest.model_copy(update={"card": card}), made.onnx
    )
    print(f"Bundle: {bundle.path} (install it on the app's Models page)")
