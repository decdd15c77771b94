"""What the finder's network sees and says. Training uses the same functions."""

from enum import IntEnum

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.tasks.beads import Indices, Places, box
from mcidesk.tasks.spec import Kind

SIZE_PX = 128
CELLS = 64
"""The answers are maps of this many cells each way."""
FINE_PX = 2 * SIZE_PX
STEP = 0.7 / FINE_PX
"""Ink is first laid on that finer grid, so beads lie this share of the page apart."""
KINDS: tuple[Kind, ...] = ("clock", "cube", "trail", "long_trail", "rocf")
"""One more class follows them: a drawing too poor to tell."""
FILLED = 0.94


class Role(IntEnum):
    DRAWING = 0
    CLUTTER = 1
    ABANDONED = 2
    """A false start beside a fuller drawing, or a drawing that was crossed out."""


def framed(at: Places) -> Places:
    """The points, in their true shape, in the middle of the unit square."""
    middle, side = box(at)
    return (at - middle) * (FILLED / side) + (0.5 + 0.5j)


def cell_of(framed_at: Places, cells: int = CELLS) -> Indices:
    """Each point's index in a flattened square map."""
    return (framed_at.imag * cells).astype(np.intp) * cells + (framed_at.real * cells).astype(
        np.intp
    )


def page_image(framed_at: Places) -> NDArray[np.float32]:
    """Bright ink on black. A line that was gone over again is no brighter."""
    fine = np.zeros((FINE_PX, FINE_PX), np.float32)
    fine.flat[cell_of(framed_at, FINE_PX)] = 1
    return cv2.resize(fine, (SIZE_PX, SIZE_PX), interpolation=cv2.INTER_AREA)
