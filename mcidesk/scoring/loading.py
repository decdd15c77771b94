"""The choice of a processor for a bundle."""

from contextlib import suppress

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.devices import Choice, DeviceFailed, gpus
from mcidesk.scoring.model import Model

_QUICK_S = 0.1
"""A model that the CPU runs this quickly has nothing to gain by a GPU, which is slow to start."""


def load_model(bundle: Bundle, choice: Choice = "auto") -> Model:
    """The bundle on the fastest allowed processor that passes its known-answer check."""
    if choice == "gpu":
        try:
            return _on_gpu(bundle)
        except DeviceFailed as failure:
            raise Refusal(tr("no GPU can run the model: {failure}", failure=failure)) from failure
    model, seconds = _on_cpu(bundle)
    if choice == "auto" and seconds > _QUICK_S:
        with suppress(DeviceFailed):
            return _on_gpu(bundle, to_beat_s=seconds)
    return model


def _on_cpu(bundle: Bundle) -> tuple[Model, float]:
    if bundle.manifest.encoder and bundle.manifest.encoder.int8:
        with suppress(DeviceFailed):
            model = Model(bundle, int8=True)
            return model, model.check()
    try:
        model = Model(bundle)
        return model, model.check()
    except DeviceFailed as failure:
        raise Refusal(
            tr("{path}: the bundle is damaged ({failure})", path=bundle.path, failure=failure)
        ) from failure


def _on_gpu(bundle: Bundle, to_beat_s: float | None = None) -> Model:
    from mcidesk.scoring.gpu_trial import relying_on, trial_of

    trial = trial_of(bundle, insist=to_beat_s is None)
    if not trial.fastest:
        none = tr("none was found (see docs/speed.md for the GPU packages)")
        raise DeviceFailed("; ".join(trial.problems) or none)
    if to_beat_s is not None and trial.seconds[trial.fastest] >= to_beat_s:
        raise DeviceFailed("the CPU is faster")
    with relying_on(bundle, trial):
        gpu = next((gpu for gpu in gpus() if gpu.name == trial.fastest), None)
        if gpu is None:
            raise DeviceFailed(f"{trial.fastest} is no longer there")
        model = Model(bundle, gpu)
        model.check()
    return model
