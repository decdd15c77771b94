"""The clock: its face, numerals and hands, against ten past eleven. Digits are not read."""

import numpy as np

from mcidesk.ink.kinematics import spans_ms
from mcidesk.ink.strokes import Floats, Ink
from mcidesk.language import later
from mcidesk.tasks.measures.figures import figure
from mcidesk.tasks.measures.pen import pen_figure
from mcidesk.tasks.spec import Drawing, Measured
from mcidesk.upgrade import lines
from mcidesk.upgrade.clock_face import Face, bearing, find_face
from mcidesk.upgrade.clock_hands import Hands, find_hands
from mcidesk.upgrade.lines import Mask, Picture

_HOUR_DEG, _MINUTE_DEG = 330.0, 60.0
_WIDEST_SMALL_GAP_DEG = 20
_ROUND_ENOUGH = 0.75
_ON_TIME_DEG = 25
_CLEARLY_SHORTER = 0.9
_SPECK_PX = 4
_SMALLEST_NUMERAL = 0.45
_STROKE_GAP = 0.25
_DIGIT_GAP = 0.75
_WIDEST_NUMERAL = 1.65
"""This and the three before it are in heights of a digit."""
_ONE_DIGIT_DEG = (20, 275)
"""Where 1 to 9 stand; elsewhere two digits side by side are taken for one numeral."""
_MOST_PIECES = 60
_LEAST_STROKE = 0.15
_ON_PART = 0.12
"""A stroke of the face or a hand is this long, and this near to it, in radii."""
_HANDS = (later("hour"), later("minute"))


def measure_clock(drawing: Drawing) -> Measured:
    picture = Picture.of(drawing.ink, keep_aspect=True)
    if picture is None:
        return Measured()
    face = find_face(picture)
    hands = find_hands(picture, face)
    parts = (
        _face(picture, face),
        _numerals(picture, face, ~face.ink & ~hands.ink),
        _hands(picture, face, hands),
        _pauses(drawing.ink, picture, face, hands),
    )
    return Measured(
        measures=tuple(measure for part in parts for measure in part.measures),
        marks=tuple(mark for part in parts for mark in part.marks),
        suggested={key: value for part in parts for key, value in part.suggested.items()},
    )


def _face(picture: Picture, face: Face) -> Measured:
    gap_deg = roundness = None
    marks = []
    if face.drawn.any():
        gap = face.widest_gap()
        gap_deg, roundness = gap[-1] - gap[0], face.roundness
        marks.append(picture.mark(face.at(np.linspace(gap[-1], gap[0] + 360, 61)), "found"))
        if gap_deg:
            marks.append(picture.mark(face.at(gap), "fault", later("gap")))
    passed = (roundness or 0) >= _ROUND_ENOUGH and (gap_deg or 0) <= _WIDEST_SMALL_GAP_DEG
    return Measured(
        measures=(
            figure("face_gap_deg", "Gap in the face", gap_deg, "{:.0f}°" if gap_deg else "Closed"),
            figure("face_roundness", "Roundness of the face", roundness, "{:.0%}"),
        ),
        marks=tuple(marks),
        suggested={"contour": float(passed)},
    )


def _numerals(picture: Picture, face: Face, free: Mask) -> Measured:
    """The count is often out by one, and the digits are not read, so no point is suggested."""
    reach = face.reach(picture.points)
    pieces = [picture.points[p] for p in picture.pieces(free & (reach > 0.4) & (reach < 1.4))]
    pieces = [piece for piece in pieces if lines.extent(piece) > _SPECK_PX]
    countable = len(pieces) <= _MOST_PIECES
    numerals = _joined(pieces, face) if pieces and countable else []
    widest_deg = None
    if len(numerals) >= 2:
        bearings = np.sort([bearing(numeral.mean(axis=0) - face.centre) for numeral in numerals])
        widest_deg = np.diff(bearings, append=bearings[0] + 360).max()
    return Measured(
        measures=(
            figure(
                "numerals",
                later("Numerals (rough count)"),
                len(numerals) if countable else None,
                otherwise=later("Too many marks"),
            ),
            figure("numeral_space_deg", "Widest space (ideal 30°)", widest_deg, "{:.0f}°"),
        ),
        marks=tuple(picture.mark(_box(numeral), "guide") for numeral in numerals),
    )


def _joined(pieces: list[Floats], face: Face) -> list[Floats]:
    """Join pieces, the closest first, for as long as they stay as small as one numeral."""
    digit_px = np.percentile([lines.extent(piece) for piece in pieces], 60)
    sparse = [piece[:: max(1, len(piece) // 24)] for piece in pieces]
    centres = np.array([piece.mean(axis=0) for piece in pieces])
    bearings = bearing(centres - face.centre)
    close = np.triu(lines.norm(centres[:, None] - centres) < _WIDEST_NUMERAL * digit_px, 1)
    gaps = [(lines.norm(sparse[a][:, None] - sparse[b]).min(), a, b) for a, b in np.argwhere(close)]
    owner, groups = np.arange(len(pieces)), dict(enumerate(pieces))
    for gap, a, b in sorted(gaps):
        two_digits = not _ONE_DIGIT_DEG[0] < bearings[a] < _ONE_DIGIT_DEG[1]
        if gap > (_DIGIT_GAP if two_digits else _STROKE_GAP) * digit_px or owner[a] == owner[b]:
            continue
        both = np.vstack([groups[owner[a]], groups[owner[b]]])
        if lines.extent(both) <= _WIDEST_NUMERAL * digit_px:
            groups[owner[a]] = both
            del groups[owner[b]]
            owner[owner == owner[b]] = owner[a]
    return [
        group for group in groups.values() if lines.extent(group) >= _SMALLEST_NUMERAL * digit_px
    ]


def _box(points: Floats) -> list[tuple[float, float]]:
    (left, top), (right, bottom) = points.min(axis=0) - 2, points.max(axis=0) + 2
    return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]


def _hands(picture: Picture, face: Face, hands: Hands) -> Measured:
    spans = hands.tips - hands.pivot
    errors = np.abs((bearing(spans)[:, None] - (_HOUR_DEG, _MINUTE_DEG) + 180) % 360 - 180)
    # Each hand takes the part that suits its direction; lengths are judged afterwards.
    parts = [int(row.argmin()) for row in errors]
    if len(parts) == 2:
        parts = [0, 1] if np.trace(errors) <= np.trace(errors[::-1]) else [1, 0]
    error_deg: list[float | None] = [None, None]
    length: list[float | None] = [None, None]
    marks = []
    for hand, part in enumerate(parts):
        error_deg[part], length[part] = errors[hand, part], np.hypot(*spans[hand]) / face.radius
        on_time = errors[hand, part] <= _ON_TIME_DEG
        line = [hands.pivot, hands.tips[hand]]
        marks.append(picture.mark(line, "found" if on_time else "fault", _HANDS[part]))
    ratio = length[0] / length[1] if length[0] and length[1] else None
    passed = (ratio or 1) <= _CLEARLY_SHORTER and all(mark.tone == "found" for mark in marks)
    return Measured(
        measures=(
            figure("hour_error_deg", "Hour hand off the 11", error_deg[0], "{:.0f}°"),
            figure("minute_error_deg", "Minute hand off the 2", error_deg[1], "{:.0f}°"),
            figure("hour_length", "Hour hand length", length[0], "{:.0%} of radius"),
            figure("minute_length", "Minute hand length", length[1], "{:.0%} of radius"),
            figure("hand_ratio", "Hour / minute length", ratio, "{:.0%}"),
        ),
        marks=tuple(marks),
        suggested={"hands": float(passed)},
    )


def _pauses(ink: Ink, picture: Picture, face: Face, hands: Hands) -> Measured:
    """The time off the page after the face was drawn, and before the first hand."""
    spans = spans_ms(ink)
    if spans is None:
        return Measured()
    pauses_s = (spans[1:, 0] - spans[:-1, 1]) / 1000
    pivots = np.broadcast_to(hands.pivot, hands.tips.shape)
    on_face, on_hand = np.zeros((2, len(spans)), bool)
    for index, stroke in enumerate(ink.strokes):
        points = picture.from_page(stroke.xy_mm)
        size = lines.extent(points) / face.radius
        if size >= _LEAST_STROKE:
            off_face = np.median(np.abs(face.reach(points) - 1))
            on_face[index] = face.drawn.any() and size > 0.5 and off_face < _ON_PART
            off_hands = lines.project(points, pivots, hands.tips)[1].min(axis=0, initial=np.inf)
            on_hand[index] = np.median(off_hands) < _ON_PART * face.radius
    face_ends = np.flatnonzero(on_face[:-1] & ~on_face[1:])
    after_face_s = pauses_s[face_ends[0]] if len(face_ends) else None
    before_hand_s = pauses_s[on_hand.argmax() - 1] if on_hand.argmax() else None
    return Measured(
        measures=(
            pen_figure("after_face_s", "Pause after the face", after_face_s, "{:.1f} s"),
            pen_figure("before_hand_s", "Pause before the hands", before_hand_s, "{:.1f} s"),
        )
    )
