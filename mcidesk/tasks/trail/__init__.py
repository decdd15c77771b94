"""The short trail, and Trails A and B with their practices."""

from mcidesk.tasks.artwork import to_draw_on
from mcidesk.tasks.spec import Drawing, Measured, RubricItem, Task

_POINT = RubricItem(
    key="trail",
    label="Trail",
    choices=(0, 1),
    hint="1-A-2-B-3-C-4-D-5-E with no crossing and no uncorrected error, and E not joined to 1.",
)
_TIME_AND_ERRORS = (
    RubricItem(
        key="time_s",
        label="Time (s)",
        hint="To the last target, corrections included.",
        in_total=False,
    ),
    RubricItem(key="errors", label="Errors", hint="Lines to a wrong target.", in_total=False),
)


def _measure(drawing: Drawing) -> Measured:
    from mcidesk.tasks.measures.trail import measure_trail  # keeps OpenCV out of start-up

    return measure_trail(drawing)


def _measure_long(drawing: Drawing) -> Measured:
    from mcidesk.tasks.measures.trail import measure_long_trail

    return measure_long_trail(drawing)


def _with_practice(task_id: str, title: str, time_limit_s: int) -> tuple[Task, Task]:
    practice_id = f"{task_id}_practice"
    practice = Task(practice_id, f"{title} practice", "practice", stimulus=to_draw_on(practice_id))
    test = Task(
        task_id,
        title,
        "long_trail",
        _TIME_AND_ERRORS,
        to_draw_on(task_id),
        _measure_long,
        practice=practice_id,
        time_limit_s=time_limit_s,
    )
    return practice, test


TRAIL = Task("trail", "Short trail", "trail", (_POINT,), to_draw_on("trail"), _measure)
TRAIL_A_PRACTICE, TRAIL_A = _with_practice("trail_a", "Trail A", 150)
TRAIL_B_PRACTICE, TRAIL_B = _with_practice("trail_b", "Trail B", 300)
