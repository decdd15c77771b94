import numpy as np
import pytest

from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.spec import Drawing
from mcidesk.upgrade.trail import measure_long_trail, measure_trail
from tests.support.shapes import PAGE_MM, paper_ink, pen_ink, values

SHORT = TASKS["trail"].stimulus(PAGE_MM, False)
CENTRES = {target.label: np.array(target.centre_mm) for target in SHORT.targets}
RIGHT = "1A2B3C4D5E"


def lines(strokes):
    return [[CENTRES[label] for label in stroke] for stroke in strokes.split()]


def followed(strokes):
    return measure_trail(Drawing(pen_ink(*lines(strokes)), SHORT))


def pictured(strokes):
    return measure_trail(Drawing(paper_ink(*lines(strokes))))


@pytest.mark.parametrize("read", [followed, pictured])
@pytest.mark.parametrize(
    ("strokes", "in_order", "wrong", "crossings", "point"),
    [
        (RIGHT, 10, 0, 0, 1),
        ("1A2B3 3C4D5E", 10, 0, 0, 1),
        (RIGHT + "1", 10, 1, 0, 0),
        ("1A2B3C4 D5E", 7, 0, 0, 0),
        ("1A23B4CD5E", 3, 3, 0, 0),
        (RIGHT + " 4E", 10, 1, 1, 0),
    ],
)
def test_pen_and_picture_read_the_same_trail(read, strokes, in_order, wrong, crossings, point):
    measured = read(strokes)
    found = values(measured)
    assert found["targets_in_order"] == in_order
    assert found["wrong_connections"] == wrong
    assert found["crossings"] == (crossings if read is followed else None)
    assert measured.suggested == {"trail": point}


@pytest.mark.parametrize("strokes", ["1A232B3C4D5E", "1A23 2B3C4D5E"])
def test_an_error_put_right_at_once_keeps_the_point(strokes):
    measured = followed(strokes)
    assert (values(measured)["wrong_connections"], values(measured)["self_corrections"]) == (1, 1)
    assert measured.suggested == {"trail": 1}


def test_lines_from_rim_to_rim_count():
    radius = SHORT.targets[0].radius_mm
    short = []
    for start, end in lines("1A A2 2B B3 3C C4 4D D5 5E"):
        step = 1.7 * radius * (end - start) / np.hypot(*(end - start))
        short.append([start + step, end - step])
    measured = measure_trail(Drawing(pen_ink(*short), SHORT))
    assert (measured.suggested["trail"], values(measured)["lifts"]) == (1, 8)


def test_the_slowest_segment_is_named():
    ink = pen_ink(*lines("1A2B B3C4D5E"), lifts_ms={1: 6000})
    slowest = measure_trail(Drawing(ink, SHORT)).measures[-1]
    assert slowest.text.endswith("B to 3")
    travel_s = np.hypot(*(CENTRES["3"] - CENTRES["B"])) / 50
    assert slowest.value == pytest.approx(6 + travel_s, abs=0.1)


def test_a_picture_has_no_lifts_or_corrections():
    found = values(pictured(RIGHT))
    assert found["lifts"] is found["self_corrections"] is None


def test_another_layout_is_not_read_as_ours():
    other = SHORT.model_copy(update={"layout": "site:other"})
    assert measure_trail(Drawing(paper_ink(*lines(RIGHT)), other)).measures == ()
    assert measure_long_trail(Drawing(paper_ink(*lines(RIGHT)))).measures == ()


@pytest.mark.parametrize("task", ["trail_a", "trail_b"])
class TestLongTrail:
    def measured(self, task, order):
        stimulus = TASKS[task].stimulus(PAGE_MM, False)
        ink = pen_ink([stimulus.targets[index].centre_mm for index in order])
        return TASKS[task].shape_measures(Drawing(ink, stimulus)), ink.strokes[0].t_ms[-1] / 1000

    def test_time_and_no_errors(self, task):
        measured, seconds = self.measured(task, range(25))
        assert measured.suggested == {"errors": 0, "time_s": pytest.approx(seconds, abs=0.8)}

    def test_going_back_along_a_wrong_line_is_one_error(self, task):
        measured, _ = self.measured(task, [*range(6), 20, *range(5, 25)])
        assert measured.suggested["errors"] == 1

    def test_one_given_up_has_no_time(self, task):
        assert self.measured(task, range(12))[0].suggested == {"errors": 0}
