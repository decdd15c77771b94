import json
from dataclasses import replace

import numpy as np
import pytest

from mcidesk.ink import kinematics
from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.tasks.spec import Drawing
from mcidesk.upgrade.clock import measure_clock
from tests.support.shapes import PAGE_MM, pen_ink, values


def ink_of(*strokes):
    return Ink(strokes, PAGE_MM)


def surging(rate_hz=200, surges_hz=0.0):
    """Four seconds along a line at a mean 40 mm/s, speeding up and slowing `surges_hz` a second."""
    t = np.linspace(0, 4, 4 * rate_hz + 1)
    x = 40 * t - (20 * np.sin(2 * np.pi * surges_hz * t) / (2 * np.pi * surges_hz or 1))
    return Stroke(np.column_stack([x, np.zeros_like(x)]), 1000 * t, 1000 * t)


def test_times_on_and_off_the_page():
    ink = pen_ink([(0, 0), (50, 0)], [(0, 9), (100, 9)], lifts_ms={0: 2000, 1: 700})
    assert kinematics.timing(ink) == kinematics.Timing(2000, 3000, 700)


@pytest.mark.parametrize("rate_hz", [60, 133, 360])
@pytest.mark.parametrize(("surges_hz", "peaks"), [(0, 1), (2, 8), (5, 20)])
def test_speed_and_its_peaks_do_not_depend_on_the_sample_rate(rate_hz, surges_hz, peaks):
    movement = kinematics.movement(ink_of(surging(rate_hz, surges_hz)))
    assert movement.speed_mm_s == pytest.approx(40, rel=0.01)
    assert movement.peaks_per_100_mm * 1.6 == pytest.approx(peaks)


def test_a_digitisers_steps_are_not_peaks():
    stroke = surging()
    stepped = replace(stroke, xy_mm=np.round(stroke.xy_mm / 0.13) * 0.13)
    assert kinematics.movement(ink_of(stepped)).peaks_per_100_mm * 1.6 == pytest.approx(1, 0.01)


@pytest.mark.parametrize("clock", ["t_ms", "event_ms"])
@pytest.mark.parametrize("tick_ms", [50, 1e9])
def test_one_sound_clock_is_enough(clock, tick_ms):
    stroke = surging()
    coarse = getattr(stroke, clock) // tick_ms * tick_ms
    coarse[-1] = 4000
    movement = kinematics.movement(ink_of(replace(stroke, **{clock: coarse})))
    assert movement.speed_mm_s == pytest.approx(40, rel=0.01)


def test_slow_or_bunched_sampling_withholds_movement_but_not_times():
    stroke = surging()
    bunched = replace(stroke, t_ms=stroke.t_ms // 50 * 50, event_ms=0 * stroke.t_ms)
    for ink in ink_of(surging(rate_hz=20)), ink_of(bunched):
        assert kinematics.movement(ink) is None
        assert kinematics.timing(ink).on_page_ms == 4000


@pytest.mark.parametrize("rate_hz", [133, 240, 360])
@pytest.mark.parametrize("burst_ms", [15.625, 1000 / 60, 1000 / 30])
@pytest.mark.parametrize(("surges_hz", "peaks"), [(0, 1), (2, 8)])
def test_samples_that_come_in_bursts_with_one_stamp_keep_their_speed(
    rate_hz, burst_ms, surges_hz, peaks
):
    stroke = surging(rate_hz, surges_hz)
    stamps = np.ceil(stroke.t_ms / burst_ms) * burst_ms
    arrived = stamps + 0.05 * (np.arange(len(stamps)) - np.searchsorted(stamps, stamps))
    movement = kinematics.movement(ink_of(replace(stroke, t_ms=arrived, event_ms=stamps.round())))
    assert movement.speed_mm_s == pytest.approx(40, rel=0.01)
    assert movement.peaks_per_100_mm * 1.6 == pytest.approx(peaks)


def test_a_stopped_clock_withholds_times():
    assert kinematics.timing(ink_of(replace(surging(), t_ms=np.zeros(801)))) is None


def test_constant_pressure_is_no_pressure():
    assert kinematics.mean_pressure(ink_of(replace(surging(), pressure=np.ones(801)))) is None
    varying = replace(surging(), pressure=np.linspace(0.2, 0.6, 801))
    assert kinematics.mean_pressure(ink_of(varying)) == pytest.approx(0.4)


def test_a_real_clock(real_data):
    recorded = json.loads((real_data / "pen" / "dfki-clock.json").read_text())["strokes"]
    zero = recorded[0]["timestamp"][0]
    strokes = [
        Stroke(3 * np.column_stack([s["x"], s["y"]]), np.array(s["timestamp"], float) - zero)
        for s in recorded
    ]
    assert kinematics.timing(ink_of(*strokes)).total_ms == recorded[-1]["timestamp"][-1] - zero
    found = values(measure_clock(Drawing(ink_of(*strokes))))
    # The fifth stroke is the face, and the last two are the hands.
    assert found["after_face_s"] == pytest.approx(7.642)
    assert found["before_hand_s"] == pytest.approx(8.748)


@pytest.mark.parametrize("group", ["control", "parkinson"])
@pytest.mark.parametrize("number", [1, 2, 3])
def test_real_spirals_keep_their_speed_at_half_the_sample_rate(real_data, group, number):
    table = np.loadtxt(real_data / "pen" / f"spiral-{group}-{number}.txt", delimiter=";")
    table = table[table[:, 6] == 0]
    full, half = (
        kinematics.movement(ink_of(Stroke(0.27 * rows[:, :2], rows[:, 5] - rows[0, 5])))
        for rows in (table, table[::2])
    )
    assert half.speed_mm_s == pytest.approx(full.speed_mm_s, rel=0.03)
    assert half.peaks_per_100_mm == pytest.approx(full.peaks_per_100_mm, rel=0.3)
