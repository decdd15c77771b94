"""Judging a clock's numerals: which there are, their order, and their places."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from mcidesk.ink.strokes import Floats
from mcidesk.language import later
from mcidesk.tasks.beads import mark
from mcidesk.tasks.clock.counting import HOURS, Written
from mcidesk.tasks.clock.dial import Dial, apart_deg, bearing, widest_gap
from mcidesk.tasks.clock.verdict import Verdict
from mcidesk.tasks.measures.figures import figure
from mcidesk.tasks.spec import Mark

_QUARTERS = {3, 6, 9, 12}
_TICKS_FOR_HOURS = 7
_FEW = 9
"""With no more different numerals than this, many are missing."""
_MOST_OUT_OF_ORDER = 3
_IN_ARRAY = (0.9, 0.95)
"""How alike the numerals' offsets are, from 0 to 1. Between these a tilt is partly believed."""
_UNEVEN_DEG, _MISPLACED_DEG = 32, 55
"""The furthest that a numeral lies from its place."""
_UNEVEN_GAP_DEG, _EMPTY_GAP_DEG = 72, 125
_INNERMOST, _OUTERMOST = 0.42, 1.04
_USUAL_REACH = 0.78


def tilt_deg(written: Sequence[Written], dial: Dial) -> float:
    """How far clockwise the numerals stand as a whole. Those that are in disarray do not say."""
    hours = [w for w in written if w.value in HOURS]
    if len({w.value for w in hours}) < len(_QUARTERS):
        return 0.0
    mean = np.exp(1j * np.radians(_offsets_deg(hours, dial))).mean()
    return float(np.angle(mean, deg=True) * np.interp(abs(mean), _IN_ARRAY, (0, 1)))


def judge_numerals(written: Sequence[Written], dial: Dial, ticks: int) -> Verdict:
    """`written` is in clockwise order."""
    verdict = Verdict()
    for value, numeral in written:
        verdict.found("numeral", numeral.outline, str(value), "guide")
    hours = {w.value for w in written} & set(HOURS)
    offset_deg = gap_deg = None
    if len(written) > 1:
        gap_deg = widest_gap(bearing(dial([w.numeral.at for w in written])))[1]
        offset_deg = np.abs(_offsets_deg(written, dial)).mean()
    verdict.measures += [
        figure("numerals", later("Numerals"), len(written)),
        figure(
            "numeral_offset_deg",
            later("Numerals off their places, on average"),
            offset_deg,
            "{:.0f}°",
        ),
        figure("numeral_space_deg", later("Widest space (ideal 30°)"), gap_deg, "{:.0f}°"),
    ]
    quarters = len(written) == len(hours) and hours <= _QUARTERS
    if quarters and (not hours or np.abs(_offsets_deg(written, dial)).max() < _UNEVEN_DEG):
        if ticks >= _TICKS_FOR_HOURS:
            verdict.fault("ticks_for_numerals")
            return verdict
        if hours == _QUARTERS:
            verdict.fault("quarters_only")
            return verdict
    if not written:
        verdict.fault("no_numerals")
        return verdict
    _values(verdict, written, dial)
    _order(verdict, written)
    _places(verdict, written, dial)
    return verdict


def _offsets_deg(written: Sequence[Written], dial: Dial) -> Floats:
    return apart_deg(
        bearing(dial([w.numeral.at for w in written])), [30 * w.value for w in written]
    )


def _ringed(written: Iterable[Written]) -> list[Mark]:
    return [mark(w.numeral.outline, "fault") for w in written]


def _listed(values: Iterable[int]) -> str:
    return ", ".join(map(str, sorted(set(values))))


def _values(verdict: Verdict, written: Sequence[Written], dial: Dial) -> None:
    counts = Counter(w.value for w in written)
    missing = [hour for hour in HOURS if hour not in counts]
    beyond = [w for w in written if w.value > 12]
    # One high value among twelve numerals is a slip of the pen or of the reader, not a run.
    if len(beyond) > 1 or (beyond and len(written) > 12):
        last = max(w.value for w in beyond)
        verdict.fault("past_twelve", _ringed(beyond), last=last if last < 30 else "30+")
    if twice := [w for w in written if counts[w.value] > 1 and w.value in HOURS]:
        verdict.fault("repeated", _ringed(twice), values=_listed(w.value for w in twice))
    gaps = [_gap_for(hour, written, dial) for hour in missing]
    if 12 - len(missing) <= _FEW:
        verdict.fault("few_numerals", gaps, count=12 - len(missing))
    elif missing:
        verdict.fault("numerals_missing", gaps, values=_listed(missing))


def _gap_for(hour: int, written: Sequence[Written], dial: Dial) -> Mark:
    """A ring where the numeral belongs: between its neighbours, if they were written."""
    beside = [w.numeral.at for w in written if (w.value - hour) % 12 in (1, 11)]
    at_deg = bearing(dial(beside).sum()) if len(beside) == 2 else 30 * hour
    ring = 0.1 * dial.radius_mm * np.exp(2j * np.pi * np.linspace(0, 1, 17))
    return mark(dial.on_page(at_deg, _USUAL_REACH) + ring, "missing", str(hour))


def _order(verdict: Verdict, written: Sequence[Written]) -> None:
    hours = [w for w in written if w.value in HOURS]
    if len(hours) < 3:
        return
    clockwise, backwards = _in_order(hours), _in_order(hours[::-1])
    strays = [w for w in hours if w not in clockwise]
    if len(backwards) > max(len(clockwise), 0.7 * len(hours), 3):
        verdict.fault("anticlockwise", [mark(np.array([w.numeral.at for w in backwards]), "fault")])
    elif len(strays) > _MOST_OUT_OF_ORDER:
        verdict.fault("jumbled", _ringed(strays))
    elif strays and not verdict.has("repeated", "past_twelve"):
        verdict.fault("out_of_order", _ringed(strays), values=_listed(w.value for w in strays))


def _in_order(ring: Sequence[Written]) -> list[Written]:
    """The most that rise once round the ring, from wherever is best."""
    best: list[Written] = []
    for start in range(len(ring)):
        runs: list[list[Written]] = []
        for one in (*ring[start:], *ring[:start]):
            length = bisect_left(runs, one.value + 1, key=lambda run: run[-1].value)
            runs[length : length + 1] = [[*(runs[length - 1] if length else ()), one]]
        best = max(best, runs[-1], key=len)
        if len(best) == len(ring):
            break
    return best


def _places(verdict: Verdict, written: Sequence[Written], dial: Dial) -> None:
    at = dial([w.numeral.at for w in written])
    inner, outer = np.abs(at) < _INNERMOST, np.abs(at) > _OUTERMOST
    start_deg, gap_deg = widest_gap(bearing(at))
    gap = mark(dial.arc(start_deg + 10, gap_deg - 20, _USUAL_REACH), "missing")
    offsets_deg = np.abs(_offsets_deg(written, dial))
    pairs = list(zip(written, offsets_deg, inner, outer, strict=True))
    if inner.sum() > max(2, len(written) / 4) and not verdict.has("past_twelve"):
        verdict.fault("off_the_rim", _ringed(w for w, _, inside, _ in pairs if inside))
    elif gap_deg >= _EMPTY_GAP_DEG and len(written) > 5:
        verdict.fault("half_empty", [gap], share=f"{5 * round(gap_deg / 18)}%")
    elif not verdict.faults:  # a wrong count or order moves the rest, and is the better name
        if far := [w for w, offset_deg, *_ in pairs if offset_deg > _MISPLACED_DEG]:
            verdict.fault("misplaced", _ringed(far), values=_listed(w.value for w in far))
        elif offsets_deg.max() > _UNEVEN_DEG or gap_deg > _UNEVEN_GAP_DEG:
            off = _ringed(w for w, offset_deg, *_ in pairs if offset_deg > _UNEVEN_DEG)
            verdict.fault("uneven", off or [gap])
    if dial.has_face and outer.mean() > 0.5:
        verdict.fault("outside", _ringed(w for w, *_, outside in pairs if outside))
