"""Trying the GPUs in a process of their own, where a driver may crash or hang harmlessly."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import Field

from mcidesk import __version__, paths
from mcidesk.files import write_atomically
from mcidesk.frozen import Frozen
from mcidesk.scoring.bundle import GRAPH_FILE, Bundle
from mcidesk.scoring.devices import RUNTIME_VERSION, DeviceFailed, gpus
from mcidesk.scoring.model import Model

COMMAND = "try-gpus"
_FOLDER = "gpus"
_PATIENCE_S = 60


class Trial(Frozen):
    seconds: dict[str, float] = Field(default_factory=dict)
    """By the name of each GPU that passed the bundle's self-test, how long that takes on it."""
    problems: tuple[str, ...] = ()

    @property
    def fastest(self) -> str | None:
        return min(self.seconds, key=self.seconds.__getitem__, default=None)


def trial_of(bundle: Bundle, *, insist: bool = False) -> Trial:
    """The outcome is remembered, so that no start pays for it twice, unless one insists."""
    with suppress(OSError, ValueError):
        trial = Trial.model_validate_json(_memory(bundle).read_bytes())
        if trial.fastest or not insist:
            return trial
    trial = _apart(bundle)
    _remember(bundle, trial)
    return trial


def forget_trials() -> None:
    shutil.rmtree(paths.cache() / _FOLDER, ignore_errors=True)


@contextmanager
def relying_on(bundle: Bundle, trial: Trial) -> Iterator[None]:
    """If a driver has changed since and now takes the app down, the next start tries it apart."""
    with suppress(OSError):
        _memory(bundle).unlink()
    yield
    _remember(bundle, trial)


def answer(folder: Path) -> str:
    """What the other process prints."""
    return COMMAND + _try(Bundle.open(folder)).model_dump_json()


def _try(bundle: Bundle) -> Trial:
    seconds, problems = {}, []
    try:
        offered = gpus()
    except DeviceFailed as failure:
        return Trial(problems=(str(failure),))
    for gpu in offered:
        try:
            model = Model(bundle, gpu)
            seconds[gpu.name] = min(model.check(), model.check())  # the first run compiles
        except DeviceFailed as failure:
            problems.append(str(failure))
    return Trial(seconds=seconds, problems=tuple(problems))


def _apart(bundle: Bundle) -> Trial:
    program = [] if getattr(sys, "frozen", False) else ["-P", "-m", "mcidesk"]
    try:
        printed = subprocess.check_output(
            [sys.executable, *program, COMMAND, bundle.path],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_PATIENCE_S,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        # Drivers print to standard output too.
        return Trial.model_validate_json(printed.rpartition(COMMAND.encode())[2].split(b"\n")[0])
    except subprocess.TimeoutExpired:
        return Trial(problems=(f"the GPU's driver did not answer within {_PATIENCE_S} s",))
    except (subprocess.CalledProcessError, OSError, ValueError):
        return Trial(problems=("the GPU's driver crashed when it was tried",))


def _remember(bundle: Bundle, trial: Trial) -> None:
    with suppress(OSError):
        _memory(bundle).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_memory(bundle), trial.model_dump_json().encode(), overwrite=True)


def _memory(bundle: Bundle) -> Path:
    tried = f"{__version__} {RUNTIME_VERSION} {bundle.manifest.sha256[GRAPH_FILE]}"
    return paths.cache() / _FOLDER / f"{hashlib.sha256(tried.encode()).hexdigest()[:16]}.json"
