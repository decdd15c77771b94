from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Stroke
from mcidesk.paper.reading import read_drawing
from mcidesk.scoring.finder import find
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.cube.reader import read_cube
from tests.support import clutter
from tests.support.clutter import CLUTTER, beside, cluttered, scanned
from tests.support.measures_check import shipped_finder
from tests.support.shapes import PAGE_MM, pen_ink
from trainer.rocf.generator import Drawer, draw_figure
from trainer.synthetic.clock import draw_clock
from trainer.synthetic.cube import draw_cube
from trainer.synthetic.trail import draw_trail

DRAW = {
    "clock": draw_clock,
    "cube": draw_cube,
    "trail": partial(draw_trail, stimulus=TASKS["trail"].stimulus(PAGE_MM, False)),
    "rocf": lambda rng: draw_figure(rng, Drawer()).ink,
}
SQUARE = [(50, 50), (110, 51), (111, 110), (49, 109), (50, 50)]


@pytest.fixture(scope="module")
def found():
    return partial(find, shipped_finder())


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def added(page, ink):
    return tuple(range(len(ink.strokes), len(page.strokes)))


def codes(reading):
    return [fault.code for fault in reading.faults]


@pytest.mark.parametrize("kind", DRAW)
@pytest.mark.parametrize("name", CLUTTER)
@pytest.mark.parametrize("degrees", [0, 100])
def test_clutter_leaves_exactly_the_drawing(found, rng, kind, name, degrees):
    ink = DRAW[kind](rng)
    page = cluttered(ink, CLUTTER[name], rng).turned(degrees)
    reading = found(page, kind)
    assert (reading.ignored, reading.faults) == (added(page, ink), ())


def test_ticks_are_found_on_a_page_that_a_far_slip_made_large(found, rng):
    ink = draw_clock(rng)
    page = cluttered(ink, clutter.ticks, rng)
    page = replace(page, strokes=(*page.strokes, Stroke(np.array([(900.0, 700), (905, 703)]))))
    assert found(page, "clock").ignored == added(page, ink)


@pytest.mark.parametrize("kind", DRAW)
def test_another_test_is_refused(found, rng, kind):
    ink = DRAW[kind](rng)
    for expected in DRAW.keys() - {kind}:
        with pytest.raises(Refusal, match="this looks like"):
            found(ink, expected)


def test_a_long_trail_is_no_short_one(found, rng):
    ink = draw_trail(rng, TASKS["trail_b"].stimulus(PAGE_MM, False))
    with pytest.raises(Refusal, match="looks like a long trail"):
        found(ink, "trail")


def test_a_page_of_writing_is_refused(found, rng):
    lines = [clutter.name_and_date(np.zeros(1), np.random.default_rng(0)) for _ in range(8)]
    text = [
        np.column_stack([z.real, z.imag + n / 7]) * 99 for n, row in enumerate(lines) for z in row
    ]
    with pytest.raises(Refusal, match="no drawing"):
        found(pen_ink(*text), "clock")


@pytest.mark.parametrize("kind", DRAW)
def test_a_ruin_is_never_refused_and_loses_no_ink(found, rng, kind):
    circle = 40 * np.column_stack([f(np.linspace(0, 6.3, 40)) for f in (np.cos, np.sin)])
    ruins = [
        pen_ink(SQUARE),
        pen_ink(circle),
        pen_ink(SQUARE[:2]),
        pen_ink([(50, 90), (110, 30)], [(118, 36), (140, 70)]),
        pen_ink(rng.uniform(0, 60, (9, 2))),
    ]
    for ruin in ruins:
        assert found(ruin, kind) == found(replace(ruin, strokes=()), kind)


@pytest.mark.parametrize("face", [0, 0.6], ids=["no face", "numerals outside the face"])
def test_numerals_belong_to_the_clock_wherever_its_face_is(found, rng, face):
    ink = draw_clock(rng)
    rim = ink.strokes[0].xy_mm
    small = (Stroke((rim - rim.mean(axis=0)) * face + rim.mean(axis=0)),) * bool(face)
    assert found(replace(ink, strokes=small + ink.strokes[1:]), "clock").ignored == ()


def test_an_abandoned_circle_is_named(found, rng):
    ink = draw_clock(rng)
    page = cluttered(ink, clutter.first_circle, rng)
    reading = found(page, "clock")
    assert (reading.ignored, codes(reading)) == (added(page, ink), ["second_attempt"])
    (mark,) = reading.faults[0].marks
    assert np.min(mark.points_mm, axis=0) == pytest.approx(page.strokes[-1].xy_mm.min(0), abs=1)


def test_a_crossed_out_cube_is_not_the_one_read(found, rng):
    ink, struck = draw_cube(rng), draw_cube(rng)
    left, top, right, bottom = struck.box_mm
    cross = pen_ink([(left, top), (right, bottom)], [(right + 4, top + 6), (left + 4, bottom + 6)])
    page = beside(ink, replace(struck, strokes=struck.strokes + cross.strokes))
    reading = found(page, "cube")
    assert (reading.ignored, codes(reading)) == (added(page, ink), ["second_attempt"])


def test_of_two_figures_the_fuller_is_read(found, rng):
    poorer = draw_figure(rng, Drawer(memory=0.5)).ink
    page = beside(poorer, DRAW["rocf"](rng))
    reading = found(page, "rocf")
    assert max(reading.ignored) < len(poorer.strokes)
    assert len(reading.ignored) >= len(poorer.strokes) - 1  # its diamond lies midway between them
    assert codes(reading) == ["second_attempt"]


@pytest.mark.parametrize("impairment", [0, 0.6, 1])
def test_a_printed_model_is_ignored_however_poor_the_copy(found, rng, impairment):
    ink = draw_cube(rng, impairment)
    reading = found(page := scanned(cluttered(ink, clutter.printed_model, rng), 700), "cube")
    size = np.ptp(reading.drawing_in(page).points_mm, axis=0)
    assert size == pytest.approx(np.ptp(ink.points_mm, axis=0), abs=1)
    assert reading.faults == ()


def test_a_neat_cube_beside_a_false_start_is_no_printed_model(found):
    for rng in map(np.random.default_rng, range(8)):
        ink = draw_cube(rng)
        page = cluttered(ink, clutter.first_square, rng)
        assert found(page, "cube").ignored == added(page, ink)


def test_the_printed_figure_is_not_the_one_scored(found, rng):
    ink = draw_figure(rng, Drawer(memory=0.6)).ink
    page = cluttered(ink, partial(clutter.printed_model, task="rocf"), rng)
    reading = found(page, "rocf")
    assert (reading.ignored, reading.faults) == (added(page, ink), ())


def test_real_photos_of_cubes_keep_the_cube_and_lose_the_print(found, real_data):
    def read(name):
        ink = read_drawing(real_data / "cube-photos" / f"{name}.png")
        return codes(read_cube(found(ink, "cube").drawing_in(ink)))

    assert read("sound-in-shadow") == ["cube_mirrored"]
    assert read("faulty-1")[0] in ("cube_edges_missing", "cube_unlike")
    assert read("faulty-2") in (["cube_flat"], ["cube_unlike"])


def test_the_expected_test_is_picked_from_a_shared_sheet(found, rng):
    clock = draw_clock(rng)
    page = beside(clock, draw_cube(rng))
    assert found(page, "clock").ignored == added(page, clock)
    assert found(page, "cube").ignored == tuple(range(len(clock.strokes)))
    assert found(page, "cube").faults == ()
