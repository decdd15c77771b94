"""One person's drawings as files for the trainer: no name, date, timing or metadata."""

import io

import numpy as np
from PIL import Image

from mcidesk.errors import Refusal
from mcidesk.findings.anonymous import drawings_only
from mcidesk.language import tr
from mcidesk.records.models import Visit
from mcidesk.tasks.artwork import shipped
from mcidesk.tasks.catalog import SCREEN, TASKS

LABEL_FILE = "label.csv"
LABEL_HEADINGS = ("patient_id", "MoCA_score")


def research_pictures(visit: Visit) -> dict[str, bytes]:
    """PNG files by name, just as a model sees the drawings. A Refusal says why there are none."""
    drawings = visit.drawings()
    if not drawings.keys() >= set(SCREEN):
        raise Refusal(tr("the clock, cube or short trail is missing"))
    for task in SCREEN:
        stimulus = drawings[task].stimulus
        if TASKS[task].has_targets and stimulus and stimulus.layout != shipped(task).layout:
            raise Refusal(tr("the short trail was drawn on the site's own layout"))
    inks = drawings_only(visit, SCREEN)
    if len(inks) < len(SCREEN):
        raise Refusal(tr("a drawing could not be told from any writing on its page"))
    return {
        f"{TASKS[task].file_names[0]}.png": _png(TASKS[task].image(ink).picture)
        for task, ink in inks.items()
    }


def _png(picture: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, "PNG")
    return buffer.getvalue()
