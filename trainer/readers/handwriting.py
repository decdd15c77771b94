"""Digits and letters as pen lines: real people's, and a few typefaces'."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import ascii_letters, digits

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Floats
from mcidesk.paper.trace import centre_lines
from mcidesk.paths import resource
from trainer.data.handwriting import PEN_FILES, THAI_FILE

Glyph = list[Floats]
"""Lines centred on the origin, y downwards, 1 high."""
Writer = dict[str, list[Glyph]]
"""By character, each time that they wrote it. Thai digits go by their Arabic twins."""

_TYPEFACES = ("DejaVuSans", "DejaVuSerif", "DejaVuSansMono", "STIXGeneral", "cmss10", "cmr10")
_TYPE_PX = 64
_MOST_THAI_LINES = 15
"""Lines end at every junction. More than this are a doodle or a blot, of which the set has some."""


@dataclass(frozen=True, eq=False)
class Handwriting:
    arabic: list[Writer]
    thai: list[Writer]


def read_handwriting(folder: Path) -> Handwriting:
    for name in (*PEN_FILES, THAI_FILE):
        if not (folder / name).is_file():
            raise Refusal(f"{folder}: has no {name}; run: python -m trainer fetch handwriting")
    arabic = [writer for name in PEN_FILES for writer in _unipen_writers(folder / name)]
    return Handwriting(arabic, _pictured_writers(folder / THAI_FILE))


def glyph_of(lines: list[Floats]) -> Glyph:
    points = np.concatenate(lines)
    low, high = points.min(axis=0), points.max(axis=0)
    width, height = high - low
    return [(line - (low + high) / 2) / max(height, width / 1.6, 1e-6) for line in lines]


@cache
def typefaces() -> list[Writer]:
    """Latin letters and digits, for writing and for clocks whose numerals are printed."""
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    files = [resource("fonts", "NotoSans-Regular.ttf"), *(folder / f"{n}.ttf" for n in _TYPEFACES)]
    return [_typeset(file, {letter: letter for letter in digits + ascii_letters}) for file in files]


@cache
def thai_typeface() -> Writer:
    """Thai digits, and under the Latin letters' names as many Thai ones."""
    thai = {str(value): chr(0x0E50 + value) for value in range(10)}
    thai |= {letter: chr(0x0E01 + place % 46) for place, letter in enumerate(ascii_letters)}
    return _typeset(resource("fonts", "NotoSansThai-Regular.ttf"), thai)


def _typeset(file: Path, characters: dict[str, str]) -> Writer:
    font = ImageFont.truetype(file, _TYPE_PX)
    writer = {}
    for name, character in characters.items():
        page = Image.new("L", (2 * _TYPE_PX, 2 * _TYPE_PX))
        ImageDraw.Draw(page).text((_TYPE_PX, _TYPE_PX), character, 255, font, "mm", stroke_width=1)
        writer[name] = [glyph_of(centre_lines(np.array(page) > 127))]
    return writer


def _unipen_writers(path: Path) -> list[Writer]:
    writers: dict[str, Writer] = defaultdict(lambda: defaultdict(list))
    for segment in path.read_text("ascii").split(".SEGMENT")[1:]:
        digit, writer = segment.split(".COMMENT")[1].split()[:2]
        downs = re.findall(r"\.PEN_DOWN([-\d\s]+)", segment)
        lines = [np.array(down.split(), float).reshape(-1, 2) * (1, -1) for down in downs]
        writers[writer][digit].append(glyph_of([_thinned(line) for line in lines if len(line)]))
    return list(writers.values())


def _thinned(line: Floats) -> Floats:
    """Without the samples that add nothing to its shape."""
    return cv2.approxPolyDP(line.astype(np.float32), 2, False)[:, 0].astype(float)


def _pictured_writers(path: Path) -> list[Writer]:
    writers: dict[object, Writer] = defaultdict(lambda: defaultdict(list))
    with np.load(path) as data:
        for image, digit, writer in zip(data["image"], data["digit"], data["writer"], strict=True):
            if 0 < len(lines := centre_lines(image < 128)) <= _MOST_THAI_LINES:
                writers[writer][str(digit)].append(glyph_of(lines))
    return [writer for writer in writers.values() if len(writer) == len(digits)]
