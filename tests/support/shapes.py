"""Exact drawings, whose measures are known."""

import numpy as np

from mcidesk.ink.canonical import draw_lines
from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.paper.trace import trace

PAGE_MM = (240.0, 150.0)


def pen_ink(*lines, speed_mm_s=50.0, lifts_ms=None, source="pen"):
    """Each line at a steady speed and 200 Hz, after a lift of 500 ms unless `lifts_ms` says."""
    strokes, now_ms = [], 0.0
    for index, line in enumerate(map(np.array, lines)):
        run = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
        even = np.linspace(0, run[-1], int(200 * run[-1] / speed_mm_s) + 2)
        t_ms = now_ms + (lifts_ms or {}).get(index, 500) + 1000 * even / speed_mm_s
        strokes.append(Stroke(np.column_stack([np.interp(even, run, v) for v in line.T]), t_ms))
        now_ms = t_ms[-1]
    return Ink(tuple(strokes), PAGE_MM, source, calibrated=True)


def paper_ink(*lines):
    """The same lines, printed and traced."""
    image = draw_lines([np.array(line) * 2.0 for line in lines], (480, 300), 3)
    return trace(image > 0.5, 0.5)


def values(measured):
    return {measure.key: measure.value for measure in measured.measures}
