"""The measures of a trail whose targets and order of drawing are known."""

from itertools import combinations

import numpy as np

from mcidesk.ink.strokes import Floats
from mcidesk.language import later
from mcidesk.tasks.beads import Mask, Tone, mark, places
from mcidesk.tasks.measures.figures import figure
from mcidesk.tasks.measures.pen import UNTIMED
from mcidesk.tasks.spec import Mark, Measure, Measured, Target
from mcidesk.tasks.trail.walk import Link, Walk

_MOSTLY = 0.75
_POINTS_PER_LINE = 12


def measure_walk(walk: Walk, targets: tuple[Target, ...], *, timed_test: bool) -> Measured:
    errors = len(walk.wrong) + len(walk.repeated)
    labels = [target.label for target in targets]
    complete = walk.reached == len(targets)
    # A target that was skipped or narrowly missed is an error, but the test still has a time.
    finished = walk.finish_ms is not None and len(walk.right) >= _MOSTLY * (len(targets) - 1)
    segments_s = np.diff(walk.times_ms) / 1000
    time_s = walk.finish_ms / 1000 if finished and walk.finish_ms and walk.finish_ms > 0 else None
    median_s = slowest_s = None
    slowest: list[str] = []
    if len(segments_s) and np.isfinite(segments_s).all() and segments_s.sum() > 0:
        median_s, slowest_s, index = np.median(segments_s), segments_s.max(), segments_s.argmax()
        slowest = labels[index : index + 2]
    untimed = UNTIMED if len(segments_s) else later("No segment drawn")

    marks = []
    for link in walk.right:
        segment = min(link.start, link.end)
        timed = median_s is not None and segment < len(segments_s)
        marks.append(link_mark(link, "found", f"{segments_s[segment]:.1f} s" if timed else ""))
    for link in walk.wrong + walk.repeated:
        name = f"{labels[link.start]}–{labels[link.end]}"
        marks.append(
            link_mark(link, "fault", later("corrected") if link in walk.corrected else name)
        )

    if timed_test:
        suggested = {"errors": float(errors)}
        suggested |= {} if time_s is None else {"time_s": float(round(time_s))}
    else:
        standing = [link for link in walk.wrong if link not in walk.corrected]
        suggested = {"trail": float(complete and not standing and not crossings(walk.right))}
    return Measured(
        measures=(
            *counts(walk.reached, len(targets), len(walk.right), errors),
            figure("crossings", later("Crossings"), crossings(walk.right + walk.wrong)),
            figure("self_corrections", later("Corrected at once"), len(walk.corrected)),
            figure("lifts", later("Pen lifts"), walk.lifts),
            figure(
                "trail_time_s",
                later("Time to last target"),
                time_s,
                "{:.1f} s",
                otherwise=UNTIMED if finished else later("Not completed"),
            ),
            figure("segment_s", later("Median segment"), median_s, "{:.1f} s", otherwise=untimed),
            figure(
                "slowest_segment_s",
                later("Slowest segment"),
                slowest_s,
                later("{:.1f} s, {} to {}"),
                *slowest,
                otherwise=untimed,
            ),
        ),
        marks=tuple(marks),
        suggested=suggested,
    )


def counts(reached: int, targets: int, right: int, wrong: int) -> list[Measure]:
    return [
        figure(
            "targets_in_order",
            later("Targets in order"),
            reached,
            later("{:.0f} of {:.0f}"),
            targets,
        ),
        figure(
            "right_connections",
            later("Right connections"),
            right,
            later("{:.0f} of {:.0f}"),
            targets - 1,
        ),
        figure("wrong_connections", later("Wrong connections"), wrong),
    ]


def link_mark(link: Link, tone: Tone, label: str) -> Mark:
    return mark(places(_outline(link.path)), tone, label)


def _outline(path: Floats) -> Floats:
    return path[np.linspace(0, len(path) - 1, _POINTS_PER_LINE).round().astype(int)]


def crossings(links: list[Link]) -> int:
    """Pairs of lines that cross. Two that share a target are bound to touch, and do not count."""
    paths = [_outline(link.path) @ (1, 1j) for link in links]
    boxes = [(link.path.min(axis=0), link.path.max(axis=0)) for link in links]
    count = 0
    for i, j in combinations(range(len(links)), 2):
        apart = (boxes[i][0] > boxes[j][1]).any() or (boxes[j][0] > boxes[i][1]).any()
        if not apart and not {links[i].start, links[i].end} & {links[j].start, links[j].end}:
            count += bool((_straddles(paths[i], paths[j]) & _straddles(paths[j], paths[i]).T).any())
    return count


def _straddles(first: np.ndarray, second: np.ndarray) -> Mask:
    """Whether each step of the second path has an end on either side of each step of the first."""
    left = (np.diff(first).conj()[:, None] * (second - first[:-1, None])).imag > 0
    return left[:, :-1] != left[:, 1:]
