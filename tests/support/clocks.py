"""Clocks in each innocent style and with each fault, written apart from the reader's lessons."""

import json
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.tasks.beads import coordinates, places, turn
from trainer.readers.handwriting import glyph_of, thai_typeface
from trainer.synthetic.numerals import digit_forms

HOURS = tuple(range(1, 13))
ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
_LETTERS = {
    "I": [[-0.5j, 0.5j]],
    "V": [[-0.32 - 0.5j, 0.5j, 0.32 - 0.5j]],
    "X": [[-0.3 - 0.5j, 0.3 + 0.5j], [0.3 - 0.5j, -0.3 + 0.5j]],
    ":": [[-0.2j, -0.16j], [0.25j, 0.29j]],
}


@dataclass(frozen=True)
class Clock:
    """Lengths are in radii, and places in hours."""

    values: tuple = HOURS
    hours: tuple | None = None
    """Where each value stands. By default they are spread evenly, the last at the top."""
    hands: tuple = ((11, 0.42), (2, 0.62))
    script: str = "arabic"
    height: float = 0.18
    reach: float = 0.78
    width: float = 1.0
    ticks: int = 0
    with_the_rim: bool = False
    head: str = ""
    hub: float = 0.0
    laps: int = 1
    text: str = ""
    corrected: bool = False

    def ink(self, rng, writer=None):
        writer = thai_typeface() if self.script == "thai" else writer or made_up_writer(rng)
        lines = [*self._face(rng), *self._numerals(rng, writer), *self._hands(rng)]
        if self.text:
            lines += [0.22 * line + 0.35j for line in _written(self.text, writer, rng)]
        strokes = (Stroke(coordinates(_shaky(line, rng)) * 50 + (140, 90)) for line in lines)
        return Ink(tuple(strokes), (280, 180))

    def at(self, hour, reach):
        point = -1j * reach * np.exp(2j * np.pi * np.asarray(hour) / 12)
        return point.real * self.width + 1j * point.imag

    def _face(self, rng):
        for _ in range(self.laps):
            hours = rng.uniform(-1, 1) - np.linspace(0, 12.2, 90)
            yield self.at(hours, 1 + rng.normal(0, 0.02) * np.sin(hours * np.pi / 2 + rng.random()))
        for hour in np.arange(self.ticks) * 12 / max(1, self.ticks):
            yield self.at(hour, np.array([0.99, 0.9 if self.ticks < 20 else 0.95]))

    def _numerals(self, rng, writer):
        count = len(self.values)
        hours = self.hours or [12 * (place + 1) / count for place in range(count)]
        for value, hour in zip(self.values, hours, strict=True):
            text = ROMAN[value - 1] if self.script == "roman" else str(value)
            size = self.height * (0.8 if self.script == "roman" else 1) * rng.lognormal(0, 0.07)
            way = turn(30 * hour * self.with_the_rim + rng.normal(0, 4))
            centre = self.at(hour + rng.normal(0, 0.06), self.reach + rng.normal(0, 0.012))
            yield from (centre + size * way * line for line in _written(text, writer, rng))
            if self.corrected and value == 5:
                struck = self.at(hour, self.reach - 0.24)
                yield from (struck + size * line for line in _written("6", writer, rng))
                yield struck + 0.6 * size * (np.linspace(-1, 1, 7) + 1j * (-1) ** np.arange(7))

    def _hands(self, rng):
        if self.hub:
            yield self.hub * np.exp(1j * np.linspace(0, 6.5, 20))
        for hour, length in self.hands:
            tip = self.at(hour + rng.normal(0, 0.05), length)
            way = tip / abs(tip)
            yield from (np.array([self.hub * way, tip]) for _ in range(self.laps))
            barbs = tip - 0.11 * way * np.exp([0.5j, -0.5j])
            if self.head:
                yield np.array([barbs[0], tip, barbs[1], *barbs[: self.head != "open"]])
            if self.head == "filled":
                yield np.ravel([(tip, end) for end in np.linspace(*barbs, 6)])


STYLES = {
    "plain": {},
    "small handwriting": {"height": 0.09},
    "large handwriting": {"height": 0.29, "reach": 0.74},
    "Roman numerals": {"script": "roman"},
    "Thai numerals": {"script": "thai"},
    "twelve ticks": {"ticks": 12, "reach": 0.72},
    "sixty ticks": {"ticks": 60, "reach": 0.74},
    "ticks with 12, 3, 6 and 9": {"ticks": 12, "values": (3, 6, 9, 12), "reach": 0.74},
    "numerals that turn with the rim": {"with_the_rim": True},
    "a wide oval": {"width": 1.3},
    "a tall oval": {"width": 0.8},
    "open arrowheads": {"head": "open"},
    "filled arrowheads and a hub": {"head": "filled", "hub": 0.05},
    "retraced": {"laps": 2},
    "a correction that ends right": {"corrected": True},
}
FAULTS = {
    "numbered to 15": ({"values": tuple(range(1, 16))}, "clock_past_twelve"),
    "numbered to 24": ({"values": tuple(range(1, 25)), "height": 0.12}, "clock_past_twelve"),
    "counter-clockwise": ({"hours": tuple(12 - h for h in HOURS)}, "clock_anticlockwise"),
    "in one half": ({"hours": tuple(h / 2 for h in HOURS), "height": 0.13}, "clock_half_empty"),
    "no 7": ({"values": (*HOURS[:6], *HOURS[7:])}, "clock_numerals_missing"),
    "two 4s": ({"values": (*HOURS[:4], *HOURS[3:])}, "clock_repeated"),
    "5 and 8 swapped": ({"values": (1, 2, 3, 4, 8, 6, 7, 5, 9, 10, 11, 12)}, "clock_out_of_order"),
    "a 3 for the 9": ({"values": (*HOURS[:8], 3, *HOURS[9:])}, "clock_repeated"),
    "only to 6": ({"values": HOURS[:6], "hours": HOURS[:6]}, "clock_few_numerals"),
    "no numerals": ({"values": ()}, "clock_no_numerals"),
    "10:50": ({"hands": ((11, 0.42), (10, 0.62))}, "clock_hands_at_ten"),
    "3:40": ({"hands": ((3.6, 0.42), (8, 0.62))}, "clock_wrong_time"),
    "11:15": ({"hands": ((11, 0.42), (3, 0.62))}, "clock_wrong_time"),
    "hands' lengths swapped": ({"hands": ((2, 0.4), (11, 0.62))}, "clock_hands_swapped"),
    "the time as text": ({"hands": (), "text": "11:10"}, "clock_time_written"),
    "no hands": ({"hands": ()}, "clock_no_hands"),
    "one hand": ({"hands": ((11, 0.55),)}, "clock_one_hand"),
    "three hands": ({"hands": ((11, 0.42), (2, 0.62), (6, 0.6))}, "clock_extra_hands"),
}
"""With the fault that each should be named by."""


def several_styles(rng):
    clock = Clock()
    for name in rng.choice(list(STYLES), 3, replace=False):
        clock = replace(clock, **STYLES[name])
    return clock


def made_up_writer(rng):
    return {str(digit): [glyph_of(digit_forms(rng, str(digit), 1))] for digit in range(10)}


def digilets_writers(path):
    writers = defaultdict(lambda: defaultdict(list))
    for row in map(json.loads, path.read_text().splitlines()):
        lines = [np.array(stroke)[:, :2] for stroke in row["strokes"]]
        writers[row["writer"]][row["label"]].append(glyph_of(lines))
    return list(writers.values())


def _written(text, writer, rng):
    lines, right = [], 0.0
    for character in text:
        if character in _LETTERS:
            glyph = [np.array(line) for line in _LETTERS[character]]
        else:
            forms = writer[character]
            glyph = [places(line) for line in forms[rng.integers(len(forms))]]
        xs = np.concatenate(glyph).real
        lines += [line + right - xs.min() for line in glyph]
        right += np.ptp(xs) + 0.22
    return [line - (right - 0.22) / 2 for line in lines]


def _shaky(line, rng):
    if len(line) < 8:
        line = np.interp(np.linspace(0, len(line) - 1, 8 * len(line)), range(len(line)), line)
    return line + places(rng.normal(0, 0.001, (len(line), 2)))
