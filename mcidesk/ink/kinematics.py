"""How the pen moved. Whatever the device or its timing cannot support is None."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from mcidesk.ink.strokes import Floats, Ink, Stroke

_GRID_MS = 5.0
_SMOOTHING_MS = 25.0
"""A Gaussian that halves the power at 5 Hz: most tremor passes, and a digitiser's steps do not."""
_LONGEST_INTERVAL_MS = 25.0
_LONGEST_BURST_MS = 40.0
_SHORTEST_MOVEMENT_MS = 120.0
_LONGEST_MOVEMENT_MS = 600_000.0
_DAY_MS = 86_400_000
_LEAST_SHARE = 0.7
"""Of intervals that must be sound, and of the line that must be soundly timed."""
_CLOCKS_AGREE_MS = 100.0
_PEAK_SHARE = 0.15
_LEAST_PEAK_MM_S = 8.0
_LEAST_PRESSURE_LEVELS = 4


@dataclass(frozen=True)
class Timing:
    first_stroke_ms: float
    """0 if it is unknown when the page was shown, as it is for another program's ink."""
    on_page_ms: float
    off_page_ms: float
    """Between the first stroke and the last."""

    @property
    def total_ms(self) -> float:
        return self.first_stroke_ms + self.on_page_ms + self.off_page_ms


@dataclass(frozen=True)
class Movement:
    speed_mm_s: float
    peaks_per_100_mm: float
    """How often the pen sped up and slowed again; fewer is smoother."""


def without_pauses(ink: Ink, pauses_ms: Sequence[tuple[float, float]]) -> Ink:
    """The ink on a clock that stood still while the examiner had paused the test."""

    def shifted(stroke: Stroke) -> Stroke:
        if stroke.t_ms is None:
            return stroke
        lost_ms = sum(np.clip(stroke.t_ms, start, end) - start for start, end in pauses_ms)
        return replace(stroke, t_ms=stroke.t_ms - lost_ms)

    return replace(ink, strokes=tuple(map(shifted, ink.strokes))) if pauses_ms else ink


def spans_ms(ink: Ink) -> Floats | None:
    """(strokes, 2): when each began and ended, if the clock ran, and ran forwards."""
    spans = np.array([(s.t_ms[0], s.t_ms[-1]) for s in ink.strokes if s.t_ms is not None], float)
    if ink.source == "paper" or not ink.strokes or len(spans) < len(ink.strokes):
        return None
    steps = np.diff(spans.ravel(), prepend=0)
    return spans if (steps >= 0).all() and 0 < steps[1:].sum() < np.inf else None


def timing(ink: Ink) -> Timing | None:
    spans = spans_ms(ink)
    if spans is None:
        return None
    starts, ends = spans.T
    return Timing(
        starts[0] if starts[0] < _DAY_MS else 0.0,
        (ends - starts).sum(),
        (starts[1:] - ends[:-1]).sum(),
    )


def movement(ink: Ink, *, spread_ties: bool = True) -> Movement | None:
    """Needs a pen that is sampled at 40 Hz or more: a mouse's path is bent by acceleration."""
    if ink.source != "pen":
        return None
    timed = [(s, t) for s in ink.strokes if (t := _sample_times_ms(s, spread_ties)) is not None]
    sound_mm = sum(stroke.length_mm for stroke, _ in timed)
    if sound_mm <= _LEAST_SHARE * sum(stroke.length_mm for stroke in ink.strokes):
        return None
    speeds = [_speeds_mm_s(stroke.xy_mm, times) for stroke, times in timed]
    mean_mm_s = float(np.concatenate(speeds).mean())
    least_peak = max(_PEAK_SHARE * mean_mm_s, _LEAST_PEAK_MM_S)
    return Movement(mean_mm_s, 100 * sum(_peaks(s, least_peak) for s in speeds) / sound_mm)


def sample_speeds_mm_s(stroke: Stroke) -> Floats | None:
    """The smoothed speed at each sample."""
    times = _sample_times_ms(stroke)
    if times is None:
        return None
    speeds = _speeds_mm_s(stroke.xy_mm, times)
    return np.interp(times, times[0] + _GRID_MS * (np.arange(len(speeds)) + 0.5), speeds)


def mean_pressure(ink: Ink) -> float | None:
    """A pen that only reports touching or not has no pressure."""
    parts = [stroke.pressure for stroke in ink.strokes if stroke.pressure is not None]
    if ink.source != "pen" or not parts:
        return None
    values = np.concatenate(parts)
    values = values[values > 0]
    return float(values.mean()) if len(np.unique(values)) >= _LEAST_PRESSURE_LEVELS else None


def _sample_times_ms(stroke: Stroke, spread_ties: bool = True) -> Floats | None:
    """The device's own stamps if they are fine and agree with ours, which arrive in bursts."""
    if stroke.t_ms is None:
        return None
    duration_ms = stroke.t_ms[-1] - stroke.t_ms[0]
    if not _SHORTEST_MOVEMENT_MS <= duration_ms <= _LONGEST_MOVEMENT_MS:
        return None
    clocks = [
        times
        for times in (stroke.event_ms, stroke.t_ms)
        if times is not None
        and abs(times[-1] - times[0] - duration_ms) < _CLOCKS_AGREE_MS
        and (np.diff(times) >= 0).all()
    ]
    for times in chain(clocks, map(_spread, clocks) if spread_ties else ()):
        intervals = np.diff(times)
        if ((intervals >= 1) & (intervals <= _LONGEST_INTERVAL_MS)).mean() >= _LEAST_SHARE:
            return times
    return None


def _spread(times_ms: Floats) -> Floats:
    """Windows hands over several samples at once, all with the time of the last of them."""
    lasts = np.flatnonzero(np.diff(times_ms, append=np.inf) >= 1)
    bursts_ms = np.diff(times_ms[lasts])
    if not len(bursts_ms) or np.quantile(bursts_ms, _LEAST_SHARE) > _LONGEST_BURST_MS:
        return times_ms
    samples = np.arange(len(times_ms))
    usual_ms = bursts_ms.sum() / (lasts[-1] - lasts[0])
    # The first burst has none before it to be spread back to.
    earlier_ms = usual_ms * (lasts[0] - samples).clip(0)
    return np.interp(samples, lasts, times_ms[lasts]) - earlier_ms


def _speeds_mm_s(xy_mm: Floats, times_ms: Floats) -> Floats:
    """Resample evenly and smooth before differentiating."""
    grid = np.arange(times_ms[0], times_ms[-1], _GRID_MS)
    reach = int(3 * _SMOOTHING_MS / _GRID_MS)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) * _GRID_MS / _SMOOTHING_MS) ** 2)
    steps = (np.pad(np.diff(np.interp(grid, times_ms, axis)), reach, "reflect") for axis in xy_mm.T)
    x, y = (np.convolve(step, kernel / kernel.sum(), "valid") for step in steps)
    return np.hypot(x, y) * 1000 / _GRID_MS


def _peaks(speeds: Floats, least: float) -> int:
    """Rises and falls of at least `least`, counting the pen as still before and after."""
    padded = np.pad(speeds, 1)
    turning = np.flatnonzero(np.diff(np.diff(padded) > 0)) + 1
    count, rising, extreme = 0, False, 0.0
    for speed in (*padded[turning].tolist(), 0.0):
        if abs(speed - extreme) >= least and (speed < extreme) == rising:
            count, rising, extreme = count + rising, not rising, speed
        else:
            extreme = max(extreme, speed) if rising else min(extreme, speed)
    return count
