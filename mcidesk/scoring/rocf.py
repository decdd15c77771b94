"""Scoring the complex figure: the total, its interval, and each element's points and place."""

from dataclasses import replace

import numpy as np

from mcidesk.ink.canonical import Canonical, Frame, canonical
from mcidesk.ink.strokes import Floats, Ink
from mcidesk.scoring.model import Array, Model
from mcidesk.scoring.results import RocfElement, RocfScore
from mcidesk.scoring.rocf_outlines import outlines
from mcidesk.scoring.rocf_sheet import Evidence, suggest
from mcidesk.tasks.rocf_notes import without_notes

_SURE = 0.9
"""A page is turned only on this much belief, before and after: a poor figure has no clear top."""


def score_rocf(model: Model, ink: Ink) -> RocfScore:
    """Any figure gets a score, however poor. Only a blank page is refused."""
    outputs, found_mm, turns = read_figure(model, ink)
    sheet = suggest(Evidence.of(outputs["elements"], found_mm, ink), outputs["total"].item())
    elements = tuple(
        RocfElement(
            number=number,
            suggestion=each.points,
            reason=each.reason,
            doubtful=each.doubtful,
            lines_mm=tuple(tuple(map(tuple, line.round(2).tolist())) for line in lines),
        )
        for (number, lines), each in zip(outlines(found_mm).items(), sheet, strict=True)
    )
    low, high = to_half_points(outputs["interval"])
    return RocfScore(
        total=sum(each.points for each in sheet),
        interval=(low, high),
        elements=elements,
        turned_deg=90 * turns,
        model=model.manifest.card,
        device=model.device_name,
    )


def read_figure(model: Model, ink: Ink) -> tuple[dict[str, Array], Floats, int]:
    """The graph's outputs, the landmarks on the page as it lies, and the turns that stood it up."""
    image, outputs, turns = _read_upright(model, ink)
    return outputs, turned(image.to_page(outputs["landmarks"]), -turns), turns


def figure_image(ink: Ink, frame: Frame) -> Canonical:
    """What the network sees, in training and in the clinic."""
    return canonical(without_notes(ink), frame)


def _read_upright(model: Model, ink: Ink) -> tuple[Canonical, dict[str, Array], int]:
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


def to_half_points(scores: Floats) -> Floats:
    return np.rint(2 * np.asarray(scores, float)) / 2
