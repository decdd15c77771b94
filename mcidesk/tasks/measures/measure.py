"""Everything that is measured on one drawing."""

from collections.abc import Sequence
from dataclasses import replace

from mcidesk.ink.kinematics import without_pauses
from mcidesk.ink.strokes import Stroke
from mcidesk.language import later
from mcidesk.tasks.measures.pen import pen_figure, pen_measures
from mcidesk.tasks.reading import Reading
from mcidesk.tasks.spec import Drawing, Measure, Measured, Task


def measure(
    task: Task,
    drawing: Drawing,
    pauses_ms: Sequence[tuple[float, float]] = (),
    *,
    imported: bool = False,
    reading: Reading | None = None,
) -> Measured:
    """The task's shape measures, then the pen's. A blank page has none.

    `reading` is the reader's account of this drawing; without one, the shipped readers are run.
    The times of imported ink come from an unknown device and procedure, and are not used.
    """
    if reading is None:
        from mcidesk.scoring.shipped import reading_of

        reading = (not task.shape_measures and reading_of(task.kind, drawing)) or Reading()
    ink = without_pauses(drawing.ink, pauses_ms)
    pen: tuple[Measure, ...]
    times: tuple[Measure, ...] = ()
    if not ink.strokes:
        return Measured(suggested=reading.suggested)
    if imported or ink.source == "paper":
        ink = replace(ink, strokes=tuple(Stroke(stroke.xy_mm) for stroke in ink.strokes))
        pen = (
            pen_figure("pen", later("Pen measures"), None, otherwise=later("Withheld: imported")),
        )
        untimed = tuple(each for each in reading.measures if not each.is_time)
        reading = reading.model_copy(update={"measures": untimed})
    else:
        pen = pen_measures(ink, reading.drawing_in(ink))
        if task.part_times and reading.parts:
            times = task.part_times(replace(drawing, ink=ink), reading)
    shape = task.shape_measures(replace(drawing, ink=ink)) if task.shape_measures else reading
    by_key = {each.key: each for each in (*pen, *shape.measures, *times)}
    ordered = sorted(by_key.values(), key=lambda measure: measure.group == "pen")
    return Measured(measures=tuple(ordered), marks=shape.marks, suggested=shape.suggested)
