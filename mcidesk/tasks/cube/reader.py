"""Reading a cube: its faults, its measures and the point that it earns."""

import numpy as np

from mcidesk.ink.strokes import Floats, Ink
from mcidesk.language import later
from mcidesk.tasks.beads import Mask, Places, mark, unit
from mcidesk.tasks.cube.edges import Edges, between_deg
from mcidesk.tasks.measures.figures import figure
from mcidesk.tasks.reading import Fault, Part, Reading
from mcidesk.tasks.spec import Measure
from mcidesk.tasks.wireframe import Lines

_WAYS = ["across"] * 4 + ["down"] * 4 + ["receding"] * 4
_ASKEW_DEG = 28
_LEAST_LIKENESS = 0.36
_FEWEST_TO_FACE = 11
_FEWEST_TO_RUIN = 3
_MOST_MISFIT = 0.62
"""The shares of the ink astray and of the edges missing. Alone, it may be mere tremor."""
_SURELY_DRAWN = 0.7
_RULED_DEG, _RULED_LIKENESS = 1.5, 0.97
_DOUBT = 0.1
"""A line within this share of a limit is named as no fault, and withholds the point."""


def read_cube(ink: Ink) -> Reading:
    """From the drawing's own strokes, by pen or from paper."""
    if not ink.strokes:
        return Reading()
    lines, centre_mm, size_mm = Lines.of(ink)
    edges = Edges.on(lines)

    def on_page(at: Places) -> Places:
        return edges.stance.restored(at) * size_mm + centre_mm

    ends_mm, found = on_page(edges.ends), edges.found
    off_deg, likeness = _regularity(on_page(edges.spans) - on_page(np.zeros(1, complex)), found)
    askew = np.maximum(off_deg / _ASKEW_DEG, _LEAST_LIKENESS / likeness)
    added_mm = [on_page(line) for line, excess in edges.others if excess > 1 + _DOUBT]
    mirrored = bool(found.sum() >= _FEWEST_TO_FACE) and 45 < abs(edges.stance.turned_deg) < 135
    errors, misfit = np.count_nonzero(~found) + len(added_mm), edges.astray + (~found).mean()
    is_cube = edges.has_depth and (errors < _FEWEST_TO_RUIN or misfit < _MOST_MISFIT)
    faults = [Fault(code="cube_unlike" if edges.has_depth else "cube_flat")]
    if is_cube:
        lacking = "short" if edges.begun.all() else "missing"
        faults = [
            *_fault(f"cube_edges_{lacking}", ends_mm[~found], later("missing")),
            *_fault("cube_lines_added", added_mm, later("added")),
            *_fault("cube_askew", ends_mm[askew > 1 + _DOUBT], later("askew")),
            *[Fault(code="cube_mirrored")] * mirrored,
        ]
    unsure = max([*askew, *(excess for _, excess in edges.others)]) > 1 - _DOUBT
    unsure |= edges.inked.min() < _SURELY_DRAWN
    drawn = [(mark(ends_mm[i], "found"), _WAYS[i]) for i in np.flatnonzero(found & is_cube)]
    return Reading(
        turned_deg=edges.turned_deg,
        parts=tuple(Part(kind="edge", value=way, points_mm=line.points_mm) for line, way in drawn),
        faults=tuple(faults),
        suggested={} if unsure and not faults else {"cube": float(not faults)},
        measures=_measures(edges, len(added_mm), off_deg[found], likeness[found], mirrored),
        marks=tuple(line for line, _ in drawn),
    )


def is_ruled(ink: Ink) -> bool:
    """Whether this is a truer cube than any hand draws."""
    reading = read_cube(ink)
    values = {measure.key: measure.value or 0 for measure in reading.measures}
    is_true = values["parallel_error_deg"] < _RULED_DEG
    return is_true and values["length_likeness"] > _RULED_LIKENESS and not values["edges_missing"]


def _fault(code: str, lines_mm: Places | list[Places], label: str) -> list[Fault]:
    marks = tuple(
        mark(ends, "missing" if label == "missing" else "fault", label) for ends in lines_mm
    )
    return [Fault(code=code, values={"count": str(len(marks))}, marks=marks)] if marks else []


def _regularity(spans_mm: Places, found: Mask) -> tuple[Floats, Floats]:
    """Each drawn edge's angle to its parallels, and its length as a share of their longest."""
    spans, drawn = spans_mm.reshape(3, 4), found.reshape(3, 4)
    off_deg = between_deg(spans, (unit(spans) * drawn).sum(axis=1, keepdims=True))
    likeness = abs(spans) / abs(spans).max(axis=1, where=drawn, initial=1e-9, keepdims=True)
    return (off_deg * drawn).ravel(), np.where(drawn, likeness, 1).ravel()


def _measures(
    edges: Edges, added: int, off_deg: Floats, likeness: Floats, mirrored: bool
) -> tuple[Measure, ...]:
    found, deep = int(edges.found.sum()), edges.has_depth
    mean_deg, least = (off_deg.mean(), likeness.min()) if deep else (None, None)
    return (
        figure("edges_found", later("Edges found"), found, later("{:.0f} of 12")),
        figure("edges_missing", later("Edges missing"), len(_WAYS) - found),
        figure("edges_extra", later("Extra lines"), added),
        figure("parallel_error_deg", later("Off parallel, on average"), mean_deg, "{:.0f}°"),
        figure("length_likeness", later("Parallel edges alike in length"), least, "{:.0%}"),
        figure(
            "ink_off_edges", later("Ink that strays from straight edges"), edges.astray, "{:.0%}"
        ),
        figure(
            "depth",
            later("Has depth"),
            deep,
            later("Yes, mirrored") if mirrored else later("Yes") if deep else later("No"),
        ),
    )
