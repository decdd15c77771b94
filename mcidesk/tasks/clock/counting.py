"""Which numerals were written: a clinician reads a doubtful one by those on either side."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mcidesk.tasks.clock.dial import Dial, bearing
from mcidesk.tasks.clock.parts import Numeral, Sighting

HOURS = range(1, 13)
_EVEN_ODDS = 0.36
"""The height of a peak that is as likely a numeral as not."""
_STEEPNESS = 16
_SURPRISE = 3.0
"""In nats: what it takes to believe in a missing numeral, and again in one that is out of place."""
_LEAST_IN_ORDER = 8
_DOUBTFUL, _MOST_OVERRULED = 3.2, 3.7
"""In nats: how far the order overrules the network before the reading is unsure, and at most."""
_PLAIN_NUMERAL, _PLAIN_STROKE = 0.83, 0.95
"""Of the usual belief in the clock's numerals."""
_MOST_ILLEGIBLE = 2
_OWN_INK = 0.75
"""Of the way from a numeral's middle to its corner."""
_LEAST_ILLEGIBLE = 0.4
"""Of the usual numeral's ink."""


class Written(NamedTuple):
    value: int
    numeral: Numeral


def written_numerals(sighting: Sighting, dial: Dial) -> tuple[list[Written], bool]:
    """The numerals in clockwise order, ending at 12 if there is one, and whether that is sure."""
    if not (candidates := sighting.numerals):
        return [], True
    log_odds = _STEEPNESS * (np.array([n.belief for n in candidates]) - _EVEN_ODDS)
    as_nothing = np.logaddexp(0, log_odds)
    as_value = np.logaddexp(0, -log_odds)[:, None] - np.log([n.values + 1e-9 for n in candidates])
    bearings = bearing(dial([numeral.at for numeral in candidates]))
    order = np.argsort(-((bearings[as_value[:, 12].argmin()] - bearings) % 360))
    as_nothing, as_value = as_nothing[order], as_value[order]
    plain = np.where(as_value.min(axis=1) < as_nothing, as_value.argmin(axis=1), -1)
    plain[(log_odds[order] > 0)] = as_value.argmin(axis=1)[log_odds[order] > 0]
    values, overruled = plain, 0.0
    # Twelve that are each there once were not misread, whatever their order.
    if sorted(plain[plain >= 0].tolist()) != list(HOURS):
        backwards = np.roll(np.arange(len(order))[::-1], -1)
        aligned, in_order, cost = _aligned(as_nothing, as_value)
        other_way, in_other_order, other_cost = _aligned(as_nothing[backwards], as_value[backwards])
        if other_cost + _SURPRISE < cost:
            aligned, in_order = other_way[np.argsort(backwards)], in_other_order
        if in_order >= _LEAST_IN_ORDER:
            costs = np.column_stack([as_value, as_nothing])
            rows = np.arange(len(costs))
            values, overruled = aligned, (costs[rows, aligned] - costs.min(axis=1)).max()
    written = [Written(int(v), candidates[i]) for i, v in zip(order, values, strict=True) if v >= 0]
    written = _without_slip(written)
    completed = _with_illegible(written, sighting)
    return completed, overruled < _DOUBTFUL and len(completed) == len(written)


def _without_slip(written: list[Written]) -> list[Written]:
    """Beside a full count, a thirteenth that is a bare stroke or half seen is no numeral."""
    if len(written) != len(HOURS) + 1:
        return written
    usual = np.median([w.numeral.belief for w in written])
    for one in sorted(written, key=lambda w: w.numeral.belief):
        rest = [w for w in written if w is not one]
        least = usual * (_PLAIN_STROKE if one.value == 1 else _PLAIN_NUMERAL)
        if [w.value for w in rest] == list(HOURS) and one.numeral.belief < least:
            return rest
    return written


def _with_illegible(written: list[Written], sighting: Sighting) -> list[Written]:
    """A numeral is not missing if writing that could not be read stands in its place."""
    absent = set(HOURS) - {w.value for w in written}
    if not 0 < len(absent) <= _MOST_ILLEGIBLE:
        return written
    ink = sighting.ink_of("numeral")
    middles = np.array([w.numeral.at for w in written])
    reaches = np.array([abs(w.numeral.outline[0] - w.numeral.at) for w in written])
    claims = abs(ink[:, None] - middles) < _OWN_INK * reaches
    unread, usual = ink[~claims.any(axis=1)], np.median(claims.sum(axis=0))
    completed = []
    for before, one in zip((written[-1], *written), written, strict=False):
        hour = before.value % 12 + 1
        if hour in absent and one.value == hour % 12 + 1:
            start, end = before.numeral.at, one.numeral.at
            there = unread[abs(unread - (start + end) / 2) < abs(end - start)]
            if len(there) > _LEAST_ILLEGIBLE * usual:
                at = complex(there.mean())
                outline = one.numeral.outline - end + at
                completed.append(Written(hour, replace(one.numeral, at=at, outline=outline)))
        completed.append(one)
    return completed


def _aligned(as_nothing: np.ndarray, as_value: np.ndarray) -> tuple[np.ndarray, int, float]:
    """The cheapest edit of 1 to 12 that explains the candidates; -1 for one that is nothing.

    Also how many of them fall in order, and the cost.
    """
    as_stranger = as_value.min(axis=1) + _SURPRISE
    plainly_not = as_value - as_value.min(axis=1, keepdims=True) > _MOST_OVERRULED
    as_value = np.where(plainly_not, np.inf, as_value)
    aside = np.minimum(as_nothing, as_stranger)
    passed = _SURPRISE * np.arange(13)
    costs = [passed]
    for row, own in zip(as_value, aside, strict=True):
        here = costs[-1] + own
        here[1:] = np.minimum(here[1:], costs[-1][:-1] + row[1:13])
        costs.append(np.minimum.accumulate(here - passed) + passed)
    values = np.where(as_stranger < as_nothing, as_value.argmin(axis=1), -1)
    index, hour, in_order = len(aside), 12, 0
    while index and hour:
        cost = costs[index][hour]
        if np.isclose(cost, costs[index - 1][hour - 1] + as_value[index - 1, hour]):
            values[index - 1] = hour
            index, hour, in_order = index - 1, hour - 1, in_order + 1
        elif np.isclose(cost, costs[index - 1][hour] + aside[index - 1]):
            index -= 1
        else:
            hour -= 1
    return values, in_order, costs[-1][-1]
