"""Which numerals a clock has and where: rightly, with each kind of fault, or at random.

Random values stop the network from guessing a numeral by its place.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from mcidesk.ink.strokes import Floats
from trainer.synthetic.hand import direction


@dataclass
class Numbering:
    values: NDArray[np.int64] = field(default_factory=lambda: np.arange(1, 13))
    angles_deg: Floats = field(default_factory=lambda: np.arange(1, 13) * 30.0)
    inward: Floats = field(default_factory=lambda: np.zeros(12))
    """From the usual place just inside the rim, in radii."""

    def keep(self, places: NDArray) -> None:
        self.values, self.angles_deg = self.values[places], self.angles_deg[places]
        self.inward = self.inward[places]

    def spread(self, values: NDArray[np.int64], first_deg: float, last_deg: float) -> None:
        self.values, self.inward = values, np.zeros(len(values))
        self.angles_deg = np.linspace(first_deg, last_deg, len(values))


def plan_numbering(rng: Generator, sound: bool) -> Numbering:
    plan = Numbering()
    if not sound:
        shares = np.array(list(_FAULTS.values()), float)
        count = 1 + (rng.random() < 0.25)
        for index in np.sort(rng.choice(len(shares), count, False, shares / shares.sum())):
            if len(plan.values):
                list(_FAULTS)[index](plan, rng)
    turn = np.radians(plan.angles_deg)[:, None] * (1, 2) + rng.uniform(0, 6.3, (2, 1, 2))
    unevenness = rng.uniform(0.2, 1.3 if sound else 1.7)
    drift = np.sin(turn[0]) @ rng.normal(0, (9, 5)) + rng.normal(0, 2.5, len(plan.values))
    plan.angles_deg = plan.angles_deg + unevenness * drift
    plan.inward = plan.inward + unevenness * (np.sin(turn[1]) @ rng.normal(0, 0.035, 2))
    return plan


def _past_twelve(plan: Numbering, rng: Generator) -> None:
    last = int(rng.choice([13, 14, 15, 16, 18, 20, 24, int(rng.integers(13, 33))]))
    if rng.random() < 0.6:
        plan.spread(np.arange(1, last + 1), 360 / last, rng.uniform(320, 360))
        if rng.random() < 0.4:
            plan.values = np.r_[plan.values[:-1], 12]
    else:
        plan.spread(np.arange(1, last + 1), 30, 30 * last)
        plan.inward = (plan.values - 1) // 12 * 0.28


def _minutes(plan: Numbering, rng: Generator) -> None:
    plan.values = plan.values * 5


def _repeated(plan: Numbering, rng: Generator) -> None:
    values = plan.values
    for _ in range(rng.integers(1, 4)):
        place = rng.integers(len(values))
        if rng.random() < 0.4:
            values = np.r_[values, 12]
        else:
            values = np.insert(values, place, values[place])
    plan.spread(values, 360 / len(values), 360)


def _skipped(plan: Numbering, rng: Generator) -> None:
    values = np.delete(plan.values, rng.integers(len(plan.values), size=rng.integers(1, 4)))
    plan.spread(values, 360 / len(values), 360)


def _in_rows(plan: Numbering, rng: Generator) -> None:
    columns = int(rng.choice([1, 2, 3, 4, 6]))
    places = np.arange(min(len(plan.values), 7 * columns))
    plan.keep(places)
    at = np.column_stack([places % columns, places // columns]).astype(float)
    at = (at - at.mean(axis=0)) * rng.uniform(0.7, 1.4, 2) / np.ptp(at, axis=0).clip(2)
    at += rng.normal(0, 0.02, at.shape) + 0.1 * direction(rng.uniform(0, 360))
    plan.angles_deg = np.degrees(np.arctan2(at[:, 0], -at[:, 1]))
    plan.inward = 0.8 - np.hypot(*at.T)


def _shuffled(plan: Numbering, rng: Generator) -> None:
    plan.values = rng.permutation(plan.values)


def _any_values(plan: Numbering, rng: Generator) -> None:
    plan.values = rng.integers(0, rng.choice([13, 25, 31]), len(plan.values))


def _a_few_wrong(plan: Numbering, rng: Generator) -> None:
    place = rng.integers(len(plan.values))
    if rng.random() < 0.4:
        plan.values[[place - 1, place]] = plan.values[[place, place - 1]]
    else:
        plan.values[place] = rng.choice([plan.values[place - 1], rng.integers(1, 16)])


def _anticlockwise(plan: Numbering, rng: Generator) -> None:
    plan.angles_deg = -plan.angles_deg


def _crowded(plan: Numbering, rng: Generator) -> None:
    start_deg = plan.angles_deg if rng.random() < 0.5 else plan.angles_deg % 360
    plan.angles_deg = start_deg * rng.uniform(0.45, 0.85)


def _starts_elsewhere(plan: Numbering, rng: Generator) -> None:
    plan.angles_deg = plan.angles_deg + rng.choice([-30, -30, 30, rng.uniform(0, 360)])


def _some_missing(plan: Numbering, rng: Generator) -> None:
    count = len(plan.values)
    if rng.random() < 0.4:
        plan.keep(np.arange(-rng.integers(2), rng.integers(count)))
    else:
        plan.keep(np.flatnonzero(rng.random(count) < rng.uniform(0.4, 0.95)))


def _quarters_only(plan: Numbering, rng: Generator) -> None:
    plan.keep(np.flatnonzero(plan.values % 3 == 0))


def _none(plan: Numbering, rng: Generator) -> None:
    plan.keep(np.arange(0))


def _outside(plan: Numbering, rng: Generator) -> None:
    plan.inward = plan.inward - rng.uniform(0.25, 0.5)


def _scattered(plan: Numbering, rng: Generator) -> None:
    plan.inward = plan.inward + rng.uniform(0, rng.uniform(0.2, 0.7), len(plan.values))
    plan.angles_deg = rng.normal(plan.angles_deg, rng.uniform(2, 20))


_FAULTS: dict[Callable[[Numbering, Generator], None], float] = {
    _past_twelve: 10,
    _minutes: 1,
    _repeated: 5,
    _skipped: 4,
    _in_rows: 3,
    _shuffled: 20,
    _any_values: 12,
    _a_few_wrong: 8,
    _anticlockwise: 5,
    _crowded: 9,
    _starts_elsewhere: 4,
    _some_missing: 9,
    _quarters_only: 4,
    _none: 5,
    _outside: 5,
    _scattered: 7,
}
"""In the order in which they are applied, with how often each is chosen."""
