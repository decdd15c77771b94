"""The short trail, and Trails A and B with their practices."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from mcidesk.language import later, tr, trn
from mcidesk.tasks.artwork import to_draw_on
from mcidesk.tasks.reading import Reading
from mcidesk.tasks.spec import (
    Derivation,
    Derived,
    Domain,
    Drawing,
    Measure,
    RubricItem,
    Score,
    Task,
)
from mcidesk.tasks.trail.forms import ALTERNATES, WITHOUT_LETTERS

_POINT = RubricItem(
    key="trail",
    label=later("Trail"),
    choices=(0, 1),
    hint=later(
        "1-A-2-B-3-C-4-D-5-E with no crossing and no uncorrected error, and E not joined to 1."
    ),
)
_LEAST_RATIO = 0.7
_TIME_AND_ERRORS = (
    RubricItem(
        key="time_s",
        label=later("Time (s)"),
        hint=later("To the last target, corrections included."),
        in_total=False,
        unit="seconds",
    ),
    RubricItem(
        key="errors",
        label=later("Errors"),
        hint=later("Lines to a wrong target."),
        in_total=False,
        unit="count",
    ),
)


def _read_long(drawing: Drawing) -> Reading:
    from mcidesk.tasks.trail.reader import read_long_trail  # kept off the start-up path

    return read_long_trail(drawing)


def _times(drawing: Drawing, reading: Reading) -> tuple[Measure, ...]:
    """Taken again, because the reader is not told of the examiner's pauses."""
    from mcidesk.tasks.trail.reader import read_trail

    if drawing.stimulus is None:
        return ()
    again = read_trail(replace(drawing, ink=reading.drawing_in(drawing.ink)))
    return tuple(each for each in again.measures if each.key.endswith("_s"))


def _time_and_errors(score: Score) -> list[str]:
    errors = score.points.get("errors")
    counted = [] if errors is None else [trn("{n:g} error", "{n:g} errors", errors)]
    if score.time_s is not None:
        form = later("{:.0f} s (time limit)") if score.cut_off_s else later("{:.0f} s")
        return [tr(form, score.time_s), *counted]
    if score.cut_off_s:
        return [tr("Stopped at the {} s limit", score.cut_off_s), *counted]
    return [tr("No time recorded"), *counted] if counted else []


def _contrast(
    compare: Callable[[float, float], float], scores: Mapping[str, Score]
) -> Derived | None:
    """A time cut off by the limit is only a bound, and so is anything worked out from it."""
    a, b = scores.get(TRAIL_A.id), scores[TRAIL_B.id]
    if a is None or not a.time_s or not b.time_s:
        return None
    if a.cut_off_s or b.cut_off_s:
        return Derived(value=None)
    value = compare(b.time_s, a.time_s)
    return Derived(value=value, implausible=compare is operator.truediv and value < _LEAST_RATIO)


_CONTRASTS = (
    Derivation(
        "trails_b_minus_a_s", later("Trails B − A"), "{:.0f} s", partial(_contrast, operator.sub)
    ),
    Derivation(
        "trails_b_over_a",
        later("Trails B / A"),
        "{:.1f}",
        partial(_contrast, operator.truediv),
        doubt=later("B is seldom much quicker than A, so the two may have been mixed up"),
    ),
)


def _with_practice(
    task_id: str,
    title: str,
    time_limit_s: int,
    domain: Domain,
    concern_at: int,
    derivations: tuple[Derivation, ...] = (),
) -> tuple[Task, Task]:
    practice_id = f"{task_id}_practice"
    practice = Task(practice_id, f"{title} practice", "practice", stimulus=to_draw_on(practice_id))
    test = Task(
        task_id,
        title,
        "long_trail",
        _TIME_AND_ERRORS,
        to_draw_on(task_id),
        _read_long,
        practice=practice_id,
        time_limit_s=time_limit_s,
        score_words=_time_and_errors,
        derivations=derivations,
        domain=domain,
        concern_at=concern_at,
        has_targets=True,
        forms=ALTERNATES,
    )
    return practice, test


TRAIL = Task(
    "trail",
    later("Short trail"),
    "trail",
    (_POINT,),
    to_draw_on("trail"),
    domain="executive",
    concern_at=1,
    has_targets=True,
    forms=ALTERNATES | WITHOUT_LETTERS,
    file_names=("trail",),
    part_times=_times,
)
TRAIL_A_PRACTICE, TRAIL_A = _with_practice("trail_a", later("Trail A"), 150, "speed", 90)
TRAIL_B_PRACTICE, TRAIL_B = _with_practice(
    "trail_b", later("Trail B"), 300, "executive", 240, _CONTRASTS
)
