"""From the pen: the order in which a complex figure was drawn, and how it was organised."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from mcidesk.findings.values import FigureOrder, Stage
from mcidesk.ink.strokes import Floats, Ink, Point

UNITS = {2: 2, 3: 1, 4: 1, 5: 1, 13: 1}
"""Savage's points, by element, for drawing it as one unit."""
_MOST_STAGES = 6
_MOST_SAMPLES = 4000
_STEP = 0.008
"""This length and the next five are shares of the figure's diagonal."""
_NEAR = 0.035
_INTERRUPTION = 0.04
_RUN = 0.12
_PIECE = 0.03
_ACROSS = 0.12
"""Ink at right angles to a line counts as this much further from it."""
_FINISHED = 0.85
_WHOLE = 0.6
"""The share of a unit's outline that must have ink."""
_DETOUR = 0.6
"""How much else a unit's own strokes may draw before it is done, as a share of its ink."""

Outlines = Mapping[int, Sequence[Sequence[Point]]]

Indices = NDArray[np.intp]


def figure_order(ink: Ink, outlines: Outlines, *, copied: bool) -> FigureOrder | None:
    """`outlines` says where the elements that were drawn lie.

    A unit has nothing else drawn between its beginning and its end. Lifting the pen, or going
    over a line again, changes nothing.
    """
    size = float(np.hypot(*np.ptp(np.reshape(ink.box_mm, (2, 2)), axis=0)))
    length = sum(stroke.length_mm for stroke in ink.strokes)
    if not (outlines and length):
        return None
    step = max(_STEP * size, length / _MOST_SAMPLES)
    places, ways, strokes = _samples([stroke.xy_mm for stroke in ink.strokes], step)
    lines = [(n, np.array(line)) for n, own in outlines.items() for line in own if len(line) > 1]
    pieces, along, of_line = _samples([line for _, line in lines], _PIECE * size)
    numbers = np.array([number for number, _ in lines])[of_line]
    if not len(pieces):
        return None
    apart = np.abs(places[:, None] - pieces) / size
    nearest = (apart + _ACROSS * np.abs((ways[:, None] * along.conj()).imag)).argmin(axis=1)
    owners = np.where(apart[np.arange(len(places)), nearest] < _NEAR, numbers[nearest], 0)
    enough = np.minimum(np.bincount(strokes) / 2, _RUN * size / step)
    found, units = {}, []
    for number in outlines:
        # A stroke that only brushes past an element is not one of its own.
        in_its_strokes = (np.bincount(strokes, owners == number) >= enough)[strokes]
        own = in_its_strokes & (owners == number)
        if own.any():
            reached, firsts = np.unique(nearest[own], return_index=True)
            found[number] = np.sort(np.flatnonzero(own)[firsts])
            span = slice(_at(found[number], 0.1), _at(found[number], 0.9) + 1)
            if (
                number in UNITS
                and len(reached) >= _WHOLE * (numbers == number).sum()
                and (~in_its_strokes[span]).sum() * step < _INTERRUPTION * size
                and (owners[span] > 0).sum() < (1 + _DETOUR) * own[span].sum()
            ):
                units.append(number)
    if not found:
        return None
    return FigureOrder(
        stages=_stages(found, strokes, len(ink.strokes)),
        units=tuple(units) if copied else (),
        organisation=sum(UNITS[number] for number in units) if copied else None,
    )


def _samples(lines: Sequence[Floats], step: float) -> tuple[NDArray, NDArray, Indices]:
    """Evenly along the lines: places and directions as complex numbers, and each one's line."""
    paths = []
    for line in lines:
        path = line @ (1, 1j)
        gone = np.append(0, np.abs(np.diff(path)).cumsum())
        paths.append(
            np.interp(np.linspace(0, gone[-1], int(np.ceil(gone[-1] / step)) + 1), gone, path)
        )
    chords = np.concatenate([np.empty(0), *map(np.diff, paths)])
    starts = np.concatenate([np.empty(0), *(path[:-1] for path in paths)])
    owners = np.repeat(np.arange(len(paths)), [len(path) - 1 for path in paths])
    return starts + chords / 2, np.exp(1j * np.angle(chords)), owners


def _at(samples: Indices, share: float) -> int:
    return int(samples[round(share * (len(samples) - 1))])


def _stages(found: dict[int, Indices], strokes: Indices, count: int) -> tuple[Stage, ...]:
    """`found` has, by element, the samples that first reached each piece of it."""
    ended = {number: _at(each, _FINISHED) for number, each in found.items()}
    order = sorted(ended, key=ended.__getitem__)
    after = np.array([strokes[ended[number]] + 1 for number in order])
    moments = np.unique(after)
    ends = [part[-1] for part in np.array_split(moments, min(_MOST_STAGES, len(moments)))]
    stage = np.searchsorted(ends, after)
    return tuple(
        Stage(elements=np.array(order)[stage == index].tolist(), strokes=int(end))
        for index, end in enumerate([*ends[:-1], count])
    )
