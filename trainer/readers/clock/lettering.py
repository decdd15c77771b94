"""One person's way of writing numerals and words."""

from dataclasses import dataclass
from string import ascii_letters

import numpy as np
from numpy.random import Generator

from mcidesk.tasks.clock.parts import Script
from trainer.readers.handwriting import (
    Glyph,
    Handwriting,
    Writer,
    glyph_of,
    thai_typeface,
    typefaces,
)
from trainer.synthetic.numerals import digit_forms

_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ROMAN_LINES: dict[str, list[list[tuple[float, float]]]] = {
    "I": [[(0, -0.5), (0, 0.5)]],
    "V": [[(-0.3, -0.5), (0, 0.5), (0.3, -0.5)]],
    "X": [[(-0.3, -0.5), (0.3, 0.5)], [(0.3, -0.5), (-0.3, 0.5)]],
}


@dataclass(frozen=True, eq=False)
class Lettering:
    script: Script
    writer: Writer
    width: float
    slant: float
    gap: float
    """Between the characters of a numeral, as a share of their height."""
    mess: float
    """0 for print, and about 1 for an older hand."""
    one_flag: float | None
    """The length of the upstroke on a 1, as a share of its height; None for the writer's own."""
    barred: bool
    """Whether Roman numerals have a line above and below."""

    @classmethod
    def sample(cls, rng: Generator, handwriting: Handwriting) -> "Lettering":
        scripts: list[Script] = ["arabic", "roman", "thai"]
        script = scripts[rng.choice(3, p=[0.79, 0.1, 0.11])]
        source = rng.random()
        printed = source < 0.07
        if script == "thai":
            writers = [thai_typeface()] if printed else handwriting.thai
        elif printed:
            writers = typefaces()
        else:
            writers = [_made_up(rng)] if source < 0.25 else handwriting.arabic
        return cls(
            script=script,
            writer=writers[rng.integers(len(writers))],
            width=rng.lognormal(-0.1 * (not printed), 0.22),
            slant=rng.normal(0.04, 0.05 if printed else 0.14),
            gap=rng.uniform(0.06, 0.36),
            mess=0.1 if printed else rng.uniform(0.3, 1.5),
            one_flag=None if script != "arabic" or printed else _some_flag(rng),
            barred=rng.random() < 0.35,
        )

    def numeral(self, rng: Generator, value: int) -> Glyph:
        if self.script != "roman":
            return self.text(rng, str(value))
        units = "IIII" if value == 4 and rng.random() < 0.3 else _ROMAN_UNITS[value % 10]
        letters = "X" * (value // 10) + units
        if "X" in self.writer:
            return self.text(rng, letters)
        lines = self._joined(rng, [_roman(rng, letter, self.mess) for letter in letters])
        if self.barred:
            reach = np.concatenate(lines)[:, 0].max() + rng.uniform(0.1, 0.25)
            bars = np.array([[(-reach, y), (reach, y)] for y in (-0.5, 0.5)])
            lines += list(rng.normal(bars, 0.04 * self.mess))
        return lines

    def text(self, rng: Generator, characters: str) -> Glyph:
        return self._joined(rng, [self._character(rng, character) for character in characters])

    def _character(self, rng: Generator, character: str) -> Glyph:
        if character in ":. ":
            heights = {":": (-0.2, 0.25), ".": (0.45,), " ": ()}[character]
            return [rng.normal((0, y), 0.03, (3, 2)) for y in heights]
        if character == "9" and self.script == "arabic" and rng.random() < 0.15:
            return [-line for line in self._character(rng, "6")]  # its tail curls under
        if character == "1" and self.one_flag:
            start = (-rng.uniform(0.3, 0.65) * self.one_flag, rng.normal(self.one_flag - 0.5, 0.08))
            return [rng.normal([start, (0, -0.5), (0, 0), (0, 0.5)], 0.03)]
        if character in "/-" or (character == "1" and self.one_flag is not None):
            x, y = {"/": (-0.25, 0.6), "-": (0.25, 0), "1": (0, 0.5)}[character]
            return [rng.normal([(-x, -y), (0, 0), (x, y)], 0.03)]
        if character in self.writer:
            forms = self.writer[character]
        else:
            faces = [thai_typeface()] if self.script == "thai" else typefaces()
            forms = faces[rng.integers(len(faces))][character]
        small = 0.65 if character.islower() else 1
        return [line * small + (0, (1 - small) / 2) for line in forms[rng.integers(len(forms))]]

    def _joined(self, rng: Generator, glyphs: list[Glyph]) -> Glyph:
        lines, right = [], 0.0
        for glyph in glyphs:
            if not glyph:
                right += 0.5
                continue
            shape = np.diag(rng.lognormal(0, 0.12 * self.mess, 2) * (self.width, 1))
            shape += rng.normal(0, 0.06 * self.mess, (2, 2)) - [[0, 0], [self.slant, 0]]
            points = np.concatenate(glyph)
            waves = np.sin(points @ rng.normal(0, 3.5, (2, 3)) + rng.uniform(0, 6.3, 3))
            points = (points + waves @ rng.normal(0, 0.03 * self.mess, (3, 2))) @ shape
            points += (right - points[:, 0].min(), rng.normal(0, 0.07 * self.mess))
            right = points[:, 0].max() + rng.normal(self.gap, 0.06 * self.mess)
            lines += np.split(points, np.cumsum([len(line) for line in glyph[:-1]], dtype=int))
        centre = (right - self.gap) / 2, 0
        return [line - centre for line in lines]


def some_words(rng: Generator) -> str:
    """A name or a date."""
    if rng.random() < 0.25:
        day, month, year = rng.integers(1, np.array([29, 13, 40]))
        return str(rng.choice(list("/-"))).join(map(str, (day, month, 2000 + year)))
    words = ["".join(rng.choice(list(ascii_letters), rng.integers(2, 7))) for _ in range(2)]
    return " ".join(word.capitalize() for word in words[: rng.integers(1, 3)])


def some_time(rng: Generator) -> str:
    hour, minutes = (11, 10) if rng.random() < 0.7 else (rng.integers(1, 13), 5 * rng.integers(12))
    if rng.random() < 0.15:
        return f"{minutes} {rng.choice(['past', 'after', 'to'])} {hour}"
    return f"{hour}{rng.choice([':', ':', ':', '.'])}{minutes:02}"


def _some_flag(rng: Generator) -> float | None:
    return [None, 0.0, rng.uniform(0.3, 0.95)][rng.choice(3, p=[0.42, 0.4, 0.18])]


def _made_up(rng: Generator) -> Writer:
    return {str(d): [glyph_of(digit_forms(rng, str(d), 1.3)) for _ in range(2)] for d in range(10)}


def _roman(rng: Generator, letter: str, mess: float) -> Glyph:
    return [rng.normal(line, 0.04 * mess) for line in _ROMAN_LINES[letter]]
