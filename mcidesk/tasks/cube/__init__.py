"""Copying a wire cube."""

from mcidesk.language import later
from mcidesk.tasks.artwork import to_copy
from mcidesk.tasks.spec import RubricItem, Task

_POINT = RubricItem(
    key="cube",
    label=later("Cube"),
    choices=(0, 1),
    hint=later(
        "It has depth, no line is missing or added, and the edges are roughly parallel "
        "and alike in length."
    ),
)


CUBE = Task(
    "cube",
    later("Cube"),
    "cube",
    (_POINT,),
    to_copy("cube"),
    domain="visuospatial",
    concern_at=1,
    has_top=False,
    file_names=("copy", "cube"),
)
