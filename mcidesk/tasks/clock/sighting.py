"""Running the clock reader's network, and finding the parts in its maps."""

from dataclasses import replace
from itertools import compress

import cv2
import numpy as np

from mcidesk.ink.canonical import canonical
from mcidesk.ink.strokes import Floats, Ink
from mcidesk.tasks.beads import Beads, Places, coordinates, places, turn
from mcidesk.tasks.clock.dial import Dial
from mcidesk.tasks.clock.parts import SCRIPTS, Hand, Numeral, Sighting
from mcidesk.tasks.reading import Network

PLACES = ("numeral", "tip", "root")
"""A heat map for each: the middle of a numeral, and the two ends of a hand."""
DETAILS = {"tens": 4, "units": 10, "script": 3, "size": 2, "to_root": 2}
"""The channels of `details`, in order. The last class of `tens` is 3 or more."""
SIZE_UNITS, TO_ROOT_UNITS = 10, 5
"""How many of each make the image's side."""
TURNS = 12
"""Classes of how far clockwise the clock lies turned."""

_FAINTEST = 0.12
_MOST_PEAKS = 48
_BEADS_ACROSS = 110
_SAME_ROOT = 0.11
"""A share of the image's side."""
_SAME_NUMERAL = 0.6
"""A share of its width and height."""
_UPRIGHT_DEG = 12
_TILT_DEG = 40
_CLEARER = 1.5
"""A page is turned further than a tilt only if about this many more numerals then read clearly."""
_WORTH_CROPPING = 0.92
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2
_NEIGHBOURS = np.mgrid[-1:2, -1:2].reshape(2, -1).T


def sight_clock(network: Network, ink: Ink) -> Sighting:
    """A clock that lies turned, or small among other ink, is looked at a second time."""
    step_mm = float(np.ptp(ink.points_mm, axis=0).max()) / _BEADS_ACROSS
    beads = Beads.of(ink, step_mm)
    first, lies_deg = _look(network, ink, beads, step_mm, 0.0)
    away = Dial.of(first).beyond(first.beads.at) & first.owned_by("time", "words", "other")
    near = ~first.strokes_of(away)
    cropped = replace(ink, strokes=tuple(compress(ink.strokes, near)))
    shrinks = near.any() and (_extent(cropped) < _WORTH_CROPPING * _extent(ink)).any()
    turned_deg = -lies_deg if abs(lies_deg) > _UPRIGHT_DEG else 0.0
    if shrinks:
        first = _merged(first, _look(network, cropped, beads, step_mm, 0.0)[0], near)
    if not turned_deg:
        return first
    again = _look(network, cropped if shrinks else ink, beads, step_mm, turned_deg)[0]
    gain = _clarity(again) - _clarity(first)
    better = gain > (_CLEARER if abs(turned_deg) > _TILT_DEG else -_CLEARER)
    return _merged(first, again, near) if better else first


def _extent(ink: Ink) -> Floats:
    return np.ptp(ink.points_mm, axis=0)


def _merged(first: Sighting, again: Sighting, strokes_seen_again: np.ndarray) -> Sighting:
    seen = strokes_seen_again[first.beads.stroke]
    return replace(again, owners=np.where(seen, again.owners, first.owners))


def _clarity(sighting: Sighting) -> float:
    """About how many different numerals of a clock were read beyond doubt."""
    beliefs = [min(1, n.belief / 0.5) * n.values[1:13] for n in sighting.numerals]
    return float(np.max(beliefs, axis=0).sum()) if beliefs else 0.0


def _look(
    network: Network, ink: Ink, beads: Beads, step_mm: float, turned_deg: float
) -> tuple[Sighting, float]:
    """What is seen with the page so turned, and how far clockwise the clock then seems to lie."""
    image = canonical(ink.turned(turned_deg), network.frame)
    outputs = network.run(image.image[None])
    corner, far = np.reshape(image.box_mm, (2, 2))

    def on_page(shares: Floats) -> Places:
        return places(corner + shares * (far - corner)) / turn(turned_deg)

    heat = dict(zip(PLACES, outputs["places"], strict=True))
    at, beliefs = _peaks(heat["numeral"])
    alone = _apart(at, _details(outputs["details"], at)["size"] / SIZE_UNITS)
    at, beliefs = at[alone], beliefs[alone]
    said = _details(outputs["details"], at)
    values = _softmax(said["tens"])[:, :, None] * _softmax(said["units"])[:, None]
    outlines = on_page(at[:, None] + _CORNERS * (said["size"][:, None] / SIZE_UNITS + 0.02))
    numerals = map(Numeral, on_page(at), outlines, beliefs, values.reshape(len(at), 40))
    script = SCRIPTS[(beliefs @ _softmax(said["script"])).argmax()]

    tips, beliefs = _peaks(heat["tip"])
    roots = tips + _details(outputs["details"], tips)["to_root"] / TO_ROOT_UNITS
    for hub in _peaks(heat["root"])[0][::-1]:  # a peak is placed more exactly than a far guess
        roots[np.hypot(*(roots - hub).T) < _SAME_ROOT] = hub
    hands = map(Hand, on_page(roots), on_page(tips), beliefs)

    shares = (coordinates(beads.at * turn(turned_deg)) - corner) / (far - corner)
    owners = _sampled(outputs["owners"], shares).argmax(axis=1)
    sighting = Sighting(beads, step_mm, owners, tuple(numerals), tuple(hands), script, turned_deg)
    nearest = outputs["turns"].argmax() + np.arange(-1, 2)
    lies = outputs["turns"][nearest % TURNS] @ np.exp(2j * np.pi * nearest / TURNS)
    return sighting, float(np.angle(lies, deg=True))


def _peaks(heat: Floats) -> tuple[Floats, Floats]:
    """Their places as shares of the image's side, and their heights; the highest first."""
    cells = np.argwhere((heat >= cv2.dilate(heat, None)) & (heat > _FAINTEST))
    heights = heat[tuple(cells.T)].astype(float)
    order = np.argsort(-heights)[:_MOST_PEAKS]
    around = (cells[order, None] + _NEIGHBOURS).clip(0, len(heat) - 1)
    weights = heat[around[..., 0], around[..., 1]][..., None] ** 2
    middles = (weights * around).sum(axis=1) / weights.sum(axis=1)
    return (middles[:, ::-1] + 0.5) / len(heat), heights[order]


def _apart(at: Floats, sizes: Floats) -> np.ndarray:
    """Whether each peak lies clear of all higher ones: a large numeral can have two."""
    within = (np.abs(at[:, None] - at) < _SAME_NUMERAL * np.maximum(sizes[:, None], sizes)).all(2)
    return ~np.tril(within, -1).any(axis=1)


def _details(maps: Floats, at: Floats) -> dict[str, Floats]:
    edges = np.cumsum(list(DETAILS.values()))[:-1]
    return dict(zip(DETAILS, np.split(_sampled(maps, at), edges, axis=1), strict=True))


def _sampled(maps: Floats, at: Floats) -> Floats:
    """(places, channels), between the four nearest cells."""
    side = maps.shape[-1]
    cells = (at * side - 0.5).clip(0, side - 1.001)
    (x, y), (right, down) = cells.astype(int).T, (cells % 1).T
    upper = maps[:, y, x] * (1 - right) + maps[:, y, x + 1] * right
    lower = maps[:, y + 1, x] * (1 - right) + maps[:, y + 1, x + 1] * right
    return (upper * (1 - down) + lower * down).T


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
