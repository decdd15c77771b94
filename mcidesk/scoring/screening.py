"""From a person's clock, cube and trail, as they were read, to a screening result."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from mcidesk.errors import Refusal
from mcidesk.language import later, tr
from mcidesk.scoring.evidence import Shown, reading_row
from mcidesk.scoring.manifest import Bands, Manifest
from mcidesk.scoring.model import Array, Model
from mcidesk.scoring.overlays import overlays_of
from mcidesk.scoring.readers import ReadPage
from mcidesk.scoring.results import Band, Screening
from mcidesk.tasks.reading import Reading


def screen(model: Model, pages: Mapping[str, ReadPage]) -> tuple[Screening | None, dict[str, str]]:
    """The result from those pages that the model can use, and why it declined the others."""
    manifest = model.manifest
    reasons = {task: _unusable(model, task, page) for task, page in pages.items()}
    declined = {task: reason for task, reason in reasons.items() if reason}
    used = {task: pages[task] for task in manifest.tasks if task in pages and task not in declined}
    if not used:
        return None, declined
    bands = next((b for b in manifest.bands if set(b.tasks) == set(used)), None)
    if bands is None:
        absent = " and ".join(task for task in manifest.tasks if task not in used)
        return None, declined | dict.fromkeys(used, f"this model also needs the {absent}")
    shown = {task: shown_to(model, page) for task, page in used.items() if not page.failed}
    paper = np.zeros(manifest.frame.size_px[::-1], np.float32)
    images = [shown[task].image.image if task in shown else paper for task in manifest.tasks]
    rows = [
        reading_row(used[task].reading if task in used else Reading(), manifest.measures.get(task))
        for task in manifest.tasks
    ]
    outputs = model.run(np.stack(images), [task in used for task in manifest.tasks], np.stack(rows))
    return _result(model, outputs, used, shown, bands), declined


@lru_cache(maxsize=8)
def shown_to(model: Model, page: ReadPage) -> Shown:
    """A model that takes no readings was fitted on drawings as they lay."""
    ink, frame = page.drawing.ink, model.manifest.frame
    return Shown.of(ink, page.reading, frame, upright=model.takes_readings)


def band_of(probability: float, bands: Bands) -> Band:
    if probability >= bands.elevated_from:
        return "elevated"
    return "low" if probability < bands.low_under else "indeterminate"


def _unusable(model: Model, task: str, page: ReadPage) -> str:
    layout, stimulus = model.manifest.layouts.get(task), page.drawing.stimulus
    if page.failed:
        return (
            ""
            if model.takes_readings
            else later("nothing was drawn, which this model cannot weigh")
        )
    if layout and stimulus and stimulus.layout != layout:
        return later("it was drawn on a layout that the model was not trained on")
    return ""


def _result(
    model: Model,
    outputs: dict[str, Array],
    used: Mapping[str, ReadPage],
    shown: Mapping[str, Shown],
    bands: Bands,
) -> Screening:
    manifest: Manifest = model.manifest
    probability = outputs["probability"].item()
    if not 0 <= probability <= 1 or manifest.prevalence is None:
        raise Refusal(
            tr("{path}: the bundle is damaged (it gives no probability)", path=model.bundle.path)
        )
    place = manifest.tasks.index

    def by_task(name: str) -> dict[str, float]:
        return {task: float(outputs[name][place(task)]) for task in used}

    return Screening(
        probability=probability,
        interval=outputs["interval"].tolist() if "interval" in outputs else None,
        band=band_of(probability, bands),
        thresholds=(bands.low_under, bands.elevated_from),
        prevalence=manifest.prevalence,
        weights=by_task("weights"),
        contributions=by_task("contributions") if "contributions" in outputs else None,
        overlays={
            task: overlays_of(model, outputs, place(task), shown[task], used[task].reading)
            for task in shown
        },
        missing=tuple(task for task in manifest.tasks if task not in used),
        failed=tuple(task for task in used if task not in shown),
        model=manifest.card,
        device=model.device_name,
    )
