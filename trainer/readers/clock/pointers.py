"""The many ways in which people draw a clock's hands."""

import numpy as np
from numpy.random import Generator

from mcidesk.ink.strokes import Floats
from trainer.synthetic.hand import direction

_ALONG = np.linspace(0, 1, 9)[:, None]
_HEADS = {"none": 22, "open": 42, "closed": 13, "filled": 11, "barb": 3, "ring": 3, "diamond": 3}
_SHAFTS = {"line": 72, "retraced": 16, "leaf": 5, "hollow": 4, "thick": 3}


def wavering(rng: Generator, start: Floats, end: Floats, bow: float = 0.025) -> Floats:
    chord = end - start
    aside = np.sin(np.pi * _ALONG * (1, 2)) @ rng.normal(0, (bow, bow / 3))
    return start + _ALONG * chord + aside[:, None] * (-chord[1], chord[0])


def scribble(rng: Generator, centre: Floats, size: float) -> Floats:
    count = rng.integers(5, 14)
    across = np.column_stack([np.linspace(-1, 1, count), (-1.0) ** np.arange(count)])
    return centre + size * rng.normal(across @ rng.normal(0, 0.7, (2, 2)), 0.3)


def strike(rng: Generator, start: Floats, end: Floats) -> list[Floats]:
    """A zigzag along a line, or short strokes across it."""
    count = 2 * rng.integers(3, 8)
    aside = (end - start)[::-1] * (1, -1) * rng.uniform(0.08, 0.2)
    along = start + np.linspace(0.25, 1, count)[:, None] * (end - start)
    zigzag = rng.normal(along + (-1) ** np.arange(count)[:, None] * aside, 0.015)
    return [zigzag] if rng.random() < 0.6 else list(zigzag.reshape(-1, 2, 2))


def draw_hub(rng: Generator, centre: Floats, radius: float) -> list[Floats]:
    along = np.linspace(0, 1, 40)
    filled = rng.random() < 0.45
    reach = radius * (1 - filled * 0.85 * along)[:, None] * rng.uniform(0.8, 1.2, 2)
    return [centre + reach * direction(along * (1400 if filled else 390) + rng.uniform(0, 360))]


def draw_hand(rng: Generator, root: Floats, tip: Floats, style: np.integer) -> list[Floats]:
    """Hands with the same `style` mostly look alike."""
    habit = np.random.default_rng(style) if rng.random() < 0.85 else rng
    head, shaft = _pick(habit, _HEADS), _pick(habit, _SHAFTS)
    length = float(np.linalg.norm(tip - root))
    ahead = (tip - root) / length
    aside = np.array([-ahead[1], ahead[0]])
    size = min(0.6 * length, habit.uniform(0.06, 0.23) * rng.lognormal(0, 0.15))
    spread = habit.uniform(0.3, 0.85) * size
    end = tip - ahead * size * (rng.uniform(0.3, 1) if head != "none" and rng.random() < 0.2 else 0)
    girth = aside * habit.uniform(0.015, 0.045)
    lines = [wavering(rng, root, end, habit.choice([0.025, 0.06], p=[0.8, 0.2]))]
    if shaft == "retraced":
        again = rng.normal((root, end), 0.015, (rng.integers(1, 4), 2, 2))
        lines += [wavering(rng, *ends) for ends in again]
    elif shaft == "leaf":
        widest = root + (end - root) * habit.uniform(0.3, 0.8)
        lines = [np.array([root, widest + girth, end, widest - girth, root])]
    elif shaft == "hollow":
        lines = [wavering(rng, root + side * girth, end + side * girth / 3) for side in (-1, 1)]
    elif shaft == "thick":
        lines = [
            wavering(rng, root + s * girth, end + s * girth) for s in np.linspace(-0.7, 0.7, 4)
        ]
    left, right = rng.normal(tip - ahead * size + np.outer((1, -1), aside * spread), 0.16 * size)
    if head == "ring":
        lines += draw_hub(rng, tip - ahead * size / 3, size / 3)
    elif head == "filled":
        shares = rng.random((12, 1))
        lines.append(np.array([left, tip, right, left]))
        lines.append(tip + shares * (np.tile([left, right], (6, 1)) - tip))
    elif head != "none":
        corners = {
            "open": [left, tip, right],
            "closed": [left, tip, right, left],
            "barb": [tip, left],
            "diamond": [left, tip, right, tip - 1.6 * size * ahead, left],
        }[head]
        lines += list(rng.normal(corners, 0.06 * size, (1 + (rng.random() < 0.2), len(corners), 2)))
    return lines


def _pick(rng: Generator, shares: dict[str, int]) -> str:
    edges = np.cumsum(list(shares.values()))
    return list(shares)[np.searchsorted(edges, rng.random() * edges[-1])]
