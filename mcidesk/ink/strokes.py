"""Raw ink: the record from which every image, measure and score is derived."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Point = tuple[float, float]
Box = tuple[float, float, float, float]
"""Left, top, right, bottom."""

Source = Literal["pen", "mouse", "paper"]
"""Ink from `paper` was traced from a picture: its stroke order and direction mean nothing."""

PAGE_MM = 200.0
"""The nominal length of a page's longer side, where its true size is unknown."""


@dataclass(frozen=True, eq=False)
class Stroke:
    """The samples from pen down to pen up. What the device did not report is None."""

    xy_mm: Floats
    """(n, 2), from the page's top left corner, y downwards."""
    t_ms: Floats | None = None
    """(n,), by a monotonic clock, since the page was shown."""
    event_ms: Floats | None = None
    """(n,), the device's own time stamps, which may be zero or coarse."""
    pressure: Floats | None = None
    """(n,), 0 to 1."""
    tilt_deg: Floats | None = None
    """(n, 2), towards x and y."""

    @property
    def length_mm(self) -> float:
        return float(np.hypot(*np.diff(self.xy_mm, axis=0).T).sum())

    def after(self, samples: int) -> "Stroke":
        """Without its first samples."""
        given = {name: values for name, values in vars(self).items() if values is not None}
        return Stroke(**{name: values[samples:] for name, values in given.items()})


def joined(parts: Sequence[Stroke]) -> Stroke:
    """One stroke from its consecutive parts.

    A pen is known to sense pressure only once it has shown some, so a part without had none.
    """
    if len(parts) == 1:
        return parts[0]
    channels = {}
    for name in (field.name for field in fields(Stroke)):
        values = [getattr(part, name) for part in parts]
        if any(each is not None for each in values):
            channels[name] = np.concatenate(
                [
                    np.zeros(len(part.xy_mm)) if each is None else each
                    for part, each in zip(parts, values, strict=True)
                ]
            )
    return Stroke(**channels)


@dataclass(frozen=True, eq=False)
class Ink:
    """One person's marks on one page, never the stimulus."""

    strokes: tuple[Stroke, ...]
    page_mm: Point
    source: Source = "pen"
    device: str = ""
    calibrated: bool = False
    """Whether the millimetres were checked against a ruler, or are only nominal."""

    @cached_property
    def points_mm(self) -> Floats:
        points = np.concatenate([np.empty((0, 2)), *(stroke.xy_mm for stroke in self.strokes)])
        points.flags.writeable = False
        return points

    @property
    def box_mm(self) -> Box:
        """The ink's bounding box; the page, if it is blank."""
        points = self.points_mm
        if not len(points):
            return (0.0, 0.0, *self.page_mm)
        (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
        return (float(left), float(top), float(right), float(bottom))

    def turned(self, degrees: float) -> "Ink":
        """Clockwise about the page's top left corner."""
        if not degrees:
            return self
        lines = split_like(self.points_mm @ turning(degrees), [s.xy_mm for s in self.strokes])
        strokes = (
            Stroke(line, s.t_ms, s.event_ms, s.pressure, s.tilt_deg)
            for line, s in zip(lines, self.strokes, strict=True)
        )
        return replace(self, strokes=tuple(strokes))


def split_like(points: NDArray, lines: Sequence[Floats]) -> list[NDArray]:
    """Undoes the joining of lines, whose points are far quicker to work on all at once."""
    return [points[a:b] for a, b in pairwise(accumulate(map(len, lines), initial=0))]


def turning(degrees: float) -> Floats:
    """Multiply points by this to turn them clockwise."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])
