"""Judging a clock's hands, by the time that they show against the numerals as written."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcidesk.language import later
from mcidesk.tasks.beads import mark
from mcidesk.tasks.clock.counting import HOURS, Written
from mcidesk.tasks.clock.dial import Dial, apart_deg, bearing
from mcidesk.tasks.clock.parts import Hand
from mcidesk.tasks.clock.verdict import Verdict
from mcidesk.tasks.measures.figures import figure
from mcidesk.tasks.spec import Mark

ASKED = "11:10"
_HOUR, _MINUTE = 11, 2
"""The numerals that the two hands should point at."""
_HOUR_SLACK, _MINUTE_SLACK = (-0.65, 0.75), (-0.6, 0.6)
"""In hours. People aim the short hand loosely, and it rightly stands a little past the 11."""
_BELIEVED = (0.22, 0.17, 0.4)
"""The least belief in a first, a second and any further hand. Two are expected."""
_DOUBTFUL = 0.08
_SHORTEST, _HEAD = 0.12, 0.17
_SAME_WAY_DEG, _BACKWARDS_DEG = 14, 145
_SHORTER, _LONGER = 0.93, 1.15
"""The hour hand's length over the minute hand's. Between these they are alike."""
_FURTHEST_ROOT, _ROOTS_APART = 0.5, 0.2
_WIDEST_SPAN_DEG = 75
_ON_A_NUMERAL_DEG = 12


def judge_hands(
    candidates: Sequence[Hand], written: Sequence[Written], dial: Dial
) -> tuple[Verdict, str | None]:
    """Also the time shown, if there are two hands."""
    hands, sure = _believed(candidates, dial)
    verdict = Verdict(sure=sure)
    lengths = [abs(hand.tip - hand.root) / dial.radius_mm for hand in hands]
    aims = [_aim(hand, written, dial) for hand in hands]
    lines = [np.array([hand.root, hand.tip]) for hand in hands]
    faulted = [mark(line, "fault") for line in lines]
    verdict.measures.append(figure("hands", later("Hands"), len(hands)))
    if len(hands) != 2:
        for line in lines:
            verdict.found("hand", line, tone=None)
        absent = [h for h in (_HOUR, _MINUTE) if all(abs(_past(aim, h)) > 1 for aim in aims)]
        wanted = [_wanted(hour, hands, written, dial) for hour in absent]
        if len(hands) > 2:
            verdict.fault("many_hands" if hands[3:] else "extra_hands", faulted, count=len(hands))
        else:
            verdict.fault("one_hand" if hands else "no_hands", wanted)
        return verdict, None

    hour, minute = _roles(aims, lengths)
    ratio = lengths[hour] / lengths[minute]
    off = _past(aims[hour], _HOUR), _past(aims[minute], _MINUTE)
    right = [
        low <= x <= high for x, (low, high) in zip(off, (_HOUR_SLACK, _MINUTE_SLACK), strict=True)
    ]
    shown = ASKED
    if not all(right):
        shown = _time(_HOUR if right[0] else aims[hour], _MINUTE if right[1] else aims[minute])
        at_ten = sorted(round(aim) for aim in aims) == [10, 11]
        wrong = [faulted[i] for i, fine in zip((hour, minute), right, strict=True) if not fine]
        absent = [h for h, fine in zip((_HOUR, _MINUTE), right, strict=True) if not fine]
        marks = [*wrong, *(_wanted(h, hands, written, dial) for h in absent)]
        verdict.fault("hands_at_ten" if at_ten else "wrong_time", marks, shown=shown)
    elif ratio > _LONGER:
        shown = _time(_MINUTE, _HOUR)
        verdict.fault("hands_swapped", faulted)
    elif ratio > _SHORTER:
        verdict.fault("hands_alike", faulted)
    roots = dial([hand.root for hand in hands])
    if abs(roots).max() > _FURTHEST_ROOT or abs(roots[0] - roots[1]) > _ROOTS_APART:
        verdict.fault("hands_apart", faulted)
    verdict.sure |= bool(verdict.faults)  # a hand more or fewer would lose the point too
    for index, name, fine in zip((hour, minute), ("hour", "minute"), right, strict=True):
        verdict.found("hand", lines[index], name, "found" if fine else None)
    verdict.measures += [
        figure("hour_error_deg", later("Hour hand off the 11"), 30 * abs(off[0]), "{:.0f}°"),
        figure("minute_error_deg", later("Minute hand off the 2"), 30 * abs(off[1]), "{:.0f}°"),
        figure("hour_length", later("Hour hand length"), lengths[hour], later("{:.0%} of radius")),
        figure(
            "minute_length", later("Minute hand length"), lengths[minute], later("{:.0%} of radius")
        ),
        figure("hand_ratio", later("Hour / minute length"), ratio, "{:.0%}"),
    ]
    return verdict, shown


def _believed(candidates: Sequence[Hand], dial: Dial) -> tuple[list[Hand], bool]:
    hands: list[Hand] = []
    sure = True
    for hand in candidates:
        least = _BELIEVED[min(len(hands), 2)]
        way = hand.tip - hand.root
        turns_deg = [abs(np.angle(way / (other.tip - other.root), deg=True)) for other in hands]
        # A third tip, or a faint one, along another hand is a second arrowhead or a correction.
        spare = len(hands) > 1 or hand.belief < _BELIEVED[0]
        again = spare and min(turns_deg, default=180) < _SAME_WAY_DEG
        tail = any(  # the blunt end of a line that has been counted
            turn_deg > _BACKWARDS_DEG and abs(hand.tip - other.root) < abs(hand.root - other.root)
            for turn_deg, other in zip(turns_deg, hands, strict=True)
        )
        if abs(way) < _SHORTEST * dial.radius_mm or again or tail:
            continue
        heads = [i for i, h in enumerate(hands) if abs(h.tip - hand.tip) < _HEAD * dial.radius_mm]
        if heads:  # two corners of one large arrowhead
            first = hands[heads[0]]
            tip = np.average([first.tip, hand.tip], weights=[first.belief, hand.belief])
            hands[heads[0]] = replace(first, tip=complex(tip))
            continue
        sure &= abs(hand.belief - least) > _DOUBTFUL / 2
        if hand.belief >= least:
            hands.append(hand)
    return hands, sure


def _roles(aims: Sequence[float], lengths: Sequence[float]) -> tuple[int, int]:
    """Which is the hour hand, and which the minute hand.

    Length decides, unless they are alike in it or are aimed as was asked.
    """
    fits = [abs(_past(aims[a], _HOUR)) + abs(_past(aims[1 - a], _MINUTE)) / 2 for a in (0, 1)]
    hour = int(np.argmin(fits))
    as_asked = abs(_past(aims[hour], _HOUR)) < 0.75 and abs(_past(aims[1 - hour], _MINUTE)) < 0.6
    if not as_asked and lengths[hour] > _LONGER * lengths[1 - hour]:
        hour = 1 - hour
    return hour, 1 - hour


def _aim(hand: Hand, written: Sequence[Written], dial: Dial) -> float:
    """The hour that it points at: by the numerals either side, or else by the dial itself."""
    root = dial(hand.root)
    way_deg = bearing(dial(hand.tip) - root)
    if hours := [w for w in written if w.value in HOURS]:
        behind_deg = (way_deg - bearing(dial([w.numeral.at for w in hours]) - root)) % 360
        before, after = hours[behind_deg.argmin()].value, hours[behind_deg.argmax()].value
        from_deg, to_deg = behind_deg.min(), 360 - behind_deg.max()
        step = _past(after, before)
        if abs(step) <= 3 and from_deg + to_deg <= _WIDEST_SPAN_DEG * max(1, abs(step) / 2):
            return float(before + step * from_deg / (from_deg + to_deg))
        if min(from_deg, to_deg) < _ON_A_NUMERAL_DEG:
            return before if from_deg < to_deg else after
    return float(way_deg / 30)


def _past(aim: float, hour: float) -> float:
    return float(apart_deg(30 * aim, 30 * hour) / 30)


def _time(hour_aim: float, minute_aim: float) -> str:
    """People point the hour hand at the nearest hour, or on its way there from the last."""
    minutes = 5 * (round(minute_aim) % 12)
    hour = int(np.floor(hour_aim - minutes / 60 + 0.6))
    return f"{(hour - 1) % 12 + 1}:{minutes:02}"


def _wanted(hour: int, hands: Sequence[Hand], written: Sequence[Written], dial: Dial) -> Mark:
    places = [w.numeral.at for w in written if w.value == hour]
    way_deg = bearing(dial(places[0])) if len(places) == 1 else 30 * hour
    tip = dial.on_page(way_deg, 0.42 if hour == _HOUR else 0.62)
    hubs = [hand.root for hand in hands if abs(dial(hand.root)) < _ROOTS_APART]
    return mark(np.array([(*hubs, dial.centre)[0], tip]), "missing")
