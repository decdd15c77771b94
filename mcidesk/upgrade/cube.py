"""The cube: a wire frame with free corners is fitted to the ink, and each edge is looked for."""

from dataclasses import dataclass

import numpy as np

from mcidesk.ink.canonical import CANONICAL
from mcidesk.ink.strokes import Floats
from mcidesk.language import later
from mcidesk.tasks.measures.figures import figure
from mcidesk.tasks.spec import Drawing, Measured
from mcidesk.upgrade import lines
from mcidesk.upgrade.lines import Mask, Picture

# Across, down and back, listed so that each edge joins an even corner to an odd one.
_CORNERS = np.array(
    [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 1, 1), (1, 1, 1), (1, 0, 1), (0, 0, 1)]
)
_EDGES = np.array(
    [
        [(0, 1), (3, 2), (4, 5), (7, 6)],
        [(0, 3), (1, 2), (6, 5), (7, 4)],
        [(0, 7), (1, 6), (2, 5), (3, 4)],
    ]
).reshape(-1, 2)
"""Four across, four down, and the four that recede."""
_DEPTHS = ((0.15, 0.17), (0.27, 0.27), (0.2, 0.4), (0.4, 0.42), (-0.25, 0.25))
"""Starting offsets of the back face, as shares of the drawing; the last is the mirror image."""
_STEPS_PX = (10, 7, 4)
_FINE_STEPS_PX = (5, 2)
"""A second round starts from the first one's shape, which lets go of the ideal cube."""
_STIFFNESS = 4.0
_ON_EDGE_PX = 11
_ALONG_EDGE = np.radians(20)
_PARTS = 8
_FOUND_SHARE = 0.6
_LEAST_SLANT = np.radians(10)
"""A receding edge that is any closer to the others' directions gives no depth."""
_SHORTEST_EXTRA_PX = 18
_ROUGHLY_PARALLEL_DEG = 10
_ALIKE_IN_LENGTH = 0.45


@dataclass(frozen=True, eq=False)
class _Reading:
    ends: Floats
    """(12, 2, 2)."""
    found: Mask
    unexplained: Mask
    """By point of ink."""

    @property
    def misfit(self) -> float:
        return float((~self.found).mean() + self.unexplained.mean())


def measure_cube(drawing: Drawing) -> Measured:
    picture = Picture.of(drawing.ink, keep_aspect=False)
    if picture is None:
        return Measured()
    fits = lines.fit_graph(picture, _starts(), _EDGES, _STEPS_PX, stiffness=_STIFFNESS)
    fits = lines.fit_graph(picture, fits, _EDGES, _FINE_STEPS_PX, stiffness=_STIFFNESS)
    readings = [_read(picture, corners[_EDGES]) for corners in fits]
    gaps = [picture.gaps(r.ends[:, 0], r.ends[:, 1]).mean() for r in readings]
    best = int(np.argmin([r.misfit + gap / 50 for r, gap in zip(readings, gaps, strict=True)]))
    reading, mirrored = readings[best], _DEPTHS[best][0] < 0
    pieces = (picture.points[piece] for piece in picture.pieces(reading.unexplained, 7))
    extras = [lines.extremes(p) for p in pieces if lines.extent(p) >= _SHORTEST_EXTRA_PX]

    ends_mm = picture.canonical.to_page(reading.ends)
    skew_deg, likeness = _regularity(ends_mm[:, 1] - ends_mm[:, 0], reading.found)
    found = int(reading.found.sum())
    depth = bool(reading.found[8:].sum() >= 2 and reading.found[:8].sum() >= 5)
    depth_text = "No" if not depth else "Yes, mirrored" if mirrored else "Yes"
    passed = (
        found == len(_EDGES)
        and not (extras or mirrored)
        and (skew_deg or 0) <= _ROUGHLY_PARALLEL_DEG
        and (likeness or 0) >= _ALIKE_IN_LENGTH
    )
    return Measured(
        measures=(
            figure("edges_found", "Edges found", found, "{:.0f} of 12"),
            figure("edges_missing", "Edges missing", len(_EDGES) - found),
            figure("edges_extra", "Extra lines", len(extras)),
            figure("parallel_error_deg", "Off parallel, on average", skew_deg, "{:.0f}°"),
            figure("length_likeness", "Parallel edges alike in length", likeness, "{:.0%}"),
            figure("depth", "Has depth", depth, depth_text),
        ),
        marks=(
            *(
                picture.mark(ends, "found") if drawn else picture.mark(ends, "fault", "missing")
                for ends, drawn in zip(reading.ends, reading.found, strict=True)
            ),
            *(picture.mark(ends, "fault", later("extra")) for ends in extras),
        ),
        suggested={"cube": float(passed)},
    )


def _starts() -> Floats:
    across, down, back = _CORNERS.T
    near, far = np.reshape(CANONICAL.box_px, (2, 2))
    shapes = [
        np.column_stack(
            [across * (1 - abs(dx)) + back * dx - min(dx, 0), down * (1 - dy) + (1 - back) * dy]
        )
        for dx, dy in _DEPTHS
    ]
    return near + np.array(shapes) * (far - near)


def _read(picture: Picture, ends: Floats) -> _Reading:
    """Give each point of ink to one edge at most, so that one line cannot count as two edges."""
    along, away = lines.project(picture.points, ends[:, 0], ends[:, 1])
    headings = lines.direction(ends[:, 1] - ends[:, 0])
    turned = lines.between(picture.directions, headings[:, None])
    costs = away / _ON_EDGE_PX + turned / _ALONG_EDGE
    costs[(away > _ON_EDGE_PX) | (turned > _ALONG_EDGE)] = np.inf
    point = np.flatnonzero(np.isfinite(costs.min(axis=0)))
    edge = costs.argmin(axis=0)[point]
    covered = np.zeros((len(ends), _PARTS), bool)
    covered[edge, (along[edge, point] * _PARTS).astype(int).clip(max=_PARTS - 1)] = True
    found = covered.mean(axis=1) >= _FOUND_SHARE
    for family in (headings[:4], headings[4:8]):
        found[8:] &= lines.between(headings[8:], _mean_direction(family)) >= _LEAST_SLANT
    return _Reading(ends, found, away[found].min(axis=0, initial=np.inf) > _ON_EDGE_PX)


def _regularity(spans_mm: Floats, found: Mask) -> tuple[float | None, float | None]:
    """The mean angle from each edge to its parallels, and the worst ratio of their lengths."""
    errors, ratios = [], []
    for spans, drawn in zip(spans_mm.reshape(3, 4, 2), found.reshape(3, 4), strict=True):
        if drawn.sum() >= 2:
            headings, lengths = lines.direction(spans[drawn]), lines.norm(spans[drawn])
            errors += list(lines.between(headings, _mean_direction(headings)))
            ratios.append(lengths.min() / lengths.max())
    return (float(np.degrees(np.mean(errors))), float(min(ratios))) if errors else (None, None)


def _mean_direction(headings: Floats) -> Floats:
    return np.angle(np.exp(2j * headings).sum()) / 2
