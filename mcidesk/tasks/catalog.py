"""Every test, and the batteries that a clinician chooses from."""

from mcidesk.language import later
from mcidesk.tasks import clock, cube, practice, rocf, trail, words
from mcidesk.tasks.spec import Task

TASKS: dict[str, Task] = {
    task.id: task
    for task in (
        practice.PRACTICE,
        words.LEARNING,
        clock.CLOCK,
        clock.CLOCK_COPY,
        cube.CUBE,
        trail.TRAIL,
        words.RECALL,
        trail.TRAIL_A_PRACTICE,
        trail.TRAIL_A,
        trail.TRAIL_B_PRACTICE,
        trail.TRAIL_B,
        rocf.COPY,
        rocf.IMMEDIATE,
        rocf.DELAYED,
    )
}
"""In the order in which they are given. The complex figure comes last, so that no other drawing
falls into its delay."""

SCREEN = ("clock", "cube", "trail")
"""The tests that the screening estimate rests on."""
_BRIEF = (*SCREEN, words.RECALL.id)
_TRAILS = ("trail_a", "trail_b")
_FIGURE = ("rocf_copy", "rocf_immediate", "rocf_delayed")

BATTERIES: dict[str, tuple[str, ...]] = {
    later("Brief screen"): _BRIEF,
    later("Screen with Trails A and B"): _BRIEF + _TRAILS,
    later("Screen with complex figure"): _BRIEF + _FIGURE,
    later("Complex figure"): _FIGURE,
    later("Full battery"): tuple(task.id for task in TASKS.values() if task.scored),
}
"""Scored tests only: a sitting adds the practices, and the learning of the words."""
