"""`mcidesk doctor`: whether this installation works, without opening any patient's record."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mcidesk import __version__, paths
from mcidesk.cli.display import require_display
from mcidesk.cli.progress import download_encoder
from mcidesk.errors import Refusal
from mcidesk.records.refusals import InUse
from mcidesk.scoring import encoder, library
from mcidesk.scoring.bundle import Bundle, read_manifest
from mcidesk.scoring.devices import Choice
from mcidesk.scoring.gpu_trial import forget_trials, trial_of
from mcidesk.scoring.loading import load_model
from mcidesk.workflow.door import Door


def examine(device: Choice, bundles: list[Path]) -> None:
    print(f"MCI Desk {__version__}")
    in_use = library.in_use(bundles)
    checks: list[tuple[str, Callable[[], str]]] = [
        ("encoder", partial(_encoder, in_use)),
        ("GPUs", partial(_gpus, in_use)),
        *(("model", partial(_model, path, device)) for path in in_use),
        ("store", _store),
        ("window", _window),
    ]
    failures = []
    for name, check in checks:
        try:
            print(f"ok      {name:<8}{check()}")
        except Refusal as refusal:
            print(f"FAILED  {name:<8}{refusal}")
            failures.append(refusal)
    if failures:
        raise failures[0]


def _encoder(in_use: list[Path]) -> str:
    if not any(read_manifest(path).encoder for path in in_use):
        return "not needed by the models in use"
    if not encoder.is_installed():
        download_encoder()
    encoder.read_weights()
    return f"{encoder.weights_file()} matches its hash"


def _gpus(in_use: list[Path]) -> str:
    """Never a failure, as the CPU is enough. They are tried afresh, for a driver may be new."""
    forget_trials()
    trial = trial_of(Bundle.open(next(p for p in in_use if read_manifest(p).kind == "screening")))
    return "; ".join([*trial.seconds, *(f"not used: {why}" for why in trial.problems)]) or "none"


def _model(path: Path, device: Choice) -> str:
    model = load_model(Bundle.open(path), device)
    card = model.manifest.card
    return f"{card.name} {card.version} passes its known-answer self-test on {model.device_name}"


def _store() -> str:
    Door.in_memory().close()  # the encryption library works
    home = paths.home()
    if not os.access(next(folder for folder in (home, *home.parents) if folder.exists()), os.W_OK):
        raise Refusal(f"{home}: cannot be written")
    if not home.exists():
        return f"none yet; the app will make one in {home}"
    try:
        door = Door.at(home)
    except InUse:
        return f"{home}, open in the app"
    exists = door.exists
    door.close()
    return (
        f"{home}, encrypted and locked" if exists else f"none yet; the app will make one in {home}"
    )


def _window() -> str:
    """Not a failure: a server that only scores files needs no window."""
    try:
        require_display()
    except Refusal as refusal:
        return f"not available: {refusal}"
    return "the system libraries are present"
