"""Telling how far a long job has got."""

from collections.abc import Callable

Progress = Callable[[float], object]
"""Called on the job's thread with the part done, from 0 to 1. It may raise, to stop the job."""


def unwatched(_done: float) -> None:
    pass


def share(progress: Progress, start: float, end: float) -> Progress:
    """For a stage that takes the job from `start` to `end`."""
    return lambda done: progress(start + done * (end - start))
