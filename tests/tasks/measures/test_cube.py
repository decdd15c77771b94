import numpy as np
import pytest

from mcidesk.tasks.spec import Drawing
from mcidesk.upgrade.cube import measure_cube
from tests.support.shapes import paper_ink, pen_ink, values

FRONT = np.array([(80, 60), (140, 60), (140, 120), (80, 120)])
BACK = FRONT + np.array([24, -24])


def cube(back=BACK):
    sides = [[face[i - 1], face[i]] for face in (FRONT, back) for i in range(4)]
    return sides + [[near, far] for near, far in zip(FRONT, back, strict=True)]


@pytest.fixture(params=[pen_ink, paper_ink])
def read(request):
    return lambda lines: measure_cube(Drawing(request.param(*lines)))


def test_a_perfect_cube(read):
    measured = read(cube())
    found = values(measured)
    assert (found["edges_found"], found["edges_extra"], found["depth"]) == (12, 0, 1)
    assert found["parallel_error_deg"] < 2
    assert measured.suggested == {"cube": 1}


@pytest.mark.parametrize("edge", range(12))
def test_any_missing_edge_is_marked_where_it_belongs(edge):
    lines = cube()
    lost = lines.pop(edge)
    measured = measure_cube(Drawing(pen_ink(*lines)))
    (fault,) = (mark for mark in measured.marks if mark.tone == "fault")
    assert fault.label == "missing"
    assert np.mean(fault.points_mm, axis=0) == pytest.approx(np.mean(lost, axis=0), abs=5)
    assert measured.suggested == {"cube": 0}


def test_an_added_line_loses_the_point(read):
    measured = read([*cube(), [(108, 64), (136, 92)]])
    assert (values(measured)["edges_found"], values(measured)["edges_extra"]) == (12, 1)
    assert measured.suggested == {"cube": 0}


def test_a_line_gone_over_twice_is_not_extra(read):
    assert read([*cube(), [(80, 61.5), (140, 61)]]).suggested == {"cube": 1}


def test_a_square_has_no_depth(read):
    assert values(read(cube()[:4]))["depth"] == 0


def test_a_mirrored_cube_has_depth_but_is_no_copy(read):
    measured = read(cube(FRONT - 24))
    assert measured.measures[-1].text == "Yes, mirrored"
    assert measured.suggested == {"cube": 0}


def test_splayed_edges_are_less_parallel(read):
    splayed = cube(np.array([(96, 30), (172, 44), (166, 104), (104, 90)]))
    assert values(read(splayed))["parallel_error_deg"] > 5
