"""Generated complex figures, drawn in a known order and with a known organisation."""

from dataclasses import replace

import numpy as np

from mcidesk.findings.figure_order import UNITS
from mcidesk.ink.strokes import Stroke
from trainer.rocf.generator import Drawer, draw_figure


def drawn_in_order(rng, drawer=None, broken=None):
    """The ink, the elements in the order finished, and the units that were drawn whole.

    Each of the `broken` is left half done, and finished after something else.
    """
    figure = draw_figure(rng, drawer or Drawer.sample(rng, "copy"))
    if broken is None:
        broken = [number for number in UNITS if rng.random() < 0.4]
    lines = {}
    for stroke, owner in zip(figure.ink.strokes, figure.owners, strict=True):
        lines.setdefault(owner, []).append(stroke.xy_mm[:: rng.choice((1, -1))])
    additions = lines.pop(0, [])
    halves = {n: np.array_split(lines[n][0], 2) for n in broken if n in lines}
    turns = [(n, own) for n, own in lines.items() if n not in halves]
    turns = [turns[index] for index in rng.permutation(len(turns))]
    for number, (first, second) in halves.items():
        start = rng.integers(max(len(turns), 1))
        turns.insert(
            rng.integers(start + 1, len(turns) + 2), (number, [second, *lines[number][1:]])
        )
        turns.insert(start, (0, [first]))
    strokes = tuple(Stroke(line) for _, own in [*turns, (0, additions)] for line in own)
    whole = tuple(number for number in UNITS if number in lines and number not in halves)
    return replace(figure.ink, strokes=strokes), [n for n, _ in turns if n], whole
