"""Scoring the complex figure: the total, its interval, and each element's points and place."""

from dataclasses import replace

import numpy as np

from mcidesk.ink.canonical import Canonical, Frame, canonical
from mcidesk.ink.strokes import Floats, Ink
from mcidesk.scoring.model import Array, Model
from mcidesk.scoring.results import RocfElement, RocfScore
from mcidesk.scoring.rocf_outlines import outlines
from mcidesk.tasks.rocf_notes import without_notes

POINTS = (0.0, 0.5, 1.0, 2.0)
"""What an element can earn, in the order of the graph's `elements` output."""
_SURE = 0.9
"""A page is turned only on this much belief, before and after: a poor figure has no clear top."""


def score_rocf(model: Model, ink: Ink) -> RocfScore:
    """Any figure gets a score, however poor. Only a blank page is refused."""
    image, outputs, turns = read_upright(model, ink)
    found_mm = turned(image.to_page(outputs["landmarks"]), -turns)
    suggestions = suggested_points(outputs["elements"])
    elements = tuple(
        RocfElement(
            number=number,
            suggestion=points if number in model.manifest.useful_elements else None,
            lines_mm=tuple(tuple(map(tuple, line.round(2).tolist())) for line in lines),
        )
        for (number, lines), points in zip(outlines(found_mm).items(), suggestions, strict=True)
    )
    low, high = to_half_points(outputs["interval"])
    return RocfScore(
        total=to_half_points(outputs["total"])[0],
        interval=(low, high),
        elements=elements,
        turned_deg=90 * turns,
        model=model.manifest.card,
        device=model.device_name,
    )


def figure_image(ink: Ink, frame: Frame) -> Canonical:
    """What the network sees, in training and in the clinic."""
    return canonical(without_notes(ink), frame)


def read_upright(model: Model, ink: Ink) -> tuple[Canonical, dict[str, Array], int]:
    """The image, the graph's outputs, and the clockwise quarter turns that stood the page up."""
    ink = without_notes(ink)
    image = canonical(ink, model.manifest.frame)
    outputs = model.run(image.image[None])
    if outputs["turns"][0] > 1 - _SURE:
        return image, outputs, 0
    turns = int(outputs["turns"].argmax())
    strokes = tuple(replace(s, xy_mm=turned(s.xy_mm, turns)) for s in ink.strokes)
    upright = canonical(replace(ink, strokes=strokes), model.manifest.frame)
    again = model.run(upright.image[None])
    return (upright, again, turns) if again["turns"][0] >= _SURE else (image, outputs, 0)


def turned(xy: Floats, turns: int) -> Floats:
    """Points after clockwise quarter turns about the origin, with y downwards."""
    return xy @ np.linalg.matrix_power(np.array([[0, 1], [-1, 0]]), turns % 4)


def suggested_points(beliefs: Floats) -> Floats:
    """The median of each element's belief over `POINTS`, which errs by the fewest points."""
    return np.array(POINTS)[(beliefs.cumsum(axis=-1) >= 0.5).argmax(axis=-1)]


def to_half_points(scores: Floats) -> Floats:
    return np.rint(2 * np.asarray(scores, float)) / 2
