"""The clock, drawn on command and then optionally copied."""

from dataclasses import replace

from mcidesk.language import later, tr
from mcidesk.tasks.artwork import to_copy
from mcidesk.tasks.reading import Reading
from mcidesk.tasks.spec import Drawing, Measure, RubricItem, Score, Task

_RUBRIC = (
    RubricItem(
        key="contour",
        label=later("Contour"),
        choices=(0, 1),
        hint=later("A closed, roughly round face. A small gap or overlap is allowed."),
    ),
    RubricItem(
        key="numbers",
        label=later("Numbers"),
        choices=(0, 1),
        hint=later("1 to 12 once each, in order and near their places."),
    ),
    RubricItem(
        key="hands",
        label=later("Hands"),
        choices=(0, 1),
        hint=later(
            "Two hands that meet near the middle and show ten past eleven, the hour hand shorter."
        ),
    ),
    RubricItem(
        key="shulman",
        label=later("Shulman grade (0–5, 5 best)"),
        choices=(0, 1, 2, 3, 4, 5),
        hint=later(
            "5 faultless; 4 small spacing errors; 3 well laid out but the wrong time; 2 "
            "moderately and 1 severely disorganised; 0 not recognisable as a clock."
        ),
        in_total=False,
    ),
)


def _grade(score: Score) -> list[str]:
    """With its direction, since an older form of the scale runs the other way."""
    grade = score.points.get("shulman")
    return [] if grade is None else [tr("Shulman {:g} / 5 (5 is best)", grade)]


def _times(drawing: Drawing, reading: Reading) -> tuple[Measure, ...]:
    from mcidesk.tasks.clock.timing import part_times  # kept off the start-up path

    return part_times(drawing.ink, reading)


CLOCK = Task(
    "clock",
    later("Clock"),
    "clock",
    _RUBRIC,
    part_times=_times,
    score_words=_grade,
    domain="visuospatial",
    concern_at=3,
    file_names=("clock",),
)
CLOCK_COPY = replace(
    CLOCK, id="clock_copy", title=later("Clock copy"), stimulus=to_copy("clock"), file_names=()
)
