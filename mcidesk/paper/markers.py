"""The frame of our printed sheets: four corner markers, and one code printed twice."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Floats, Point
from mcidesk.language import tr
from mcidesk.paper.cutting import corners_of
from mcidesk.paper.lighting import grey_of, shrunk, square
from mcidesk.paper.pictures import Pixels

MARKER_MM = 12.0
CODE_MM = 21.0
BAND_MM = 24.0
"""The strips at the head and the foot, which hold all that is not the drawing."""
PX_PER_MM = 8

_FRAME_MM = (194.0, 262.0)
"""Fits A4 and Letter alike, inside the margins that printers leave."""
_GAP_MM = 4.0
_SEARCH_SIDE_PX = 1500
_FEWEST_MARKERS = 3
_MOST_BENT_MM = 2.0
_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)


@dataclass(frozen=True)
class Frame:
    """Places are from the outer corner of the top left marker."""

    wide: bool

    @property
    def size_mm(self) -> Point:
        return _FRAME_MM[::-1] if self.wide else _FRAME_MM

    @property
    def markers_mm(self) -> dict[int, Point]:
        """Top left corners, by the marker's number."""
        places = product(*((0.0, side - MARKER_MM) for side in self.size_mm))
        return {number: (x, y) for number, (x, y) in enumerate(places, 4 * self.wide)}

    @property
    def codes_mm(self) -> tuple[Point, Point]:
        """At opposite corners, so that no one streak or fold crosses both."""
        (width, height), inset = self.size_mm, MARKER_MM + _GAP_MM
        return (width - inset - CODE_MM, 0.0), (inset, height - CODE_MM)

    @property
    def page_corner_mm(self) -> Point:
        return -_GAP_MM, BAND_MM

    @property
    def page_mm(self) -> Point:
        """The part that is drawn on."""
        return self.size_mm[0] + 2 * _GAP_MM, self.size_mm[1] - 2 * BAND_MM


@dataclass(frozen=True, eq=False)
class Framed:
    """One of our sheets, in a picture."""

    picture: Pixels
    frame: Frame
    to_picture: Floats

    def page(self) -> Pixels:
        """Square on and upright, at PX_PER_MM."""
        return self._view(self.frame.page_corner_mm, self.frame.page_mm)

    def code(self) -> str:
        """Refuses unless a copy can be read and the other does not contradict it."""
        side = (CODE_MM + 2 * _GAP_MM - 2,) * 2
        corners = np.array(self.frame.codes_mm) - _GAP_MM + 1
        read = {_decoded(grey_of(self._view(corner, side))) for corner in corners} - {""}
        if len(read) != 1:
            raise Refusal(
                tr("the sheet has two different codes") if read else tr("its code cannot be read")
            )
        return read.pop()

    def _view(self, corner_mm: Point, size_mm: Point) -> Pixels:
        step = 1 / PX_PER_MM
        x, y = np.add(corner_mm, step / 2)
        return cv2.warpPerspective(
            self.picture,
            self.to_picture @ [[step, 0, x], [0, step, y], [0, 0, 1]],
            np.rint(np.multiply(size_mm, PX_PER_MM)).astype(int).tolist(),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )


def marker_cells(number: int) -> Pixels:
    """A pixel for each cell, 0 where it is black."""
    return cv2.aruco.generateImageMarker(_DICTIONARY, number, _DICTIONARY.markerSize + 2)


def code_cells(text: str) -> Pixels:
    options = cv2.QRCodeEncoder.Params()
    options.correction_level = cv2.QRCodeEncoder_CORRECT_LEVEL_Q
    cells = cv2.QRCodeEncoder.create(options).encode(text)
    left, top, width, height = cv2.boundingRect(~cells)
    return cells[top : top + height, left : left + width]


def find_frame(picture: Pixels) -> Framed | None:
    """None for anyone else's sheet. Refuses one of ours that cannot be straightened."""
    small = shrunk(grey_of(picture), _SEARCH_SIDE_PX)
    options = cv2.aruco.DetectorParameters()
    options.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    options.minMarkerPerimeterRate = 0.05
    detector = cv2.aruco.ArucoDetector(_DICTIONARY, options)
    seen: dict[int, Floats] = {}
    # Closing wipes off a streak or a pen's line that crosses a marker, but spoils a small one.
    for image in (cv2.morphologyEx(small, cv2.MORPH_CLOSE, square(3)), small):
        outlines, ids, _ = detector.detectMarkers(image)
        numbers = [] if ids is None else ids.ravel().tolist()
        if any(numbers.count(number) > 1 for number in range(8)):
            raise Refusal(tr("more than one sheet is in the picture"))
        seen = dict(zip(numbers, outlines, strict=True)) | seen
        frame = max(map(Frame, (False, True)), key=lambda f: len(f.markers_mm.keys() & seen))
        found = {n: corner for n, corner in frame.markers_mm.items() if n in seen}
        if len(found) == len(frame.markers_mm):
            break
    if len(found) < _FEWEST_MARKERS - 1:
        return None
    if len(found) < _FEWEST_MARKERS:
        raise Refusal(tr("two corners of the sheet are hidden or cut off"))
    marker = corners_of((0, 0, MARKER_MM, MARKER_MM))
    on_sheet = np.concatenate([marker + corner for corner in found.values()])
    scale = np.divide(picture.shape[1::-1], small.shape[::-1])
    in_picture = (np.concatenate([seen[number][0] for number in found]) + 0.5) * scale - 0.5
    to_sheet = cv2.findHomography(in_picture, on_sheet)[0]
    misses_mm = cv2.perspectiveTransform(in_picture[None], to_sheet) - on_sheet
    if np.abs(misses_mm).max() > _MOST_BENT_MM:
        raise Refusal(tr("the sheet is too bent, or lies on another"))
    return Framed(picture, frame, np.linalg.inv(to_sheet))


def _decoded(grey: Pixels) -> str:
    grey = cv2.normalize(grey, grey, 0, 255, cv2.NORM_MINMAX)
    sharper = cv2.addWeighted(grey, 2, cv2.GaussianBlur(grey, (0, 0), 3), -1, 0)
    unstreaked = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, square(3))
    for image, reader in product(
        (grey, sharper, unstreaked), (cv2.QRCodeDetectorAruco, cv2.QRCodeDetector)
    ):
        if text := reader().detectAndDecode(cv2.resize(image, None, fx=2, fy=2))[0]:
            return text
    return ""
