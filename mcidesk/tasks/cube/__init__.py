"""Copying a wire cube."""

from mcidesk.tasks.artwork import to_copy
from mcidesk.tasks.spec import Drawing, Measured, RubricItem, Task

_POINT = RubricItem(
    key="cube",
    label="Cube",
    choices=(0, 1),
    hint="It has depth, no line is missing or added, and the edges are roughly parallel and "
    "alike in length.",
)


def _measure(drawing: Drawing) -> Measured:
    from mcidesk.tasks.measures.cube import measure_cube  # keeps OpenCV out of start-up

    return measure_cube(drawing)


CUBE = Task(
    "cube", "Cube", "cube", (_POINT,), to_copy("cube"), _measure, file_names=("copy", "cube")
)
