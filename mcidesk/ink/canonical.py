"""The one function that turns strokes into the image that a model sees."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.errors import Refusal
from mcidesk.frozen import Frozen
from mcidesk.ink.strokes import Box, Floats, Ink, split_like
from mcidesk.language import tr

_HALVINGS = 2
_SUPERSAMPLE = 2**_HALVINGS
_SUBPIXEL_BITS = 4
_THINNEST_SIDE = 0.05
"""A lone straight line is not stretched sideways beyond this share of its length."""
_LARGEST_DOT_MM = 2.0


class Frame(Frozen):
    """How ink is laid on a model's image. The defaults are the public three-drawing set's."""

    size_px: tuple[int, int] = (256, 256)
    """Width, height."""
    box_px: Box = (15.75, 17.25, 239.25, 236.25)
    """Where the strokes' centre lines are stretched to; half a line width lies outside it."""
    line_px: float = 2.5
    keep_aspect: bool = False


CANONICAL = Frame()


@dataclass(frozen=True, eq=False)
class Canonical:
    image: NDArray[np.float32]
    """(height, width): 1 is ink and 0 is paper."""
    lines_px: tuple[Floats, ...]
    """The strokes, in the image's coordinates."""
    box_mm: Box
    """The part of the page that the whole image covers, which registers overlays on the ink."""

    @property
    def picture(self) -> NDArray[np.uint8]:
        """Black ink on white, as the public set's files are."""
        return np.rint(255 * (1 - self.image)).astype(np.uint8)

    def to_page(self, xy_px: Floats) -> Floats:
        corner, far = np.reshape(self.box_mm, (2, 2))
        return corner + (xy_px + 0.5) / self.image.shape[::-1] * (far - corner)


def is_blank(ink: Ink) -> bool:
    """A few dots are no drawing."""
    return not any(np.ptp(s.xy_mm, axis=0).max() >= _LARGEST_DOT_MM for s in ink.strokes)


def canonical(ink: Ink, frame: Frame = CANONICAL) -> Canonical:
    """Stretch the ink's box to the frame's, and only then set the line width."""
    if is_blank(ink):
        raise Refusal(tr("the page is blank"))
    low, high = np.reshape(ink.box_mm, (2, 2))
    near, far = np.reshape(frame.box_px, (2, 2))
    scale = (far - near) / np.maximum(high - low, _THINNEST_SIDE * (high - low).max())
    if frame.keep_aspect:
        scale = np.full(2, scale.min())
    shift = (near + far) / 2 - scale * (low + high) / 2
    lines = tuple(split_like(ink.points_mm * scale + shift, [s.xy_mm for s in ink.strokes]))
    left, top = (-0.5 - shift) / scale
    right, bottom = (np.array(frame.size_px) - 0.5 - shift) / scale
    box_mm = (float(left), float(top), float(right), float(bottom))
    return Canonical(draw_lines(lines, frame.size_px, frame.line_px), lines, box_mm)


def draw_lines(
    lines_px: Sequence[Floats], size_px: tuple[int, int], line_px: float
) -> NDArray[np.float32]:
    """Anti-aliased ink (1) on paper (0). Whole coordinates are the centres of pixels."""
    width, height = size_px
    page = np.zeros((height * _SUPERSAMPLE, width * _SUPERSAMPLE), np.uint8)
    points = np.concatenate([np.empty((0, 2)), *lines_px])
    points = np.rint(((points + 0.5) * _SUPERSAMPLE - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
    fixed = split_like(points, lines_px)
    # OpenCV draws nothing for a single point, and paints lines one pixel wider than asked.
    fixed = [np.repeat(line, 2, axis=0) if len(line) == 1 else line for line in fixed]
    thickness = max(1, round(line_px * _SUPERSAMPLE) - 1)
    cv2.polylines(page, fixed, False, 255, thickness, cv2.LINE_8, _SUBPIXEL_BITS)
    for _ in range(_HALVINGS):  # OpenCV halves several times faster than it quarters
        page = cv2.resize(page, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.divide(page, 255, dtype=np.float32)
