"""The report's type and colours. Lengths are in points."""

from dataclasses import dataclass, replace

INK = "#17212B"
MUTED = "#56616D"
RULE = "#D3D9DF"
PANEL = "#F3F5F7"
ACCENT = "#1D4E6B"
WARNING = "#A3271C"
WARNING_TINT = "#FBE9E7"
FAULT = "#B8420A"
FAULT_TINT = "#FDF0E6"
KEY = "#1F7AB8"
WHITE = "#FFFFFF"

MARGIN = 46
GUTTER = 14.0


@dataclass(frozen=True)
class Style:
    size: float
    leading: float
    bold: bool = False
    colour: str = INK
    align: float = 0.0
    """0 is left, 0.5 centred and 1 right."""

    def right(self) -> "Style":
        return replace(self, align=1.0)

    def centred(self) -> "Style":
        return replace(self, align=0.5)

    def strong(self) -> "Style":
        return replace(self, bold=True, colour=INK)

    def coloured(self, colour: str) -> "Style":
        return replace(self, colour=colour)


RESULT = Style(17, 23, bold=True)
NAME = Style(15, 21, bold=True)
TITLE = Style(12.5, 17, bold=True, colour=ACCENT)
LEAD = Style(10.5, 14.5)
HEADING = Style(9.5, 13, bold=True, colour=ACCENT)
BODY = Style(9, 12.8)
CELL = Style(8, 10.8)
SMALL = Style(7.5, 10.2, colour=MUTED)
TINY = Style(6, 8, colour=MUTED)
