import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.measures.measure import measure
from mcidesk.tasks.reading import Reading
from mcidesk.tasks.spec import Drawing
from mcidesk.tasks.trail.reader import read_trail
from tests.support.shapes import PAGE_MM, pen_ink, values
from tests.support.visits import make_drawing

LINES = [(20, 20), (70, 20)], [(20, 40), (120, 40)]


@st.composite
def inks(draw):
    """Dots, repeats, straight lines and scribbles, of any size, on clocks that may misbehave."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    size = np.array(draw(st.tuples(*[st.sampled_from([0, 0.01, 3, 150, 1e5])] * 2)))
    tick_ms = draw(st.sampled_from([None, 0, -5, 8, 1e7]))
    strokes, now_ms = [], 0
    for count in draw(st.lists(st.sampled_from([1, 2, 3, 5, 40]), max_size=12)):
        xy_mm = rng.random((count, 2)).round(draw(st.sampled_from([0, 3]))) * size
        t_ms = None if tick_ms is None else now_ms + tick_ms * np.arange(count, dtype=float)
        strokes.append(Stroke(xy_mm, t_ms, t_ms, rng.random(count)))
        now_ms += (tick_ms or 0) * count
    return Ink(tuple(strokes), PAGE_MM, draw(st.sampled_from(["pen", "mouse", "paper"])))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("task", ["clock", "cube", "trail", "trail_b"])
@settings(max_examples=80)
@given(ink=inks(), on_stimulus=st.booleans())
def test_any_ink_gives_finite_measures(task, ink, on_stimulus):
    spec = TASKS[task]
    stimulus = spec.stimulus(PAGE_MM, False) if spec.stimulus and on_stimulus else None
    measured = measure(spec, Drawing(ink, stimulus), [(10, 30)])
    assert all(m.text and (m.value is None or math.isfinite(m.value)) for m in measured.measures)
    assert all(np.isfinite(mark.points_mm).all() for mark in measured.marks)
    assert set(measured.suggested) <= {item.key for item in spec.rubric}


def test_the_examiners_pause_is_not_the_patients_time():
    drawing = Drawing(pen_ink(*LINES, lifts_ms={1: 60_500}))
    found = values(measure(TASKS["rocf_copy"], drawing, [(1700, 61_700)]))
    assert (found["total_s"], found["on_page_s"], found["off_page_s"]) == pytest.approx((4, 3, 0.5))


def test_a_mouse_has_times_but_no_speed_or_pressure():
    measured = measure(TASKS["rocf_copy"], Drawing(pen_ink(*LINES, source="mouse")))
    withheld = {m.key: m.text for m in measured.measures if m.value is None}
    assert withheld == dict.fromkeys(("speed_mm_s", "speed_peaks", "pressure"), "Withheld: mouse")


@pytest.mark.parametrize("task", ["clock", "trail"])
def test_imported_ink_shows_no_timing_even_if_it_has_some(task):
    drawing = make_drawing(task)
    assert values(measure(TASKS[task], drawing))["total_s"] > 0
    found = values(measure(TASKS[task], drawing, imported=True))
    assert not [key for key, value in found.items() if key.endswith("_s") and value is not None]


def test_the_size_is_the_drawings_and_not_that_of_a_far_slip():
    drawing = Drawing(pen_ink(*LINES, [(230, 140), (232, 141)]))
    assert (
        values(measure(TASKS["rocf_copy"], drawing, reading=Reading(ignored=(2,))))["size_mm"]
        == 100
    )


def test_a_short_trails_time_leaves_out_the_pauses_that_its_reader_counted():
    drawing = make_drawing("trail")
    reading = read_trail(drawing)
    paused = values(measure(TASKS["trail"], drawing, [(100, 600)], reading=reading))
    assert paused["trail_time_s"] == pytest.approx(values(reading)["trail_time_s"] - 0.5)


def test_a_clock_without_a_reading_is_read_by_the_shipped_readers():
    measured = measure(TASKS["clock"], make_drawing("clock"))
    assert measured.suggested == {"contour": 1, "numbers": 1, "hands": 1, "shulman": 5}
    assert {m.group for m in measured.measures} == {"shape", "pen"} and measured.marks
    assert values(measured)["before_hand_s"] > 0
