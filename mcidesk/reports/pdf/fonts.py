"""Which font draws each character: a bundled one, or else one of the system's."""

import os
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import platformdirs
import uharfbuzz as hb
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from mcidesk.paths import resource

_BUNDLED = ("NotoSans", "NotoSansThai")
_SUFFIXES = (".ttf", ".ttc", ".otf", ".otc")
_PLAIN_FACES = ("notosans", "segoeui", "msyh", "pingfang", "geeza", "sans", "arial", "gothic")
"""Tried first, in this order, as they suit the bundled type."""
_STYLED = ("bold", "italic", "oblique", "light", "thin", "black", "mono", "condensed")
_BOXES_ONLY = "lastresort"

REPORTLAB_LOCK = threading.Lock()
"""reportlab's fonts are shared, and serve one document at a time."""


@dataclass(frozen=True, eq=False)
class Font:
    name: str
    shaper: hb.Font
    bundled: bool
    """Only bundled fonts are embedded: the system's come in formats that cannot all be."""

    def has(self, character: str) -> bool:
        return bool(self.shaper.get_nominal_glyph(ord(character)))

    def outline(self, glyph: int) -> str:
        """PDF path operators, in the font's own units."""
        operators: list[str] = []

        def write(operator: str) -> object:
            return lambda *xy: operators.append(
                " ".join([*(f"{v:.0f}" for v in xy[:-1]), operator])
            )

        pen = hb.DrawFuncs()
        pen.set_move_to_func(write("m"))
        pen.set_line_to_func(write("l"))
        pen.set_cubic_to_func(write("c"))
        pen.set_close_path_func(write("h"))
        self.shaper.draw_glyph(glyph, pen, None)
        return " ".join(operators)


@cache
def bundled(bold: bool, family: str = _BUNDLED[0]) -> Font:
    name = f"{family}-{'Bold' if bold else 'Regular'}"
    path = resource("fonts", f"{name}.ttf")
    pdfmetrics.registerFont(TTFont(name, str(path)))
    return Font(name, _shaper(path), bundled=True)


@cache
def font_for(character: str, bold: bool) -> Font | None:
    for family in _BUNDLED:
        if (font := bundled(bold, family)).has(character):
            return font
    for font in system_fonts():
        # A bitmap font, such as one of emoji, lists characters that it has no outline for.
        if font.has(character) and font.outline(font.shaper.get_nominal_glyph(ord(character))):
            return font
    return None


@cache
def system_fonts() -> tuple[Font, ...]:
    folders = [
        Path("/usr/share/fonts"),
        Path("/usr/local/share/fonts"),
        Path("/System/Library/Fonts"),
        Path("/Library/Fonts"),
        Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts"),
        platformdirs.user_fonts_path(),
    ]
    paths = [
        path
        for folder in folders
        for path in folder.rglob("*")
        if path.suffix.lower() in _SUFFIXES
        and _BOXES_ONLY not in path.stem.lower()
        and os.access(path, os.R_OK)
        and path.is_file()
    ]
    paths.sort(key=_preference)
    return tuple(Font(f"System{i}", _shaper(path), False) for i, path in enumerate(paths))


def _preference(path: Path) -> tuple[bool, int, str]:
    name = path.stem.lower()
    rank = next((i for i, face in enumerate(_PLAIN_FACES) if face in name), len(_PLAIN_FACES))
    return any(style in name for style in _STYLED), rank, name


def _shaper(path: Path) -> hb.Font:
    return hb.Font(hb.Face(hb.Blob.from_file_path(path)))
