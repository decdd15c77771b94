"""A first look at a whole page: where the marks are, how dark and how wide, or that it has none."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.errors import Refusal
from mcidesk.language import later, tr
from mcidesk.paper.lighting import quantiles, square
from mcidesk.paper.patches import Patches
from mcidesk.paper.pictures import Pixels

NOT_A_DRAWING = later("it does not look like a line drawing on plain paper")

_BUSY = 30
"""Of 255. A tenth of the picture is this much darker than the rest only if something is on it."""
_FAINTEST = 4
"""Of 255. Scanners and JPEG leave steps this high on plain paper."""
_SHORTEST_LINE = 0.025
"""Of the picture's longer side. A page with nothing longer is blank."""
_INK_IN_SHADOW = 35
_MOST_INK_IN_SHADOW = 0.12
_RIM = 0.09
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class Blank(Refusal):
    def __init__(self, text: str = "") -> None:
        super().__init__(text or tr("the page is blank"))


@dataclass(frozen=True, eq=False)
class Survey:
    ink: Pixels
    """A mask of the marks, without specks."""
    edges: Pixels
    """A mask of printed rules and of the page's own edges."""
    paper: float
    """The darkness of bare paper, which its grain lifts above zero."""
    level: float
    """How much darker the middle of a usual line is."""
    even: bool
    """Whether all lines are about that dark, as a pen's are and a pencil's are not."""
    line_px: float
    drawing_px: float
    marks: int
    """How many separate marks are longer than a dot."""


def survey_page(darkness: Pixels, table: Pixels | None) -> Survey:
    """`table` masks what seems to lie beside the sheet."""
    side_px = max(darkness.shape)
    if side_px > 600:
        darkness = cv2.GaussianBlur(darkness, (0, 0), side_px / 1600)
    paper, rough = map(float, quantiles(darkness, 0.5, 0.75))
    noise = max(_FAINTEST, 4.5 * (rough - paper))
    darkness = cv2.subtract(darkness, paper)
    peaks = cv2.dilate(darkness, square(max(5, side_px / 150)))
    # Each line is taken out to half its own darkness, so that faint and firm are equally wide.
    marks = cv2.compare(darkness, cv2.max(peaks >> 1, noise), cv2.CMP_GT)
    patches = Patches(marks)
    edges = patches.mask(_are_page_edges(patches))
    if table is not None:
        table = cv2.resize(table, darkness.shape[::-1], interpolation=cv2.INTER_NEAREST)
        if not _is_shadow(table, patches, darkness):
            runs_on = patches.mask(patches.peak(~table) > 0)
            edges |= table & ~cv2.dilate(runs_on, square(5))
    marks &= ~edges
    level = _usual(peaks, marks)
    faint = cv2.countNonZero(marks & cv2.inRange(peaks, 0.25 * level, 0.7 * level))
    firm = cv2.countNonZero(marks & cv2.compare(peaks, 0.7 * level, cv2.CMP_GT))
    even = faint < 0.03 * firm and level > 3 * noise
    floor = (0.4 if even else 0.2) * level
    patches = Patches(marks & cv2.compare(darkness, floor, cv2.CMP_GT))

    clear = patches.peak(darkness) > max(1.6 * noise, 0.5 * level)
    lines = patches.length >= np.where(clear, 1, 2) * _SHORTEST_LINE * side_px
    if not lines.any():
        raise Refusal(tr(NOT_A_DRAWING)) if quantiles(darkness, 0.9)[0] > _BUSY else Blank()
    line_px = _line_px(patches.mask(lines))
    ink = patches.mask(lines | (clear & (patches.area >= 0.25 * line_px**2)))
    # Of the long lines only, so that a far dot or a pen test leaves the resolution as it was.
    main = lines & (patches.length > 0.3 * patches.length[lines].max())
    drawing_px = (patches.far[main].max(axis=0) - patches.near[main].min(axis=0)).max()
    count = np.count_nonzero(patches.length > 3 * line_px)
    return Survey(ink, edges, paper, level, even, line_px, float(drawing_px), int(count))


def _is_shadow(table: Pixels, patches: Patches, darkness: Pixels) -> bool:
    """What looked like a table is a hard shadow if the drawing runs on into it, or lies in it."""
    side_px = max(table.shape)
    within, shortest_px = cv2.erode(table, square(side_px / 25)), _SHORTEST_LINE * side_px
    inked = cv2.compare(darkness, _INK_IN_SHADOW, cv2.CMP_GT)
    inside, outside = (patches.area_in(part & inked) > shortest_px for part in (within, ~table))
    is_plain = cv2.countNonZero(within & inked) < _MOST_INK_IN_SHADOW * cv2.countNonZero(within)
    on_sheet = patches.area_in(~table) > 4 * shortest_px
    return bool(is_plain and (inside & outside if on_sheet.any() else inside).any())


def _usual(peaks: Pixels, marks: Pixels) -> float:
    """The median darkness, weighted by itself so that much faint dirt does not outvote a line."""
    counts = cv2.calcHist([peaks], [0], marks, [256], [0, 256]).ravel()
    weights = (counts * np.arange(256)).cumsum()
    return float(np.searchsorted(weights, weights[-1] / 2))


def _line_px(lines: Pixels) -> float:
    """A line's area over its length, which is about half the pixels along its two sides."""
    area = cv2.countNonZero(lines)
    return 1.8 * area / max(1, area - cv2.countNonZero(cv2.erode(lines, _CROSS)))


def _are_page_edges(patches: Patches) -> NDArray[np.bool_]:
    """Printed rules that run right across the picture, and shadow or table along its rim."""
    at_rim = patches.at_rim.any(axis=1)
    if not at_rim.any():
        return at_rim
    page = np.array(patches.shape[::-1])
    extent = (patches.far - patches.near) / page
    across = ((extent >= 0.98) & (extent[:, ::-1] < 0.06)).any(axis=1)
    rim_px = max(2, int(_RIM * page.max()))
    middle, outermost = np.zeros(patches.shape, np.uint8), np.ones(patches.shape, np.uint8)
    middle[rim_px:-rim_px, rim_px:-rim_px] = 1
    outermost[1:-1, 1:-1] = 0
    clinging = (patches.area_in(outermost) > 0.5 * patches.length) & (extent.max(axis=1) > 0.05)
    return across | (clinging & (patches.area_in(middle) == 0))
