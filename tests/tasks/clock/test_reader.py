"""The shipped clock reader, on clocks that were composed apart from those it learnt from."""

from dataclasses import replace

import numpy as np
import pytest

from mcidesk.ink.strokes import Stroke
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks.clock.timing import part_times
from mcidesk.tasks.faults import FAULTS as KINDS
from mcidesk.tasks.faults import fault_text
from mcidesk.tasks.spec import Drawing
from mcidesk.workflow.file_screening import people_in
from tests.benchmarks.clocks import numerals_in, on_real_clocks
from tests.support.clocks import FAULTS, HOURS, STYLES, Clock
from tests.support.clutter import scanned

by_pen_and_paper = pytest.mark.parametrize(
    "saved", [lambda ink: ink, scanned], ids=["pen", "paper"]
)


@pytest.fixture(scope="module")
def scorer():
    return Scorer("cpu", ())


def read(scorer, ink):
    return scorer.read("clock", Drawing(ink)).reading


def drawn(**changes):
    return Clock(**changes).ink(np.random.default_rng(0))


@by_pen_and_paper
@pytest.mark.parametrize("style", STYLES)
def test_a_style_is_no_fault(scorer, style, saved):
    reading = read(scorer, saved(drawn(**STYLES[style])))
    assert [f.code for f in reading.faults if KINDS[f.code].weight != "note"] == []
    assert reading.time_shown == "11:10"
    assert sorted(v for v, _ in numerals_in(reading)) == [*Clock(**STYLES[style]).values]
    assert reading.suggested["hands"] == 1
    assert reading.suggested["numbers"] == ("values" not in STYLES[style])


@by_pen_and_paper
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_and_costs_a_point(scorer, fault, saved):
    changes, code = FAULTS[fault]
    reading = read(scorer, saved(drawn(**changes)))
    assert code in [found.code for found in reading.faults]
    assert 0 in (reading.suggested.get("numbers"), reading.suggested.get("hands"))


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("10:50", "Shows 10:50, not 11:10"),
        ("3:40", "Shows 3:40, not 11:10"),
        ("numbered to 15", "Numerals run to 15"),
        ("no 7", "No numeral 7"),
    ],
)
def test_a_fault_is_said_in_words(scorer, fault, words):
    assert words in map(fault_text, read(scorer, drawn(**FAULTS[fault][0])).faults)


def test_what_is_missing_is_marked_as_not_the_patients(scorer):
    [fault] = read(scorer, drawn(hands=())).faults
    assert [mark.tone for mark in fault.marks] == ["missing", "missing"]


@pytest.mark.parametrize("height", [0.1, 0.16, 0.22])
def test_numerals_outside_the_face_are_not_taken_for_clutter(scorer, height):
    reading = read(scorer, drawn(reach=1.08 + height, height=height))
    assert [fault.code for fault in reading.faults] == ["clock_outside"]


def test_a_remembered_reading_is_not_given_for_the_same_points_at_a_known_size(scorer):
    small = replace(drawn(), strokes=tuple(Stroke(s.xy_mm / 5) for s in drawn().strokes))
    assert not read(scorer, small).faults
    [fault] = read(scorer, replace(small, calibrated=True)).faults
    assert fault.code == "clock_face_small"


def test_twelve_ticks_are_no_numerals(scorer):
    reading = read(scorer, drawn(values=(), ticks=12))
    assert [part.kind for part in reading.parts].count("tick") == 12
    assert numerals_in(reading) == [] and reading.suggested["numbers"] == 0


def test_the_time_is_read_against_the_numerals_as_written(scorer):
    crowded = (0.7, 1.3, 2.2, 3.3, 4.5, 5.6, 6.7, 7.8, 8.8, 9.6, 10.4, 12)
    reading = read(scorer, drawn(hours=crowded, hands=((10.4, 0.42), (1.3, 0.62))))
    assert reading.time_shown == "11:10"


@pytest.mark.parametrize("degrees", [-15, 30, 90, 180, 250])
def test_a_turned_page_is_stood_upright(scorer, degrees):
    reading = read(scorer, drawn().turned(degrees))
    assert (reading.turned_deg + degrees + 180) % 360 - 180 == pytest.approx(0, abs=4)
    assert not reading.faults and reading.time_shown == "11:10"


@pytest.mark.parametrize(("values", "first"), [((12, 3, 6, 9), "Yes"), ((1, 2, 3, 4), "No")])
def test_pen_times_are_tied_to_the_parts(scorer, values, first):
    order = (*values, *(hour for hour in HOURS if hour not in values))
    ink, now_ms, strokes = drawn(values=order, hours=order), 0.0, []
    for place, stroke in enumerate(ink.strokes):
        now_ms += {1: 2000, len(ink.strokes) - 2: 7000}.get(place, 300)
        strokes.append(Stroke(stroke.xy_mm, now_ms + 8.0 * np.arange(len(stroke.xy_mm))))
        now_ms = strokes[-1].t_ms[-1]
    ink = replace(ink, strokes=tuple(strokes))
    assert [m.text for m in part_times(ink, read(scorer, ink))] == [first, "2.0 s", "7.0 s"]


def test_it_agrees_with_the_reading_of_the_real_clocks(scorer, real_data):
    found = on_real_clocks(scorer, people_in(real_data / "triplets" / "images"))
    assert np.mean(found.pop("numerals")) >= 0.97
    assert all(sum(hits) >= 78 for hits in found.values())
