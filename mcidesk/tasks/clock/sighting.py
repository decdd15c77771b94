"""Running the clock reader's network, and finding the parts in its maps."""

import cv2
import numpy as np

from mcidesk.ink.canonical import canonical
from mcidesk.ink.strokes import Floats, Ink
from mcidesk.tasks.beads import Beads, Indices, Mask, Places, box, coordinates, places, turn, unit
from mcidesk.tasks.clock.parts import OWNERS, SCRIPTS, Hand, Numeral, Sighting
from mcidesk.tasks.reading import Network, softmax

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
_ALONG_THE_RIM = 0.75
"""The sine of the angle to a radius beyond which ink is no tick."""
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2
_NEIGHBOURS = np.mgrid[-1:2, -1:2].reshape(2, -1).T


def look(network: Network, ink: Ink, turned_deg: float, page: Ink) -> tuple[Sighting, float]:
    """What is seen of this part of the page when so turned, and how far it then seems to lie."""
    step_mm = float(np.ptp(page.points_mm, axis=0).max()) / _BEADS_ACROSS
    beads = Beads.of(page, step_mm)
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
    outlines = on_page(at[:, None] + _CORNERS * (said["size"][:, None] / SIZE_UNITS + 0.02))
    numerals = map(Numeral, on_page(at), outlines, beliefs, _values(said))
    script = SCRIPTS[(beliefs @ softmax(said["script"], axis=1)).argmax()]

    tips, beliefs = _peaks(heat["tip"])
    roots = tips + _details(outputs["details"], tips)["to_root"] / TO_ROOT_UNITS
    for hub in _peaks(heat["root"])[0][::-1]:  # a peak is placed more exactly than a far guess
        roots[np.hypot(*(roots - hub).T) < _SAME_ROOT] = hub
    hands = map(Hand, on_page(roots), on_page(tips), beliefs)

    shares = (coordinates(beads.at * turn(turned_deg)) - corner) / (far - corner)
    owners = _sampled(outputs["owners"], shares).argmax(axis=1)
    owners[_rim_among_ticks(beads, owners)] = OWNERS.index("face")
    sighting = Sighting(beads, step_mm, owners, tuple(numerals), tuple(hands), script, turned_deg)
    nearest = outputs["turns"].argmax() + np.arange(-1, 2)
    lies = outputs["turns"][nearest % TURNS] @ np.exp(2j * np.pi * nearest / TURNS)
    return sighting, float(np.angle(lies, deg=True))


def values_at(network: Network, ink: Ink, at_mm: Floats) -> Floats:
    """For the numeral at each place, the belief in each value."""
    image = canonical(ink, network.frame)
    corner, far = np.reshape(image.box_mm, (2, 2))
    details = network.run(image.image[None])["details"]
    return _values(_details(details, (at_mm - corner) / (far - corner)))


def _values(said: dict[str, Floats]) -> Floats:
    both = softmax(said["tens"], axis=1)[:, :, None] * softmax(said["units"], axis=1)[:, None]
    return both.reshape(-1, DETAILS["tens"] * DETAILS["units"])


def _rim_among_ticks(beads: Beads, owners: Indices) -> Mask:
    """The maps are too coarse to tell the rim from ticks that stand close together on it."""
    ticks = owners == OWNERS.index("tick")
    if not ticks.any():
        return ticks
    outwards = unit(beads.at - box(beads.at[ticks | (owners == OWNERS.index("face"))])[0])
    return ticks & (abs((beads.headings * outwards.conj()).imag) > _ALONG_THE_RIM)


def _peaks(heat: Floats) -> tuple[Floats, Floats]:
    """Their places as shares of the image's side, and their heights; the highest first."""
    cells = np.argwhere((heat >= cv2.dilate(heat, None)) & (heat > _FAINTEST))
    heights = heat[tuple(cells.T)].astype(float)
    order = np.argsort(-heights)[:_MOST_PEAKS]
    around = (cells[order, None] + _NEIGHBOURS).clip(0, len(heat) - 1)
    weights = heat[around[..., 0], around[..., 1]][..., None] ** 2
    middles = (weights * around).sum(axis=1) / weights.sum(axis=1)
    return (middles[:, ::-1] + 0.5) / len(heat), heights[order]


def _apart(at: Floats, sizes: Floats) -> Mask:
    """Whether each peak lies clear of all higher ones: a large numeral can have two."""
    within = (np.abs(at[:, None] - at) < _SAME_NUMERAL * np.maximum(sizes[:, None], sizes)).all(2)
    return np.tril(within, -1).sum(axis=1) == 0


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
