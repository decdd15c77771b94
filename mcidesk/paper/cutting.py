"""A person's edits to a picture of a page. They are values, so undoing one is going back."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from mcidesk.ink.strokes import Box, Floats
from mcidesk.paper.lighting import dark_on_light, paper_of
from mcidesk.paper.pictures import Pixels
from mcidesk.paper.sheet import clockwise, find_sheet, inside, square_on, to_upright

_SMALLEST_SIDE_PX = 16


@dataclass(frozen=True, eq=False)
class Erasure:
    path_px: Floats
    """On the picture, so that it stays on the same marks however the page is turned or cut."""
    width_px: float


@dataclass(frozen=True, eq=False)
class Cutting:
    """The picture is as it was read; the page is the sheet in it, seen square on."""

    picture: Pixels
    sheet_px: Floats | None = None
    """The sheet's corners on the picture, clockwise; None where it fills the picture."""
    turns: int = 0
    """Quarter turns clockwise, which change only how the page is shown and cut."""
    crop_px: Box | None = None
    """On the page."""
    erasures: tuple[Erasure, ...] = ()

    @classmethod
    def of(cls, picture: Pixels) -> "Cutting":
        corners = find_sheet(picture)
        if corners is None:
            return cls(dark_on_light(picture))
        return cls(picture, inside(corners))

    @property
    def corners_px(self) -> Floats:
        height, width = self.picture.shape[:2]
        return corners_of((0, 0, width, height)) if self.sheet_px is None else self.sheet_px

    @property
    def box_px(self) -> Box:
        """The part of the page that is cut out."""
        return self.crop_px or (0, 0, *to_upright(self.corners_px)[1])

    def straightened(self, corners_px: Floats) -> "Cutting":
        """Unchanged, if the corners could not be those of a sheet."""
        corners = clockwise(corners_px).astype(np.float32)
        if not cv2.isContourConvex(corners) or min(to_upright(corners)[1]) < _SMALLEST_SIDE_PX:
            return self
        return replace(self, sheet_px=corners, crop_px=None)

    def turned(self, turns: int) -> "Cutting":
        return replace(self, turns=(self.turns + turns) % 4)

    def cropped(self, one_px: Floats, other_px: Floats) -> "Cutting":
        """To the box between two points of the page; to the whole page, if that is a mere click."""
        points = np.clip([one_px, other_px], 0, to_upright(self.corners_px)[1]).round()
        (left, top), (right, bottom) = np.sort(points, axis=0).tolist()
        if min(right - left, bottom - top) < _SMALLEST_SIDE_PX:
            return replace(self, crop_px=None)
        return replace(self, crop_px=(left, top, right, bottom))

    def erased(self, path_px: Floats, width_px: float) -> "Cutting":
        """Along a path on the page."""
        erasure = Erasure(self.to_picture(path_px), width_px)
        return replace(self, erasures=(*self.erasures, erasure))

    def to_picture(self, page_px: Floats) -> Floats:
        return _mapped(page_px, np.linalg.inv(to_upright(self.corners_px)[0]))

    def to_page(self, picture_px: Floats) -> Floats:
        return _mapped(picture_px, to_upright(self.corners_px)[0])

    def page(self) -> Pixels:
        """With bare paper put back where it was erased."""
        picture = self.picture
        if self.erasures:
            rubbed = np.zeros(picture.shape[:2], np.uint8)
            for erasure in self.erasures:
                path = np.rint([*erasure.path_px, erasure.path_px[-1]]).astype(np.int32)
                cv2.polylines(rubbed, [path], False, 1, max(1, round(erasure.width_px)))
            paper = cv2.resize(paper_of(picture), rubbed.shape[::-1])
            picture = cv2.copyTo(paper, rubbed, picture.copy())
        return picture if self.sheet_px is None else square_on(picture, self.sheet_px)

    def cut_from(self, page: Pixels) -> Pixels:
        left, top, right, bottom = map(int, self.box_px)
        return np.ascontiguousarray(np.rot90(page[top:bottom, left:right], -self.turns))


def corners_of(box: Box) -> Floats:
    left, top, right, bottom = box
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)


def encloses(corners: Floats, point: Floats) -> bool:
    return cv2.pointPolygonTest(corners.astype(np.float32), point.tolist(), False) > 0


def _mapped(points: Floats, matrix: Floats) -> Floats:
    return cv2.perspectiveTransform(np.asarray(points, float)[None], matrix)[0]
