"""From the finder's answers to the one drawing that is read. In doubt, ink belongs to it."""

from dataclasses import dataclass

import numpy as np

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.scoring.finder_look import Group, Look
from mcidesk.scoring.finder_view import Role, cell_of, framed
from mcidesk.tasks.beads import Mask
from mcidesk.tasks.cube.reader import is_ruled
from mcidesk.tasks.spec import Kind

_LEAVES, _LEAVES_A_FIGURE = 0.6, 0.85
"""Ink leaves the drawing only on this much belief. The figure's crosses look like clutter."""
_LEAST_OF_A_BLOT = 0.12
"""Less clutter than this, joined to a drawing, is a doubted stretch of its own line."""
_SPECK_STAYS = 0.75
_LINES_TRIED = 11
_FULLNESS_CELLS = 40
_MOST_DRAWINGS = 8
_MOST_BLOTS_OF_A_RUIN = 45
"""A page with no drawing, and more separate marks than this, is text or a picture of something."""
_ONE_LINE = 1.35
"""Length over size. A slip has less, and half a circle more."""

# Shares of the drawing's size.
_SMALLEST_RIVAL = 0.35
_SMALLEST_START = 0.18
_LARGEST_SPECK, _LARGEST_BY_A_FIGURE = 0.15, 0.08
_NEAR = 0.6
_LINE_BAND = 0.02
_PRINTED_BENDS = (0.0009, 0.002)
"""Straighter than the first is print; than the second, if its copy bends far more."""
_UNTRACED_BEND = 0.0002


@dataclass(frozen=True, eq=False)
class Sorted:
    drawing: Group
    attempts: list[Group]
    others: Mask
    """The strokes of those attempts, of other tests and of a printed model."""


def sort_out(look: Look, kind: Kind | None) -> Sorted:
    clutter = look.roles[:, Role.CLUTTER] > (_LEAVES_A_FIGURE if kind == "rocf" else _LEAVES)
    of_blot = np.bincount(look.blots, look.weights * clutter)
    clutter &= (of_blot > _LEAST_OF_A_BLOT * np.bincount(look.blots, look.weights))[look.blots]
    mostly_clutter = clutter @ look.weights > 0.9 * look.weights.sum()
    crowded = mostly_clutter and len(np.unique(look.blots)) > _MOST_BLOTS_OF_A_RUIN
    if crowded and (clutter.all() or Group(look, ~clutter).is_poor):
        raise Refusal(tr("no drawing was found on the page"))
    clutter &= not clutter.all()
    abandoned = _abandoned(look, ~clutter, kind)
    drawings, starts = _grouped(look, ~clutter & ~abandoned), _grouped(look, abandoned)
    models = _printed(drawings, starts, kind) if kind in ("cube", "rocf") else []
    drawings = [drawing for drawing in drawings if drawing not in models]
    if _largest_mm(drawings) < _SMALLEST_RIVAL * _largest_mm(starts):
        drawings, starts = drawings + starts, []  # nothing was drawn in their place
    main, rivals = _chosen(drawings, kind)
    starts = [start for start in starts if start.size_mm > _SMALLEST_START * main.size_mm]
    main = _with_all_inside(main if main.is_poor else _without_specks(main, kind))
    tries = (
        Group(look, other.strokes & ~main.strokes)
        for other in starts + [rival for rival in rivals if not rival.instead_of(kind)]
    )
    attempts = [t for t in tries if t.strokes.any() and t.length_mm > _ONE_LINE * t.size_mm]
    others = np.any([main.strokes, *(other.strokes for other in rivals + starts + models)], axis=0)
    return Sorted(main, attempts, others & ~main.strokes)


def _abandoned(look: Look, strokes: Mask, kind: Kind | None) -> Mask:
    """Ink that touches stays or goes together, but a clock may overlap a first circle."""
    given_up, drawn = look.roles[:, [Role.ABANDONED, Role.DRAWING]].T * look.weights * strokes
    by_blot = np.bincount(look.blots, given_up) > 2 * np.bincount(look.blots, drawn)
    if kind != "clock":
        return strokes & by_blot[look.blots]
    return strokes & (given_up > np.where(by_blot[look.blots], 0.1, 10) * drawn)


def _grouped(look: Look, strokes: Mask) -> list[Group]:
    """These strokes, in groups that agree on where their drawing's middle is."""
    if not strokes.any():
        return []
    weights = look.weights * strokes
    totals = np.bincount(look.blots, weights)
    if np.count_nonzero(totals) < 2:
        return [Group(look, strokes)]
    votes = np.zeros(len(totals), complex)
    np.add.at(votes, look.blots, weights * look.middles_mm / totals[look.blots].clip(1))
    from_vote_mm = abs(look.beads.at - votes[look.blots].repeat(look.weights))
    by_stroke_mm = np.add.reduceat(from_vote_mm, look.weights.cumsum() - look.weights)
    reaches_mm = np.bincount(look.blots, by_stroke_mm * strokes) / totals.clip(1)
    largest = np.argsort(-totals)[: min(_MOST_DRAWINGS, np.count_nonzero(totals))]
    seeds: list[tuple[complex, float]] = []
    for vote, reach_mm in zip(votes[largest].tolist(), reaches_mm[largest].tolist(), strict=True):
        if all(abs(vote - middle) > 0.8 * (reach_mm + other) for middle, other in seeds):
            seeds.append((vote, reach_mm))
    if len(seeds) == 1:
        return [Group(look, strokes)]
    nearest = np.argmin([abs(votes - middle) - reach for middle, reach in seeds], axis=0)
    groups = (strokes & (nearest[look.blots] == seed) for seed in range(len(seeds)))
    return [Group(look, group) for group in groups if group.any()]


def _chosen(drawings: list[Group], kind: Kind | None) -> tuple[Group, list[Group]]:
    """The fullest drawing of this test, with its loose pieces, and the other whole drawings."""
    if len(drawings) == 1:
        return drawings[0], []
    whole = [d for d in drawings if d.size_mm >= _SMALLEST_RIVAL * _largest_mm(drawings)]
    main = max(whole, key=lambda d: (not d.instead_of(kind), _fullness(d)))
    nearest_mm = main.gaps_mm[0]
    rivals, strokes = [], main.strokes
    for other in drawings:
        apart = np.average(nearest_mm > 0, weights=main.look.weights * other.strokes) > 0.5
        if apart and other in whole and not (main.is_poor and other.is_poor):
            rivals.append(other)
        elif main.is_poor or nearest_mm[other.strokes].min() < _NEAR * main.size_mm:
            strokes = strokes | other.strokes
    return Group(main.look, strokes), rivals


def _fullness(drawing: Group) -> float:
    """How much of its own frame it inks, to which retracing adds nothing. Size counts a little."""
    inked = np.count_nonzero(np.bincount(cell_of(framed(drawing.at), _FULLNESS_CELLS)))
    return float(inked * drawing.size_mm**0.4)


def _without_specks(drawing: Group, kind: Kind | None) -> Group:
    """A small mark beyond all that is surely the drawing leaves on less belief than other ink."""
    look = drawing.look
    doubted = drawing.strokes & (look.roles[:, Role.DRAWING] < _SPECK_STAYS)
    if not doubted.any():
        return drawing
    strokes = drawing.strokes.copy()
    largest = _LARGEST_BY_A_FIGURE if kind == "rocf" else _LARGEST_SPECK
    for blot in np.unique(look.blots[doubted]):
        speck = Group(look, drawing.strokes & (look.blots == blot))
        if speck.size_mm < largest * drawing.size_mm:
            strokes &= ~(speck.strokes & doubted)
    return Group(look, strokes) if strokes.any() else drawing


def _with_all_inside(drawing: Group) -> Group:
    if drawing.strokes.all():
        return drawing
    blots = drawing.look.blots
    reaching_out = blots[~drawing.strokes & (drawing.gaps_mm[1] > 0)]
    return Group(drawing.look, drawing.strokes | ~np.isin(blots, reaching_out))


def _printed(drawings: list[Group], starts: list[Group], kind: Kind) -> list[Group]:
    """The model that was to be copied, if it is on the page beside a copy.

    Some hands draw very straight, so it takes more to be sure when the copy is a mere scrap.
    """
    drawings = [drawing for drawing in drawings if not drawing.instead_of(kind)]
    if len(drawings + starts) < 2:
        return []
    whole = [drawing for drawing in drawings if not drawing.is_poor]
    for model in sorted(whole, key=_bend):
        others = [other for other in drawings + starts if other is not model]
        if _largest_mm(others) < _SMALLEST_START * model.size_mm:
            continue
        bends = [_bend(other) / 1.7 for other in others if other in whole]
        most = np.clip(min(bends, default=0), *_PRINTED_BENDS)
        most = most if model.look.ink.source == "paper" else _UNTRACED_BEND
        if _bend(model) < most or (kind == "cube" and is_ruled(model.ink)):
            return [model]
    return []


def _bend(drawing: Group) -> float:
    """How far the ink of its longest lines usually lies from straight, across their junctions."""
    look, at = drawing.look, drawing.at / drawing.size_mm
    lasts = look.weights[drawing.strokes].cumsum() - 1
    chords = at[lasts] - at[lasts + 1 - look.weights[drawing.strokes]]
    ways = look.beads.headings[drawing.strokes[look.beads.stroke]]
    bends = []
    for stroke in np.argsort(-abs(chords))[:_LINES_TRIED]:
        back = np.exp(-1j * np.angle(chords[stroke]))
        line = (at - at[lasts[stroke]]) * back
        line = line[(abs(line.imag) < _LINE_BAND) & (abs((ways * back).imag) < 0.3)]
        if len(line) > 2:
            line = line - line.mean()
            bends.append(np.median(abs((line * np.exp(-0.5j * np.angle(line @ line))).imag)))
    return float(np.median(bends)) if bends else 1.0


def _largest_mm(groups: list[Group]) -> float:
    return max((group.size_mm for group in groups), default=0.0)
