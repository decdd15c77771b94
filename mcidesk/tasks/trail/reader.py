"""Reading a trail: the connections made, its faults and the point that it earns."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import count, takewhile

import numpy as np

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink
from mcidesk.language import later, tr
from mcidesk.tasks.artwork import shipped
from mcidesk.tasks.beads import Places, mark, places
from mcidesk.tasks.measures.figures import figure
from mcidesk.tasks.reading import Fault, Part, Reading
from mcidesk.tasks.spec import Drawing, Mark, Measure, Target
from mcidesk.tasks.trail.foreign import is_foreign
from mcidesk.tasks.trail.from_paper import Pair, joined_on
from mcidesk.tasks.trail.from_pen import counts, crossings, link_mark, measure_walk
from mcidesk.tasks.trail.placing import Layout
from mcidesk.tasks.trail.walk import Link, follow
from mcidesk.tasks.wireframe import Lines

_ONLY_A_PICTURE = later("Withheld: picture")
_CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 17))
_FEWEST_LINKS = 3
_MOST_MISFIT = 0.47
"""With fewer links, or a worse fit, a picture does not show where the targets are."""
_UNALTERNATING_LINKS = 3
_ON_TRAIL = 0.06


def read_trail(drawing: Drawing) -> Reading:
    """The short trail, from its own strokes. Refuses a picture of a trail on another layout."""
    if not drawing.ink.strokes:
        return Reading()
    if targets := _followable(drawing):
        return _followed(drawing.ink, targets)
    return _pictured(drawing.ink, drawing.stimulus.targets if drawing.stimulus else ())


def read_long_trail(drawing: Drawing) -> Reading:
    """Trail A or B. One that was drawn on an unknown sheet is not read."""
    if not (drawing.stimulus and drawing.ink.strokes):
        return Reading()
    if not (targets := _followable(drawing)):
        return _on_sheet(drawing.ink, drawing.stimulus.targets)
    measured = measure_walk(follow(drawing.ink, targets), targets, timed_test=True)
    return Reading(measures=measured.measures, marks=measured.marks, suggested=measured.suggested)


def _on_sheet(ink: Ink, targets: tuple[Target, ...]) -> Reading:
    from mcidesk.tasks.trail.on_sheet import links_on  # kept off the start-up path

    measured = measure_walk(links_on(ink, targets), targets, timed_test=True)
    measures = tuple(
        each
        if each.key not in ("self_corrections", "lifts")
        else figure(each.key, each.label, None, otherwise=_ONLY_A_PICTURE)
        for each in measured.measures
        if not each.is_time
    )
    return Reading(measures=measures, marks=measured.marks, suggested=measured.suggested)


def _followable(drawing: Drawing) -> tuple[Target, ...]:
    ordered = drawing.ink.strokes and drawing.ink.source != "paper"
    return drawing.stimulus.targets if drawing.stimulus and ordered else ()


def _followed(ink: Ink, targets: tuple[Target, ...]) -> Reading:
    walk = follow(ink, targets)
    measured = measure_walk(walk, targets, timed_test=False)
    centres_mm = _centres_mm(targets)
    lines, centre_mm, size_mm = Lines.of(ink)

    def drawn(links: Sequence[Link]) -> dict[Pair, Mark]:
        pairs = [(min(link.start, link.end), max(link.start, link.end)) for link in links]
        marks = (
            link_mark(link, "fault", _name(p, targets))
            for link, p in zip(links, pairs, strict=True)
        )
        return dict(zip(pairs, marks, strict=True))

    standing = drawn([link for link in walk.wrong if link not in walk.corrected])
    links = drawn(walk.right) | standing
    faults = [Fault(code="trail_not_followed")]
    if len(links) >= _FEWEST_LINKS:
        faults = _faults(links, centres_mm, targets)
    if not faults and walk.reached < len(targets):
        faults = [Fault(code="trail_out_of_order")]
    faults += _naming("trail_corrected", list(drawn(walk.corrected).values()))
    faults += [Fault(code="trail_crossing")] * bool(crossings(walk.right))
    return Reading(
        parts=_parts(links),
        faults=tuple(faults),
        suggested=measured.suggested,
        measures=(*measured.measures, _off_trail(lines, (centres_mm - centre_mm) / size_mm)),
        marks=tuple(found for found in measured.marks if found.tone == "found"),
    )


def _pictured(ink: Ink, known: tuple[Target, ...]) -> Reading:
    """The targets are `known` on a sheet that we printed."""
    targets = known or _shipped_targets()
    layout = _layout(targets)
    lines, centre_mm, size_mm = Lines.of(ink)
    joined = joined_on(layout, lines)
    if not known and is_foreign(joined, layout, ink):
        raise Refusal(tr("this trail was drawn on another layout of targets"))
    turned_deg = joined.turned_deg(layout) if joined else lines.lengthwise_turn_deg()
    if not joined or len(joined.links) < _FEWEST_LINKS or joined.misfit > _MOST_MISFIT:
        reason = later("Withheld: the ink does not fit the layout")
        return Reading(
            turned_deg=turned_deg,
            faults=(Fault(code="trail_not_followed"),),
            suggested={"trail": 0.0},
            measures=(
                figure("targets_in_order", later("Targets in order"), None, otherwise=reason),
            ),
        )

    def on_page(at: Places) -> Places:
        return joined.placing.restored(at) * size_mm + centre_mm

    centres_mm = on_page(joined.centres)
    links = {p: mark(centres_mm[list(p)], "fault", _name(p, targets)) for p in joined.links}
    faults = _faults(links, centres_mm, targets)
    if strays := tuple(mark(on_page(ends), "fault", later("stray line")) for ends in joined.loose):
        faults.append(
            Fault(code="trail_stray_line", values={"count": str(len(strays))}, marks=strays)
        )
    rings_mm = on_page(joined.centres[:, None] + 0.055 * _CIRCLE)
    right = [[a, b] for a, b in links if b == a + 1]
    in_order = 1 + len(list(takewhile(lambda a: (a, a + 1) in links, count())))
    return Reading(
        turned_deg=turned_deg,
        parts=_parts(links),
        faults=tuple(faults),
        suggested={"trail": float(not faults)},
        measures=(
            *counts(in_order, len(targets), len(right), len(links) - len(right) + len(strays)),
            figure("crossings", later("Crossings"), None, otherwise=_ONLY_A_PICTURE),
            figure("self_corrections", later("Corrected at once"), None, otherwise=_ONLY_A_PICTURE),
            figure("lifts", later("Pen lifts"), None, otherwise=_ONLY_A_PICTURE),
            _off_trail(lines, (centres_mm - centre_mm) / size_mm),
        ),
        marks=(
            *(
                mark(ring, "guide", target.label)
                for ring, target in zip(rings_mm, targets, strict=True)
            ),
            *(mark(centres_mm[pair], "found") for pair in right),
        ),
    )


def _faults(
    links: dict[Pair, Mark], centres_mm: Places, targets: tuple[Target, ...]
) -> list[Fault]:
    """From the lines that were left standing."""
    last = len(targets) - 1
    missing = [
        mark(centres_mm[a : a + 2], "missing", _name((a, a + 1), targets))
        for a in range(last)
        if (a, a + 1) not in links
    ]
    wrong = {(a, b): line for (a, b), line in links.items() if b > a + 1}
    closing = [wrong.pop((0, last))] if (0, last) in wrong and not missing else []
    # Three steps along the numbers, or along the letters, are no slip.
    unalternating = max(sum((a, a + 2) in wrong for a in range(first, last, 2)) for first in (0, 1))
    code = (
        "trail_no_alternation"
        if unalternating >= _UNALTERNATING_LINKS
        else "trail_wrong_connection"
    )
    faults = _naming(code, list(wrong.values())) + _naming("trail_closed", closing)
    if len(missing) > len(wrong):
        return faults + _naming("trail_incomplete", missing)
    if missing:  # wrong lines took their place, which is one fault and not two
        faults[0] = faults[0].model_copy(update={"marks": (*faults[0].marks, *missing)})
    return faults


def _naming(code: str, marks: list[Mark]) -> list[Fault]:
    values = {"joined": ", ".join(line.label for line in marks)}
    return [Fault(code=code, values=values, marks=tuple(marks))] if marks else []


def _name(pair: Pair, targets: tuple[Target, ...]) -> str:
    return "–".join(targets[index].label for index in pair)


def _parts(links: dict[Pair, Mark]) -> tuple[Part, ...]:
    lines = (links[pair] for pair in sorted(links))
    return tuple(Part(kind="connection", value=x.label, points_mm=x.points_mm) for x in lines)


def _off_trail(lines: Lines, centres: Places) -> Measure:
    costs = lines.against(np.column_stack([centres[:-1], centres[1:]])).cost(_ON_TRAIL).min(axis=0)
    share = 1 - np.exp(-costs / 2).mean()
    return figure(
        "ink_off_trail", later("Ink that strays from the straight trail"), share, "{:.0%}"
    )


def _centres_mm(targets: tuple[Target, ...]) -> Places:
    return places(np.array([target.centre_mm for target in targets]))


@cache
def _shipped_targets() -> tuple[Target, ...]:
    return shipped("trail").targets


@lru_cache(4)
def _layout(targets: tuple[Target, ...]) -> Layout:
    return Layout(_centres_mm(targets))
