"""Finding each drawing on anyone's form, naming its test, and telling which way is up."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Literal

import cv2
import numpy as np

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Floats, Ink
from mcidesk.language import tr
from mcidesk.paper.cutting import Cutting
from mcidesk.paper.layout import LONG_SIDE_MM, Marks, Mask, marks_on, unstreaked
from mcidesk.paper.pictures import Pixels
from mcidesk.scoring.finder import kind_of
from mcidesk.scoring.finder_view import KINDS
from mcidesk.scoring.readers import Readers
from mcidesk.tasks.beads import coordinates
from mcidesk.tasks.cube.reader import is_ruled
from mcidesk.tasks.paper import printed_targets, without_targets
from mcidesk.tasks.reading import Reading
from mcidesk.tasks.spec import Drawing, Kind

Doubt = Literal["", "unclear", "twice", "mixed", "not_copied"]

_SURE, _LIKELY = 0.8, 0.4
_WHOLE: tuple[Kind, ...] = ("clock", "cube", "rocf")
"""A piece of one of these does not look like one, as a piece of a trail does."""
_SCREEN: tuple[Kind, ...] = ("clock", "cube", "trail")
_MOST_GROUPS = 40
_MOST_IGNORED = 0.2
_SHORT_TRAIL_TARGETS = 14
_TOUCHING_MM = 3.0
_SMALLEST_MM = 20.0
_PRINT_WOBBLE_MM = 0.06
# Shares of a drawing's size.
_PIECES_APART = 0.4
_SCRAP = 0.3
_NEAR = 0.1
_MARGIN = 0.08


@dataclass(frozen=True, eq=False)
class Found:
    cutting: Cutting
    """Cropped to the drawing, and turned upright."""
    cut: Pixels
    """That part of the page, with paper in place of all that is not the drawing."""
    kind: Kind | None
    doubt: Doubt = ""


@dataclass(frozen=True, eq=False)
class _Group:
    readers: Readers
    marks: Marks
    lines: Mask

    @cached_property
    def at(self) -> Floats:
        return self.marks.at(self.lines)

    @cached_property
    def size_mm(self) -> float:
        return float(np.ptp(self.at, axis=0).max())

    @cached_property
    def beliefs(self) -> dict[Kind | None, float]:
        return kind_of(self.readers.model_for(("finder",)), self.marks.ink(self.lines))

    @property
    def is_whole(self) -> bool:
        return self.size_mm > _SMALLEST_MM and max(self.beliefs[kind] for kind in _WHOLE) > _SURE

    @cached_property
    def named(self) -> tuple[Ink, Kind, float]:
        """Its ink less any printed targets, the likeliest test, and the belief in that."""
        ink = self.marks.ink(self.lines)
        if not self.is_whole and (rings := printed_targets(ink)):
            short = len(rings.centres_mm) <= _SHORT_TRAIL_TARGETS
            return without_targets(ink, rings), "trail" if short else "long_trail", 1.0
        kind = max(KINDS, key=self.beliefs.__getitem__)
        return ink, kind, self.beliefs[kind]

    @cached_property
    def reading(self) -> Reading | None:
        """As the likeliest test. None if that test's reader will not have it."""
        with suppress(Refusal):
            return self.readers.read(self.named[1], Drawing(self.named[0])).reading
        return None

    @property
    def is_mixed(self) -> bool:
        """Whether much of it is not the drawing, as when two drawings touch."""
        lengths = np.array([stroke.length_mm for stroke in self.named[0].strokes])
        ignored = list(self.reading.ignored) if self.reading else []
        return bool(lengths[ignored].sum() > _MOST_IGNORED * lengths.sum())

    def with_inside(self, lines: Mask, margin_mm: float = 0) -> "_Group":
        inside = lines.copy()
        inside[lines] = self.outside_mm(coordinates(self.marks.ends[lines, 0])) < margin_mm
        return self.plus(inside)

    def plus(self, lines: Mask) -> "_Group":
        return replace(self, lines=self.lines | lines)

    def beyond_box_mm(self, points: Floats) -> Floats:
        return np.maximum(self.at.min(axis=0) - points, points - self.at.max(axis=0)).max(axis=1)

    def outside_mm(self, points: Floats) -> Floats:
        """How far each point lies beyond this group's outline, roughly; negative within it."""
        corners = cv2.convexHull(self.at.astype(np.float32))[:, 0] @ (1, 1j)
        sides = np.roll(corners, -1) - corners
        outwards = np.append(-1j * sides / abs(sides).clip(1e-6), (1, -1, 1j, -1j)).conj()
        reach = (corners[:, None] * outwards).real.max(axis=0)
        return (((points @ (1, 1j))[:, None] * outwards).real - reach).max(axis=1)


def find_drawings(readers: Readers, cutting: Cutting, page: Pixels) -> list[Found]:
    """In the order of the tests. `page` is the cutting's."""
    clean = unstreaked(page)
    marks = marks_on(clean)
    if not marks.lines:
        return []
    rules = marks.rules
    small = marks.small(~rules)
    words, sideways = marks.words(small)
    blots = _numbered(readers, marks, marks.joined(~rules & ~small))
    if len(blots) > _MOST_GROUPS:
        raise Refusal(tr("there is too much on the page to find the drawings"))
    printed = [blot for blot in blots if _is_print(blot)]
    free = ~np.any([rules, words, *(blot.lines for blot in printed)], axis=0)
    groups = []
    for blot in sorted(blots, key=lambda blot: -blot.size_mm):
        # What is a drawing with all inside it is not joined to a neighbour that comes close.
        if free[blot.lines].all() and (filled := blot.with_inside(free & small)).is_whole:
            groups.append(filled)
            free &= ~filled.lines
    touching = marks.joined(free, _TOUCHING_MM)
    groups += _numbered(readers, marks, touching * np.isin(touching, touching[free & ~small]))
    groups = [g for g in _merged(groups) if _could_be_a_drawing(g)]
    loose = small & ~np.any([np.zeros_like(small), *(g.lines for g in groups)], axis=0)
    groups = [_with_small_parts(group, loose, words) for group in groups]
    models = [blot for blot in printed if blot.is_whole and blot.named[1] == "cube"]
    named = _named(groups, _copies(groups, models))
    turns = _turns([(group, kind) for group, kind, doubt in named if not doubt], sideways)
    cutting = replace(cutting, turns=turns)
    apart = words & ~np.any([np.zeros_like(words), *(group.lines for group in groups)], axis=0)
    if not (models or apart.any()) and (alone := _alone(named)):
        # A plain file is read whole, and so alike by every way in.
        return [Found(cutting, cutting.cut_from(page), *alone)]
    found = [_found(cutting, clean, *each) for each in named]
    if not any(each.kind == "cube" for each in found):
        found += [_found(cutting, clean, model, "cube", "not_copied") for model in models]
    return sorted(found, key=lambda each: (*KINDS, None).index(each.kind))


def _numbered(readers: Readers, marks: Marks, numbers: np.ndarray) -> list[_Group]:
    return [_Group(readers, marks, numbers == n) for n in sorted(set(numbers.tolist()) - {0})]


def _is_print(blot: _Group) -> bool:
    """A box, or the model that was to be copied: straight lines that no hand could have drawn."""
    marks = blot.marks
    long = np.flatnonzero(blot.lines & (marks.lengths > 0.1 * blot.size_mm) & (marks.counts > 3))
    lengths = marks.lengths[long]
    if len(long) < 3 or lengths.sum() < 0.7 * marks.lengths[blot.lines].sum():
        return False
    wobbles = [marks.wobble_mm(np.arange(len(blot.lines)) == line) for line in long]
    if np.average(wobbles, weights=lengths) > _PRINT_WOBBLE_MM:
        return False
    is_square = abs(np.exp(4j * np.angle(np.diff(marks.ends[long]).ravel())) @ lengths)
    return bool(is_square > 0.995 * lengths.sum()) or is_ruled(marks.ink(blot.lines))


def _merged(groups: list[_Group]) -> list[_Group]:
    """A drawing whose lines do not all meet, put together again."""
    while pair := next((p for p in combinations(groups, 2) if _belong(*p)), None):
        groups = [group for group in groups if group not in pair] + [pair[0].plus(pair[1].lines)]
    return groups


def _belong(one: _Group, other: _Group) -> bool:
    lesser, greater = sorted((one, other), key=lambda group: group.size_mm)
    outside_mm = greater.outside_mm(lesser.at[::4])
    if outside_mm.min() > _PIECES_APART * greater.size_mm:
        return False
    if (outside_mm < 0).mean() > (0.5 if lesser.is_whole else 0.2):
        return True
    gap_mm = _gap_mm(lesser, greater)
    if gap_mm > _PIECES_APART * greater.size_mm or lesser.is_whole:
        return False
    completes = greater.plus(lesser.lines).size_mm < (1 + 2 * _NEAR) * greater.size_mm
    is_part = gap_mm < _NEAR * greater.size_mm and (completes or not _could_be_a_drawing(lesser))
    return is_part or not greater.is_whole


def _gap_mm(one: _Group, other: _Group) -> float:
    """Infinite if a rule runs between them."""
    ours, theirs = one.at[::4] @ (1, 1j), other.at[::4] @ (1, 1j)
    gaps = abs(ours[:, None] - theirs)
    near, far = np.unravel_index(gaps.argmin(), gaps.shape)
    rules = one.marks.at(one.marks.rules) @ (1, 1j)
    fenced = (abs(rules - ours[near]) + abs(rules - theirs[far]) < gaps.min() + 0.3).any()
    return np.inf if fenced else float(gaps.min())


def _copies(groups: list[_Group], models: list[_Group]) -> list[_Group]:
    """What lies next to a printed cube and is built of straight sides, as no note or cross is."""
    copies = []
    for model in models if groups else ():
        gaps_mm = [_gap_mm(model, group) for group in groups]
        nearest = groups[np.argmin(gaps_mm)]
        lengths = nearest.marks.lengths[nearest.lines]
        sides_mm = lengths[lengths > 0.1 * nearest.size_mm].sum()
        if min(gaps_mm) < np.inf and sides_mm > max(3 * nearest.size_mm, 0.7 * lengths.sum()):
            copies.append(nearest)
    return copies


def _could_be_a_drawing(group: _Group) -> bool:
    """Not a tick, a line to write on, a signature or the edge of the paper."""
    breadth_mm = min(cv2.minAreaRect(group.at.astype(np.float32))[1])
    return group.size_mm > _SMALLEST_MM and breadth_mm > 0.6 * _SMALLEST_MM


def _with_small_parts(group: _Group, loose: Mask, words: Mask) -> _Group:
    """A clock's numerals lie apart from its lines, may crowd like words, and may be outside."""
    within = group.with_inside(loose).with_inside(loose & ~words, _NEAR * group.size_mm)
    if within.beliefs["clock"] + within.beliefs[None] > _LIKELY:
        return within
    parts = loose & ~words
    if group.beliefs["cube"] > _SURE:  # it has no parts that stand off, as a trail's targets do
        parts &= group.beyond_box_mm(coordinates(group.marks.ends[:, 0])) < _TOUCHING_MM
    return group.with_inside(parts, 2 * _TOUCHING_MM)


def _named(groups: list[_Group], copies: list[_Group]) -> list[tuple[_Group, Kind | None, Doubt]]:
    sure = [group.named[1] for group in groups if group.named[2] > _SURE]
    unsure = [group for group in groups if group.named[2] <= _SURE]
    lacking = [kind for kind in _SCREEN if kind not in sure]
    named: list[tuple[_Group, Kind | None, Doubt]] = []
    for group in groups:
        _, kind, belief = group.named
        if belief > _SURE:
            doubt: Doubt = "twice" if sure.count(kind) > 1 else "mixed" if group.is_mixed else ""
            named.append((group, kind, doubt))
        elif len(lacking) == len(unsure) == 1:  # the third of the usual three
            likely = group.beliefs[lacking[0]] > _LIKELY or (
                lacking == ["cube"] and group in copies
            )
            named.append((group, lacking[0], "" if likely else "unclear"))
        else:
            named.append(
                (group, kind if belief > _LIKELY and kind not in sure else None, "unclear")
            )
    return named


def _alone(named: list[tuple[_Group, Kind | None, Doubt]]) -> tuple[Kind | None, Doubt] | None:
    """What is said of the one drawing, if all else on the page is scraps or as much a riddle."""
    if not named:
        return None
    (first, kind, doubt), *rest = sorted(named, key=lambda each: -each[0].size_mm)
    scraps = all(why and (doubt or g.size_mm < _SCRAP * first.size_mm) for g, _, why in rest)
    twice = any(why == "twice" for _, _, why in named)
    return (kind, doubt) if scraps and not twice else None


def _turns(named: list[tuple[_Group, Kind | None]], sideways: bool) -> int:
    """Quarter turns clockwise. A cube has no top, and the figure's scorer finds the figure's."""
    votes = np.zeros(4)
    votes[int(sideways) :: 2] += 0.75
    for group, kind in named:
        if kind in ("clock", "trail") and kind == group.named[1] and (reading := group.reading):
            votes[round(reading.turned_deg / 90) % 4] += 1 / (1 + len(reading.faults) / 4)
    return int(votes.argmax())


def _found(cutting: Cutting, page: Pixels, group: _Group, kind: Kind | None, doubt: Doubt) -> Found:
    px_per_mm, marks = max(page.shape[:2]) / LONG_SIDE_MM, group.marks
    # Past a rule may lie shading, a sliver of which would be traced as a line.
    to_rule_mm = group.beyond_box_mm(marks.at(marks.rules)).min(initial=np.inf)
    margin_mm = min(_MARGIN * group.size_mm, max(to_rule_mm, _TOUCHING_MM / 2))
    corners_mm = group.at.min(axis=0) - margin_mm, group.at.max(axis=0) + margin_mm
    cutting = cutting.cropped(*np.multiply(corners_mm, px_per_mm))
    return Found(cutting, marks.cut_out(group.lines, cutting, page), kind, doubt)
