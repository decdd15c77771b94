"""The parts of a clock, as the reader's network sees them. Places are on the page, in mm."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from mcidesk.ink.strokes import Floats
from mcidesk.tasks.beads import Beads, Indices, Mask, Places

Script = Literal["arabic", "roman", "thai"]
SCRIPTS: tuple[Script, ...] = get_args(Script)

Owner = Literal["face", "numeral", "hand", "tick", "spoke", "time", "words", "other"]
"""What a bit of ink belongs to. `time` is a time of day in writing."""
OWNERS: tuple[Owner, ...] = get_args(Owner)


@dataclass(frozen=True, eq=False)
class Numeral:
    at: complex
    outline: Places
    belief: float
    """That there is a numeral here at all."""
    values: Floats
    """The belief in each value from 0 to 39. The thirties stand for all that are higher, too."""


@dataclass(frozen=True)
class Hand:
    root: complex
    tip: complex
    belief: float


@dataclass(frozen=True, eq=False)
class Sighting:
    """Faint candidates are included: what counts is decided against the rest of the clock."""

    beads: Beads
    step_mm: float
    owners: Indices
    """For each bead, its place in `OWNERS`."""
    numerals: tuple[Numeral, ...]
    hands: tuple[Hand, ...]
    """The surest first."""
    script: Script
    turned_deg: float
    """How far clockwise the page was turned to be read."""

    def ink_of(self, *owners: Owner) -> Places:
        return self.beads.at[self.owned_by(*owners)]

    def owned_by(self, *owners: Owner) -> Mask:
        return np.array([owner in owners for owner in OWNERS])[self.owners]

    def strokes_of(self, beads: Mask) -> Mask:
        """For each stroke, whether most of it is among these beads."""
        return np.bincount(self.beads.stroke, beads) > 0.6 * np.bincount(self.beads.stroke)
