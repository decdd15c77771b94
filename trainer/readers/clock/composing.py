"""A clock in any style and with any fault, and the truth about each of its parts.

The face has a radius of about 1 and lies about the origin, with y downwards.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from mcidesk.ink.strokes import Floats, turning
from mcidesk.tasks.clock.parts import Owner, Script
from trainer.readers.clock.lettering import Lettering, some_time, some_words
from trainer.readers.clock.numbering import Numbering, plan_numbering
from trainer.readers.clock.pointers import draw_hand, draw_hub, scribble, strike, wavering
from trainer.readers.handwriting import Handwriting
from trainer.synthetic.hand import direction

_ROUND_DEG = np.arange(361.0)


@dataclass
class Composed:
    script: Script
    lines: list[Floats] = field(default_factory=list)
    owners: list[Owner] = field(default_factory=list)
    """One for each line."""
    numerals: list[tuple[int, Floats]] = field(default_factory=list)
    """Each one's value, and its lines' points."""
    hands: list[Floats] = field(default_factory=list)
    """Each one's root and tip."""

    def add(self, owner: Owner, lines: list[Floats]) -> None:
        self.lines += lines
        self.owners += [owner] * len(lines)


def compose_clock(
    rng: Generator,
    handwriting: Handwriting,
    *,
    clutter: bool = True,
    numbering: Numbering | None = None,
    hours: tuple[float, ...] | None = None,
) -> Composed:
    """With a `numbering`, the face is whole and nothing but its style is left to chance.

    `hours` are where the hands point, the shortest hand first. Without `clutter`, all the lines
    belong to the clock.
    """
    lettering = Lettering.sample(rng, handwriting)
    clock = Composed(lettering.script)
    plain = numbering is not None
    sound = plain or rng.random() < 0.3
    numbering = numbering or plan_numbering(rng, sound)
    radii = _draw_face(clock, rng, plain)
    tick = _draw_ticks(clock, rng, radii, numbering)
    _draw_numerals(clock, rng, radii - tick * rng.uniform(0.3, 1), numbering, lettering)
    _draw_hands(clock, rng, _some_hours(rng, sound) if hours is None else hours)
    if not plain:
        _draw_extras(clock, rng, radii, lettering)
    if clutter:
        _draw_clutter(clock, rng, lettering)
    return clock


def _at(radii: Floats, angles_deg: Floats, inward: Floats | float = 0.0) -> Floats:
    reach = np.interp(np.mod(angles_deg, 360), _ROUND_DEG, radii) - inward
    return reach[..., None] * direction(angles_deg)


def _draw_face(clock: Composed, rng: Generator, whole: bool) -> Floats:
    """Returns its radius at each degree."""
    printed = rng.random() < 0.1
    lobes = np.sin(np.radians(_ROUND_DEG)[:, None] * np.arange(2, 7) + rng.uniform(0, 6.3, 5))
    lumps = lobes @ rng.normal(0, (0.045, 0.022, 0.013, 0.007, 0.005))
    radii = 1 + lumps * (0 if printed else rng.uniform(0.3, 1 if whole else 1.7))
    shape = 0.5 if whole else rng.random()
    if shape < 0.035:
        radii = (1 + lumps / 4) / np.abs(direction(_ROUND_DEG)).max(axis=1) * 0.9
    if shape > 0.965:
        return radii
    for lap in range(1 + (rng.random() < 0.1)):
        swept_deg = rng.uniform(200, 345) if shape > 0.92 else rng.normal(368, 7 if whole else 14)
        along = np.linspace(0, 1, 150)
        angles_deg = rng.normal(0, 40 if rng.random() < 0.8 else 180) - swept_deg * along
        if printed:
            clock.add("face", [_at(radii, 360 * along, 0.06 * lap)])
            continue
        inward = rng.normal(0, 0.035) * (2 * along - 1) ** 3 + lap * rng.normal(0, 0.04)
        inward += rng.normal(0, rng.choice([0.001, 0.003, 0.009], p=[0.5, 0.4, 0.1]), len(along))
        inward[-8:] += np.linspace(0, 1, 8) ** 2 * rng.normal(0, 0.05)
        clock.add("face", [_at(radii, angles_deg, inward)])
    return radii


def _draw_ticks(clock: Composed, rng: Generator, radii: Floats, numbering: Numbering) -> float:
    """Returns how far they reach in from the rim."""
    if rng.random() > (0.2 if len(numbering.values) > 4 else 0.65):
        return 0.0
    angles_deg = [
        numbering.angles_deg if len(numbering.values) > 4 else np.arange(12) * 30.0,
        np.arange(12) * 30.0,
        np.arange(4) * 90.0,
        np.arange(60) * 6.0,
    ][rng.choice(4, p=[0.5, 0.25, 0.13, 0.12])]
    length = rng.choice([0.015, rng.uniform(0.05, 0.2)], p=[0.12, 0.88])
    length *= 0.5 if len(angles_deg) > 40 else 1
    start = rng.choice([0, -length / 2, rng.uniform(0.02, 0.1)], p=[0.5, 0.2, 0.3])
    if len(numbering.values) == 4 and len(angles_deg) == 12 and rng.random() < 0.6:
        angles_deg = angles_deg[angles_deg % 90 > 0]
    count = len(angles_deg)
    outer = _at(radii, rng.normal(angles_deg, 1), rng.normal(start, 0.01, count))
    inner = _at(radii, rng.normal(angles_deg, 1), start + length * rng.lognormal(0, 0.2, count))
    clock.add("tick", list(np.stack([outer, inner], axis=1)))
    return float(start + length)


def _draw_numerals(
    clock: Composed, rng: Generator, radii: Floats, plan: Numbering, lettering: Lettering
) -> None:
    height = np.clip(rng.lognormal(np.log(0.21), 0.38), 0.08, 0.45)
    height *= {"arabic": 1, "roman": 0.8, "thai": 0.85}[lettering.script]
    height = max(height, 0.13) if lettering.script == "thai" else height
    margin = rng.uniform(-0.04, 0.16) if rng.random() < 0.9 else rng.uniform(0.15, 0.35)
    with_the_rim = rng.choice([0, 1, rng.uniform(0.1, 0.5)], p=[0.85, 0.09, 0.06])
    right_way_up = with_the_rim == 1 and rng.random() < 0.3
    rough = _at(radii, plan.angles_deg, plan.inward + margin + height / 2)
    apart = np.linalg.norm(rough[:, None] - rough, axis=2) + 9 * np.eye(len(rough))
    for index, value in enumerate(plan.values.tolist()):
        value = max(1, min(value, 39)) if lettering.script == "roman" else value
        room = apart[index].min()
        if room < 0.1 and apart[index].argmin() < index:
            continue
        lines = lettering.numeral(rng, value)
        size = height * rng.lognormal(0, 0.13 * lettering.mess)
        width = np.ptp(np.concatenate(lines)[:, 0])
        size = max(0.07, min(size, rng.uniform(0.8, 1.1) * room / max(1, width)))
        signed_deg = (plan.angles_deg[index] + 180) % 360 - 180
        turn_deg = with_the_rim * signed_deg + 180 * (right_way_up and abs(signed_deg) > 100)
        shape = size * turning(rng.normal(turn_deg, 6 * lettering.mess))
        lines = [line @ shape for line in lines]
        outward = (np.concatenate(lines) @ direction(plan.angles_deg[index])).max()
        inward = plan.inward[index] + outward + rng.normal(margin, 0.03 * lettering.mess)
        centre = _at(radii, plan.angles_deg[index], inward)
        lines = [line + centre for line in lines]
        clock.numerals.append((value, np.concatenate(lines)))
        clock.add("numeral", lines)
        _go_over(clock, rng, lines, centre, size, lettering)


def _go_over(
    clock: Composed,
    rng: Generator,
    lines: list[Floats],
    centre: Floats,
    size: float,
    lettering: Lettering,
) -> None:
    """Now and then a numeral is retraced, written over a false start, or follows a struck one."""
    chance = rng.random() / lettering.mess
    if chance < 0.05:
        clock.add("numeral", [line + rng.normal(0, 0.06 * size, 2) for line in lines])
    elif chance < 0.09:
        false_start = lettering.numeral(rng, int(rng.integers(1, 10)))[0]
        part = false_start[: max(2, int(len(false_start) * rng.uniform(0.3, 0.8)))]
        clock.add("numeral", [part * size + rng.normal(centre, 0.15 * size)])
    elif chance < 0.1:
        struck = centre * (1 - 1.3 * size) + rng.normal(0, 0.3 * size, 2)
        wrong = lettering.numeral(rng, int(rng.integers(1, 13)))
        clock.add("other", [line * size + struck for line in wrong])
        clock.add("other", [scribble(rng, struck, 0.6 * size)])


def _some_hours(rng: Generator, sound: bool) -> tuple[float, ...]:
    kind = rng.random()
    if kind < (0.55 if sound else 0.25):
        return (11, 2)
    if kind < 0.65:
        return [(11, 10), (10, 11), (2, 11), (11, 11.2), (11, 12), (10, 2)][rng.integers(6)]
    if kind > 0.975:
        return tuple(rng.permutation(12)[: rng.integers(5, 13)] + 1.0)
    return tuple(rng.uniform(0, 12, rng.choice(6, p=[0.3, 0.18, 0.32, 0.13, 0.05, 0.02])))


def _draw_hands(clock: Composed, rng: Generator, hours: tuple[float, ...]) -> None:
    hub = rng.normal(0, 0.06 if rng.random() < 0.85 else 0.2, 2)
    hub_radius = rng.uniform(0.01, 0.09) * (rng.random() < (0.55 if hours else 0.3))
    if hub_radius:
        clock.add("hand" if hours else "other", draw_hub(rng, hub, hub_radius))
    style = rng.integers(2**31)
    places = {value: (points.min(0) + points.max(0)) / 2 for value, points in clock.numerals}
    longest = rng.uniform(0.5, 1.0) if rng.random() < 0.85 else rng.uniform(1.0, 1.25)
    shares = np.sort(np.r_[rng.uniform(0.38, 0.95, len(hours)), 1][1:]) if hours else ()
    for hour, share in zip(hours, shares, strict=True):
        aim = places.get(hour, 0.8 * direction(30 * hour)) - hub  # type: ignore[call-overload]
        if np.hypot(*aim) < 0.4:
            aim = 0.7 * direction(30 * hour)
        tip = hub + aim @ turning(rng.normal(0, 3)) * max(0.24, longest * share)
        heading = (tip - hub) / np.linalg.norm(tip - hub)
        start = rng.choice([hub_radius, 0, -0.12, 0.12], p=[0.5, 0.38, 0.06, 0.06])
        root = hub + heading * min(start, np.linalg.norm(tip - hub) / 3)
        clock.add("hand", draw_hand(rng, rng.normal(root, 0.012), tip, style))
        clock.hands.append(np.array([hub, tip]))
    if hours and rng.random() < 0.04:  # a wrong hand, struck out
        way = rng.uniform(0.35, 0.7) * direction(rng.uniform(0, 360))
        clock.add("other", [*draw_hand(rng, hub, hub + way, style), *strike(rng, hub, hub + way)])


def _draw_extras(clock: Composed, rng: Generator, radii: Floats, lettering: Lettering) -> None:
    """What only a faulty clock has."""
    if rng.random() < 0.04:
        count = int(rng.choice([2, 2, 4, 6]))
        for angle_deg in rng.normal(np.arange(count) * 180 / count, 4):
            ends = _at(radii, rng.normal((angle_deg, angle_deg + 180), 3), rng.uniform(0, 0.2))
            clock.add("spoke", [wavering(rng, *ends)])
    if rng.random() < 0.06:  # a line from one numeral to another, in place of a hand
        first = rng.choice([330, rng.uniform(0, 360)])
        ends = _at(radii, np.array([first, first + rng.choice([90, -40, 120])]), 0.3)
        if clock.hands and rng.random() < 0.6:
            ends[0] = clock.hands[0][1]
        if np.linalg.norm(ends[1] - ends[0]) > 0.3:
            clock.add("hand", draw_hand(rng, ends[0], ends[1], rng.integers(2**31)))
            clock.hands.append(ends)
    if rng.random() < 0.04:  # a ring or a spiral within the face
        along = np.linspace(0, rng.choice([1.03, rng.uniform(1.5, 3)], p=[0.7, 0.3]), 90)
        inward = rng.uniform(0.25, 0.8) + 0.15 * along * (along[-1] > 1.1)
        ring = _at(radii, 360 * along + rng.uniform(0, 360), inward.clip(max=0.9))
        clock.add("other", [ring + rng.normal(0, 0.04, 2)])
    if len(clock.numerals) < 5 and rng.random() < 0.25:  # marks that are no numerals
        letters = rng.random() < 0.4
        for at in _at(radii, np.sort(rng.uniform(0, 360, rng.integers(3, 16))), 0.2):
            size = rng.uniform(0.05, 0.12)
            if letters:
                glyph = lettering.text(rng, rng.choice(list("ACEFHKMNRWaehkmnw")))
                clock.add("words", [2 * size * line + at for line in glyph])
            else:
                clock.add("other", [scribble(rng, at, size)])
    if rng.random() < (0.03 if clock.hands else 0.3):
        inside = rng.normal((0, 0.3 if clock.hands else 0), 0.12)
        beside = rng.uniform(1.25, 1.5) * direction(rng.normal(180, 40))
        _write(clock, rng, "time", lettering, inside if rng.random() < 0.7 else beside)
    if rng.random() < 0.05:
        for _ in range(rng.integers(1, 6)):
            clock.add("other", [scribble(rng, rng.normal(0, 0.45, 2), rng.uniform(0.05, 0.3))])
    if rng.random() < 0.025 or not clock.lines:
        _write(clock, rng, "words", lettering, rng.normal(0, 0.25, 2))


def _draw_clutter(clock: Composed, rng: Generator, lettering: Lettering) -> None:
    """What is no part of the clock."""
    for _ in range(rng.choice(4, p=[0.72, 0.14, 0.07, 0.07])):
        at = rng.uniform(0.2, 1.35) * direction(rng.uniform(0, 360))
        size = rng.uniform(0.003, 0.05 if np.hypot(*at) > 1.05 else 0.015)
        clock.add("other", [rng.normal(at, size, (rng.integers(2, 4), 2))])
    if rng.random() < 0.06:
        _write(clock, rng, "words", lettering, rng.normal((0, rng.choice([-1.3, 1.3])), (0.5, 0.1)))
    if rng.random() < 0.02:
        angles_deg = rng.uniform(0, 360) + np.linspace(0, rng.uniform(60, 360), 40)
        radius = rng.uniform(0.2, 0.6)
        centre = (1.1 + radius) * direction(rng.uniform(0, 360))
        clock.add("other", [centre + radius * direction(angles_deg)])
    if rng.random() < 0.02:
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
        clock.add("other", [corners[: rng.integers(2, 9)] * rng.uniform(1.1, 1.4, 2)])


def _write(clock: Composed, rng: Generator, owner: Owner, lettering: Lettering, at: Floats) -> None:
    lines = lettering.text(rng, some_time(rng) if owner == "time" else some_words(rng))
    size = min(rng.uniform(0.13, 0.32), 1.3 / np.ptp(np.concatenate(lines)[:, 0]))
    shape = size * turning(rng.normal(0, 5))
    clock.add(owner, [line @ shape + at for line in lines])
