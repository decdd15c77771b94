import numpy as np
import pytest

from mcidesk.tasks.spec import Drawing
from mcidesk.upgrade.clock import measure_clock
from tests.support.shapes import paper_ink, pen_ink, values

CENTRE, RADIUS = np.array([120.0, 75.0]), 55.0


def at(degrees, reach=1.0):
    angle = np.radians(degrees)
    return CENTRE + reach * RADIUS * np.stack([np.sin(angle), -np.cos(angle)], axis=-1)


def face(gap_deg=0):
    return at(np.linspace(100 + gap_deg, 460, 90))


def numerals(hours=range(1, 13)):
    seven = np.array([(-2.5, -4), (2.5, -4), (-1, 4)])
    return [at(30 * hour, 0.8) + seven for hour in hours]


def hands(hour_deg=330, minute_deg=60, hour=0.4, minute=0.62):
    return [[CENTRE, at(hour_deg, hour)], [CENTRE, at(minute_deg, minute)]]


@pytest.fixture(params=[pen_ink, paper_ink])
def read(request):
    return lambda *lines: measure_clock(Drawing(request.param(*lines)))


def test_a_perfect_clock(read):
    measured = read(face(), *numerals(), *hands())
    found = values(measured)
    assert measured.suggested == {"contour": 1, "hands": 1}
    assert (found["face_gap_deg"], found["numerals"]) == (0, 12)
    assert found["face_roundness"] > 0.97
    assert found["numeral_space_deg"] == pytest.approx(30, abs=4)
    assert max(found["hour_error_deg"], found["minute_error_deg"]) <= 5
    assert (found["hour_length"], found["minute_length"]) == pytest.approx((0.4, 0.62), abs=0.06)


def test_marks_lie_on_the_ink_as_drawn(read):
    marks = read(face(), *numerals(), *hands()).marks
    assert np.hypot(*(np.array(marks[0].points_mm) - CENTRE).T) == pytest.approx(RADIUS, abs=1.5)
    minute = next(mark for mark in marks if mark.label == "minute")
    assert np.array(minute.points_mm) == pytest.approx(np.array(hands()[1]), abs=4)


def test_a_wide_gap_is_measured_and_loses_the_contour(read):
    measured = read(face(gap_deg=45), *numerals(), *hands())
    assert values(measured)["face_gap_deg"] == pytest.approx(45, abs=7)
    assert measured.suggested["contour"] == 0


def test_an_oval_is_not_round(read):
    oval = (face() - CENTRE) * (1, 0.6) + CENTRE
    assert values(read(oval))["face_roundness"] == pytest.approx(0.6, abs=0.03)


def test_numerals_and_hands_without_a_face(read):
    measured = read(*numerals(), *hands())
    assert values(measured)["face_roundness"] is None
    assert measured.suggested["contour"] == 0


def test_numerals_on_one_side_leave_a_wide_space(read):
    found = values(read(face(), *numerals(range(1, 7))))
    assert (found["numerals"], found["hour_length"]) == (6, None)
    assert found["numeral_space_deg"] == pytest.approx(210, abs=6)


@pytest.mark.parametrize(
    "wrong",
    [hands(minute_deg=290), hands(hour=0.62, minute=0.4), hands(90, 180), hands()[1:], []],
    ids=["pulled to the ten", "lengths swapped", "another time", "one hand", "none"],
)
def test_wrong_hands_lose_the_point(read, wrong):
    assert read(face(), *numerals(), *wrong).suggested["hands"] == 0


def test_pauses_after_the_face_and_before_the_hands():
    ink = pen_ink(face(), *numerals(), *hands(), lifts_ms={1: 2300, 13: 4100})
    found = values(measure_clock(Drawing(ink)))
    assert (found["after_face_s"], found["before_hand_s"]) == pytest.approx((2.3, 4.1))


def test_a_far_slip_is_left_out_as_it_was_then():
    lines = [face(), *numerals(), *hands()]
    clean, slipped = pen_ink(*lines), pen_ink(*lines, [(235, 5), (238, 8)])
    assert measure_clock(Drawing(slipped)).marks == measure_clock(Drawing(clean)).marks
