import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcidesk.tasks.cube.reader import read_cube
from mcidesk.tasks.faults import fault_text
from tests.support.shapes import paper_ink, pen_ink, values
from trainer.synthetic.cube import draw_cube

FRONT = np.array([(80, 60), (140, 60), (140, 120), (80, 120)])
BACK = FRONT + np.array([24, -24])


def cube(back=BACK):
    sides = [[face[i - 1], face[i]] for face in (FRONT, back) for i in range(4)]
    return sides + [[near, far] for near, far in zip(FRONT, back, strict=True)]


def codes(reading):
    return [fault.code for fault in reading.faults]


@pytest.fixture(params=[pen_ink, paper_ink])
def read(request):
    return lambda lines: read_cube(request.param(*lines))


@pytest.mark.parametrize("depth", [(10, -10), (24, -24), (40, -16), (16, -40), (55, -50)])
def test_a_perfect_cube(read, depth):
    reading = read(cube(FRONT + depth))
    found = values(reading)
    assert (found["edges_found"], found["edges_extra"], found["depth"]) == (12, 0, 1)
    assert found["parallel_error_deg"] < 2
    assert (reading.suggested, reading.faults, len(reading.parts)) == ({"cube": 1}, (), 12)


@pytest.mark.parametrize("edge", range(12))
def test_any_missing_edge_is_marked_where_it_belongs(edge):
    lines = cube()
    lost = lines.pop(edge)
    reading = read_cube(pen_ink(*lines))
    (fault,) = reading.faults
    (mark,) = fault.marks
    assert (fault_text(fault), mark.tone) == ("Edges missing: 1 of 12", "missing")
    assert np.mean(mark.points_mm, axis=0) == pytest.approx(np.mean(lost, axis=0), abs=3)
    assert reading.suggested == {"cube": 0}


def test_an_edge_half_drawn_is_a_lesser_fault(read):
    lines = cube()
    lines[3] = [FRONT[2], (111, 120)]
    reading = read(lines)
    assert (codes(reading), reading.suggested) == (["cube_edges_short"], {"cube": 0})


@pytest.mark.parametrize("depth", [12, 18, 24])
def test_a_square_corner_is_no_receding_edge(read, depth):
    lines = cube(back := FRONT + np.array([depth, -depth]))
    lines[8] = [FRONT[0], (FRONT[0, 0], back[0, 1]), back[0]]
    assert codes(read(lines))[0] == "cube_edges_missing"


def test_a_solid_box_lacks_three_edges_and_is_still_a_cube(read):
    seen = [line for line in cube() if not any((end == BACK[3]).all() for end in line)]
    assert [fault_text(fault) for fault in read(seen).faults] == ["Edges missing: 3 of 12"]


def test_part_of_a_cube_lost_in_loops_is_not_like_one():
    along = np.linspace(0, 40, 300)
    loops = np.column_stack([95 + 0.8 * along + 12 * np.cos(along), 90 + 14 * np.sin(along)])
    reading = read_cube(pen_ink(*cube()[:4], *cube()[5:7], *cube()[8:11], loops))
    assert (codes(reading), reading.marks, reading.suggested) == (["cube_unlike"], (), {"cube": 0})


@pytest.mark.parametrize("line", [[(108, 64), (136, 92)], [(104, 96), (80, 96)]])
def test_an_added_line_loses_the_point(read, line):
    reading = read([*cube(), line])
    assert (codes(reading), values(reading)["edges_found"]) == (["cube_lines_added"], 12)
    assert reading.suggested == {"cube": 0}


def test_a_mark_that_is_barely_a_line_withholds_the_point():
    reading = read_cube(pen_ink(*cube(), [(117, 73), (125.5, 81.5)]))
    assert (reading.suggested, reading.faults) == ({}, ())


@pytest.mark.parametrize(
    "drawn",
    [
        [*cube(), [(80, 61.5), (140, 61)]],
        [[a - 0.14 * (b - a), b + 0.14 * (b - a)] for a, b in cube()],
        [[a + 0.1 * (b - a), b - 0.1 * (b - a)] for a, b in cube()],
    ],
    ids=["retraced", "overshot", "gaps"],
)
def test_untidiness_is_innocent(read, drawn):
    assert read(drawn).suggested == {"cube": 1}


@pytest.mark.parametrize("drawn", [cube()[:4], cube()[:8], cube()[:1], [[(5, 5), (5.4, 5)]]])
def test_squares_and_lines_have_no_depth(drawn):
    reading = read_cube(pen_ink(*drawn))
    assert (codes(reading), reading.suggested) == (["cube_flat"], {"cube": 0})


def test_a_mirrored_cube_loses_the_point_and_nothing_else(read):
    reading = read(cube(FRONT - 24))
    assert (codes(reading), reading.suggested) == (["cube_mirrored"], {"cube": 0})
    assert abs(reading.turned_deg) == pytest.approx(90, abs=1)


def test_a_back_face_far_too_small_is_askew(read):
    reading = read(cube(np.array([(128, 30), (162, 30), (162, 48), (128, 48)])))
    assert reading.suggested == {"cube": 0}


def test_splayed_edges_are_less_parallel(read):
    splayed = cube(np.array([(96, 30), (172, 44), (166, 104), (104, 90)]))
    assert values(read(splayed))["parallel_error_deg"] > 5


@given(st.integers(0, 1000), st.floats(0, 0.8), st.floats(-180, 180))
def test_turning_the_page_changes_only_the_turn(seed, impairment, degrees):
    ink = draw_cube(np.random.default_rng(seed), impairment)
    plain, turned = read_cube(ink), read_cube(ink.turned(degrees))
    assert (turned.turned_deg + degrees - plain.turned_deg + 1) % 360 == pytest.approx(1, abs=0.1)
    assert values(turned) == pytest.approx(values(plain), abs=0.05)


def test_the_larger_face_stands_in_front():
    for scale, turned_deg in ((0.9, 0), (1.1, 180)):
        back = (BACK - BACK.mean(axis=0)) * scale + BACK.mean(axis=0)
        assert abs(read_cube(pen_ink(*cube(back))).turned_deg) == pytest.approx(turned_deg, abs=2)


def test_a_vast_scribble_is_read():
    scribble = np.random.default_rng(0).uniform(0, 150, (3000, 2))
    assert read_cube(pen_ink(scribble, speed_mm_s=2000)).suggested == {"cube": 0}
